import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

/** Reads a config's text, and edits one key of it without touching the rest. */
export interface Format {
  /** Throws a ConfigProblem that names the place. */
  parse(text: string): JsonObject;
  /** Adds a key that is not there, and any objects above it that are missing. */
  insert(text: string, keys: string[], value: unknown): string;
  remove(text: string, keys: string[]): string;
  /** A key that is there as the person wrote it, comments included. */
  excerpt(text: string, keys: string[]): string;
  /** Puts such an excerpt in the place of the key. */
  respell(text: string, keys: string[], excerpt: string): string;
}

export interface ListFormat extends Format {
  /** Adds a text to a list that is there. */
  insertItem(text: string, keys: string[], item: string): string;
  removeItem(text: string, keys: string[], item: string): string;
}

/** Its message completes a sentence that starts with the file's path. It never quotes the file. */
export class ConfigProblem extends Error {}

export function valueAt(document: unknown, keys: string[]): unknown {
  return keys.reduce(
    (value, key) => (isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    document,
  );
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
