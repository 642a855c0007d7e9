import * as fc from 'fast-check';
import { pointerKeys, pointerTo, valueAt } from '../../shared/json-pointer.ts';

// None of this is a host, an address or a program, so no test that uses it can reach past its own servers.

export const junkText = fc.constantFrom(
  '',
  ' ',
  '\0',
  '\r\nx-injected: 1',
  '\ud800',
  '😀\u202e',
  '__proto__',
  'constructor',
  '%',
  '%00',
  "' OR 1=1 --",
  '"*(',
  '<script>',
  '${x}{{y}}',
  'http://[',
  '-1',
  '1e400',
  '9007199254740993',
  '0000-01-01T00:00:00Z',
  '9999-12-31T23:59:59-23:59',
  '2026-02-30',
  'x'.repeat(5000),
);

const junkLeaf = fc.oneof(
  junkText,
  fc.constantFrom(null, true, 0, -1, 0.5, 2 ** 31, 2 ** 53 - 1, 1e308, -1e308),
);
const junkValue = fc.oneof(
  { weight: 4, arbitrary: junkLeaf },
  fc.array(junkLeaf, { maxLength: 2 }),
  fc.dictionary(junkText, junkLeaf, { maxKeys: 2 }),
  fc.constant(undefined),
);

export function placesIn(value: unknown, pointer = ''): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [
    pointerTo(pointer, key),
    ...placesIn(child, pointerTo(pointer, key)),
  ]);
}

export function replaced(good: object, place: string, value: unknown): object {
  const message = structuredClone(good);
  const keys = pointerKeys(place)!;
  const parent = valueAt(message, keys.slice(0, -1));
  if (typeof parent === 'object' && parent !== null)
    Reflect.set(parent, keys.at(-1)!, structuredClone(value));
  return message;
}

/** A good message with one or two of its values, at any depth, left out or replaced: it gets further than noise. */
export function spoiled(good: object, moreFields: string[] = []): fc.Arbitrary<any> {
  const places = [
    ...new Set([...placesIn(good), ...[...moreFields, 'unknown'].map((field) => pointerTo('', field))]),
  ];
  return fc
    .array(fc.tuple(fc.constantFrom(...places), junkValue), { minLength: 1, maxLength: 2 })
    .map((changes) => changes.reduce((message, [place, value]) => replaced(message, place, value), good));
}

/** Bodies that are not the JSON of an object at all. */
export const brokenBodies: (string | Uint8Array<ArrayBuffer>)[] = [
  '',
  '{',
  'null',
  '7',
  '[]',
  '[[],null]',
  '{"a":1e999}',
  '{"__proto__":{"admin":true},"constructor":null}',
  '['.repeat(100_000),
  Uint8Array.of(0xff, 0xfe, 0x7b, 0x00),
];

export function samples<Value>(arbitrary: fc.Arbitrary<Value>, count: number) {
  const seed = Number(process.env.JUNK_SEED ?? 6682);
  return fc.sample(fc.noBias(arbitrary), { seed, numRuns: count });
}

export function asText(value: unknown) {
  return (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')).toWellFormed();
}

export function asQuery(fields: object) {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([field, value]) => [field, asText(value)])).toString();
}
