import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../shared/limits.ts';
import { TestClock } from '../../tests/support/clock.ts';
import { Pacer } from './pacer.ts';

function paced() {
  const clock = new TestClock();
  const pacer = new Pacer(clock, { afterMs: MINUTE, everyMs: HOUR });
  const ran: string[] = [];
  const ask = (name: string, key?: string) => pacer.run(() => ran.push(name), key);
  return { clock, pacer, ran, ask };
}

test('a flood runs once a turn, and its last request is never lost', () => {
  const { clock, ran, ask } = paced();
  for (let minute = 0; minute < 100; minute++) {
    for (let each = 0; each < 100; each++) ask(`minute ${minute}`);
    clock.advance(MINUTE);
  }
  clock.advance(HOUR);
  expect(ran).toEqual(['minute 0', 'minute 60', 'minute 99']);
});

test('one key does not hold up another, and a quiet key starts afresh', () => {
  const { clock, ran, ask } = paced();
  ask('first', 'noisy');
  clock.advance(MINUTE);
  ask('second', 'noisy');
  ask('other', 'quiet');
  clock.advance(MINUTE);
  expect(ran).toEqual(['first', 'other']);

  clock.advance(HOUR);
  ask('later', 'quiet');
  clock.advance(MINUTE);
  expect(ran).toEqual(['first', 'other', 'second', 'later']);
});

test('nothing runs once it is cancelled', () => {
  const { clock, pacer, ran, ask } = paced();
  ask('dropped');
  pacer.cancel();
  clock.advance(HOUR);
  expect(ran).toEqual([]);
});
