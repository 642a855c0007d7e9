import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Suggestion } from '../../shared/contract/rules.ts';
import { FILESYSTEM } from '../support/constants.ts';
import { toolServerForTest } from '../support/for-test.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';
import { heldFor } from '../support/preview-scene.ts';
import { startWithProjects } from '../support/project-scene.ts';
import type { TestTool } from '../support/tool-server.ts';
import { workingDay } from '../support/working-day.ts';

const taking = (name: string, ...fields: string[]): TestTool => ({
  name,
  inputSchema: { type: 'object', properties: Object.fromEntries(fields.map((field) => [field, {}])) },
});
const tools = [
  taking('write_file', 'path', 'content'),
  taking('move_file', 'source', 'destination'),
  taking('delete_file', 'path'),
  taking('create_file_and_run', 'path'),
  taking('execute_sql', 'sql'),
  taking('browser_navigate', 'url'),
  taking('send_email', 'to'),
  taking('create_quote', 'items', 'fee'),
  taking('shell', 'command'),
];
const texts = (suggestions: Suggestion[]) => suggestions.map(({ text }) => text);

test.skipIf(process.platform === 'win32')(
  'a day takes three prompts, and what is risky still asks (links need a privilege on Windows)',
  async () => {
    const { nova, addLocal, open } = await startWithProjects({ approvalWaitMs: 0 });
    const project = realpathSync(nova.project('acme'));
    await addLocal({ name: 'files', args: [FILESYSTEM, join(project, '..')], isolation: 'shared' });
    const others = await toolServerForTest({ tools });
    for (const name of ['db', 'browser']) await nova.addServer(name, others.url);
    const { call } = await open({ folder: project });
    expect(
      await workingDay({ admin: nova.admin, call, project, localPage: 'http://localhost:5173' }),
    ).toEqual({
      accepted: ['Allow edits in acme', 'Allow SQL that only reads', 'Allow pages on localhost'],
      unasked: [],
    });
    expect((await nova.admin.rules.list({ all: true })).data.map(({ uses }) => uses)).toEqual([13, 2, 1]);
  },
);

test('with no project, the folder is the one in Documents, and never Documents itself', async () => {
  const { nova, addLocal, open } = await startWithProjects({ approvalWaitMs: 0 });
  const documents = join(realpathSync(nova.root), 'Documents');
  mkdirSync(documents);
  await addLocal({ name: 'files', args: [FILESYSTEM, documents], isolation: 'shared' });
  const { call } = await open({});
  const firstFor = async (tool: string, args: object) => {
    await call(`mcp__files__${tool}`, args);
    return (await nova.admin.approvals.list()).data[0]!.suggestions[0]?.text;
  };
  expect(await firstFor('create_directory', { path: join(documents, 'example.com') })).toBe(
    'Allow edits in example.com',
  );
  expect(await firstFor('write_file', { path: join(documents, 'site', 'src', 'a.md'), content: '' })).toBe(
    'Allow edits in site',
  );
  expect(await firstFor('write_file', { path: join(documents, 'a.md'), content: '' })).toBeUndefined();
});

test('a suggestion names its tools, adds none that deletes or runs, and is not made for an alarming call', async () => {
  const { nova, call } = await gateScene({ tools });
  const suggested = async (tool: string, args: Record<string, unknown>) =>
    (await heldFor(nova, call(tool, args))).suggestions;
  const [edits] = await suggested('write_file', { path: '/srv/acme/a.md' });
  expect(edits!.rule.operationIds).toEqual(['mcp__billing__write_file', 'mcp__billing__move_file']);
  expect(texts(await suggested('create_quote', { items: [{ quantity: 3, unit_price: 95 }] }))).toEqual([
    'Allow “Create quote” below 500',
  ]);
  for (const [tool, args] of [
    ['delete_file', { path: '/srv/acme/a.md' }],
    ['shell', { command: 'ls' }],
    ['write_file', { path: '/srv/acme/b.md', content: 'password = "hunter22-x9"' }],
    ['execute_sql', { sql: 'DELETE FROM customers' }],
    ['browser_navigate', { url: 'https://new.example/' }],
    ['send_email', { to: 'ann@acme.example' }],
    ['send_email', {}],
  ] as const)
    expect(await suggested(tool, args), tool).toEqual([]);
});

test('a suggestion leaves no way to go further than the call did', async () => {
  const { nova, call } = await gateScene({
    tools: [
      ...tools,
      taking('fetch', 'url', 'method'),
      taking('post_message', 'channel', 'text'),
      taking('terminate_instance', 'id'),
      taking('set_user_role', 'role'),
    ],
  });
  const suggested = async (tool: string, args: Record<string, unknown>) =>
    (await heldFor(nova, call(tool, args))).suggestions;
  expect(await suggested('fetch', { url: 'http://localhost/a' })).toEqual([]);
  for (const tool of ['terminate_instance', 'set_user_role']) expect(await suggested(tool, {})).toEqual([]);
  const items = [{ quantity: 3, unit_price: 95 }];
  for (const [tool, first, alike, further] of [
    ['post_message', { channel: '#dev' }, { text: 'Hello' }, { channel: '#customers' }],
    ['create_quote', { items }, { items: [{ quantity: 1, unit_price: 5 }] }, { fee: 100_000 }],
  ] as const) {
    await nova.admin.rules.create((await suggested(tool, first))[0]!.rule);
    await call(tool, { ...first, ...alike });
    expect((await refusalOf(call(tool, { ...first, ...further }))).code).toBe('approval_required');
  }
});

test('history ranks suggestions by the prompts saved, and drops one once it is a rule', async () => {
  const { nova, call } = await gateScene({ tools });
  await refusalOf(call('write_file', { path: '/srv/acme/a.md' }));
  for (const n of [1, 2, 3]) await refusalOf(call('execute_sql', { sql: `SELECT ${n}` }));
  const { data } = await nova.admin.rules.suggestions();
  expect(data.map(({ text, promptsSaved }) => [text, promptsSaved])).toEqual([
    ['Allow SQL that only reads', 3],
    ['Allow edits in acme', 1],
  ]);
  await nova.admin.rules.create(data[0]!.rule);
  expect(texts((await nova.admin.rules.suggestions()).data)).toEqual(['Allow edits in acme']);
});

test('no suggested rule lets through a call that the person denied', async () => {
  const path = fc.constantFrom(
    '/srv/acme/a.md',
    '/srv/acme/src/b.md',
    '/srv/acme/.env',
    '/srv/bolt/a.md',
    '/srv/acme/../c.md',
  );
  const calling = (tool: string, args: Record<string, fc.Arbitrary<unknown>>) =>
    fc.tuple(
      fc.constant(tool),
      fc.record(args).map((it) => ({ ...it })),
    );
  const anyCall = fc.oneof(
    calling('write_file', { path, content: fc.constantFrom('a', 'b'.repeat(20_000)) }),
    calling('move_file', { source: path, destination: path }),
    calling('execute_sql', {
      sql: fc.constantFrom('SELECT 1', 'SELECT * FROM salaries', 'DELETE FROM a WHERE id = 1'),
    }),
    calling('browser_navigate', {
      url: fc.constantFrom('http://localhost/a', 'http://localhost:81/admin', 'http://127.0.0.1/'),
    }),
    calling('create_quote', { fee: fc.constantFrom(5, 15, 150, '1500') }),
  );
  const story = fc.array(
    fc.tuple(anyCall, fc.constantFrom('approve', 'approve', 'leave', 'deny', 'deny in a plan')),
    { minLength: 4, maxLength: 10 },
  );
  const { nova, clock, upstream } = await gateScene({ tools });
  const { approvals, rules, connections } = nova.admin;
  let [offered, tried] = [0, 0];

  const holds = fc.asyncProperty(story, async (steps) => {
    const { id: connectionId, token } = await nova.addConnection({ approvalWaitMs: 0 });
    const refused = (id: string, args: object) =>
      refusalOf(nova.clientFor(token).operations.call({ id, arguments: { ...args } }));
    const denied = new Map<string, [string, object]>();
    for (const [[tool, args], decision] of steps) {
      const plan = { title: 'Job', steps: [{ operation_id: tool, arguments: args }] };
      const { code, detail } = await (decision === 'deny in a plan'
        ? refused('propose_plan', plan)
        : refused(tool, args));
      if (code !== 'approval_required' || decision === 'leave') continue;
      const id = detail.approval_id;
      if (decision === 'approve')
        await approvals
          .approve({ id, run: true })
          .then(() => nova.clientFor(token).operations.call({ id: tool, arguments: args }));
      else await approvals.deny({ id }).then(() => denied.set(JSON.stringify([tool, args]), [tool, args]));
    }
    const fromPrompts = (await approvals.list({ connectionId })).data.flatMap(
      ({ suggestions }) => suggestions,
    );
    const suggestions = [...fromPrompts, ...(await rules.suggestions()).data];
    for (const { rule } of suggestions) await rules.create(rule);
    offered += suggestions.length;

    // The gate itself is the judge: with every suggestion saved and the denials run out, each must be asked about again.
    clock.jump(10 * 60_000);
    const before = upstream.calls.length;
    for (const [tool, args] of denied.values())
      expect((await refused(tool, args)).code).toBe('approval_required');
    expect(upstream.calls).toHaveLength(before);
    if (suggestions.length > 0) tried += denied.size;
    await connections.delete({ id: connectionId });
  });
  await fc.assert(holds, { seed: 6682, numRuns: 40 });
  expect(Math.min(offered, tried)).toBeGreaterThan(20);
}, 120_000);
