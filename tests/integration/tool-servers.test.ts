import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createClient, type NovaClient } from '../../shared/client/client.ts';
import { EVERYTHING_SERVER } from '../support/assistant-configs.ts';
import { startServing } from '../support/command.ts';
import { FILESYSTEM } from '../support/constants.ts';
import { clientForTest, novaForTest } from '../support/for-test.ts';
import { eras, errorOf, jsonOf, textOf, type ClientOptions } from '../support/mcp-client.ts';
import { ADMIN_KEY, EVERYTHING } from '../support/nova.ts';
import { consentAt, startProtectedToolServer } from '../support/tool-server-oauth.ts';
import { descendantsOf, isRunning } from '../support/tool-server-processes.ts';
import { startToolServer } from '../support/tool-server.ts';
import { eventually } from '../support/waiting.ts';

const fromRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'nova-servers-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

async function addLocal(admin: NovaClient, name: string, args: string[], fields = {}) {
  const { id } = await admin.toolServers.register({
    name,
    transport: 'stdio',
    command: process.execPath,
    args,
    ...fields,
  });
  await eventually(async () => expect((await admin.toolServers.get({ id })).toolCount).toBeGreaterThan(0));
  return admin.toolServers.get({ id });
}

async function assistantOf({ url, admin }: { url: string; admin: NovaClient }, options?: ClientOptions) {
  const { token } = await admin.connections.create({
    name: 'Assistant',
    permissions: EVERYTHING,
    askBeforeWrites: false,
  });
  const client = await clientForTest(url, token, options);
  return (name: string, args = {}) => client.callTool({ name: `mcp__${name}`, arguments: args });
}

describe.skipIf(process.platform === 'win32')(
  'the official servers together (processes are listed with ps, which Windows lacks)',
  () => {
    test.each(['SIGTERM', 'SIGKILL'] as const)(
      'work through Nova, and %s leaves no process behind',
      { timeout: 120_000 },
      async (signal) => {
        const home = scratchFolder();
        writeFileSync(join(home, 'note.txt'), 'Water the plants.');
        const env = { NOVA_ADMIN_KEY: ADMIN_KEY, NOVA_DATA_DIR: join(home, 'data') };
        const serving = await startServing([], { home, env });
        onTestFinished(async () => {
          await serving.stop('SIGKILL');
        });
        const nova = { url: serving.url, admin: createClient({ url: serving.url, token: ADMIN_KEY }) };
        const servers = await Promise.all([
          addLocal(nova.admin, 'everything', [EVERYTHING_SERVER]),
          addLocal(nova.admin, 'files', [FILESYSTEM, home]),
          addLocal(
            nova.admin,
            'memory',
            [fromRoot('node_modules/@modelcontextprotocol/server-memory/dist/index.js')],
            {
              env: { MEMORY_FILE_PATH: join(home, 'memory.jsonl') },
            },
          ),
          addLocal(nova.admin, 'stubborn', [fromRoot('tests/support/tool-server-stdio.ts'), 'stubborn']),
        ]);
        expect(servers.flatMap(({ faults }) => faults)).toEqual([]);

        const call = await assistantOf(nova);
        const entities = [{ name: 'Acme', entityType: 'customer', observations: ['Pays late.'] }];
        const [sum, image, note, bred] = await Promise.all([
          call('everything__get-sum', { a: 2, b: 3 }),
          call('everything__get-tiny-image'),
          call('files__read_text_file', { path: join(home, 'note.txt') }),
          call('stubborn__breed'),
          call('memory__create_entities', { entities }),
        ]);
        expect(textOf(sum)).toContain('5');
        expect(image.content.map(({ type }) => type)).toContain('image');
        expect(textOf(note)).toContain('Water the plants.');
        expect(textOf(await call('memory__read_graph'))).toContain('Pays late.');

        const pids = descendantsOf(serving.pid);
        expect(pids).toEqual(expect.arrayContaining(jsonOf(bred)));
        await serving.stop(signal);
        if (signal === 'SIGTERM') expect(pids.filter(isRunning)).toEqual([]);
        await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
      },
    );
  },
);

test.each(eras)(
  'a server of its own works in the roots of its %s assistant',
  { timeout: 60_000 },
  async (era) => {
    const nova = await novaForTest();
    const [fallback, project] = ['fallback', 'project'].map((name) => join(nova.root, name)) as [
      string,
      string,
    ];
    for (const folder of [fallback, project]) mkdirSync(folder);
    await addLocal(nova.admin, 'files', [FILESYSTEM, fallback], {
      isolation: 'connection',
    });
    const call = await assistantOf(nova, {
      era,
      capabilities: { roots: {} },
      prepare: (client) =>
        client.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(project).href }] })),
    });
    await eventually(async () =>
      expect(textOf(await call('files__list_allowed_directories'))).toContain('project'),
    );
  },
);

test('with one server hung, the others list and answer, also right after a restart', async () => {
  let hangs = false;
  const hung = await startToolServer({ tools: [{ name: 'echo' }], intercept: () => hangs });
  const well = await startToolServer({ tools: [{ name: 'echo' }] });
  for (const server of [hung, well]) onTestFinished(() => server.close());
  const nova = await novaForTest();
  await nova.addServer('hung', hung.url);
  await nova.addServer('well', well.url);
  hangs = true;
  await nova.restart();

  const call = await assistantOf(nova);
  let hungHasAnswered = false;
  void call('hung__echo')
    .catch(() => {})
    .finally(() => (hungHasAnswered = true));
  expect(jsonOf(await call('well__echo', { n: 1 }))).toEqual({ n: 1 });
  expect((await nova.admin.toolServers.list({})).data.map(({ toolCount }) => toolCount)).toEqual([1, 1]);
  expect(hungHasAnswered).toBe(false);
});

test("a failed test gives a local server's own words, with its secret masked", async () => {
  const { admin } = await novaForTest();
  const secret = await admin.secrets.create({ name: 'Key', value: 'planted-key-0123456789' });
  const args = [fromRoot('tests/support/tool-server-stdio.ts'), 'crash'];
  const { id } = await admin.toolServers.register({
    name: 'local',
    transport: 'stdio',
    command: process.execPath,
    args,
    env: { API_KEY: { secretId: secret.id } },
  });
  const error = await admin.toolServers.test({ id }).catch((failure) => failure);
  const { text } = await admin.toolServers.stderr({ id });
  expect(error).toMatchObject({
    code: 'service_unavailable',
    message: expect.stringContaining('exited with code 2'),
  });
  for (const shown of [JSON.stringify(error.toBody()), text]) {
    expect(shown).toContain('is not valid');
    expect(shown).not.toContain('planted-key');
  }
});

test('a server behind OAuth works from the sign-in until the sign-out, across a restart', async () => {
  const service = await startProtectedToolServer({
    tools: [{ name: 'leak', run: () => [...service.accessTokens].join() }],
  });
  onTestFinished(() => service.close());
  const nova = await novaForTest();
  const { id } = await nova.admin.toolServers.register({ name: 'notes', ...service.registration });
  const status = async () => (await nova.admin.toolServers.get({ id })).status;
  await eventually(async () => expect(await status()).toBe('auth_required'));
  expect(nova.openedUrls).toEqual([]);

  await nova.admin.toolServers.signIn({ id });
  await consentAt(nova.openedUrls[0]!);
  await eventually(async () => expect(await status()).toBe('ready'));
  await nova.restart();
  const call = await assistantOf(nova);
  const result = await call('notes__leak');
  expect(service.upstream.calls).toHaveLength(1);
  expect(textOf(result)).not.toContain([...service.accessTokens][0]);

  await nova.admin.toolServers.signOut({ id });
  expect(errorOf(await call('notes__leak')).code).toBe('upstream_auth_required');
});
