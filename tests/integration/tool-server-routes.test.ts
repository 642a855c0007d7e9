import { expect, test } from 'vitest';
import { gateScene, refusalOf } from '../support/gate-scene.ts';

const remote = { name: 'remote', transport: 'http', url: 'https://tools.example/mcp' };

test('a server reads back with the documented defaults, without having to be up', async () => {
  const { nova } = await gateScene();
  const server = await nova.admin.toolServers.register(remote as any);
  expect(server).toMatchObject({
    object: 'tool_server',
    configVersion: 1,
    auth: { type: 'none' },
    isolation: 'shared',
    idleStopMs: 600_000,
    allowPrivateNetwork: false,
    allowedTools: null,
    blockedTools: null,
    approval: null,
    gatedTools: null,
    overrides: {},
    allowSampling: false,
    trusted: false,
    reviewChanges: true,
    defer: null,
    requiredSkills: null,
    resultCapBytes: 65_536,
    requestTimeoutMs: null,
    asyncTools: null,
    writeCost: 1,
    enabled: true,
    metadata: {},
  });
  const { id } = server;
  expect(await refusalOf(nova.admin.toolServers.test({ id }))).toMatchObject({
    code: 'service_unavailable',
    status: 502,
    message: expect.stringContaining('tools.example'),
  });
  expect(await nova.admin.toolServers.delete({ id })).toEqual({ id, object: 'tool_server', deleted: true });
  expect((await refusalOf(nova.admin.toolServers.get({ id }))).code).toBe('tool_server_not_found');
});

test('a bad body is a 400 that names the field', async () => {
  const { nova } = await gateScene();
  const cases: [field: string, change: object][] = [
    ['name', { name: 'two__parts' }],
    ['name', { name: 'x'.repeat(57) }],
    ['name', { name: undefined }],
    ['transport', { transport: 'websocket' }],
    ['url', { url: undefined }],
    ['url', { url: 'http://tools.example/mcp' }],
    ['url', { url: `${nova.url}/mcp`, allowPrivateNetwork: true }],
    ['command', { transport: 'stdio', url: undefined }],
    ['command', { command: 'npx' }],
    ['allowedTools', { allowedTools: [], blockedTools: ['a'] }],
    ['gatedTools', { gatedTools: ['a'], approval: 'never' }],
    ['auth.secretId', { auth: { type: 'bearer', secretId: 'sec_none' } }],
    ['headers.X-A', { headers: { 'X-A': 'one\r\nX-B: two' } }],
    ['headers.Host', { headers: { Host: 'other.example' } }],
    ['resultCapBytes', { resultCapBytes: 1023 }],
    ['requestTimeoutMs', { requestTimeoutMs: 99 }],
    ['metadata.n', { metadata: { n: 1 } }],
    ['overrides.__proto__', { overrides: { ['__proto__']: { approval: 'ask' } } }],
    ['alowedTools', { alowedTools: [] }],
  ];
  for (const [field, change] of cases) {
    const refusal = await refusalOf(nova.admin.toolServers.register({ ...remote, ...change } as any));
    expect(refusal, JSON.stringify(change)).toMatchObject({
      code: 'invalid_request_error',
      detail: { field },
    });
    expect(refusal.message).toContain(field);
  }
  expect((await refusalOf(nova.admin.toolServers.register({ ...remote, name: 'billing' } as any))).code).toBe(
    'name_conflict',
  );
});

test('the version rises with a structural change and with nothing else', async () => {
  const scene = await gateScene({
    source: { metadata: { team: 'finance', tier: 'gold' }, blockedTools: ['void_invoice'] },
  });
  expect((await scene.changeServer({ name: 'billing', ...scene.upstream.registration })).configVersion).toBe(
    1,
  );
  const relabelled = await scene.changeServer({ metadata: { tier: null, owner: 'accounts' } });
  expect(relabelled).toMatchObject({ configVersion: 1, blockedTools: ['void_invoice'] });
  expect(relabelled.metadata).toEqual({ team: 'finance', owner: 'accounts' });
  expect((await refusalOf(scene.changeServer({ allowedTools: ['list_invoices'] }))).status).toBe(400);
  expect(
    (await scene.changeServer({ blockedTools: null, allowedTools: ['list_invoices'] })).configVersion,
  ).toBe(2);
  expect(await scene.nova.admin.toolServers.test({ id: scene.server.id })).toEqual({
    connected: true,
    latencyMs: expect.any(Number),
    toolCount: 1,
    tools: [{ name: 'list_invoices', namespacedName: 'mcp__billing__list_invoices' }],
  });
  expect((await scene.nova.admin.toolServers.get({ id: scene.server.id })).configVersion).toBe(2);
});

test('a name that ends in an underscore keeps its tools, and cannot be confused with its twin', async () => {
  const scene = await gateScene({ tools: [{ name: '_peek', readOnly: true }] });
  await scene.call('mcp__billing___peek');
  expect((await refusalOf(scene.nova.addServer('billing_', scene.upstream.url))).code).toBe('name_conflict');
  await scene.changeServer({ name: 'billing_' });
  await scene.call('mcp__billing____peek');
  expect(scene.sent()).toEqual(['_peek', '_peek']);
});

test('a resource can be read, changed and sent back whole', async () => {
  const { nova, server, connection } = await gateScene();
  expect(await nova.admin.toolServers.update({ ...server, writeCost: 2 })).toMatchObject({
    writeCost: 2,
    configVersion: 2,
  });
  const read = await nova.admin.connections.get({ id: connection.id });
  expect(await nova.admin.connections.update({ ...read, name: 'Renamed' })).toEqual({
    ...read,
    name: 'Renamed',
  });
});
