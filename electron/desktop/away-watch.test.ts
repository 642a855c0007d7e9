import { expect, onTestFinished, test } from 'vitest';
import { MINUTE, SECOND } from '../../shared/limits.ts';
import { TestClock } from '../../tests/support/clock.ts';
import { AwayWatch } from './away-watch.ts';

function watching(isAway = false) {
  const clock = new TestClock();
  const system = { lastInput: clock.now() - 60 * MINUTE, isLocked: false };
  const said: boolean[] = [];
  const look = () => ({ idleMs: clock.now() - system.lastInput, isLocked: system.isLocked });
  const watch = new AwayWatch({ clock, look, setAway: (away) => said.push(away) }, isAway);
  onTestFinished(() => watch.stop());
  const pass = (seconds: number) => {
    for (let left = seconds; left > 0; left--) clock.advance(SECOND);
  };
  return { watch, system, said, pass, type: () => (system.lastInput = clock.now()) };
}

test('ten idle minutes make the person away, and the next input brings them back', () => {
  const { said, pass, type } = watching();
  pass(9 * 60);
  expect(said).toEqual([]);
  pass(30 * 60);
  expect(said).toEqual([true]);
  type();
  pass(5);
  expect(said).toEqual([true, false]);
});

test('typing on a locked screen is no return', () => {
  const { system, said, pass, type } = watching();
  type();
  system.isLocked = true;
  pass(30);
  type();
  pass(30);
  expect(said).toEqual([true]);
  type();
  system.isLocked = false;
  pass(5);
  expect(said).toEqual([true, false]);
});

test('an absence outlasts a restart until there is input, and a person at work is left alone', () => {
  const { said, pass, type } = watching(true);
  pass(60);
  expect(said).toEqual([]);
  for (let round = 0; round < 5; round++) {
    type();
    pass(60);
  }
  expect(said).toEqual([false]);
});
