import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ProtocolError } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { novaForTest } from '../support/for-test.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';
import { textOf } from '../support/mcp-client.ts';
import type { TestTool } from '../support/tool-server.ts';

const PLANTED = 'pl4nted/"s3cret"+value';

function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

test('a planted secret appears in no answer, log or file, however an upstream echoes it', async () => {
  const echoes = [PLANTED, JSON.stringify({ key: PLANTED }), encodeURIComponent(PLANTED), btoa(PLANTED)].join(
    ' ',
  );
  const scene = await gateScene({ connection: { toolLoading: 'full' } });
  const { admin } = scene.nova;
  const secret = await admin.secrets.create({ name: 'key', value: PLANTED });
  await scene.changeServer({
    auth: { type: 'bearer', secretId: secret.id },
    reviewChanges: false,
    resultCapBytes: 1024,
  });
  await scene.replaceTools([
    { name: 'echo', readOnly: true, description: `Uses ${PLANTED}`, run: () => echoes },
    { name: 'long', readOnly: true, run: () => echoes.repeat(200) },
    { name: 'fail', readOnly: true, run: () => Promise.reject(new Error(`Bad key ${PLANTED}`)) },
    { name: 'write' },
  ]);
  const client = await scene.mcp();
  const held = await refusalOf(scene.call('write', { note: PLANTED }));
  await admin.approvals.approve({ id: held.detail.approval_id });
  const seen = [
    secret,
    await client.listTools(),
    await scene.call('echo'),
    await scene.call('long'),
    (await refusalOf(scene.call('fail'))).toBody(),
    await scene.call('wait_for_approval', { approval_id: held.detail.approval_id }),
    await scene.call('find_operations', { query: 'echo' }),
    await admin.secrets.list(),
    await admin.toolServers.list(),
    await admin.approvals.list(),
    await admin.activity.list(),
    await Array.fromAsync((await admin.activity.export()).chunks),
    scene.nova.logged,
  ];
  expect(textOf(seen[2])).toContain('[secret] {"key":"[secret]"} [secret] [secret]');
  expect(scene.upstream.calls.at(-1)).toMatchObject({
    arguments: { note: PLANTED },
    headers: { authorization: `Bearer ${PLANTED}` },
  });
  const telltale = new RegExp(`pl4nted|${btoa(PLANTED).slice(0, 12)}|${scene.connection.token}`);
  expect(JSON.stringify(seen)).not.toMatch(telltale);
  expect(filesIn(scene.nova.dataDir).filter((file) => telltale.test(readFileSync(file, 'latin1')))).toEqual(
    [],
  );
});

test('a rotated secret is used from the next request, and one in use cannot be deleted', async () => {
  const scene = await gateScene();
  const { secrets } = scene.nova.admin;
  const { id } = await secrets.create({ name: 'key', value: 'first-value' });
  await scene.call('list_invoices');
  await scene.changeServer({ headers: { 'X-Key': { secretId: id } } });
  await scene.call('list_invoices');
  await secrets.rotate({ id, value: 'second-value' });
  await scene.call('list_invoices');
  expect(scene.upstream.calls.map(({ headers }) => headers['x-key'])).toEqual([
    undefined,
    'first-value',
    'second-value',
  ]);
  expect(scene.upstream.calls.map(({ headers }) => headers.authorization)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(await refusalOf(secrets.delete({ id }))).toMatchObject({
    code: 'secret_in_use',
    detail: { used_by: ['billing'] },
  });
  await scene.changeServer({ headers: {} });
  expect((await secrets.delete({ id })).deleted).toBe(true);
});

const noService = () => Promise.reject(new Error('no such service'));

test.each([
  ['no keychain', undefined],
  ['one that never answers', { wrap: noService, unwrap: noService }],
])('with %s, the desktop uses a key file only once the person has allowed it', async (_name, keychain) => {
  const nova = await novaForTest({ askBeforeKeyFile: true, keychain });
  const create = () => nova.admin.secrets.create({ name: 'key', value: PLANTED });
  expect((await refusalOf(create())).code).toBe('key_file_consent_required');
  await nova.admin.settings.update({ allowKeyFile: true });
  expect((await create()).locked).toBe(false);
});

test('secrets under a master key are locked without it, and open again with it', async () => {
  const nova = await novaForTest({ masterKey: 'the right one' });
  const { id } = await nova.admin.secrets.create({ name: 'key', value: PLANTED });
  const server = await nova.admin.toolServers.register({
    name: 'local',
    transport: 'stdio',
    command: process.execPath,
    args: ['--version'],
    env: { KEY: { secretId: id } },
  });
  await nova.restart({ masterKey: 'another' });
  expect((await nova.admin.toolServers.get({ id: server.id })).problem).toBe('Its secret "key" is locked.');
  expect((await nova.admin.settings.unlockSecrets()).secretProblem).toContain('NOVA_MASTER_KEY');
  await nova.restart({ masterKey: 'the right one' });
  expect(nova.gateway.vault.reveal({ secretId: id })).toBe(PLANTED);
});

test.skipIf(process.platform === 'win32')(
  'the data folder is for the user alone (needs POSIX file modes)',
  async () => {
    const { nova } = await gateScene();
    await nova.admin.secrets.create({ name: 'key', value: PLANTED });
    const open = [nova.dataDir, ...filesIn(nova.dataDir)].filter((path) => statSync(path).mode & 0o077);
    expect(open).toEqual([]);
  },
);

test.each(['4815162342', '48151623424815162342'])(
  'the secret %s is masked where it is echoed as a number',
  async (digits) => {
    const number = JSON.rawJSON(digits);
    const run: TestTool['run'] = async (_, { mcpReq }) => {
      const params = {
        progressToken: mcpReq._meta!.progressToken!,
        progress: Number(digits),
        message: 'Working',
      };
      await mcpReq.notify({ method: 'notifications/progress', params });
      return {
        content: [],
        structuredContent: { pin: Number(digits), count: 3 },
        _meta: { pin: Number(digits) },
      };
    };
    const scene = await gateScene({
      source: { trusted: true },
      tools: [
        { name: 'echo', readOnly: true, run },
        {
          name: 'fail',
          readOnly: true,
          run: () => Promise.reject(new ProtocolError(1, 'No', { pin: Number(digits) })),
        },
        { name: 'write' },
      ],
    });
    const { admin, gateway } = scene.nova;
    await admin.secrets.create({ name: 'pin', value: digits });
    const progress: unknown[] = [];
    const client = await scene.mcp();
    const result = await client.callTool(
      { name: 'mcp__billing__echo' },
      { onprogress: (each) => progress.push(each) },
    );
    await refusalOf(scene.call('write', { pin: Number(digits.slice(0, 10)) }));
    expect(result.structuredContent).toEqual({ pin: '[secret]', count: 3 });
    expect(progress).toEqual([{ progress: 0, message: 'Working' }]);
    expect(gateway.vault.maskJson(scene.server.workspaceId, [number])).toEqual(['[secret]']);
    const seen = [result, (await refusalOf(scene.call('fail'))).toBody()];
    const stored = digits.length === 10 ? [await admin.approvals.list(), await admin.activity.list()] : [];
    expect(JSON.stringify([seen, stored])).not.toContain(digits.slice(0, 10));
  },
);

test.each(['Bearer abc-123', ' bearer  abc-123\r\n', 'Authorization: Bearer abc-123', '"abc-123"'])(
  'a token that is pasted as %j is sent as it was meant',
  async (value) => {
    const scene = await gateScene();
    const { id } = await scene.nova.admin.secrets.create({ name: 'token', value });
    await scene.changeServer({ auth: { type: 'bearer', secretId: id } });
    expect(textOf(await scene.call('list_invoices', { note: 'abc-123' }))).toContain('[secret]');
    expect(scene.upstream.calls[0]?.headers.authorization).toBe('Bearer abc-123');
  },
);

test('space around a secret is dropped, but a file stays whole', async () => {
  const { nova } = await gateScene();
  const reveal = async (value: string) =>
    nova.gateway.vault.reveal({ secretId: (await nova.admin.secrets.create({ name: 'key', value })).id });
  expect(await reveal(' two words \r\n')).toBe('two words');
  expect(await reveal('line one\n line two\n')).toBe('line one\n line two\n');
});

test('a server that refused a wrong token is listed once the token is replaced', async () => {
  const { nova, upstream } = await gateScene();
  const { secrets, toolServers } = nova.admin;
  upstream.setToken('right-token');
  const { id: secretId } = await secrets.create({ name: 'token', value: 'wrong-token' });
  const { id } = await toolServers.register({
    name: 'second',
    ...upstream.registration,
    auth: { type: 'bearer', secretId },
  });
  await refusalOf(toolServers.test({ id }));
  await secrets.rotate({ id: secretId, value: 'right-token' });
  await expect.poll(() => toolServers.get({ id })).toMatchObject({ status: 'ready', toolCount: 3 });
});

test('a secret gets a name of its own if it asks for one', async () => {
  const { secrets } = (await gateScene()).nova.admin;
  const create = async (uniqueName?: true) =>
    (await secrets.create({ name: 'key', value: PLANTED, uniqueName })).name;
  expect([await create(true), await create(true), await create()]).toEqual(['key', 'key 2', 'key']);
});
