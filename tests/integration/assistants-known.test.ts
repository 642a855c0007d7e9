import { mkdirSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { dump } from 'js-yaml';
import { describe, expect, test, vi } from 'vitest';
import { readDocument } from '../../electron/assistants/config/config-file.ts';
import { entriesAt, nest, valueAt } from '../../electron/assistants/config/format.ts';
import { knownAssistant, knownAssistants } from '../../electron/assistants/known-assistants.ts';
import type { KnownAssistant } from '../../electron/assistants/known/known-assistant.ts';
import { locate } from '../../electron/assistants/locate.ts';
import { tokenIn } from '../../electron/assistants/nova-entry.ts';
import { read, snapshot, startWithHome, whoIs } from '../support/assistant-configs.ts';
import { toolServerForTest } from '../support/for-test.ts';

/** A config with comments, settings and two servers, as an editor on Windows may have saved it. */
function livedIn({ keys, inList }: KnownAssistant, path: string, url: string) {
  const servers = { crm: { url }, notes: { command: 'C:\\notes.exe' } };
  const listed = inList ? Object.entries(servers).map(([name, entry]) => ({ name, ...entry })) : servers;
  const settings = { model: 'small', apiKey: 'hunter2', ...(nest(keys, listed) as object), theme: 'dark' };
  const header = (name: string) =>
    inList ? `[[${keys.join('.')}]] # mine\nname = "${name}"` : `[${keys.join('.')}.${name}] # mine`;
  const toml = `model = "small"\napiKey = "hunter2"\n\n${header('crm')}\nurl = "${url}"\n\n${header('notes')}\ncommand = 'C:\\notes.exe'\n\n[looks]\ntheme = "dark"`;
  const text =
    {
      '.toml': `# mine\n${toml}`,
      '.yaml': `# mine\n${dump(settings, { indent: 4 }).replace(url, '$& # mine').trim()}`,
    }[extname(path)] ??
    `// mine\n${JSON.stringify(settings, null, '\t').replace(`${url}"`, '$& /* mine */')}`;
  return `\ufeff${text.replaceAll('\n', '\r\n')}`;
}

const rewrite = (text: string) =>
  text.replace('small', 'much larger').replace('notes.exe', 'n.exe').replace('dark', 'day');

describe.each(knownAssistants)('$name', (known) => {
  const { id, name, keys, timeoutSeconds } = known;

  test('is found, previewed, connected, confirmed and put back byte for byte', async () => {
    const nova = await startWithHome({}, known.onlyOn);
    const server = await toolServerForTest({ tools: [{ name: 'find', readOnly: true }] });
    const { installed, configPath } = await nova.assistant(id);
    expect(installed).toBe(false);
    const original = livedIn(known, configPath, server.url);
    nova.save(configPath.slice(nova.home.length), original);
    const before = snapshot(nova.home);
    const { assistants, connections } = nova.admin;

    const preview = await assistants.preview({ id });
    expect(preview).toMatchObject({
      configPath,
      createsFile: false,
      removed: '',
      added: expect.stringContaining('••••••'),
    });
    expect(JSON.stringify(preview)).not.toContain('hunter2');
    expect(snapshot(nova.home)).toEqual(before);

    const connected = await assistants.connect({ id });
    expect(connected).toMatchObject({
      installed: true,
      links: [{ confirmedAt: null, problem: null }],
      bypassing: [{ name: 'crm' }, { name: 'notes' }],
    });
    const connection = await connections.get({ id: connected.links[0]!.connectionId });
    expect(connection.approvalWaitMs).toBeLessThan(connection.jobAfterMs);
    expect(connection.jobAfterMs).toBeLessThan(timeoutSeconds * 1000);

    const entry: any = valueAt(await readDocument(configPath), [...keys, 'nova']);
    expect(JSON.stringify([entry.command, entry.args, entry.url, snapshot(nova.dataDir)])).not.toContain(
      tokenIn(entry),
    );
    expect(await whoIs(entry)).toContain(name);
    expect((await nova.assistant(id)).links[0]!.confirmedAt).not.toBeNull();
    expect((await assistants.disconnect({ id })).links).toEqual([]);
    expect(snapshot(nova.home)).toEqual(before);
    expect((await connections.list({})).data).toEqual([]);

    await assistants.connect({ id });
    await assistants.import({ servers: [{ assistantId: id, name: 'crm' }] });
    await assistants.connect({ id, newToken: true });
    const names = entriesAt(await readDocument(configPath), keys).map(([each]) => each);
    expect(names.toSorted()).toEqual(['notes', 'nova']);
    writeFileSync(configPath, rewrite(read(configPath)));
    await assistants.disconnect({ id });
    expect(read(configPath)).toBe(rewrite(original));
  });

  test('is in the manual, with where it was confirmed', () => {
    const manual = read(join(import.meta.dirname, '../../docs/assistants.md'));
    const row = manual.split('\n').findLast((line) => line.split('|')[1]?.trim() === name);
    expect(row).toContain(known.confirmedBy[0]!.replace('npm:', ''));
  });
});

test.each([
  ['claude-desktop', 'darwin', 'Library/Application Support/Claude/claude_desktop_config.json'],
  ['claude-desktop', 'win32', 'Roaming/Claude/claude_desktop_config.json'],
  [
    'claude-desktop',
    'win32',
    'Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json',
  ],
  ['zed', 'darwin', '.config/zed/settings.json'],
  ['devin-desktop', 'win32', 'Roaming/devin/mcp_config.json'],
  ['devin-desktop', 'linux', '.codeium/windsurf/mcp_config.json'],
  ['goose', 'darwin', '.config/goose/config.yaml'],
  ['goose', 'win32', 'Roaming/Block/goose/config/config.yaml'],
  ['hermes', 'win32', 'Local/hermes/config.yaml'],
  ['jan', 'linux', '.local/share/Jan/data/mcp_config.json'],
  ['jan', 'darwin', 'Library/Application Support/Jan/data/mcp_config.json'],
  ['codex', 'linux', 'elsewhere/config.toml'],
  ['mistral-vibe', 'linux', 'vibe/config.toml'],
] as const)('%s is found on %s at %s', async (id, platform, file) => {
  const { home, save } = await startWithHome();
  const env = {
    APPDATA: join(home, 'Roaming'),
    LOCALAPPDATA: join(home, 'Local'),
    CODEX_HOME: join(home, 'elsewhere'),
    VIBE_HOME: '~/vibe',
  };
  const path = save(file, '');
  const host = { home, platform, env, bridge: { command: 'nova', args: [], env: {} } };
  expect(locate(host, knownAssistant(id))).toMatchObject({ path, installed: true });
});

test.each([
  ['.config/other', []],
  ['.aws/sso', []],
  ['.gemini/antigravity', ['antigravity']],
  ['.config/Code/User/globalStorage', ['vscode']],
  ['.kiro', ['kiro']],
])('the folder %s shows %j to be installed, and no other', async (folder, expected) => {
  const nova = await startWithHome();
  mkdirSync(join(nova.home, folder), { recursive: true });
  nova.save('.mcp.json', { mcpServers: {} });
  const { data } = await nova.admin.assistants.list({});
  expect(data.filter(({ installed }) => installed).map(({ id }) => id)).toEqual(expected);
});

test('one that is made for another system is neither listed nor connected', async () => {
  const nova = await startWithHome();
  expect(await nova.assistant('visual-studio')).toBeUndefined();
  await expect(nova.admin.assistants.connect({ id: 'visual-studio' })).rejects.toThrow(
    'not made for this system',
  );
});

test('an entry that the person has switched off stays so when Nova moves', async () => {
  const nova = await startWithHome();
  const { configPath } = await nova.admin.assistants.connect({ id: 'goose' });
  writeFileSync(configPath, read(configPath).replace('enabled: true', 'enabled: false'));
  await nova.admin.assistants.connect({ id: 'goose', newToken: true });
  expect(read(configPath)).toContain('enabled: false');
});

test('an entry is not reported as outdated while Nova is still starting', async () => {
  const nova = await startWithHome();
  for (const id of ['cursor', 'zed', 'goose']) await nova.admin.assistants.connect({ id });
  const { admin, home, url } = nova;
  const bridge = { command: 'moved-nova', args: ['bridge'], env: {} };
  await nova.nova.close();
  const starting = nova.start({
    port: Number(new URL(url).port),
    host: { home, platform: 'linux', env: {}, bridge },
  });
  const { data } = await vi.waitFor(() => admin.assistants.list({}), { interval: 1, timeout: 5000 });
  await starting;
  expect(data.flatMap(({ links }) => links).map(({ problem }) => problem)).toEqual([null, null, null]);
});

describe.each(knownAssistants.filter(({ newFile }) => newFile))(
  'a new config for $name',
  ({ id, newFile }) => {
    test('has the fields that it demands, and keeps them once it holds more than Nova', async () => {
      const nova = await startWithHome();
      const { configPath } = await nova.admin.assistants.connect({ id });
      expect(await readDocument(configPath)).toMatchObject(newFile!);
      await nova.admin.assistants.disconnect({ id });
      expect(snapshot(nova.home)).toEqual({});

      await nova.admin.assistants.connect({ id });
      writeFileSync(configPath, JSON.stringify({ ...(await readDocument(configPath)), model: 'small' }));
      await nova.admin.assistants.disconnect({ id });
      expect(await readDocument(configPath)).toEqual({ ...newFile, model: 'small' });
    });
  },
);

test('no config is made that would hide the older one that is in use', async () => {
  const nova = await startWithHome();
  nova.save('.continue/config.json', { models: [{ title: 'Mine' }] });
  const before = snapshot(nova.home);
  await expect(nova.admin.assistants.connect({ id: 'continue' })).rejects.toThrow('would ignore');
  expect(snapshot(nova.home)).toEqual(before);
});
