import { isJsonObject, type JsonObject } from './json.ts';
import { plural, shorten } from './text.ts';

/** Less than this says nothing of a value. */
const LEAST = { text: 40, item: 200 };
/** Room for saying how much was left out. */
const NOTE_CHARS = 30;

/** Changes each text or number before it is cut, since a mask would not match half a secret. */
type Prepare = (value: unknown, name: string, holder: JsonObject) => unknown;

interface Place {
  name: string;
  holder: JsonObject;
  prepare: Prepare;
}

/**
 * A value whose JSON is at most about `room` characters. Long texts and lists are cut, and say so, so that every field
 * stays wherever it stands. Only an object with more keys than there is room for loses some.
 */
export function fitJson(value: unknown, room: number, prepare: Prepare = (same) => same): unknown {
  return fit(value, room, { name: '', holder: {}, prepare }).value;
}

interface Fitted {
  value: unknown;
  chars: number;
}

function measured(value: unknown): Fitted {
  return { value, chars: (JSON.stringify(value) ?? '').length };
}

function isNested(value: unknown): boolean {
  return typeof value === 'object' && value !== null && !JSON.isRawJSON(value);
}

function fit(value: unknown, room: number, place: Place): Fitted {
  if (Array.isArray(value)) return fitList(value, room, place);
  if (isNested(value) && isJsonObject(value)) return fitObject(value, room, place.prepare);
  const prepared = place.prepare(value, place.name, place.holder);
  return typeof prepared === 'string' ? fitText(prepared, Math.max(room, LEAST.text)) : measured(prepared);
}

function fitText(text: string, room: number): Fitted {
  // Escapes make the JSON longer than the text.
  for (let length = room - 2; ; length = Math.floor(length * 0.8)) {
    const cut = measured(shorten(text, length));
    if (cut.chars <= room) return cut;
  }
}

function fitList(list: unknown[], room: number, place: Place): Fitted {
  const items: unknown[] = [];
  let chars = 2;
  for (const item of list) {
    const left = room - NOTE_CHARS - chars;
    const share = Math.min(Math.max(left / (list.length - items.length), LEAST.item), left);
    const fitted = left > 0 && fit(item, share, place);
    if (!fitted || fitted.chars > Math.max(left, LEAST.text)) break;
    items.push(fitted.value);
    chars += fitted.chars + 1;
  }
  if (items.length === list.length) return { value: items, chars };
  return {
    value: [...items, `… ${plural(list.length - items.length, 'more item')}`],
    chars: chars + NOTE_CHARS,
  };
}

function fitObject(holder: JsonObject, room: number, prepare: Prepare): Fitted {
  const keys = Object.keys(holder);
  const sizeOf = (key: string): number => {
    const member = holder[key];
    return isNested(member) ? room : typeof member === 'string' ? member.length : 0;
  };
  // The shortest go first, and leave what they do not need to the long ones.
  const order = keys.slice(0, Math.max(room, 0)).toSorted((one, other) => sizeOf(one) - sizeOf(other));
  const kept = new Map<string, [string, unknown]>();
  let chars = 2;
  for (const name of order) {
    const left = room - NOTE_CHARS - chars;
    if (left <= 0) break;
    const key = fitText(String(prepare(name, '', {})), LEAST.item);
    const fitted = fit(holder[name], left / (order.length - kept.size) - key.chars - 2, {
      name,
      holder,
      prepare,
    });
    kept.set(name, [String(key.value), fitted.value]);
    chars += key.chars + fitted.chars + 2;
  }
  const entries = keys.flatMap((key) => (kept.has(key) ? [kept.get(key) as [string, unknown]] : []));
  if (kept.size === keys.length) return { value: Object.fromEntries(entries), chars };
  const note = ['…', plural(keys.length - kept.size, 'more field')] as const;
  return { value: Object.fromEntries([...entries, note]), chars: chars + NOTE_CHARS };
}
