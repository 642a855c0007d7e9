import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MINUTE } from '../../../shared/limits.ts';
import { RateLimiter } from './rate-limiter.ts';

test('agrees with counting the last minute by hand, and names the exact wait', async () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 6 }),
    fc.array(fc.nat(25_000), { size: 'medium' }),
    (limit, gaps) => {
      const limiter = new RateLimiter();
      const passed: number[] = [];
      let now = 0;
      for (const gap of gaps) {
        now += gap;
        const recent = passed.filter((time) => time > now - MINUTE);
        const expected = recent.length < limit ? 0 : recent[0]! + MINUTE - now;
        expect(limiter.take('a', limit, now)).toBe(expected);
        if (expected === 0) passed.push(now);
      }
    },
  );
  await fc.assert(property, { seed: 11 });
});

test('keeps connections apart', () => {
  const limiter = new RateLimiter();
  expect([limiter.take('a', 1, 0), limiter.take('b', 1, 0), limiter.take('a', 1, 1000)]).toEqual([
    0, 0, 59_000,
  ]);
});
