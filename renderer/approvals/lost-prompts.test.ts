import { expect, test } from 'vitest';
import { connectionSettings } from '../../shared/contract/connections.ts';
import { promptsLostByConnection, promptsLostBySource } from './lost-prompts.ts';

const usual = { approval: null, gatedTools: null, overrides: {}, reviewChanges: true };

test.each([
  [{}, { approval: 'never' }, /without asking/],
  [{}, { approval: 'once' }, /repeated without asking/],
  [{}, { approval: 'always', gatedTools: ['send'] }, /not on your list/],
  [{ approval: 'always' }, {}, /only read/],
  [
    { approval: 'always', gatedTools: ['send', 'pay'] },
    { approval: 'always', gatedTools: ['send'] },
    /about pay\./,
  ],
  [{}, { reviewChanges: false }, /without your review/],
])('warns when a source goes from %j to %j', (before, after, warning) => {
  expect(promptsLostBySource({ ...usual, ...before } as any, { ...usual, ...after } as any)).toEqual([
    expect.stringMatching(warning),
  ]);
});

test.each([
  [{}, { approval: 'always' }],
  [{ approval: 'never' }, {}],
  [
    { approval: 'once', gatedTools: ['send'] },
    { approval: 'always', gatedTools: ['send', 'pay'] },
  ],
])('does not warn when a source goes from %j to %j', (before, after) => {
  expect(promptsLostBySource({ ...usual, ...before } as any, { ...usual, ...after } as any)).toEqual([]);
});

test('warns when an assistant stops asking, gains a hook, or loses hours outside which it asked', () => {
  const settings = (fields: object) => connectionSettings.parse({ name: 'Claude', ...fields });
  const asking = settings({ workingHours: { timeZone: 'UTC', outside: 'ask', windows: [] } });
  const lax = settings({ askBeforeWrites: false, approvalHookId: 'hook_1' });
  expect(promptsLostByConnection(asking, lax)).toHaveLength(3);
  expect(promptsLostByConnection(lax, asking)).toEqual([]);
});
