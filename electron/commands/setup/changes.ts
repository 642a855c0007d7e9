import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../../../shared/json-pointer.ts';
import { isJsonObject, mapStrings, type JsonObject } from '../../../shared/json.ts';
import { looksLikeCredential } from '../../../shared/servers/credential-hints.ts';
import {
  mapPlainTexts,
  mapSecrets,
  mayBeCredential,
  withheldText,
} from '../../../shared/servers/source-values.ts';
import { WITHHELD } from '../../../shared/servers/withheld-urls.ts';
import type { SourceEntry } from './setup-file.ts';

/** One difference that `apply` made. A value that may be a credential reads `WITHHELD`, and a long text has none. */
export interface FieldChange {
  /** Such as `paused` or `env.LOG_LEVEL`. */
  field: string;
  before?: unknown;
  after?: unknown;
  /** A rule that was added or removed, in plain words. */
  sentence?: string;
}

function isSource(entry: JsonObject): entry is SourceEntry {
  return 'auth' in entry;
}

export function withoutCredentials<Value>(value: Value): Value {
  return mapStrings(value, withheldText);
}

/** Nova itself withholds the credentials in URLs. */
function printable(entry: JsonObject): JsonObject {
  if (!isSource(entry)) return entry;
  const source = mapSecrets(entry, (value, slot) =>
    typeof value === 'string' && mayBeCredential(slot, value) ? WITHHELD : value,
  );
  const metadata = Object.entries(source.metadata).map(([key, value]) => [
    key,
    looksLikeCredential(key, value) ? WITHHELD : value,
  ]);
  return { ...mapPlainTexts(source, withheldText), metadata: Object.fromEntries(metadata) as JsonObject };
}

function differingPaths(before: unknown, after: unknown, path: string[]): string[][] {
  if (isDeepStrictEqual(before ?? null, after ?? null)) return [];
  if (!isJsonObject(before) || !isJsonObject(after)) return [path];
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].flatMap((key) => differingPaths(before[key], after[key], [...path, key]));
}

/** How two states of one entry differ, down to the innermost field. */
export function changesBetween(before: JsonObject, after: JsonObject): FieldChange[] {
  const [shownBefore, shownAfter] = [printable(before), printable(after)];
  return differingPaths(before, after, []).map((path) => {
    const field = path.join('.');
    if (field === 'content') return { field };
    return { field, before: valueAt(shownBefore, path) ?? null, after: valueAt(shownAfter, path) ?? null };
  });
}

/** For a list of names, only what came and went, since the list may be long. */
export function describeChange({ field, before, after, sentence }: FieldChange): string {
  if (before === undefined && after === undefined) return `${field} replaced`;
  const text = (value: unknown): string => (value === null ? 'none' : JSON.stringify(value));
  if (sentence) return `rule ${after === null ? 'removed' : 'added'}: ${sentence}`;
  if (/Tools$|^permissions$/.test(field) && Array.isArray(before) && Array.isArray(after)) {
    const [had, has] = [new Set<unknown>(before), new Set<unknown>(after)];
    const parts = Object.entries({ added: has.difference(had), removed: had.difference(has) })
      .filter(([, names]) => names.size > 0)
      .map(([what, names]) => `${what} ${[...names].join(', ')}`);
    if (parts.length > 0) return `${field}: ${parts.join('; ')}`;
  }
  return `${field}: ${text(before)} → ${text(after)}`;
}
