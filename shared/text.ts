/** At most `maxLength` UTF-16 units, ending in an ellipsis if cut, and never half a character. */
export function shorten(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, Math.max(maxLength - 1, 0)).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

export function oneLine(text: string): string {
  return text.replaceAll(/\s+/g, ' ').trim();
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.split(' '));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `newItemIDs`, `new-item-ids` and `New item ids` all become `new_item_ids`. */
export function snakeCase(name: string): string {
  if (/^[a-z\d_]*$/.test(name)) return name;
  return name
    .replaceAll(/([a-z\d])([A-Z])/g, '$1_$2')
    .replaceAll(/\W/g, '_')
    .toLowerCase();
}

export function listed(items: string[], joiner: 'and' | 'or' = 'and'): string {
  return new Intl.ListFormat('en', { type: joiner === 'or' ? 'disjunction' : 'conjunction' }).format(items);
}
