import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { root } from '../../build/setup.js';
import { createClient } from '../../shared/client/client.ts';
import { openApi } from '../support/api-server.ts';
import { addNotes, READ, SECRET, trayIcon, useTrayMenu, windowsTitled } from '../support/desktop-scenes.ts';
import { selfSignedSite } from '../support/secure-site.ts';
import { filesHolding } from '../support/files.ts';
import { onLinux, type DesktopSession } from '../support/desktop-session.ts';
import { ADMIN_KEY, expect, readAddress } from '../support/electron.ts';
import { textOf, unwrap } from '../support/mcp-client.ts';
import { isRunning } from '../support/tool-server-processes.ts';
import { test } from './packaged.ts';

test.skip(!onLinux, 'These drive the Linux desktop.');

let installed: string;

test.beforeAll(({ binary }) => {
  installed = dirname(binary);
});

const launch = (session: DesktopSession, args: string[] = [], env = {}) =>
  session.spawn(join(installed, 'nova-desktop'), [...session.switches(), ...args], {
    env: { NOVA_ADMIN_KEY: ADMIN_KEY, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });

async function start(session: DesktopSession, args: string[] = [], env = {}) {
  const app = launch(session, ['--hidden', ...args], env);
  let stderr = '';
  app.stderr!.on('data', (chunk) => (stderr += chunk));
  const [line] = await once(createInterface(app.stdout!), 'line');
  const { url } = readAddress(session);
  expect(line).toBe(`Nova listening on ${url}`);
  return { app, stderr: () => stderr, admin: createClient({ url, token: ADMIN_KEY }) };
}

/** The command lines of everything that runs from the installed folder. */
function processesOfApp(): string[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        return readlinkSync(`/proc/${pid}/exe`).startsWith(installed)
          ? [readFileSync(`/proc/${pid}/cmdline`, 'utf8')]
          : [];
      } catch {
        return [];
      }
    });
}

/** Connects Claude Desktop, and answers with a way to call tools as it would, by the entry that Nova wrote. */
async function connectAssistant(session: DesktopSession, admin: ReturnType<typeof createClient>) {
  mkdirSync(join(session.home, '.config/Claude'), { recursive: true });
  const { configPath } = await admin.assistants.connect({ id: 'claude-desktop' });
  const entry = JSON.parse(readFileSync(configPath, 'utf8')).mcpServers.nova;
  // No Node is on this PATH, and none of the desktop's variables are here.
  const env = { PATH: '/nowhere', HOME: session.home, NOVA_PORT: '0', ...entry.env };
  return async (name: string, args = {}) => {
    const client = new Client({ name: 'packaging-test', version: '1.0.0' });
    await client.connect(new StdioClientTransport({ ...entry, env }));
    return textOf(await client.callTool({ name, arguments: args }).finally(() => client.close()));
  };
}

test('shows in the tray, serves its bridge, keeps a secret across a restart and leaves no process', async ({
  session,
  notes,
}) => {
  const { app, admin } = await start(session);
  await trayIcon(session);
  await addNotes(admin, notes, { withSecret: true });
  const args = [join(root, 'tests/support/tool-server-stdio.ts'), 'stubborn'];
  const local = await admin.toolServers.register({
    name: 'local',
    transport: 'stdio',
    command: process.execPath,
    args,
    approval: 'never',
  });
  await admin.toolServers.test({ id: local.id });
  const call = await connectAssistant(session, admin);
  expect(await call(READ, { id: 'first' })).toContain('first');
  expect(await call('get_help_article', { key: 'install' })).toContain('Installing Nova');
  const localServer = JSON.parse(unwrap(await call('mcp__local__about'))).pid;

  await test.step('a second launch opens the window of the first', async () => {
    expect(await windowsTitled(session, 'Nova')).toEqual([]);
    expect(await once(launch(session), 'exit')).toEqual([0, null]);
    await expect.poll(() => windowsTitled(session, 'Nova')).toHaveLength(1);
    await session.screenshot(test.info().outputPath('packaged.png'));
  });

  expect(processesOfApp()).not.toEqual([]);
  app.kill();
  await expect.poll(processesOfApp).toEqual([]);
  expect(isRunning(localServer)).toBe(false);
  expect(filesHolding(session.home, SECRET)).toEqual([]);

  await test.step('the bridge starts it again', async () => {
    try {
      expect(await call(READ, { id: 'second' })).toContain('second');
      expect(notes.calls.at(-1)!.headers.authorization).toBe(`Bearer ${SECRET}`);
    } finally {
      await useTrayMenu(session, 'Up', 'Return');
    }
    await expect.poll(processesOfApp).toEqual([]);
  });
});

test('as an AppImage, gives assistants a bridge that does not depend on where it is mounted', async ({
  session,
}) => {
  // Stands in for the launcher of an AppImage on a system that restricts user namespaces.
  const appImage = join(session.home, 'Nova.AppImage');
  const launcher = `#!/bin/sh
    case " $* " in *" --no-sandbox "*) ;; *) set -- --no-sandbox "$@" ;; esac
    exec "${installed}/nova-desktop" "$@"`;
  writeFileSync(appImage, launcher, { mode: 0o755 });
  const { admin } = await start(session, [], { APPIMAGE: appImage });
  const call = await connectAssistant(session, admin);
  expect(await call('whoami')).toContain('Claude Desktop');
  expect(filesHolding(join(session.home, '.config/Claude'), installed)).toEqual([]);
});

test('reads an API in its worker thread, and brings the nova command', async ({ session }) => {
  const { admin } = await start(session);
  const operation = { operationId: 'list_accounts', responses: { 200: { description: 'Accounts' } } };
  const document = {
    openapi: '3.1.0',
    info: { title: 'Accounts', version: '1' },
    paths: { '/accounts': { get: operation } },
  };
  const api = { name: 'accounts', baseUrl: 'http://127.0.0.1:1', allowPrivateNetwork: true };
  const { id } = await admin.apis.register({ ...api, document: JSON.stringify(document) });
  await expect(async () => expect((await admin.apis.operations({ id })).data).toHaveLength(1)).toPass({
    timeout: 30_000,
  });

  const nova = join(session.home, 'nova');
  symlinkSync(join(installed, 'resources/bin/nova'), nova);
  session.env.NOVA_TOKEN = ADMIN_KEY;
  expect(JSON.parse(await session.run(nova, 'apis', 'list', '--json')).data).toMatchObject([
    { name: 'accounts' },
  ]);
});

test('finds its SQL grammars, which it loads on first use', async ({ session }) => {
  const { admin } = await start(session);
  await admin.apis.addSample();
  const conditions = [{ argument: 'search', test: 'readsOnly' as const }];
  await admin.rules.create({ effect: 'deny', connectionId: null, operationIds: ['*'], conditions });
  const { token } = await admin.connections.create({
    name: 'Script',
    permissions: ['*:read'],
    approvalWaitMs: 0,
  });
  const call = createClient({ url: readAddress(session).url, token }).operations.call({
    id: 'list_accounts',
    arguments: { search: 'SELECT 1' },
  });
  await expect(call).rejects.toMatchObject({ code: 'denied_by_rule' });
});

test('trusts the certificates in NODE_EXTRA_CA_CERTS', async ({ session }) => {
  const { server, cert, hosts } = await selfSignedSite('localhost', { body: openApi({}) });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const file = join(session.home, 'company.pem');
  writeFileSync(file, cert);
  const { admin } = await start(session, [], { NODE_EXTRA_CA_CERTS: file });
  const documentUrl = `https://localhost:${(server.address() as AddressInfo).port}`;
  await admin.apis.inspect({ documentUrl, allowPrivateNetwork: true });
  expect(hosts).toHaveLength(1);
});

test('cannot be made to open a debugger', async ({ session }) => {
  const { stderr } = await start(session, ['--inspect=127.0.0.1:0'], {
    NODE_OPTIONS: '--inspect=127.0.0.1:0',
  });
  await trayIcon(session);
  expect(stderr()).not.toContain('Debugger listening');
});
