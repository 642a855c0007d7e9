import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { countsAsRead, ruleMayWaive, whyAsk, type ToolFacts } from '../../shared/policy/approval-policy.ts';
import { asksEveryTime, canAllow, moveSwitch, switchPosition, type ToolPolicy } from './tool-switch.ts';

const open: ToolPolicy = {
  allowedTools: null,
  blockedTools: null,
  approval: null,
  gatedTools: null,
  overrides: {},
};
const send: ToolFacts = { name: 'send', readOnly: false, review: 'accepted' };
const asking = { askBeforeWrites: true };
const notAsking = { askBeforeWrites: false };

const names = ['constructor', '__proto__', 'send'];
const someNames = fc.option(fc.subarray(names), { freq: 2 });
const override = fc.record(
  { readOnly: fc.boolean(), approval: fc.constantFrom('ask', 'allow') },
  { requiredKeys: [] },
);
const policies: fc.Arbitrary<ToolPolicy> = fc
  .record({
    allowedTools: someNames,
    blockedTools: someNames,
    approval: fc.constantFrom(null, 'once', 'always', 'never'),
    gatedTools: someNames,
    overrides: fc
      .array(fc.tuple(fc.constantFrom(...names), override), { maxLength: 3 })
      .map(Object.fromEntries),
  })
  .map((policy) => (policy.allowedTools ? { ...policy, blockedTools: null } : policy));
const hints = fc.record({
  readOnlyHint: fc.boolean(),
  review: fc.constantFrom('accepted', 'added', 'changed'),
});
const scenes = fc
  .tuple(
    policies,
    fc.tuple(hints, hints, hints),
    fc.array(fc.constantFrom(asking, notAsking), { maxLength: 3 }),
  )
  .map(([policy, claims, assistants]) => ({
    policy,
    assistants,
    tools: claims.map(({ readOnlyHint, review }, index): ToolFacts => {
      const name = names[index]!;
      return { name, review, readOnly: countsAsRead(policy, { name, review }, readOnlyHint) };
    }),
  }));
const runs = { seed: 1, numRuns: 2000 };

test('a switch shows a position exactly when the policy does that for every assistant', async () => {
  await fc.assert(
    fc.property(scenes, ({ policy, tools, assistants }) => {
      for (const tool of tools) {
        const offered = policy.allowedTools?.includes(tool.name) ?? !policy.blockedTools?.includes(tool.name);
        const outcomes = new Set(
          (assistants.length > 0 ? assistants : [asking]).map((assistant) => {
            if (!offered) return 'block';
            return whyAsk(policy, tool, assistant) ? 'ask' : 'allow';
          }),
        );
        expect(switchPosition(policy, tool, assistants)).toBe(outcomes.size === 1 ? [...outcomes][0] : null);
        const reasons = [asking, notAsking].map((assistant) => whyAsk(policy, tool, assistant));
        expect(asksEveryTime(policy, tool)).toBe(reasons.every((why) => why && !ruleMayWaive(why)));
      }
    }),
    runs,
  );
});

test('a switch gives its tool the chosen position, and no other tool a new one', async () => {
  const moves = fc.array(fc.tuple(fc.nat(names.length - 1), fc.constantFrom('allow', 'ask', 'block')));
  await fc.assert(
    fc.property(scenes, moves, ({ policy, tools, assistants }, chosen) => {
      const positions = () => tools.map((each) => switchPosition(policy, each, assistants));
      for (const [index, position] of chosen) {
        const tool = tools[index]!;
        expect(canAllow(policy, tool)).toBe(tool.review !== 'changed');
        if (position === 'allow' && !canAllow(policy, tool)) continue;
        const expected = positions().with(index, position);
        policy = { ...policy, ...moveSwitch(policy, tool, position, assistants) };
        expect(positions()).toEqual(expected);
        expect(policy.allowedTools && policy.blockedTools).toBeNull();
        expect(switchPosition(policy, tool, [asking]), 'for an assistant added later').toBe(position);
        if (tool.review === 'accepted') continue;
        for (const readOnly of [true, false]) {
          const reviewed = { ...tool, readOnly, review: 'accepted' } as const;
          expect(switchPosition(policy, reviewed, assistants), 'after the review').toBe(position);
        }
      }
    }),
    runs,
  );
});

test('going back to Ask removes the override, so that standing rules apply again', () => {
  const allowed: ToolPolicy = { ...open, overrides: { send: { approval: 'allow' } } };
  expect(moveSwitch(allowed, send, 'ask', [asking]).overrides).toEqual({});
});

test('Ask is stored on the tool when an assistant does not ask before changes', () => {
  expect(moveSwitch(open, send, 'ask', [asking, notAsking]).overrides).toEqual({ send: { approval: 'ask' } });
});
