import { isJsonObject } from '../../../shared/json.ts';

/** A copy of a JSON value with every string changed, keys included. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, change)) as Value;
  if (!isJsonObject(value) || JSON.isRawJSON(value)) return value;
  const entries = Object.entries(value).map(([key, member]) => [change(key), mapStrings(member, change)]);
  return Object.fromEntries(entries) as Value;
}

/** The longest start of the text that takes at most `maxBytes` as UTF-8 and splits no character. */
export function headOf(text: string, maxBytes: number): string {
  const room = new Uint8Array(Math.max(0, Math.min(maxBytes, text.length * 3)));
  return text.slice(0, new TextEncoder().encodeInto(text, room).read);
}
