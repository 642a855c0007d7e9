import { type ArgumentValue } from './argument-values.ts';
import { snakeCase } from '../text.ts';
import type { JsonObject } from '../json.ts';

/** "Replace this with that", as file tools take it. */
export interface TextEdit {
  /** Of the text that is replaced. */
  pointer: string;
  before: string;
  after: string;
  everywhere: boolean;
}

const OLD_TEXT = /^(old_(text|string|str|content)|search|find)$/;
const NEW_TEXT = /^(new_(text|string|str|content)|replace|replacement)$/;

function memberNamed(holder: JsonObject, name: RegExp): unknown {
  return Object.entries(holder).find(([key]) => name.test(snakeCase(key)))?.[1];
}

/** Only the source knows whether it honours this, so nothing is promised either way. */
export function isDryRun(values: ArgumentValue[]): boolean {
  return values.some(({ name, value }) => value === true && snakeCase(name) === 'dry_run');
}

export function textEditsIn(values: ArgumentValue[]): TextEdit[] {
  if (isDryRun(values)) return [];
  return values.flatMap(({ pointer, name, value: before, holder }) => {
    if (typeof before !== 'string' || !OLD_TEXT.test(snakeCase(name))) return [];
    const after = memberNamed(holder, NEW_TEXT);
    const everywhere = memberNamed(holder, /^(replace_)?all$/) === true;
    return typeof after === 'string' ? [{ pointer, before, after, everywhere }] : [];
  });
}

/** The text after the edits, with Unix line ends. Undefined if one does not match exactly, since tools differ there. */
export function withEdits(original: string, edits: TextEdit[]): string | undefined {
  const unix = (text: string): string => text.replaceAll('\r\n', '\n');
  let text = unix(original);
  for (const edit of edits) {
    const before = unix(edit.before);
    if (before === '' || !text.includes(before)) return undefined;
    text = text[edit.everywhere ? 'replaceAll' : 'replace'](before, () => unix(edit.after));
  }
  return text;
}
