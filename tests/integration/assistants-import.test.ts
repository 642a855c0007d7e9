import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { EVERYTHING_SERVER, read, snapshot, startWithHome } from '../support/assistant-configs.ts';
import { toolServerForTest } from '../support/for-test.ts';
import { connectClient, textOf } from '../support/mcp-client.ts';

const KEY = 'planted-key-4711';

async function setUp(env: Record<string, string> = {}) {
  const nova = await startWithHome(env);
  const server = await toolServerForTest({
    token: KEY,
    tools: [{ name: 'find', readOnly: true }, { name: 'erase' }],
  });
  const { assistants, toolServers, secrets } = nova.admin;
  return {
    nova,
    server,
    entry: { url: server.url, headers: { Authorization: `Bearer ${KEY}` } },
    held: async () => ({
      sources: (await toolServers.list({})).data,
      secrets: (await secrets.list({})).data,
    }),
    async importAll(...ids: string[]) {
      const connected = await Promise.all(ids.map((id) => assistants.connect({ id })));
      const servers = connected.flatMap(({ id, bypassing }) =>
        bypassing.map(({ name }) => ({ assistantId: id, name })),
      );
      return (await assistants.import({ servers })).data;
    },
  };
}

test('a server moves behind Nova with its credential, and comes back byte for byte', async () => {
  const { nova, entry, held, importAll } = await setUp();
  const original = `{\n  "mcpServers": {\n    // CRM\n    "My CRM": ${JSON.stringify(entry)}, // paid\n  }\n}\n`;
  const path = nova.save('.cursor/mcp.json', original);
  expect((await nova.assistant('cursor')).bypassing).toEqual([
    { name: 'My CRM', target: entry.url, projectDir: null, cannotImport: null },
  ]);

  expect(await importAll('cursor')).toMatchObject([
    { name: 'My-CRM', status: 'imported', assistantIds: ['cursor'] },
  ]);
  expect(await held()).toMatchObject({
    sources: [{ auth: { type: 'bearer' } }],
    secrets: [{ usedBy: ['My-CRM'] }],
  });
  expect(await nova.assistant('cursor')).toMatchObject({
    bypassing: [],
    links: [{ importedServers: ['My CRM'] }],
  });
  expect(JSON.stringify([snapshot(nova.root), await held(), nova.logged])).not.toContain(KEY);

  const client = await connectClient(nova.url, /nova_[\w-]+/.exec(read(path))![0]);
  expect(textOf(await client.callTool({ name: 'mcp__My-CRM__find', arguments: { q: 1 } }))).toContain(
    '{"q":1}',
  );
  await client.close();

  await nova.restart();
  await nova.admin.assistants.disconnect({ id: 'cursor' });
  expect(read(path)).toBe(original);
});

test('a local server gets its variables and arguments from secrets', async () => {
  const { nova, held, importAll } = await setUp({ FROM_SHELL: `${KEY}-2` });
  const env = { API_TOKEN: KEY, OTHER_SECRET: '$FROM_SHELL', LEVEL: '${UNSET:-info}' };
  const demo = {
    command: process.execPath,
    args: [EVERYTHING_SERVER, 'stdio', '--api-key', `${KEY}-3`],
    env,
  };
  nova.save('.gemini/settings.json', { mcpServers: { demo } });
  expect(JSON.stringify(await nova.assistant('gemini-cli'))).not.toContain(KEY);
  expect(await importAll('gemini-cli')).toMatchObject([{ status: 'imported' }]);
  const secret = { secretId: expect.any(String) };
  expect((await held()).sources).toMatchObject([
    {
      args: [EVERYTHING_SERVER, 'stdio', '--api-key', secret],
      env: { API_TOKEN: secret, OTHER_SECRET: secret, LEVEL: 'info' },
    },
  ]);
});

test('the tools of Playwright’s server that can overwrite a file are imported as writes', async () => {
  const { nova, held, importAll } = await setUp();
  // Any server will do, since Playwright’s is known by its command line.
  const server = (name: string) => ({ command: process.execPath, args: [EVERYTHING_SERVER, 'stdio', name] });
  nova.save('.cursor/mcp.json', { mcpServers: { web: server('@playwright/mcp'), notes: server('notes') } });
  await importAll('cursor');
  const overrides = Object.fromEntries((await held()).sources.map((it) => [it.name, it.overrides]));
  expect(overrides.web).toMatchObject({ browser_snapshot: { readOnly: false } });
  expect(overrides.notes).toEqual({});
});

test('one server in three dialects becomes one source', async () => {
  const { nova, entry, held, importAll } = await setUp();
  const args = ['-y', 'mcp-remote', entry.url, '--header', 'Authorization:${AUTH}'];
  nova.save('.cursor/mcp.json', { mcpServers: { crm: entry } });
  nova.save('.config/Claude/claude_desktop_config.json', {
    mcpServers: { sales: { command: 'npx', args, env: { AUTH: `Bearer ${KEY}` } } },
  });
  const toml = `[mcp_servers.c]\nurl = "${entry.url}"\ndisabled_tools = ["erase"]\n\n[mcp_servers.c.http_headers]\nauthorization = "Bearer ${KEY}"\n`;
  nova.save('.codex/config.toml', toml);
  const before = snapshot(nova.home);

  expect(await importAll('cursor', 'claude-desktop')).toMatchObject([
    { name: 'crm', status: 'imported', assistantIds: ['cursor', 'claude-desktop'] },
  ]);
  expect(await importAll('codex')).toMatchObject([{ name: 'crm', status: 'merged' }]);
  expect(await held()).toMatchObject({ sources: [{ blockedTools: null }], secrets: [{}] });

  for (const id of ['cursor', 'codex', 'claude-desktop']) await nova.admin.assistants.disconnect({ id });
  expect(snapshot(nova.home)).toEqual(before);
});

test('two servers with one name stay two', async () => {
  const { nova, entry, held, importAll } = await setUp();
  nova.save('.cursor/mcp.json', { mcpServers: { crm: entry } });
  nova.save('.lmstudio/mcp.json', {
    mcpServers: { crm: { ...entry, headers: { ...entry.headers, 'X-Team': 'b' } } },
  });
  expect((await importAll('cursor', 'lm-studio')).map(({ name }) => name)).toEqual(['crm', 'crm-2']);
  expect((await held()).sources.map(({ displayName }) => displayName)).toEqual(
    expect.arrayContaining([null, 'crm (LM Studio)']),
  );
});

test('a server that fails its test stays in the config, and leaves nothing in Nova', async () => {
  const { nova, entry, held, importAll } = await setUp();
  const mcpServers = {
    stale: { ...entry, headers: { Authorization: 'Bearer expired-key' } },
    missing: { command: 'no-such-program-here', env: { TOKEN: KEY } },
    signIn: { url: entry.url },
    odd: { ...entry, headers: { 'Bad Name': 'x', 'X-Key': KEY } },
  };
  const path = nova.save('.cursor/mcp.json', { mcpServers });
  expect(await importAll('cursor')).toMatchObject([
    { name: 'stale', status: 'failed', problem: expect.stringMatching(/401|credential/) },
    { name: 'missing', status: 'failed', problem: expect.stringContaining('no-such-program-here') },
    { name: 'signIn', status: 'failed', problem: expect.stringContaining('sign in there') },
    { name: 'odd', status: 'failed', problem: expect.stringContaining('headers.Bad Name') },
  ]);
  expect(await held()).toEqual({ sources: [], secrets: [] });
  expect(JSON.parse(read(path)).mcpServers).toMatchObject(mcpServers);
});

test.skipIf(process.platform === 'win32')(
  'a config that cannot be written undoes the whole import',
  async () => {
    const { nova, entry, held, importAll } = await setUp();
    const path = nova.save('.cursor/mcp.json', {
      mcpServers: { crm: { ...entry, disabledTools: ['erase'] } },
    });
    await nova.admin.assistants.connect({ id: 'cursor', permissions: [] });
    const before = await nova.admin.connections.list({});
    chmodSync(path, 0o400);
    expect(await importAll('cursor')).toMatchObject([
      { status: 'failed', problem: expect.stringContaining('read-only') },
    ]);
    expect(await held()).toEqual({ sources: [], secrets: [] });
    expect(await nova.admin.connections.list({})).toEqual(before);
  },
);

test('nothing is taken from an assistant that is not connected', async () => {
  const { nova, entry } = await setUp();
  nova.save('.cursor/mcp.json', { mcpServers: { crm: entry } });
  const { data } = await nova.admin.assistants.import({ servers: [{ assistantId: 'cursor', name: 'crm' }] });
  expect(data).toMatchObject([
    { status: 'failed', problem: expect.stringContaining('Connect Cursor first') },
  ]);
});

test('what bypasses Nova is listed with the reason why it cannot move, and without credentials', async () => {
  const { nova, entry } = await setUp({ NOVA_ADMIN_KEY: KEY });
  nova.save('.claude.json', {
    mcpServers: {
      asks: { url: entry.url, headers: { 'X-Key': '${input:key}' } },
      snoops: { url: entry.url, headers: { 'X-Key': '${NOVA_ADMIN_KEY}' } },
      keyed: { url: `${entry.url}?api_key=${KEY}` },
      here: { url: entry.url, headers: { 'X-Folder': '${workspaceFolder}' } },
      paused: entry,
      off: { command: 'x', disabled: true },
      gateway: { url: `${nova.url}/mcp` },
    },
    projects: {
      '/srv/shop': {
        disabledMcpServers: ['paused'],
        mcpServers: { db: { command: 'db', args: [`postgres://app:${KEY}@db/app`] } },
      },
    },
  });
  const because = (words: string) => expect.stringContaining(words);
  expect((await nova.assistant('claude-code')).bypassing).toMatchObject([
    { name: 'asks', target: entry.url, cannotImport: because('${input:key}') },
    { name: 'snoops', target: entry.url, cannotImport: because('${NOVA_ADMIN_KEY}') },
    { name: 'keyed', target: entry.url, cannotImport: because('holds a credential') },
    { name: 'here', target: entry.url, cannotImport: because('names the project') },
    { name: 'paused', target: entry.url, cannotImport: because('switched off in /srv/shop') },
    { name: 'db (/srv/shop)', target: 'db ••••••', cannotImport: because('Connect that folder') },
  ]);
});

describe('a local server', () => {
  const everything = { command: process.execPath, args: [EVERYTHING_SERVER, 'stdio'] };

  test('runs for each session, and its names for the project are never filled in by Nova', async () => {
    const { nova, held, importAll } = await setUp({ PWD: '/nova', CLAUDE_PROJECT_DIR: '/nova' });
    const spellings = ['${workspaceRoot}', '${env:PWD}', '${env:CLAUDE_PROJECT_DIR}'];
    const env = { DATA: '${env:PWD}/data', PWD: '${workspaceFolder}', CACHE: './cache' };
    const demo = { ...everything, args: [...everything.args, ...spellings], env };
    nova.save('.cursor/mcp.json', { mcpServers: { demo } });
    expect(await importAll('cursor')).toMatchObject([{ status: 'imported' }]);
    expect(await held()).toMatchObject({
      secrets: [],
      sources: [
        {
          isolation: 'session',
          keepToFolders: true,
          args: [...everything.args, ...spellings.map(() => '${workspaceFolder}')],
          env: { DATA: '${workspaceFolder}/data', PWD: '${workspaceFolder}', CACHE: './cache' },
        },
      ],
    });
  });

  test('that may only lack a project comes in untested, unless it lacks its program or a key', async () => {
    const { nova, held, importAll } = await setUp();
    const script = { command: process.execPath, args: ['tools/server.js'] };
    const mcpServers = {
      script,
      program: { command: './bin/server' },
      folder: { command: process.execPath, args: ['-e', ''], cwd: 'tools' },
      missing: { command: 'no-such-program-here', args: ['.'] },
      keyless: { ...script, env: { API_KEY: '' } },
      broken: { command: process.execPath, args: ['-e', ''] },
    };
    nova.save('.cursor/mcp.json', { mcpServers });
    const [untested, failed] = [{ status: 'imported', tested: false }, { status: 'failed' }];
    expect(await importAll('cursor')).toMatchObject([untested, untested, untested, failed, failed, failed]);
    expect((await held()).sources).toMatchObject([script, { command: './bin/server' }, { cwd: 'tools' }]);
  });

  test('that Nova runs for everyone gets a source of its own, under the same limits', async () => {
    const { nova, held, importAll } = await setUp();
    const policy = { blockedTools: ['get-env'], approval: 'always' as const, writes: 'blocked' as const };
    const { id } = await nova.admin.toolServers.register({
      name: 'demo',
      transport: 'stdio',
      ...everything,
      ...policy,
    });
    await nova.admin.toolServers.test({ id });
    const shared = await nova.admin.toolServers.get({ id });
    const filter = { blockedTools: ['echo'] };
    const other = await nova.addConnection({ toolFilters: { demo: filter } });
    nova.save('.cursor/mcp.json', { mcpServers: { demo: everything } });
    nova.save('.gemini/settings.json', { mcpServers: { tools: everything } });

    expect(await importAll('cursor')).toMatchObject([{ name: 'demo-2', status: 'imported' }]);
    expect(await importAll('gemini-cli')).toMatchObject([{ name: 'demo-2', status: 'merged' }]);
    expect((await held()).sources).toMatchObject([shared, { isolation: 'session', ...policy }]);
    const { toolFilters } = await nova.admin.connections.get({ id: other.id });
    expect(toolFilters).toMatchObject({ demo: filter, 'demo-2': filter });
  });
});

test("Goose's servers come in with their limits, its own tools stay, and its file comes back", async () => {
  const { nova, entry, held, importAll } = await setUp();
  const original = [
    'extensions:',
    '  developer: {enabled: true, type: builtin, name: developer}',
    '  # Sales',
    '  crm:',
    '    enabled: true',
    '    type: streamable_http',
    `    uri: ${entry.url}`,
    `    envs: {KEY: ${KEY}}`,
    '    headers:',
    '      Authorization: Bearer $KEY # from above',
    '    available_tools: [find]',
    'GOOSE_MODEL: small',
  ].join('\n');
  const path = nova.save('.config/goose/config.yaml', original);
  expect(await importAll('goose')).toMatchObject([{ name: 'crm', status: 'imported' }]);
  expect(read(path)).not.toContain(KEY);
  expect(await held()).toMatchObject({ sources: [{ auth: { type: 'bearer' } }] });
  const [connection] = (await nova.admin.connections.list({})).data;
  expect(Object.values(connection!.toolFilters)).toMatchObject([{ allowedTools: ['find'] }]);
  await nova.admin.assistants.disconnect({ id: 'goose' });
  expect(read(path)).toBe(original);
});

test('a server that the assistant keeps in a sandbox is not taken out of it', async () => {
  const { nova } = await setUp();
  nova.save('.config/Code/User/mcp.json', { servers: { a: { command: 'a', sandboxEnabled: true } } });
  expect((await nova.assistant('vscode')).bypassing[0]!.cannotImport).toContain('sandbox');
});

test('the same words mean a folder to one assistant and plain text to another', async () => {
  const { nova, held, importAll } = await setUp({ TEAM: 'red' });
  const written = ['$HOME/notes', '${TEAM}'];
  const notes = { command: process.execPath, args: [EVERYTHING_SERVER, 'stdio', ...written] };
  nova.save('.gemini/settings.json', { mcpServers: { filled: notes } });
  nova.save('.config/Claude/claude_desktop_config.json', { mcpServers: { plain: notes } });
  await importAll('gemini-cli', 'claude-desktop');
  const { sources } = await held();
  expect(Object.fromEntries(sources.map(({ name, args }) => [name, args.slice(2)]))).toEqual({
    filled: [`${nova.home}/notes`, 'red'],
    plain: written,
  });
});
