import { expect, test } from 'vitest';
import { connectionSettings } from '../../shared/contract/connections.ts';
import type { SourceOperation } from '../../shared/contract/sources.ts';
import type { Override } from '../../shared/policy/approval-policy.ts';
import { promptsLostByConnection, promptsLostBySource, promptsLostByTool } from './lost-prompts.ts';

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

test('says which tools go on asking, and which listed ones ask less', () => {
  const before = { ...usual, approval: 'always', overrides: { pay: { approval: 'ask' } } } as const;
  expect(promptsLostBySource(before, { ...before, approval: 'once', gatedTools: ['send'] })).toEqual([
    expect.stringMatching(/not on your list/),
    expect.stringMatching(/will still ask/),
    expect.stringMatching(/about send\./),
  ]);
});

test.each([
  [null, { approval: 'ask' }, {}, 'accepted', [/Standing rules/]],
  ['once', { approval: 'ask' }, {}, 'accepted', [/approved once/]],
  ['always', { approval: 'ask' }, {}, 'accepted', []],
  [null, {}, { approval: 'ask' }, 'accepted', []],
  [null, {}, { approval: 'allow' }, 'added', [/without asking you/]],
  [null, {}, { readOnly: true }, 'added', [/without asking you/, /once you have reviewed/]],
] as const)('under %s, a tool that goes from %j to %j while %s', (approval, from, to, review, warnings) => {
  const settings = (send: Override) => ({ approval, gatedTools: null, overrides: { send } });
  const tool = { name: 'send', title: null, readOnly: false, review } as SourceOperation;
  expect(promptsLostByTool(settings(from), settings(to), tool)).toEqual(
    warnings.map((warning) => expect.stringMatching(warning)),
  );
});

test('warns when an assistant stops asking, gains a hook, or loses hours outside which it asked', () => {
  const settings = (fields: object) => connectionSettings.parse({ name: 'Claude', ...fields });
  const asking = settings({ workingHours: { timeZone: 'UTC', outside: 'ask', windows: [] } });
  const lax = settings({ askBeforeWrites: false, approvalHookId: 'hook_1' });
  expect(promptsLostByConnection(asking, lax)).toHaveLength(3);
  expect(promptsLostByConnection(lax, asking)).toEqual([]);
});
