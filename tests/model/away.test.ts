import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { HOUR } from '../../shared/limits.ts';
import { hasNtfy, startNtfy } from '../support/ntfy.ts';
import { AwayWorld } from './away-world.ts';
import { action, numRuns, seed } from './stories.ts';

const oneOf = fc.constantFrom;
const act = action<Exclude<keyof AwayWorld, 'broken' | 'start' | 'step' | 'close'>>;
const work = oneOf('call', 'otherCall', 'plan', 'plan', 'otherPlan');
const pick = oneOf(0, 0, 1, 2);

const anyStep = fc.oneof(
  act(26, 'ask', work, oneOf('directly', 'directly', 'waiting')),
  act(14, 'approve', pick, fc.record({ run: oneOf(true, true, false), alter: oneOf(0, 0, 1, 2) })),
  act(8, 'approveOnPhone', pick, oneOf(false, false, true)),
  act(2, 'replayTaps'),
  act(2, 'deny', pick),
  act(4, 'withdraw', pick),
  act(5, 'cancel', work),
  act(20, 'finishSends', oneOf('working', 'working', 'working', 'failing')),
  act(6, 'toggleRule', oneOf('allow', 'deny')),
  act(2, 'pause', oneOf(false, false, true)),
  act(2, 'setAway', oneOf(true, true, false)),
  act(3, 'passTime', oneOf(1, 6, 16)),
  act(4, 'crash'),
);

test('under plans, runs, deny rules, phones and crashes, nothing runs unapproved and nothing twice', async () => {
  const ntfy = hasNtfy ? await startNtfy(() => ({ 'visitor-subscription-limit': 10_000 })) : undefined;
  onTestFinished(() => ntfy?.close());
  const seen = new Map<string, number>();
  const count = (what: string) => void seen.set(what, (seen.get(what) ?? 0) + 1);
  const story = fc.array(anyStep, { maxLength: 80, size: 'max' });

  const keepsEveryPromise = fc.asyncProperty(oneOf(0, HOUR), story, async (approvalWaitMs, steps) => {
    const world = new AwayWorld(ntfy?.url, count);
    await world.start(approvalWaitMs);
    try {
      for (const [name, ...args] of steps) await world.step(() => Reflect.apply(world[name], world, args));
    } finally {
      await world.close();
    }
    expect(world.broken).toEqual([]);
  });
  await fc.assert(keepsEveryPromise, { seed, numRuns });

  // A gate that let nothing through would also keep every promise.
  const met = [
    ...['call', 'step', 'changed call'].flatMap((what) => [
      `${what} for its assistant`,
      `${what} run by Nova`,
    ]),
    'call under a rule',
    'step under a rule',
    'denied_by_rule',
    'result collected',
    'yes taken back',
    'yes to a cancelled call',
    'crash inside a plan',
    ...(ntfy ? ["phone's yes", "phone's yes, sent offline", 'tap replayed'] : []),
  ];
  expect(met.filter((what) => (seen.get(what) ?? 0) < 2)).toEqual([]);
}, 600_000);
