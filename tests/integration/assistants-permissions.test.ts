import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { read, snapshot, startWithServer } from '../support/assistant-configs.ts';
import { clientForTest } from '../support/for-test.ts';
import { textOf } from '../support/mcp-client.ts';

const LONG = 'export_every_customer_with_their_open_invoices';
const SETTINGS = '.claude/settings.json';
const servers = [{ assistantId: 'claude-code', name: 'crm' }];
const rulesIn = (path: string) => JSON.parse(read(path)).permissions;

async function setUp(env: Record<string, string> = {}) {
  const scene = await startWithServer(['erase', 'notes.add', LONG], env);
  const { nova, entry } = scene;
  nova.save('.claude.json', { mcpServers: { crm: entry } });
  return {
    ...scene,
    async bringIn(choices = {}) {
      await nova.admin.assistants.connect({ id: 'claude-code' });
      return (await nova.admin.assistants.import({ servers, ...choices })).data[0]!;
    },
    async open() {
      return clientForTest(nova.url, await scene.tokenOf('claude-code'));
    },
  };
}

test.each(['mcp__crm', 'mcp__crm__*'])(
  '%s allows the same tools under their new names, and nothing else',
  async (rule) => {
    const { nova, bringIn, open } = await setUp();
    const path = nova.save(SETTINGS, { permissions: { allow: ['Bash(ls *)', rule, 'mcp__crm2', 'mcp__*'] } });
    const before = snapshot(nova.home);
    await bringIn();
    const aliases = (await (await open()).listTools()).tools
      .filter(({ name }) => name.startsWith('mcp__') && !name.startsWith('mcp__crm__'))
      .map(({ name }) => `mcp__nova__${name}`);
    expect(rulesIn(path).allow).toEqual([
      'mcp__nova__mcp__crm__*',
      ...aliases,
      'Bash(ls *)',
      rule,
      'mcp__crm2',
      'mcp__*',
    ]);
    await nova.restart();
    await nova.admin.assistants.disconnect({ id: 'claude-code' });
    expect(snapshot(nova.home)).toEqual(before);
  },
);

test('a rule for a tool whose name is long or odd names its alias', async () => {
  const { nova, bringIn, open } = await setUp();
  const path = nova.save(SETTINGS, { permissions: { allow: ['mcp__crm__notes_add', `mcp__crm__${LONG}`] } });
  await bringIn();
  const listed = (await (await open()).listTools()).tools.map(({ name }) => `mcp__nova__${name}`);
  expect(rulesIn(path).allow.slice(0, -2)).toEqual(listed.slice(-2));
});

test('the preview names each edit, before the assistant is connected, and changes nothing', async () => {
  const { nova } = await setUp();
  const path = nova.save(SETTINGS, { permissions: { allow: ['mcp__crm__find'], deny: ['mcp__*__erase'] } });
  const before = snapshot(nova.home);
  const [preview] = (await nova.admin.assistants.previewImport({ servers })).data;
  expect(preview!.ownRules).toMatchObject([
    { effect: 'allow', rule: 'mcp__crm__find', addedTo: path, added: ['mcp__nova__mcp__crm__find'] },
    { effect: 'deny', rule: 'mcp__*__erase', addedTo: null, added: [] },
  ]);
  expect(preview!.toolFilter.blockedTools).toContain('erase');
  expect([snapshot(nova.home), (await nova.admin.toolServers.list({})).data]).toEqual([before, []]);
});

test('deny and ask hold in Nova when the rules are not carried over, also after a rename', async () => {
  const { nova, bringIn, open, connectionOf } = await setUp();
  const path = nova.save(SETTINGS, {
    permissions: { deny: ['mcp__crm__er*', 'mcp__crm__notes_add'], ask: ['mcp__crm__find'] },
  });
  const original = read(path);
  const { sourceId } = await bringIn({ carryPermissions: false });
  await nova.admin.toolServers.update({
    id: sourceId!,
    name: 'sales',
    approval: 'never',
    overrides: { find: { approval: 'allow' } },
  });
  await nova.admin.connections.update({ id: (await connectionOf('claude-code')).id, approvalWaitMs: 0 });
  const client = await open();
  const call = async (tool: string) =>
    textOf(
      await client.callTool({
        name: 'call_nova_operation',
        arguments: { operation_id: `mcp__sales__${tool}` },
      }),
    );
  expect(await call('erase')).toContain('operation_not_found');
  expect(await call('notes.add')).toContain('operation_not_found');
  expect(await call('find')).toContain('approval_required');
  expect(await call(LONG)).not.toContain('error');
  expect(read(path)).toBe(original);
});

test('what the person changes in between is kept, byte for byte', async () => {
  const { nova, bringIn } = await setUp();
  const original =
    '{\r\n\t"permissions": {\r\n\t\t"allow": ["mcp__crm__find"],\r\n\t\t"deny": [\r\n\t\t\t"mcp__crm__erase" // never\r\n\t\t]\r\n\t}\r\n}';
  const edit = (text: string) =>
    text.replace('["', '["Read", "').replace('// never', ', "Bash" // never').replace('{', '{ "model": "x",');
  const path = nova.save(SETTINGS, original);
  await bringIn();
  expect(read(path)).toContain('"mcp__nova__mcp__crm__erase"');
  writeFileSync(path, edit(read(path)));
  await nova.admin.assistants.disconnect({ id: 'claude-code' });
  expect(read(path)).toBe(edit(original));
});

test('a rule that the person had written already is theirs to keep', async () => {
  const { nova, bringIn } = await setUp();
  const path = nova.save(SETTINGS, {
    permissions: { allow: ['mcp__crm__find', 'mcp__nova__mcp__crm__find'] },
  });
  const original = read(path);
  await bringIn();
  await nova.admin.assistants.disconnect({ id: 'claude-code' });
  expect(read(path)).toBe(original);
});

test('rules follow a renamed source and go with a deleted one, and one that the person removed stays out', async () => {
  const { nova, bringIn } = await setUp();
  const own = ['mcp__crm__find', 'mcp__crm__erase'];
  const path = nova.save(SETTINGS, { permissions: { allow: own } });
  const id = (await bringIn()).sourceId!;
  nova.save(SETTINGS, { permissions: { allow: ['mcp__nova__mcp__crm__find', ...own] } });
  await nova.admin.toolServers.update({ id, name: 'sales' });
  await expect.poll(() => rulesIn(path).allow).toEqual(['mcp__nova__mcp__sales__find', ...own]);
  await nova.admin.toolServers.delete({ id });
  await expect.poll(() => rulesIn(path).allow).toEqual(own);
});

test("a pattern gives way to names when it would cover another source's tools", async () => {
  const { nova, entry, bringIn } = await setUp();
  const path = nova.save(SETTINGS, { permissions: { allow: ['mcp__crm'] } });
  await nova.admin.toolServers.update({ id: (await bringIn()).sourceId!, name: 'crm-records' });
  await expect.poll(() => rulesIn(path).allow).toContain('mcp__nova__mcp__crm-records__*');
  // The alias of this source's long tool starts with `mcp__crm-records__` too.
  await nova.addServer('crm-records-2', `${entry.url}?other`);
  await expect.poll(() => rulesIn(path).allow).toHaveLength(5);
  expect(read(path)).not.toContain('*');
});

test("a rule does not allow another workspace's source of the same name", async () => {
  const { nova, entry, bringIn } = await setUp();
  const path = nova.save(SETTINGS, { permissions: { allow: ['mcp__crm'] } });
  await bringIn();
  const { id } = await nova.admin.workspaces.create({ name: 'Client A' });
  await nova.nova.asPerson(
    'toolServers.register',
    { name: 'crm', transport: 'http', ...entry, allowPrivateNetwork: true },
    id,
  );
  await nova.nova.asPerson('assistants.connect', { id: 'claude-code', projectDir: nova.project('shop') }, id);
  await expect.poll(() => rulesIn(path).allow).toEqual(['mcp__crm']);
});

test("projects' rules stay in their projects, and the team's file is never edited", async () => {
  const { nova, entry, bringIn, reach } = await setUp();
  const [shop, team, cloned, own] = ['shop', 'team', 'cloned', 'own'].map(nova.project) as [
    string,
    string,
    string,
    string,
  ];
  const projects = {
    [shop]: {},
    [team]: { hasTrustDialogAccepted: true },
    [cloned]: {},
    [own]: { mcpServers: { crm: { command: 'crm' } } },
    '/gone': {},
  };
  nova.save('.claude.json', { mcpServers: { crm: entry }, projects });
  const allow = { permissions: { allow: ['mcp__crm__find'] } };
  const local = (folder: string) => join(folder, '.claude/settings.local.json');
  nova.save('shop/.claude/settings.local.json', allow);
  nova.save('own/.claude/settings.local.json', allow);
  const shared = nova.save('team/.claude/settings.json', allow);
  nova.save('cloned/.claude/settings.json', {
    permissions: { ...allow.permissions, deny: ['mcp__crm__erase'] },
  });
  const before = snapshot(nova.home);

  await bringIn();
  expect(rulesIn(local(shop)).allow).toEqual(['mcp__nova__mcp__crm__find', 'mcp__crm__find']);
  expect(rulesIn(local(team)).allow).toEqual(['mcp__nova__mcp__crm__find']);
  expect([rulesIn(shared), rulesIn(local(own))]).toEqual([allow.permissions, allow.permissions]);
  expect([existsSync(local(cloned)), existsSync(join(nova.home, SETTINGS))]).toEqual([false, false]);
  expect(await reach('claude-code')).not.toContain('mcp__crm__erase');
  await nova.admin.assistants.disconnect({ id: 'claude-code' });
  expect(snapshot(nova.home)).toEqual(before);
});

test("a rule for one project's server is repeated only in that project", async () => {
  const { nova, entry } = await setUp();
  const projectDir = nova.project('shop');
  nova.save('.claude.json', { projects: { [projectDir]: { mcpServers: { crm: entry } } } });
  const path = nova.save(SETTINGS, { permissions: { allow: ['mcp__crm__find'] } });
  await nova.admin.assistants.connect({ id: 'claude-code', projectDir });
  await nova.admin.assistants.import({
    servers: [{ assistantId: 'claude-code', name: `crm (${projectDir})` }],
  });
  expect(rulesIn(path).allow).toEqual(['mcp__crm__find']);
  expect(rulesIn(join(projectDir, '.claude/settings.local.json')).allow).toEqual([
    'mcp__nova__mcp__crm__find',
  ]);
});

test('CLAUDE_CONFIG_DIR holds the settings', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'nova-claude-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { entry, bringIn } = await setUp({ CLAUDE_CONFIG_DIR: folder });
  writeFileSync(join(folder, '.claude.json'), JSON.stringify({ mcpServers: { crm: entry } }));
  writeFileSync(
    join(folder, 'settings.json'),
    JSON.stringify({ permissions: { ask: ['mcp__crm__find(q:a*)'] } }),
  );
  await bringIn();
  expect(rulesIn(join(folder, 'settings.json')).ask[0]).toBe('mcp__nova__mcp__crm__find(q:a*)');
});

test.skipIf(process.platform === 'win32').each([
  ['not valid JSON', (path: string) => writeFileSync(path, '{"permissions": {"deny": [')],
  ['read-only', (path: string) => chmodSync(path, 0o400)],
])('settings that are %s fail the import, which leaves nothing changed', async (problem, damage) => {
  const { nova, bringIn, connectionOf } = await setUp();
  damage(nova.save(SETTINGS, { permissions: { deny: ['mcp__crm__erase'] } }));
  await nova.admin.assistants.connect({ id: 'claude-code' });
  const state = async () => [
    snapshot(nova.home),
    await connectionOf('claude-code'),
    await nova.admin.toolServers.list({}),
  ];
  const before = await state();
  expect(await bringIn()).toMatchObject({ status: 'failed', problem: expect.stringContaining(problem) });
  expect(await state()).toEqual(before);
});
