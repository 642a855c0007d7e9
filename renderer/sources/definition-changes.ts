import type { SourceOperationDetail } from '../../shared/contract/sources.ts';
import { humanize } from '../../shared/titles.ts';

type Definition = SourceOperationDetail['definition'];

export interface DefinitionChange {
  where: string;
  before: string;
  after: string;
}

const parts = new Map([
  ['inputSchema', 'Input'],
  ['outputSchema', 'Output'],
  ['annotations', 'Says of itself'],
  ['readOnlyHint', 'Only reads'],
  ['destructiveHint', 'Can delete'],
  ['idempotentHint', 'Safe to repeat'],
  ['openWorldHint', 'Reaches outside'],
]);

function leaves(value: unknown, path: string[]): [path: string, text: string][] {
  if (value === undefined) return [];
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const isWordList = Array.isArray(value) && value.every((item) => typeof item !== 'object');
  if (children.length > 0 && !isWordList)
    return children.flatMap(([key, child]) => leaves(child, [...path, key]));
  if (typeof value === 'boolean' && path[0] === 'annotations')
    return [[JSON.stringify(path), value ? 'Yes' : 'No']];
  return [[JSON.stringify(path), typeof value === 'string' ? value : JSON.stringify(value)]];
}

function describe(path: string): string {
  const keys = (JSON.parse(path) as string[]).filter(
    (key, index, all) => key !== 'properties' || index === all.length - 1,
  );
  return keys.map((key) => parts.get(key) ?? humanize(key)).join(' › ');
}

/** Each place where two definitions differ, in words such as "Input › Path › Description". */
export function definitionChanges(pinned: Definition | undefined, latest: Definition): DefinitionChange[] {
  const before = new Map(leaves(pinned, []));
  const after = new Map(leaves(latest, []));
  return [...new Set([...after.keys(), ...before.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .map((path) => ({ where: describe(path), before: before.get(path) ?? '', after: after.get(path) ?? '' }));
}
