import { createScanner, visit } from 'jsonc-parser';
import { limits } from '../../../shared/limits.ts';
import { bytesInEnvelope, type ResultPage, type PageRequest } from './pages.ts';

// JSON is scanned here, never parsed: a 64-bit id keeps its digits, and memory does not grow with the text.

type OnChild = (key: string, start: number, end: number) => void;

const DIGEST_FRAME_BYTES = '{"total":99999999,"shown":99999999,"items":[]}'.length;

/** A page of as many complete items as fit, with their counts. Undefined if the text is not a JSON list. */
export function pageOfItems(
  json: string,
  { offset, limit = Infinity, room }: PageRequest,
): ResultPage | undefined {
  if (!json.startsWith('[')) return undefined;
  const items: string[] = [];
  let total = 0;
  let left = room - DIGEST_FRAME_BYTES;
  const isJson = forEachChild(json, (_key, start, end) => {
    if (total++ < offset || left < 0 || items.length >= limit) return;
    const item = compact(json.slice(start, end), left);
    left -= bytesInEnvelope(item) + 1;
    if (left >= 0) items.push(item);
  });
  if (!isJson) return undefined;
  const next = offset + items.length;
  const text = `{"total":${total},"shown":${items.length},"items":[${items.join(',')}]}`;
  return { text, unit: 'items', offset, total, nextOffset: next < total ? next : null };
}

export function isJsonText(text: string): boolean {
  return forEachChild(text, () => undefined);
}

/** The text of the value that the keys lead to. */
export function textAt(json: string, keys: readonly string[]): string | undefined {
  let value: string | undefined = json;
  for (const wanted of keys) {
    const parent: string = value;
    value = undefined;
    forEachChild(parent, (key, start, end) => {
      if (key === wanted) value = parent.slice(start, end);
    });
    if (value === undefined) return undefined;
  }
  return value;
}

/** Reports each member of the outermost list or object. False when the text is not JSON. */
function forEachChild(json: string, onChild: OnChild): boolean {
  let depth = 0;
  let index = 0;
  let name: string | undefined;
  let start = 0;
  const enter = (offset: number): void => {
    if (depth++ === 1) start = offset;
    if (depth > limits.jsonDepth) throw new SyntaxError('Nested too deeply.');
  };
  const leave = (offset: number, length: number): void => {
    if (--depth === 1) onChild(name ?? String(index++), start, offset + length);
  };
  try {
    visit(
      json,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectEnd: leave,
        onArrayEnd: leave,
        onObjectProperty(property) {
          if (depth === 1) name = property;
        },
        onLiteralValue(_value, offset, length) {
          if (depth === 1) onChild(name ?? String(index++), offset, offset + length);
        },
        onError() {
          throw new SyntaxError('Not JSON.');
        },
      },
      { disallowComments: true },
    );
    return true;
  } catch {
    return false;
  }
}

/** The value without the space between its tokens. Stops early once it is longer than `enough`. */
function compact(json: string, enough: number): string {
  const scanner = createScanner(json, true);
  let text = '';
  while (scanner.getPosition() < json.length && text.length <= enough) {
    scanner.scan();
    text += json.slice(scanner.getTokenOffset(), scanner.getPosition());
  }
  return text;
}
