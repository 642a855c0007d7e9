interface Share<Item> {
  /** Oldest last. */
  items: Item[];
  bytes: number;
}

/**
 * The items that must go for the rest to fit. `items` is oldest first. Each is the oldest of the connection that then
 * holds most, so a busy connection crowds out its own items and not those of a quieter one.
 */
export function beyondBudget<Item extends { connectionId: string | null }>(
  items: Item[],
  budget: { count: number; bytes: number },
  sizeOf: (item: Item) => number,
): Item[] {
  const shares = Array.from(
    Map.groupBy(items.toReversed(), ({ connectionId }) => connectionId).values(),
    (own): Share<Item> => ({ items: own, bytes: own.reduce((sum, item) => sum + sizeOf(item), 0) }),
  );
  const gone: Item[] = [];
  let bytes = shares.reduce((sum, share) => sum + share.bytes, 0);
  while (gone.length < items.length && (bytes > budget.bytes || items.length - gone.length > budget.count)) {
    const weightOf = (share: Share<Item>): number =>
      bytes > budget.bytes ? share.bytes : share.items.length;
    const largest = shares.reduce((most, next) => (weightOf(next) > weightOf(most) ? next : most));
    const oldest = largest.items.pop();
    if (!oldest) break;
    gone.push(oldest);
    largest.bytes -= sizeOf(oldest);
    bytes -= sizeOf(oldest);
  }
  return gone;
}
