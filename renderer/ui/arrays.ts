export function toggled<Item>(items: readonly Item[], item: Item, present: boolean): Item[] {
  const others = items.filter((other) => other !== item);
  return present ? [...others, item] : others;
}
