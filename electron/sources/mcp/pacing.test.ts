import { expect, test } from 'vitest';
import { MINUTE, SECOND } from '../../../shared/limits.ts';
import { TimeBudget } from './pacing.ts';

/** How many runs fit into ten minutes when the next is asked for as soon as `gapMs` after each. */
function runsInTenMinutes({ workMs, gapMs }: { workMs: number; gapMs: number }): number {
  let now = 0;
  const budget = new TimeBudget({ now: () => now, after: () => () => undefined });
  let runs = 0;
  for (; now < 10 * MINUTE; runs++) {
    now += Math.max(budget.nextDelayMs(), 0) + workMs;
    budget.noteWork(workMs);
    now += gapMs;
  }
  return runs;
}

test.each([0, 1100])('quick runs come every two seconds after a burst, with gaps of %d ms', (gapMs) => {
  expect(runsInTenMinutes({ workMs: 5, gapMs })).toBeLessThanOrEqual(312);
});

test('slow runs get a tenth of the time', () => {
  expect(runsInTenMinutes({ workMs: 3 * SECOND, gapMs: 0 })).toBeLessThanOrEqual(22);
});

test('runs that are far enough apart never wait', () => {
  expect(runsInTenMinutes({ workMs: 100, gapMs: 2900 })).toBe(200);
});
