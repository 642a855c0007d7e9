import type { Source } from '../data/lists.ts';

/** What the id of each of a source's tools starts with. */
export function idPrefixOf({ object, name }: Source): string {
  return `${object === 'api' ? 'api' : 'mcp'}__${name}__`;
}
