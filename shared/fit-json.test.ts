import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitJson } from './fit-json.ts';

test('long values are cut, and every field stays in its place', () => {
  const value = {
    content: 'a\n'.repeat(6000),
    rows: Array.from({ length: 5000 }, (_, id) => ({ id })),
    path: '/work/a.txt',
    n: 1,
  };
  const fitted = fitJson(value, 8000) as typeof value;
  expect(Object.keys(fitted)).toEqual(Object.keys(value));
  expect(fitted).toMatchObject({
    content: expect.stringMatching(/^(a\n){500,}a?…$/),
    path: value.path,
    n: 1,
  });
  expect([fitted.rows[0], fitted.rows.at(-1)]).toEqual([
    { id: 0 },
    `… ${5001 - fitted.rows.length} more items`,
  ]);
});

test('an object with too many keys says how many it lost', () => {
  const value = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`key${at}`, at]));
  const fitted = fitJson(value, 1000) as Record<string, unknown>;
  expect(fitted['…']).toBe(`${5001 - Object.keys(fitted).length} more fields`);
});

test('any value stays near its room, and one that has plenty is unchanged', async () => {
  await fc.assert(
    fc.property(
      fc.jsonValue({ depthSize: 'large', stringUnit: 'binary' }),
      fc.integer({ min: 300, max: 2000 }),
      (value, room) => {
        expect(JSON.stringify(fitJson(value, room)).length).toBeLessThan(room + 600);
        expect(JSON.stringify(fitJson(value, 1e12))).toBe(JSON.stringify(value));
      },
    ),
    { seed: 15 },
  );
});
