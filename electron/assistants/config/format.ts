import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

/** Reads a config's text, and edits one key of it without touching the rest. In a list, a key is a position. */
export interface Format {
  /** Throws a ConfigProblem that names the place. */
  parse(text: string): JsonObject;
  /** Adds a key that is not there, and any objects above it that are missing. */
  insert(text: string, keys: string[], value: unknown): string;
  /** Adds an item to a list that is there. */
  insertItem(text: string, keys: string[], item: unknown): string;
  remove(text: string, keys: string[]): string;
  /** A key that is there as the person wrote it, comments included. */
  excerpt(text: string, keys: string[]): string;
  /** Puts such an excerpt in the place of the key. */
  respell(text: string, keys: string[], excerpt: string): string;
}

/** Its message completes a sentence that starts with the file's path. It never quotes the file. */
export class ConfigProblem extends Error {}

/** The pairs of an object, or the entries of a list by their `name`. */
function namedIn(value: unknown): [string, unknown][] {
  if (!Array.isArray(value)) return isJsonObject(value) ? Object.entries(value) : [];
  return value
    .filter(isJsonObject)
    .flatMap((entry) => (typeof entry.name === 'string' ? [[entry.name, entry]] : []));
}

/** In a list, a key is an entry's `name`. */
export function valueAt(document: unknown, keys: string[]): unknown {
  return keys.reduce((value, key) => {
    if (Array.isArray(value)) return namedIn(value).find(([name]) => name === key)?.[1];
    return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }, document);
}

export function entriesAt(document: unknown, keys: string[]): [name: string, entry: unknown][] {
  return namedIn(valueAt(document, keys));
}

export function listAt(document: unknown, keys: string[]): unknown[] | undefined {
  const list = valueAt(document, keys) ?? undefined;
  if (list === undefined || Array.isArray(list)) return list;
  throw new ConfigProblem(`has a "${keys.at(-1)}" that is not a list`);
}

export function textsAt(document: unknown, keys: string[]): string[] {
  const list = valueAt(document, keys);
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}

export function nest(keys: string[], value: unknown): unknown {
  return keys.reduceRight((inner, key) => ({ [key]: inner }), value);
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function insertAt(text: string, offset: number, addition: string): string {
  return text.slice(0, offset) + addition + text.slice(offset);
}

/** Removes a range, and its lines too if nothing else is on them. */
export function cut(text: string, start: number, end: number): string {
  const from = lineStart(text, start);
  const [after = '', ending] = /^[ \t]*(\r?\n)?/.exec(text.slice(end)) ?? [];
  if (text.slice(from, start).trim() === '' && ending)
    return text.slice(0, from) + text.slice(end + after.length);
  return text.slice(0, start) + text.slice(end).replace(/^[ \t]+/, '');
}

/** Ends the last line with a line break, so that more lines can be appended. */
export function finishLine(text: string): string {
  return text === '' || text.endsWith('\n') ? text : text + lineEnding(text);
}
