import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { excessOf, inexactInteger, parseKeepingDigits } from './json-text.ts';
import { nestsTooDeep } from './json.ts';

test('the depth of a text is the depth of its value, whatever its strings hold', async () => {
  const stringUnit = fc.constantFrom('[', '}', '"', '\\', 'a');
  const property = fc.property(
    fc.jsonValue({ stringUnit, depthSize: 'large' }),
    fc.nat(4),
    (value, levels) => {
      const excess = excessOf(JSON.stringify(value), { depth: levels, values: Infinity });
      expect(excess === 'depth').toBe(nestsTooDeep(value, levels));
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 500 });
});

test('the keys of a wide object count for more than those of many narrow ones', () => {
  const object = (keys: number) => Object.fromEntries(Array.from({ length: keys }, (_, n) => [n, '[,{']));
  const excess = (value: unknown) => excessOf(JSON.stringify(value), { depth: 5, values: 1100 });
  expect(excess(Array.from({ length: 10 }, () => object(100)))).toBeUndefined();
  expect([excess(object(200)), excess(object(201))]).toEqual([undefined, 'values']);
});

test.each([
  ['{"id": 9007199254740993}', '9007199254740993'],
  ['[1e400]', '1e400'],
  ['[1, -1234567890123456789]', '-1234567890123456789'],
  ['{"id": 9007199254740991, "wei": 1000000000000000000}', undefined],
  ['{"id": ":9007199254740993", "ratio": 1234567890123456.789}', undefined],
])('in %s the integer that would change is %s', (text, expected) => {
  expect(inexactInteger(text)).toBe(expected);
});

test('whole numbers of any size come back with every digit', async () => {
  const wide = fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n });
  const property = fc.property(fc.array(wide), fc.string(), (numbers, note) => {
    const text = `{"ids":[${numbers.join()}],"note":${JSON.stringify(note)},"ratio":0.5}`;
    expect(JSON.stringify(parseKeepingDigits(text))).toBe(text);
  });
  await fc.assert(property, { seed: 3, numRuns: 300 });
});
