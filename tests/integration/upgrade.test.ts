import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { settleDataFolder } from '../../electron/data-folder.ts';
import { dataFolders, LAUNCH_FILE } from '../../shared/locations.ts';
import { bridgeCommand, read, startEntry } from '../support/assistant-configs.ts';
import { runCommand, startServing } from '../support/command.ts';
import { firstRelease, writeFirstRelease } from '../support/first-release.ts';
import { jsonOf } from '../support/mcp-client.ts';
import { ADMIN_KEY, TestNova } from '../support/nova.ts';

const OLD_APP = '/Applications/Nova.app/Contents/MacOS/Nova';
const onWindows = process.platform === 'win32';

/** A Mac on which an earlier Nova has connected an assistant, for the person and for one project. */
async function setUp(protection: Parameters<TestNova['start']>[0]) {
  const nova = new TestNova();
  const { home } = nova;
  const folders = dataFolders('darwin', {}, home);
  const former = join(folders.former!);
  writeFirstRelease(former);
  mkdirSync(join(home, 'project'));
  const projectDir = realpathSync(join(home, 'project'));
  const hostWith = (command: string) => ({
    home,
    platform: 'darwin' as const,
    env: {},
    bridge: { ...bridgeCommand, command, env: {} },
  });
  await nova.start({ dataDir: former, host: hostWith(OLD_APP), ...protection });
  onTestFinished(() => nova.close());
  const { configPath } = await nova.admin.assistants.connect({ id: 'claude-desktop' });
  const { links } = await nova.admin.assistants.connect({ id: 'cursor', projectDir });
  await nova.nova.close();
  const entries = () =>
    [configPath, links[0]!.configPath].map((file) => JSON.parse(read(file)).mcpServers.nova);
  return { nova, home, folders, former, current: join(folders.current), hostWith, entries };
}

test.skipIf(onWindows)(
  'after `nova serve` has moved the data, old and mended configs and the command reach it',
  { timeout: 120_000 },
  async () => {
    const { home, former, current, entries } = await setUp({ masterKey: firstRelease.masterKey });
    const before = entries();
    const asMac = {
      HOME: home,
      NODE_OPTIONS: `--import=${new URL('../support/as-macos.ts', import.meta.url).href}`,
    };
    const env = { ...asMac, NOVA_ADMIN_KEY: ADMIN_KEY, NOVA_MASTER_KEY: firstRelease.masterKey };
    const serving = await startServing([], { home, env });
    onTestFinished(() => serving.stop().then(() => undefined));
    const mended = { command: process.execPath, env: { NOVA_DATA_DIR: current } };
    expect(entries()).toMatchObject([mended, mended]);

    const whoami = async (entry: (typeof before)[0], more: object) => {
      const client = await startEntry({ ...bridgeCommand, env: { ...entry.env, ...more } });
      return jsonOf(await client.callTool({ name: 'whoami', arguments: {} })).connection.name;
    };
    expect(await whoami(before[1], asMac), 'a token file that has moved').toContain('Cursor');
    expect(await whoami(entries()[1], asMac)).toContain('Cursor');
    expect(
      await whoami(before[0], { HOME: join(home, 'project') }),
      'a bridge that knows only the former folder',
    ).toBe('Claude Desktop');
    const listed = await runCommand(['secrets', 'list', '--json'], {
      home,
      env: { ...asMac, NOVA_TOKEN: ADMIN_KEY },
    });
    expect(JSON.parse(listed.stdout).data).toMatchObject(firstRelease.lists.secrets);

    expect((await serving.stop()).stderr).toContain(`has moved from ${former} to ${current}`);
    expect(existsSync(join(former, 'address.json'))).toBe(false);
  },
);

test('configs are mended once the person has let the renamed app use the keychain', async () => {
  const allowed = Promise.withResolvers<void>();
  const keychain = {
    wrap: async (key: string) => Buffer.from(key),
    unwrap: (wrapped: Buffer) => allowed.promise.then(() => wrapped.toString()),
  };
  const { nova, folders, hostWith, entries } = await setUp({ keychain });
  await nova.start({ ...settleDataFolder(folders, undefined), host: hostWith(process.execPath) });
  expect(entries()).toMatchObject([{ command: OLD_APP }, { command: OLD_APP }]);
  allowed.resolve();
  await vi.waitFor(
    () => expect(entries()).toMatchObject([{ command: process.execPath }, { command: process.execPath }]),
    { timeout: 20_000 },
  );
});

test.skipIf(onWindows)('given a shortcut, the bridge has Explorer start Nova', async () => {
  const nova = await new TestNova().start();
  onTestFinished(() => nova.close());
  const { token } = await nova.addConnection();
  await nova.nova.close();
  const [shortcut, opened] = [join(nova.dataDir, 'start.lnk'), join(nova.root, 'opened')];
  writeFileSync(shortcut, '');
  writeFileSync(join(nova.dataDir, LAUNCH_FILE), JSON.stringify({ command: 'unused', args: [], shortcut }));
  writeFileSync(join(nova.root, 'explorer.exe'), `#!/bin/sh\nprintf %s "$@" >"${opened}"\nexit 1`, {
    mode: 0o755,
  });

  const env = { NOVA_TOKEN: token, NOVA_DATA_DIR: nova.dataDir, HOME: nova.root, SystemRoot: nova.root };
  const connecting = startEntry({ ...bridgeCommand, env });
  await vi.waitFor(() => expect(readFileSync(opened, 'utf8')).toBe(`"${shortcut}"`), { timeout: 20_000 });
  await nova.start();
  expect((await (await connecting).listTools()).tools).not.toEqual([]);
});
