import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stanceOf, takeStance, type ToolPolicy } from './tool-policy.ts';

const open: ToolPolicy = {
  allowedTools: null,
  blockedTools: null,
  approval: null,
  gatedTools: null,
  overrides: {},
};
const tools = [
  { name: 'constructor', readOnly: true },
  { name: '__proto__', readOnly: false },
  { name: 'send', readOnly: false },
];

test('a switch gives its tool the chosen stance, and no other tool a new one', async () => {
  const start = fc.constantFrom<Partial<ToolPolicy>>(
    {},
    { allowedTools: [] },
    { approval: 'never' },
    { approval: 'once', gatedTools: ['send'] },
  );
  const choices = fc.array(fc.tuple(fc.constantFrom(...tools), fc.constantFrom('allow', 'ask', 'block')));
  await fc.assert(
    fc.property(start, choices, (initial, chosen) => {
      let policy = { ...open, ...initial };
      for (const [tool, stance] of chosen) {
        const expected = tools.map((each) => (each === tool ? stance : stanceOf(policy, each)));
        policy = { ...policy, ...takeStance(policy, tool, stance) };
        expect(tools.map((each) => stanceOf(policy, each))).toEqual(expected);
        expect(policy.allowedTools && policy.blockedTools).toBeNull();
      }
    }),
    { seed: 1 },
  );
});

test('going back to Ask removes the override, so that standing rules apply again', () => {
  const allowed: ToolPolicy = { ...open, overrides: { send: { approval: 'allow' } } };
  expect(takeStance(allowed, { name: 'send', readOnly: false }, 'ask').overrides).toEqual({});
});
