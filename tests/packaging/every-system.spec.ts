import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { root } from '../../build/setup.js';
import { createClient } from '../../shared/client/client.ts';
import { ADDRESS_FILE, dataFolders } from '../../shared/locations.ts';
import { addNotes, READ, SECRET } from '../support/desktop-scenes.ts';
import { ADMIN_KEY, expect } from '../support/electron.ts';
import { firstRelease, writeFirstRelease } from '../support/first-release.ts';
import { textOf } from '../support/mcp-client.ts';
import { test } from './packaged.ts';

test("the packaged app takes over the first release's data, and serves a call through its bridge", async ({
  binary,
  session,
  notes,
}) => {
  const { current, former = current } = dataFolders(process.platform, session.env, session.home);
  writeFirstRelease(former);
  // macOS's own libraries take the home folder from this variable. The master key stands in for the keychain.
  const surroundings = { ...session.env, CFFIXED_USER_HOME: session.home, NOVA_DATA_DIR: '' };
  const env = { ...surroundings, NOVA_ADMIN_KEY: ADMIN_KEY, NOVA_MASTER_KEY: firstRelease.masterKey };
  session.spawn(binary, [...session.switches({ keychain: false }), '--hidden'], { env, stdio: 'inherit' });
  const readUrl = (): string => JSON.parse(readFileSync(join(current, ADDRESS_FILE), 'utf8')).url;
  await expect(readUrl).toPass({ timeout: 120_000 });
  const admin = createClient({ url: readUrl(), token: ADMIN_KEY });
  expect((await admin.secrets.list({})).data).toMatchObject(firstRelease.lists.secrets);

  await addNotes(admin, notes, { withSecret: true });
  // On Windows this runs the watcher from the app's archive.
  const local = await admin.toolServers.register({
    name: 'local',
    transport: 'stdio',
    command: process.execPath,
    args: [join(root, 'tests/support/tool-server-stdio.ts')],
  });
  await admin.toolServers.test({ id: local.id });
  expect((await admin.toolServers.operations({ id: local.id })).data).not.toEqual([]);

  const projectDir = join(session.home, 'project');
  mkdirSync(projectDir);
  const { links } = await admin.assistants.connect({ id: 'cursor', projectDir, permissions: ['notes:read'] });
  const entry = JSON.parse(readFileSync(links[0]!.configPath, 'utf8')).mcpServers.nova;
  expect(entry.command).toBe(binary);

  const client = new Client({ name: 'packaging-test', version: '1.0.0' });
  await client.connect(
    new StdioClientTransport({ ...entry, cwd: projectDir, env: { ...surroundings, ...entry.env } }),
  );
  const result = await client
    .callTool({ name: READ, arguments: { id: 'first' } })
    .finally(() => client.close());
  expect(textOf(result)).toContain('first');
  expect(notes.calls.at(-1)!.headers.authorization).toBe(`Bearer ${SECRET}`);
});
