import { stringify } from 'safe-stable-stringify';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { ConfigProblem, lineEnding, listAt, valueAt, type Format } from './format.ts';
import { withNamedList } from './named-list.ts';

const CONTEXT_CHARS = 40;

/** Sets one key, or adds an item to the list there. With neither a value nor an item, it removes the key. */
export interface Change {
  keys: string[];
  value?: unknown;
  item?: string;
  /** The last key is the `name` of an entry in a list. */
  inList?: true | undefined;
}

/** A change that was made, with what is needed to undo it. */
export interface Edit extends Change {
  previous?: unknown;
  /** `previous` as it was written. Absent from what earlier releases stored. */
  excerpt?: string | undefined;
  /** How many levels of `keys` existed before the edit. */
  depthFound: number;
  splice: { offset: number; head: string; removed: string; inserted: string; tail: string };
}

/** Returns a copy with the change made. Parent objects that the change leaves empty are removed. */
function withChange(document: unknown, { keys: [key, ...below], value }: Change): unknown {
  if (key === undefined) return value;
  const inner = withChange(valueAt(document, [key]), { keys: below, value });
  const others = Object.entries(document ?? {}).filter(([name]) => name !== key);
  const entries = inner === undefined ? others : [...others, [key, inner]];
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function isSameValue(one: unknown, other: unknown): boolean {
  return stringify(one) === stringify(other);
}

/** Whether `text` parses to `document` with this change and no other. */
function readsAs(format: Format, text: string, document: JsonObject, change: Change): boolean {
  try {
    const found = format.parse(text);
    return (
      isSameValue(valueAt(found, change.keys), change.value) &&
      isSameValue(withChange(found, change), withChange(document, change))
    );
  } catch {
    return false;
  }
}

function spliceBetween(before: string, after: string): Edit['splice'] {
  const shortest = Math.min(before.length, after.length);
  let offset = 0;
  while (offset < shortest && before[offset] === after[offset]) offset++;
  let kept = 0;
  while (offset + kept < shortest && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  return {
    offset,
    head: before.slice(Math.max(0, offset - CONTEXT_CHARS), offset),
    removed: before.slice(offset, before.length - kept),
    inserted: after.slice(offset, after.length - kept),
    tail: before.slice(before.length - kept, before.length - kept + CONTEXT_CHARS),
  };
}

/** The format in which the change's keys are those of objects all the way. */
export function formatFor(format: Format, { keys, inList }: Change): Format {
  return inList ? withNamedList(format, keys.slice(0, -1)) : format;
}

/** Whether the document has what the change put there, or still lacks what it removed. */
export function isInForce(document: JsonObject, { keys, value, item }: Change): boolean {
  const current = valueAt(document, keys);
  if (item !== undefined) return Array.isArray(current) && current.includes(item);
  return (value === undefined) === (current === undefined);
}

function verified(format: Format, text: string, document: JsonObject, change: Change): string {
  if (readsAs(format, text, document, change)) return text;
  throw new ConfigProblem('is laid out in a way that Nova cannot edit safely');
}

export function applyChange(fileFormat: Format, text: string, change: Change): { text: string; edit: Edit } {
  const { keys, item, inList } = change;
  const format = formatFor(fileFormat, change);
  const document = format.parse(text);
  const alongPath = keys.map((_, depth) => valueAt(document, keys.slice(0, depth + 1)));
  const blocked = alongPath.slice(0, -1).findIndex((found) => !isJsonObject(found ?? {}));
  if (blocked !== -1) throw new ConfigProblem(`has a "${keys[blocked]}" that is not an object`);
  const previous = alongPath.at(-1);
  const value = item === undefined ? change.value : [item, ...(listAt(document, keys) ?? [])];
  let edited: string;
  if (item !== undefined && previous !== undefined) edited = format.insertItem(text, keys, item);
  else {
    const without = previous === undefined ? text : format.remove(text, keys);
    edited = value === undefined ? without : format.insert(without, keys, value);
  }
  const depthFound = alongPath.filter((found) => found !== undefined).length;
  const made =
    item === undefined
      ? { value, previous, excerpt: previous === undefined ? undefined : format.excerpt(text, keys) }
      : { item };
  return {
    text: verified(format, edited, document, { keys, value }),
    edit: { keys, inList, ...made, depthFound, splice: spliceBetween(text, edited) },
  };
}

/** The edit may have moved. Returns one text for each place where it may be, with the edit reversed there. */
function undoCandidates(text: string, { offset, head, removed, inserted, tail }: Edit['splice']): string[] {
  const find = (before: string, after: string): number => {
    const at = text.indexOf(before + inserted + after);
    return at === -1 || before + inserted + after === '' ? -1 : at + before.length;
  };
  const isInPlace = text.startsWith(head + inserted + tail, offset - head.length);
  // The less of its surroundings it is sought with, the closer to it others may have written.
  const places = [CONTEXT_CHARS, 20, 10, 5].flatMap((length) => {
    const [before, after] = [head.slice(-length), tail.slice(0, length)];
    return [find(before, after), find(before, ''), find('', after)];
  });
  return [...new Set([isInPlace ? offset : -1, ...places])]
    .filter((at) => at !== -1)
    .map((at) => text.slice(0, at) + removed + text.slice(at + inserted.length));
}

/** What the edit's key holds once the edit is undone. A list keeps the items that others have added. */
function valueWithout(document: JsonObject, edit: Edit): unknown {
  const { keys, item, previous, depthFound } = edit;
  if (item === undefined) return previous;
  const list = listAt(document, keys) ?? [];
  const others = list.toSpliced(list.indexOf(item), 1);
  return others.length === 0 && depthFound < keys.length ? undefined : others;
}

/** Restores the exact original text if the edit can still be found. Otherwise puts the entry back where it fits. */
export function undoEdit(fileFormat: Format, text: string, edit: Edit): string {
  const { keys, item, depthFound } = edit;
  const format = formatFor(fileFormat, edit);
  const document = format.parse(text);
  // An item that is gone, or an entry that the person has put back, leaves nothing to undo.
  if (edit.value === undefined && !isInForce(document, edit)) return text;
  const change = { keys, value: valueWithout(document, edit) };
  if (isSameValue(valueAt(document, keys), change.value)) return text;

  const exact = undoCandidates(text, edit.splice).find((candidate) =>
    readsAs(format, candidate, document, change),
  );
  if (exact !== undefined) return exact;
  if (item !== undefined && change.value !== undefined) {
    const position = String(listAt(document, keys)?.indexOf(item));
    return verified(format, format.remove(text, [...keys, position]), document, change);
  }

  let restored = applyChange(format, text, change).text;
  const excerpt = edit.excerpt?.replaceAll(/\r?\n/g, lineEnding(text));
  const asWritten = excerpt && format.respell(restored, keys, excerpt);
  if (asWritten && readsAs(format, asWritten, document, change)) return asWritten;
  for (let depth = keys.length - 1; depth > depthFound; depth--) {
    const added = keys.slice(0, depth);
    if (isSameValue(valueAt(format.parse(restored), added), {})) restored = format.remove(restored, added);
  }
  return restored;
}
