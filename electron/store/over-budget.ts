/** The oldest items that must go for the rest to fit. `items` is oldest first. */
export function beyondBudget<Item>(
  items: Item[],
  budget: { count: number; bytes: number },
  sizeOf: (item: Item) => number,
): Item[] {
  let bytes = 0;
  const newestMisfit = items.findLastIndex(
    (item, index) => (bytes += sizeOf(item)) > budget.bytes || items.length - index > budget.count,
  );
  return items.slice(0, newestMisfit + 1);
}
