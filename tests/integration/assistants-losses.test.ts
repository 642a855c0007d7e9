import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readDocument } from '../../electron/assistants/config/config-file.ts';
import { databaseFile, listBackups } from '../../electron/store/backups.ts';
import { read, startWithServer } from '../support/assistant-configs.ts';
import { refusalOf } from '../support/gate-scene.ts';

const CURSOR = '.cursor/mcp.json';
const KEY = 'sk-live-0123456789abcdef';
const CRM = { servers: [{ assistantId: 'cursor', name: 'crm' }] };

const serversIn = async (path: string) => (await readDocument(path)).mcpServers as any;
const edit = (path: string, change: (text: string) => string) => writeFileSync(path, change(read(path)));

describe('an import', () => {
  async function setUp() {
    const { nova, entry, reach } = await startWithServer();
    const path = nova.save(CURSOR, { mcpServers: { crm: { ...entry, headers: { 'X-Api-Key': KEY } } } });
    const original = read(path);
    await nova.gateway.housekeeping.round();
    await nova.admin.assistants.connect({ id: 'cursor' });
    return { nova, path, original, reach };
  }

  test('is in the backup that is offered, with its key and the way to put the config back', async () => {
    const { nova, path, original, reach } = await setUp();
    await nova.admin.assistants.import(CRM);
    expect(listBackups(nova.dataDir)).toHaveLength(2);
    await nova.nova.close();
    writeFileSync(databaseFile(nova.dataDir), 'Damaged'.repeat(100));
    await nova.start();
    await nova.restart({ restoreBackup: nova.nova.overview().recovery!.backup!.file });

    const [secret] = (await nova.admin.secrets.list()).data;
    expect(nova.gateway.vault.reveal({ secretId: secret!.id })).toBe(KEY);
    expect(await reach('cursor')).toContain('mcp__crm__find');
    await nova.admin.assistants.disconnect({ id: 'cursor' });
    expect(read(path)).toBe(original);
  });

  test('changes nothing if no backup can be taken', async () => {
    const { nova, path } = await setUp();
    const before = read(path);
    mkdirSync(join(nova.dataDir, 'backups', 'partial'));
    await expect(nova.admin.assistants.import(CRM)).rejects.toThrow('could not back up');
    const left = [(await nova.admin.toolServers.list()).data, (await nova.admin.secrets.list()).data];
    expect([read(path), ...left]).toEqual([before, [], []]);
  });
});

test.each([
  [
    'cursor',
    CURSOR,
    (url: string) =>
      `{\n  "mcpServers": {\n    // above\n    "crm": { // work\n      /* ask Sam */ "url": "${url}" // staging\n    },\n    "other": { "command": "x" }\n  }\n}\n`,
    (text: string) =>
      text.replace('"other"', '"first": { "command": "y" },\n"second"').replace('// above', '// above all'),
  ],
  [
    'codex',
    '.codex/config.toml',
    (url: string) =>
      `model = "a"\n\n[mcp_servers.crm] # work\n# ask Sam\nurl = "${url}" # staging\n\n[mcp_servers.crm.http_headers]\nX-Team = "a" # above\n\n[other]\nkey = 1\n`,
    (text: string) => text.replace('"a"', '"b"').replace('[other]', '[second]'),
  ],
  [
    'codex',
    '.codex/config.toml',
    (url: string) =>
      `[mcp_servers]\ncrm.url = "${url}" # work, ask Sam\ncrm.enabled = true # staging, above\nother.command = "x"\n`,
    (text: string) =>
      `model = "b"\n${text.replace('[mcp_servers]', '[mcp_servers] # mine').replace('other', 'second')}`,
  ],
])(
  'comments in an entry imported from %s come back after the config was edited (%#)',
  async (id, file, config, byHand) => {
    const { nova, entry } = await startWithServer();
    const path = nova.save(file, config(entry.url));
    const crmIn = async () => {
      const { mcpServers, mcp_servers } = (await readDocument(path)) as any;
      return (mcpServers ?? mcp_servers).crm;
    };
    const original = await crmIn();
    await nova.admin.assistants.connect({ id });
    await nova.admin.assistants.import({ servers: [{ assistantId: id, name: 'crm' }] });
    expect(await crmIn()).toBeUndefined();
    edit(path, byHand);
    await nova.admin.assistants.connect({ id, newToken: true });
    await nova.admin.assistants.disconnect({ id });

    expect(await crmIn()).toEqual(original);
    for (const kept of ['work', 'ask Sam', 'staging', 'above', 'second'])
      expect(read(path).split(kept)).toHaveLength(2);
  },
);

test.each([
  ['cursor', CURSOR, '{"mcpServers": {"crm": { // work\r\n"url": "URL"\r\n}}}\r\n'],
  ['codex', '.codex/config.toml', '[mcp_servers.crm] # work\r\nurl = "URL"\r\n\r\n[other]\r\nkey = 1\r\n'],
])('an entry of %s comes back with the line endings of its reformatted config', async (id, file, config) => {
  const { nova, entry } = await startWithServer();
  const path = nova.save(file, config.replace('URL', entry.url));
  await nova.admin.assistants.connect({ id });
  await nova.admin.assistants.import({ servers: [{ assistantId: id, name: 'crm' }] });
  edit(path, (text) => text.replaceAll('\r\n', '\n').replaceAll(/[{}\]]/g, ' $& '));
  await nova.admin.assistants.disconnect({ id });
  expect(read(path)).toContain(' work\n');
  expect(read(path)).not.toContain('\r');
});

describe.skipIf(process.platform === 'win32').each([
  [
    'not valid JSON',
    (path: string) => edit(path, (text) => `${text},`),
    (path: string) => edit(path, (text) => text.slice(0, -1)),
  ],
  ['read-only', (path: string) => chmodSync(path, 0o400), (path: string) => chmodSync(path, 0o600)],
])('when a config is %s', (problem, damage, mend) => {
  async function setUp(inProject = false) {
    const { nova, entry, tokenOf } = await startWithServer();
    const original = read(nova.save(CURSOR, { mcpServers: { crm: entry } }));
    const target = { id: 'cursor', ...(inProject && { projectDir: nova.project('shop') }) };
    const link = (await nova.admin.assistants.connect(target)).links[0]!;
    if (!inProject) await nova.admin.assistants.import(CRM);
    const currentToken = async () =>
      inProject ? read(join(nova.dataDir, 'project-tokens', link.id)) : tokenOf('cursor');
    const works = (token: string) =>
      nova
        .clientFor(token)
        .operations.list({})
        .then(
          () => true,
          () => false,
        );
    const token = await currentToken();
    damage(link.configPath);
    return { nova, target, link, original, token, currentToken, works };
  }

  test.each([false, true])(
    'a new token changes nothing until it is mended (in a project: %s)',
    async (inProject) => {
      const { nova, target, link, token, currentToken, works } = await setUp(inProject);
      const before = await nova.admin.connections.get({ id: link.connectionId });
      const replace = () =>
        nova.admin.assistants.connect({ ...target, newToken: true, permissions: ['*:read'] });
      await expect(replace()).rejects.toThrow(problem);
      expect(await nova.admin.connections.get({ id: link.connectionId })).toEqual(before);
      expect([await currentToken(), await works(token)]).toEqual([token, true]);

      mend(link.configPath);
      await replace();
      expect([await works(token), await works(await currentToken())]).toEqual([false, true]);
    },
  );

  test('disconnecting cuts its access at once, and puts it back once it is mended', async () => {
    const { nova, target, link, original, token, works } = await setUp();
    const refusal = await refusalOf(nova.admin.assistants.disconnect(target));
    expect(refusal).toMatchObject({ code: 'assistant_config_error', detail: { disconnected: true } });
    expect(refusal.message).toContain(
      `Cursor is disconnected, but its settings are not put back yet. ${link.configPath} is ${problem}`,
    );
    expect(await works(token)).toBe(false);

    mend(link.configPath);
    expect((await nova.admin.assistants.disconnect(target)).links).toEqual([]);
    expect(read(link.configPath)).toBe(original);
  });
});

test("a new token keeps the variables that the person added to Nova's entry", async () => {
  const { nova } = await startWithServer();
  const { configPath } = await nova.admin.assistants.connect({ id: 'cursor' });
  edit(configPath, (text) => text.replace('"env": {', '"env": { "NO_PROXY": "127.0.0.1",'));
  await nova.admin.assistants.connect({ id: 'cursor', newToken: true });
  expect((await serversIn(configPath)).nova.env.NO_PROXY).toBe('127.0.0.1');
});

describe("the person's own server named nova", () => {
  test('stays beside Nova, can be imported with its rules, and comes back', async () => {
    const { nova, entry, reach } = await startWithServer();
    const path = nova.save('.claude.json', { mcpServers: { nova: entry } });
    const permissions = { allow: ['mcp__nova__find'], deny: ['mcp__nova__erase'] };
    const settings = nova.save('.claude/settings.json', { permissions });
    const originals = [read(path), read(settings)];
    const target = { id: 'claude-code' };
    expect(await nova.admin.assistants.preview(target)).toMatchObject({
      removed: '',
      added: expect.stringContaining('"nova-2"'),
    });
    expect(await nova.admin.assistants.connect(target)).toMatchObject({
      links: [{ problem: null }],
      bypassing: [{ name: 'nova', cannotImport: null }],
    });
    expect((await serversIn(path)).nova).toEqual(entry);

    await nova.admin.assistants.import({ servers: [{ assistantId: 'claude-code', name: 'nova' }] });
    await nova.admin.assistants.connect({ ...target, newToken: true });
    expect(Object.keys(await serversIn(path))).toEqual(['nova-2']);
    expect(await reach('claude-code')).toEqual(['mcp__nova__find']);
    expect(read(settings)).toContain('"mcp__nova-2__mcp__nova__find"');
    await nova.admin.assistants.disconnect(target);
    expect([read(path), read(settings)]).toEqual(originals);
  });

  test("is not hidden by a project's entry, which has the name of the main one", async () => {
    const { nova, entry } = await startWithServer();
    const path = nova.save(CURSOR, { mcpServers: { nova: entry } });
    const projectDir = nova.project('shop');
    await nova.admin.assistants.connect({ id: 'cursor', projectDir });
    nova.save(CURSOR, {});
    await nova.admin.assistants.connect({ id: 'cursor' });
    for (const config of [path, join(projectDir, CURSOR)])
      expect(Object.keys(await serversIn(config))).toEqual(['nova-2']);
  });

  test('in a project keeps that project from being connected, if the main entry has its name', async () => {
    const { nova, entry } = await startWithServer();
    await nova.admin.assistants.connect({ id: 'cursor' });
    const projectDir = nova.project('shop');
    const path = nova.save(`shop/${CURSOR}`, { mcpServers: { nova: entry } });
    await expect(nova.admin.assistants.connect({ id: 'cursor', projectDir })).rejects.toThrow(
      'Rename that server',
    );
    expect(await serversIn(path)).toEqual({ nova: entry });
  });

  test.each([false, true])(
    "that took the place of Nova's entry outlasts disconnecting (repaired: %s)",
    async (repaired) => {
      const { nova, entry } = await startWithServer();
      await nova.admin.assistants.connect({ id: 'cursor' });
      const path = nova.save(CURSOR, { mcpServers: { nova: entry } });
      if (repaired)
        expect((await nova.admin.assistants.connect({ id: 'cursor' })).links).toMatchObject([
          { problem: null },
        ]);
      await nova.admin.assistants.disconnect({ id: 'cursor' });
      expect(await serversIn(path)).toEqual({ nova: entry });
    },
  );
});
