import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Outside, Terms, Tool } from './rulebook.ts';
import { action as storyAction, numRuns, seed } from './stories.ts';
import { World, type Delay } from './world.ts';

const action = storyAction<Exclude<keyof World, 'broken' | 'rulebook' | 'start' | 'step' | 'close'>>;
const oneOf = fc.constantFrom;
const who = oneOf(0, 0, 0, 1);
const pick = oneOf(0, 0, 0, 1, 2);
const outside = oneOf<(Outside | null)[]>(null, 'refuse', 'reads-only', 'ask', 'ask');
const granted = oneOf<Tool[][]>(
  ['read', 'write'],
  ['read', 'write'],
  ['read', 'write'],
  ['read'],
  ['write'],
  [],
);
const paused = oneOf(false, false, true);
const dailyCredits = oneOf(1, 3, 50, 50);
const request = fc.record({ who, tool: oneOf('write', 'write', 'write', 'read'), input: oneOf(0, 0, 1) });
const write = request.map((it) => ({ ...it, tool: 'write' }));
const change = fc.oneof(
  ...Object.entries({ paused, granted, outside, dailyCredits, askBeforeWrites: fc.boolean() }).map(
    ([field, value]) => fc.record({ [field]: value as fc.Arbitrary<unknown> }),
  ),
);

const slow = oneOf<Delay[]>('initialize', 'tools/list');
const delay = fc.oneof(fc.constant(null), slow);
const withdrawal = oneOf<Partial<Terms>[]>(
  { paused: true },
  { granted: [] },
  { dailyCredits: 1 },
  { askBeforeWrites: true },
);

const anyStep = fc.oneof(
  action(24, 'call', request, oneOf('directly', 'generically')),
  action(10, 'comeBack', pick, oneOf('waiting', 'repeating')),
  action(18, 'decide', pick, oneOf('approve', 'approve', 'approve', 'approve changed', 'deny')),
  action(4, 'takeBack', pick),
  action(6, 'cancel', pick),
  action(6, 'retry'),
  action(10, 'change', who, change),
  action(1, 'pauseAll', oneOf(false, false, false, true)),
  action(3, 'rotate', who),
  action(2, 'toggleRule', who),
  action(7, 'moveClock', oneOf(1, 1, 14, 15, 30, 480, 960, 1440, -1, -30, -480), oneOf('passing', 'jumping')),
  action(5, 'finishWrites'),
  action(3, 'approveAhead', write, oneOf('giving up', 'quitting')),
  action(2, 'restart', delay),
  action(2, 'cutAnswer', write, oneOf('quitting', 'hanging up'), delay),
  action(2, 'loseSessions', delay),
  action(1, 'delayConnecting', slow),
  action(2, 'changeWhileReconnecting', request, slow, fc.oneof(withdrawal, change)),
  action(8, 'finishHandshake'),
);

const anyTerms: fc.Arbitrary<Terms> = fc.record({
  paused: fc.constant(false),
  token: fc.constant(0),
  granted: fc.constant<Tool[]>(['read', 'write']),
  outside,
  askBeforeWrites: oneOf(true, true, false),
  dailyCredits,
});

test('no call runs without its permission, hours, credit and approval, and no approval is spent twice', async () => {
  const seen = new Map<string, number>();
  const count = (what: string) => void seen.set(what, (seen.get(what) ?? 0) + 1);
  const story = fc.array(anyStep, { maxLength: 120, size: 'max' });

  const keepsEveryPromise = fc.asyncProperty(fc.tuple(anyTerms, anyTerms), story, async (terms, steps) => {
    const world = new World(terms, count);
    await world.start();
    try {
      for (const [name, ...args] of steps) await world.step(() => Reflect.apply(world[name], world, args));
    } finally {
      await world.close();
    }
    expect(world.broken).toEqual([]);
  });
  await fc.assert(keepsEveryPromise, { seed, numRuns });

  // A gate that let nothing through, or stories that never met a check, would also keep every promise.
  const ways = [
    'free read',
    'free write',
    'approved write',
    'approved off hours',
    'approved uncertain write',
    'changed',
  ];
  const refusals = [
    'unauthorized',
    'connection_paused',
    'missing_permission',
    'agent_outside_working_hours',
    'out_of_credit',
    'approval_required',
    'approval_denied',
    'call_cancelled',
  ];
  const mishaps = [
    'session lost under a call',
    'terms changed while reconnecting',
    'answer cut off by quitting',
    'answer cut off by hanging up',
    'yes taken back',
    'yes from before an uncertain write',
  ];
  expect([...ways, ...refusals, ...mishaps].filter((what) => (seen.get(what) ?? 0) < 5)).toEqual([]);
}, 600_000);
