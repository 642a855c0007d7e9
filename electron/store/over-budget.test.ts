import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { beyondBudget } from './over-budget.ts';

test('the rest fits, each connection loses only its oldest, and one within an equal share loses nothing', async () => {
  const item = fc.record({
    connectionId: fc.constantFrom('a', 'b', 'b', 'b'),
    size: fc.integer({ min: 1, max: 30 }),
  });
  const budget = { count: 10, bytes: 100 };
  const fits = (items: { size: number }[], share: number) =>
    items.length <= budget.count * share &&
    items.reduce((sum, { size }) => sum + size, 0) <= budget.bytes * share;
  const property = fc.property(fc.array(item, { maxLength: 30 }), (items) => {
    const gone = beyondBudget(items, budget, ({ size }) => size);
    const kept = items.filter((it) => !gone.includes(it));
    expect([fits(kept, 1), gone.length === 0]).toEqual([true, fits(items, 1)]);
    for (const own of Map.groupBy(items, ({ connectionId }) => connectionId).values()) {
      const lost = own.filter((it) => gone.includes(it));
      expect(lost.every((it, at) => it === own[at])).toBe(true);
      expect(lost.length > 0 && fits(own, 0.5)).toBe(false);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
