import { expect, it } from 'vitest';
import { InFlightMap } from './in-flight-map.ts';

it('gives a value up once', () => {
  const map = new InFlightMap<number, object>();
  const call = { name: 'echo' };
  map.set(1, call);

  expect(map.get(1)).toBe(call);
  expect(map.take(1)).toBe(call);
  expect(map.take(1)).toBeUndefined();
  expect(map.get(1)).toBeUndefined();
  expect(map.size).toBe(0);
});

it('skips a value that is taken while its entries are being read', () => {
  const map = new InFlightMap<string, object>();
  for (const key of ['a', 'b', 'c']) map.set(key, { key });

  const seen = [];
  for (const [key] of map.entries()) {
    seen.push(key);
    map.take('b');
  }

  expect(seen).toEqual(['a', 'c']);
  expect(map.values()).toEqual([{ key: 'a' }, { key: 'c' }]);
});
