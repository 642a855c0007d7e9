import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { EVERYTHING_SERVER, read, snapshot, startWithServer } from '../support/assistant-configs.ts';
import { clientForTest } from '../support/for-test.ts';
import { jsonOf, textOf } from '../support/mcp-client.ts';
import { EVERYTHING } from '../support/nova.ts';

const [FIND, ERASE] = ['mcp__crm__find', 'mcp__crm__erase'];
const READING = ['mcp:connect', '*:read'];
const crmOf = (assistantId: string, choices = {}) => ({
  servers: [{ assistantId, name: 'crm', ...choices }],
});

describe('an import', () => {
  test.each([
    [[], [], [], []],
    [['*:read'], [], ['read'], [FIND]],
    [[], ['read'], ['read'], [FIND]],
    [['*:read'], ['read', 'write'], ['read', 'write'], [FIND, ERASE]],
  ])(
    'under %j, with %j chosen, previews %j and gives just that',
    async (permissions, grant, access, reached) => {
      const { nova, entry, reach } = await startWithServer();
      nova.save('.cursor/mcp.json', { mcpServers: { crm: entry } });
      const other = await nova.addConnection({ name: 'Reader', permissions: READING });
      await nova.addConnection({ name: 'Idle', permissions: ['mcp:connect'] });
      const request = crmOf('cursor', { grant });
      expect((await nova.admin.assistants.previewImport({ ...request, permissions })).data).toMatchObject([
        { sourceName: 'crm', access, alsoReachedBy: [{ connectionId: other.id, access: ['read'] }] },
      ]);
      await nova.admin.assistants.connect({ id: 'cursor', permissions });
      await nova.admin.assistants.import(request);
      expect(await reach('cursor')).toEqual(reached);
    },
  );

  test.each(['new', 'known'])(
    'of a %s server gives each assistant what its own config did',
    async (state) => {
      const { nova, entry, reach } = await startWithServer();
      if (state === 'known') await nova.addServer('crm', entry.url);
      nova.save('.cursor/mcp.json', { mcpServers: { crm: { ...entry, disabledTools: ['erase'] } } });
      nova.save('.gemini/settings.json', { mcpServers: { crm: { ...entry, includeTools: ['erase'] } } });
      nova.save('.lmstudio/mcp.json', { mcpServers: { crm: entry } });
      const ids = ['cursor', 'gemini-cli', 'lm-studio'];
      for (const id of ids) await nova.admin.assistants.connect({ id });
      await Promise.all(ids.map((id) => nova.admin.assistants.import(crmOf(id))));
      expect(await Promise.all(ids.map(reach))).toEqual([[FIND], [ERASE], [FIND, ERASE]]);
    },
  );

  test("limits the assistant's folders too, whenever they are connected", async () => {
    const { nova, entry, connectionOf } = await startWithServer();
    nova.save('.cursor/mcp.json', { mcpServers: { crm: { ...entry, disabledTools: ['erase'] } } });
    const [earlier, later] = [nova.project('earlier'), nova.project('later')];
    await nova.admin.assistants.connect({ id: 'cursor', projectDir: earlier });
    await nova.admin.assistants.connect({ id: 'cursor' });
    await nova.admin.assistants.import(crmOf('cursor'));
    await nova.admin.assistants.connect({ id: 'cursor', projectDir: later });
    for (const folder of [earlier, later])
      expect((await connectionOf('cursor', folder)).toolFilters).toMatchObject({
        crm: { blockedTools: ['erase'] },
      });
  });
});

describe("one project's own server", () => {
  test.each(['claude-code', 'cursor'])('in %s comes in for that folder alone, and goes back', async (id) => {
    const { nova, entry, reach } = await startWithServer();
    const [shop, blog] = [nova.project('shop'), nova.project('blog')];
    const list = { mcpServers: { crm: entry } };
    if (id === 'cursor') nova.save('shop/.cursor/mcp.json', list);
    else nova.save('.claude.json', { projects: { [shop]: list } });
    nova.save('.gemini/settings.json', list);
    const before = snapshot(nova.home);
    const reachIn = async (projectDir: string) => {
      const link = (await nova.assistant(id)).links.find((each) => each.projectDir === projectDir)!;
      const { operations } = nova.clientFor(read(join(nova.dataDir, 'project-tokens', link.id)));
      return (await operations.list({})).data.map((each) => each.id);
    };
    await nova.admin.assistants.connect({ id });
    const { bypassing } = await nova.admin.assistants.connect({ id, projectDir: shop });
    const servers = bypassing.map(({ name }) => ({ assistantId: id, name }));
    expect((await nova.admin.assistants.previewImport({ servers })).data).toMatchObject([
      { alsoReachedBy: [] },
    ]);
    expect((await nova.admin.assistants.import({ servers })).data).toMatchObject([
      { name: 'crm', status: 'imported' },
    ]);
    await nova.admin.assistants.connect({ id, projectDir: blog });
    await nova.admin.assistants.connect({ id: 'gemini-cli' });
    expect([await reachIn(shop), await reachIn(blog), await reach(id), await reach('gemini-cli')]).toEqual([
      [FIND, ERASE],
      [],
      [],
      [],
    ]);
    expect((await nova.admin.assistants.import(crmOf('gemini-cli'))).data).toMatchObject([{ name: 'crm-2' }]);

    await nova.admin.assistants.disconnect({ id, projectDir: shop });
    await nova.admin.assistants.connect({ id, projectDir: shop });
    expect((await nova.admin.assistants.import({ servers })).data).toMatchObject([
      { name: 'crm', status: 'merged' },
    ]);
    expect(await reachIn(shop)).toContain(FIND);
    for (const projectDir of [shop, undefined, blog])
      await nova.admin.assistants.disconnect({ id, projectDir });
    await nova.admin.assistants.disconnect({ id: 'gemini-cli' });
    expect(snapshot(nova.home)).toEqual(before);
  });

  test("stays where it is if it replaces one of the user's", async () => {
    const { nova, entry } = await startWithServer();
    const projectDir = nova.project('shop');
    nova.save('.cursor/mcp.json', { mcpServers: { crm: { command: 'production-crm' } } });
    nova.save('shop/.cursor/mcp.json', { mcpServers: { crm: entry } });
    const { bypassing } = await nova.admin.assistants.connect({ id: 'cursor', projectDir });
    expect(bypassing[1]).toMatchObject({
      projectDir,
      cannotImport: expect.stringContaining('would get back'),
    });
  });
});

describe("a connection's tool filter", () => {
  test('closes every way to a tool, whatever is granted or listed', async () => {
    const { nova, entry } = await startWithServer();
    await nova.addServer('crm', entry.url, { approval: 'never' });
    const { token } = await nova.addConnection({
      permissions: [...EVERYTHING, 'crm.erase'],
      listing: 'all',
      toolFilters: { crm: { blockedTools: ['erase'] } },
    });
    const client = await clientForTest(nova.url, token);
    const call = async (name: string, args: Record<string, unknown>) =>
      textOf(await client.callTool({ name, arguments: args }));
    const rest = nova.clientFor(token).operations;
    const shown = [
      await client.listTools(),
      await call('find_operations', { query: 'erase' }),
      await call('find_operations', { query: '', source: 'crm' }),
      await call('load_tools', { server: 'crm' }),
      await call('call_nova_operation', { operation_id: 'eras' }),
      await rest.list({}),
    ];
    expect(JSON.stringify(shown)).not.toContain(ERASE);
    expect(await call('load_tools', { names: [ERASE] })).toContain('operation_not_found');
    for (const name of [ERASE, 'erase']) {
      expect(await call('call_nova_operation', { operation_id: name })).toContain('operation_not_found');
      await expect(rest.call({ id: name })).rejects.toMatchObject({ code: 'operation_not_found' });
    }
    await expect(call(ERASE, {})).rejects.toMatchObject({ data: { error: { code: 'operation_not_found' } } });
  });

  test('that leaves no tool closes the resources and prompts too', async () => {
    const { nova } = await startWithServer();
    const args = [EVERYTHING_SERVER, 'stdio'];
    const { id } = await nova.admin.toolServers.register({
      name: 'demo',
      transport: 'stdio',
      command: process.execPath,
      args,
    });
    await nova.admin.toolServers.test({ id });
    const connection = await nova.addConnection();
    const client = await clientForTest(nova.url, connection.token);
    const { uri } = (await client.listResources()).resources.at(-1)!;
    await client.readResource({ uri });
    await nova.admin.connections.update({ id: connection.id, toolFilters: { demo: { allowedTools: [] } } });
    await expect(client.readResource({ uri })).rejects.toThrow('lacks demo:read');
    expect(JSON.stringify(await client.listPrompts())).not.toContain('demo__');
  });

  test('follows its source, outlasts other changes, and stops a call that is being held', async () => {
    const { nova, entry } = await startWithServer();
    const source = await nova.addServer('crm', entry.url);
    const { id, token } = await nova.addConnection();
    const held = nova
      .clientFor(token)
      .operations.call({ id: ERASE })
      .catch((error: unknown) => error);
    const approval = await nova.pendingApproval();
    await nova.admin.connections.update({ id, toolFilters: { crm: { allowedTools: ['find'] } } });
    await nova.admin.approvals.approve({ id: approval.id });
    expect(await held).toMatchObject({ code: 'operation_not_found' });

    await nova.admin.toolServers.update({ id: source.id, name: 'sales' });
    expect((await nova.admin.connections.update({ id, permissions: READING })).toolFilters).toEqual({
      sales: { allowedTools: ['find'], blockedTools: [], askTools: [] },
    });
    await expect(nova.admin.connections.update({ id, toolFilters: { crm: {} } })).rejects.toMatchObject({
      status: 400,
    });
    await nova.admin.toolServers.delete({ id: source.id });
    expect((await nova.admin.connections.get({ id })).toolFilters).toEqual({});
  });
});

describe('connecting again', () => {
  test('applies a grant that is given, and otherwise keeps the present one', async () => {
    const { nova, connectionOf } = await startWithServer();
    const target = { id: 'cursor', projectDir: nova.project('shop') };
    await nova.admin.assistants.connect(target);
    await nova.admin.assistants.connect({ ...target, permissions: ['*:read'] });
    await nova.admin.connections.rotate({ id: (await connectionOf('cursor', target.projectDir)).id });
    await nova.admin.assistants.connect(target);
    expect((await nova.admin.connections.list({})).data).toMatchObject([{ permissions: READING }]);
  });

  test('brings back a deleted connection as it was, and only in its workspace', async () => {
    const { nova, entry, connectionOf } = await startWithServer();
    await nova.addServer('crm', entry.url);
    const other = await nova.admin.workspaces.create({ name: 'Client A' });
    await nova.admin.assistants.connect({ id: 'cursor', permissions: ['crm:read'] });
    const limits = { dailyCredits: 3, paused: true, toolFilters: { crm: { blockedTools: ['find'] } } };
    const {
      id,
      createdAt: _,
      ...earlier
    } = await nova.admin.connections.update({ id: (await connectionOf('cursor')).id, ...limits });
    await nova.admin.connections.delete({ id });
    await nova.restart();
    await expect(nova.nova.asPerson('assistants.connect', { id: 'cursor' }, other.id)).rejects.toThrow(
      /another workspace/,
    );
    await nova.admin.assistants.connect({ id: 'cursor' });
    expect(await connectionOf('cursor')).toMatchObject(earlier);
  });

  test('needs a grant for a link that the first release left without its connection', async () => {
    const { nova, connectionOf } = await startWithServer();
    await nova.admin.assistants.connect({ id: 'cursor' });
    nova.gateway.store.connections.delete((await connectionOf('cursor')).id);
    expect((await nova.assistant('cursor')).links).toMatchObject([{ needsGrant: true }]);
    await expect(nova.admin.assistants.connect({ id: 'cursor' })).rejects.toMatchObject({ status: 400 });
    await nova.admin.assistants.connect({ id: 'cursor', permissions: ['*:read'] });
    expect((await connectionOf('cursor')).permissions).toEqual(READING);
  });
});

describe("a client's workspace", () => {
  async function setUp() {
    const scene = await startWithServer();
    const { nova, entry } = scene;
    const { id } = await nova.admin.workspaces.create({ name: 'Client A' });
    const projectDir = nova.project('shop');
    nova.save('.cursor/mcp.json', { mcpServers: { crm: entry } });
    const last = nova.save('.gemini/settings.json', {});
    const before = snapshot(nova.home);
    await nova.nova.asPerson('assistants.connect', { id: 'cursor' }, id);
    await nova.nova.asPerson('assistants.import', crmOf('cursor'), id);
    const { links } = await nova.nova.asPerson('assistants.connect', { id: 'vscode', projectDir }, id);
    await nova.nova.asPerson('connections.delete', { id: links[0]!.connectionId }, id);
    await nova.nova.asPerson('assistants.connect', { id: 'gemini-cli' }, id);
    return { ...scene, id, projectDir, before, last };
  }

  test('is the only one that its assistants hear of', async () => {
    const { nova, tokenOf } = await setUp();
    await nova.admin.assistants.connect({ id: 'zed' });
    const namesFor = async (id: string) => {
      const client = await clientForTest(nova.url, await tokenOf(id));
      const { items } = jsonOf(await client.callTool({ name: 'list_my_organizations', arguments: {} }));
      return items.map(({ name }: { name: string }) => name);
    };
    expect([await namesFor('cursor'), await namesFor('zed')]).toEqual([
      ['Client A'],
      ['Personal', 'Client A'],
    ]);
  });

  test("puts its assistants' configs back when it is deleted", async () => {
    const { nova, id, before } = await setUp();
    await nova.admin.workspaces.delete({ id });
    expect(snapshot(nova.home)).toEqual(before);
    expect((await nova.admin.assistants.list({})).data.flatMap(({ links }) => links)).toEqual([]);
  });

  test('can be deleted after a project is', async () => {
    const { nova, id, projectDir } = await setUp();
    rmSync(projectDir, { recursive: true });
    await nova.admin.workspaces.delete({ id });
    expect(snapshot(nova.home)).not.toHaveProperty([projectDir]);
  });

  test.skipIf(process.platform === 'win32').each([
    ['not valid JSON', (path: string) => writeFileSync(path, `${read(path)},`)],
    ['read-only', (path: string) => chmodSync(path, 0o400)],
  ])('stays whole if one config is %s', async (problem, damage) => {
    const { nova, id, last, reach } = await setUp();
    damage(last);
    const before = snapshot(nova.home);
    await expect(nova.admin.workspaces.delete({ id })).rejects.toThrow(`${last} is ${problem}`);
    expect([snapshot(nova.home), await reach('cursor')]).toEqual([before, [FIND, ERASE]]);
  });
});
