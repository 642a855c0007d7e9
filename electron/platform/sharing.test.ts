import { setImmediate as nextTurn } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { KiB, MiB } from '../../shared/limits.ts';
import { Allowance } from './allowance.ts';
import { Chunks } from './chunks.ts';
import { Slots } from './slots.ts';
import { takeTurn } from './turns.ts';

test("a peer's work keeps its order, and another's comes in between once it has used a turn", async () => {
  const order: string[] = [];
  const busy = (name: string) =>
    takeTurn('busy').then(async () => {
      await Promise.resolve();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
      return order.push(name);
    });
  const other = nextTurn().then(() => takeTurn('other').then(() => order.push('other')));
  await Promise.all([busy('first'), busy('second'), busy('third'), other]);
  expect(order.filter((name) => name !== 'other')).toEqual(['first', 'second', 'third']);
  expect(order.at(-1)).toBe('third');
});

test('an allowance refuses only its full holder, lets small things by, and is whole again once released', () => {
  const allowance = new Allowance({ count: 3, bytes: MiB }, () => new Error('Full.'));
  const large = allowance.claim('a', 5 * MiB);
  expect(() => allowance.claim('a', 65 * KiB)).toThrow('Full.');
  const small = allowance.claim('a', 64 * KiB);
  expect(() => small.grow(1)).toThrow('Full.');
  allowance.claim('b', 5 * MiB);
  expect(() => allowance.claim('a', 0, 2)).toThrow('Full.');

  large.release();
  large.release();
  small.grow(MiB);
  allowance.claim('a', 0, 2);
  expect(() => allowance.claim('a')).toThrow('Full.');
});

test('whoever leaves, and in whatever order, exactly the first in line have a slot', async () => {
  const property = fc.asyncProperty(fc.array(fc.option(fc.nat(), { freq: 2 })), async (steps) => {
    const slots = new Slots(2);
    const line: { isReady: boolean; leave: () => void }[] = [];
    for (const leaver of steps) {
      if (leaver === null) {
        const { ready, leave } = slots.enter('a');
        const entry = { isReady: false, leave };
        line.push(entry);
        void ready.then(() => (entry.isReady = true));
      } else line.splice(leaver % line.length, 1)[0]?.leave();
      await Promise.resolve();
      expect(line.map(({ isReady }) => isReady)).toEqual(line.map((_entry, at) => at < 2));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('thousands of single bytes come back in order', () => {
  const bytes = Buffer.from(Array.from({ length: 5000 }, (_, at) => at % 251));
  const chunks = new Chunks();
  for (const byte of bytes) chunks.add(Buffer.of(byte));
  expect([chunks.bytes, chunks.take(), chunks.bytes]).toEqual([5000, bytes, 0]);
});
