import { expect, test } from 'vitest';
import { MINUTE } from '../../../shared/limits.ts';
import { TestClock } from '../../../tests/support/clock.ts';
import { readListing } from './listing.ts';

test('a list whose pages come slowly and without end is given up after two minutes', async () => {
  const clock = new TestClock();
  let pages = 0;
  const ask = async () => {
    clock.jump(MINUTE / 3);
    return { tools: [], nextCursor: `${++pages}` };
  };
  const listing = readListing({
    about: '',
    capabilities: { tools: {} },
    mirrorsArguments: false,
    clock,
    ask,
  });
  await expect(listing).rejects.toThrow('2 minutes');
  expect(pages).toBeLessThan(8);
});
