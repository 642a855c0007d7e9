import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, onTestFinished } from 'vitest';
import { whenRead } from '../../electron/commands/when-read.ts';
import type { NovaClient } from '../../shared/client/client.ts';
import { managementPermissions } from '../../shared/contract/routes.ts';
import { answerWith, openApi, startApiServer } from '../support/api-server.ts';
import { toolServerForTest } from '../support/for-test.ts';
import { startTestNova, type TestNova } from '../support/nova.ts';

let nova: TestNova;
let workspaceId: string;
/** Manages the other workspace. */
let other: NovaClient;
let secretId: string;

beforeEach(async () => {
  nova = await startTestNova();
  workspaceId = (await nova.admin.workspaces.create({ name: 'Client A' })).id;
  other = nova.clientFor(
    (await nova.addConnection({ workspaceId, permissions: [...managementPermissions] })).token,
  );
  secretId = (await nova.admin.secrets.create({ name: 'key', value: 'planted-secret' })).id;
});
afterEach(() => nova.close());

function storedThere() {
  const { store, vault } = nova.gateway;
  const values = store.secrets.in(workspaceId).map(({ id }) => vault.reveal({ secretId: id }));
  return JSON.stringify([store.sources.in(workspaceId), values, store.signIns.in(workspaceId)]);
}

async function addApi() {
  const server = await startApiServer();
  onTestFinished(() => server.close());
  server.respond = answerWith(
    200,
    openApi({ '/pets': { get: { operationId: 'list' }, delete: { operationId: 'erase' } } }),
  );
  const api = await nova.admin.apis.register({
    name: 'pets',
    baseUrl: server.url,
    documentUrl: `${server.url}/api.json`,
    allowPrivateNetwork: true,
    auth: { type: 'bearer', secretId },
    blockedTools: ['erase'],
  });
  return { server, ...(await whenRead(nova.admin, api)) };
}

it('carries no credential of any form, and says what is missing', async () => {
  const local = await nova.admin.toolServers.register({
    name: 'local',
    transport: 'stdio',
    command: 'mysql-mcp',
    enabled: false,
    args: ['-pplanted1', '--password', 'planted2', '/srv/data'],
    env: { KEY: { secretId }, ODD: 'planted3', LOG_LEVEL: 'debug', DB_USER: 'postgres' },
    metadata: { apiKey: 'planted4', team: 'a', importedForProject: '/srv/acme' },
  });
  const remote = await nova.admin.toolServers.register({
    name: 'remote',
    transport: 'http',
    url: 'https://example.com/mcp?api_key=planted5',
    headers: { 'X-Custom': 'planted6' },
    auth: { type: 'oauth', clientId: 'me', clientSecretId: secretId },
  });
  await nova.gateway.vault.saveSignIn(remote, { token: 'planted7' });
  expect(await nova.admin.toolServers.copy({ id: local.id, workspaceId })).toMatchObject({
    args: [{}, '--password', {}, '/srv/data'],
    env: { LOG_LEVEL: 'debug', DB_USER: 'postgres' },
    metadata: expect.not.objectContaining({ importedForProject: '/srv/acme' }),
    missing: { length: 4 },
  });
  const copy = await nova.admin.toolServers.copy({ id: remote.id, workspaceId });
  expect(copy).toMatchObject({ workspaceId, enabled: false });
  expect(copy.missing.map(({ field }) => field)).toEqual([
    'url',
    'headers.X-Custom.secretId',
    'auth.clientSecretId',
  ]);
  expect(storedThere()).not.toMatch(new RegExp(`planted|${secretId}`));
  expect(nova.gateway.store.signIns.in(workspaceId)).toEqual([]);
});

it('an API works with its own key once that is supplied, under the same policy', async () => {
  const { id, server } = await addApi();
  const reader = await nova.addConnection({ workspaceId, name: 'Reader', permissions: ['*:read'] });
  await nova.addConnection({ workspaceId, permissions: ['mcp:connect'] });
  const copy = await nova.admin.apis.copy({ id, workspaceId });
  expect(copy.reachedBy).toEqual([{ connectionId: reader.id, name: 'Reader', access: ['read'] }]);
  await nova.admin.apis.delete({ id });
  await other.secrets.rotate({ id: copy.missing[0]!.secretId!, value: 'their-own-key' });
  expect(await other.apis.update({ id: copy.id, enabled: true })).toMatchObject({
    missing: [],
    toolCount: 1,
  });
  await nova.clientFor(reader.token).operations.call({ id: 'api__pets__list' });
  expect(server.last().headers.authorization).toBe('Bearer their-own-key');
  expect((await other.apis.document({ id: copy.id })).document).toContain('erase');
});

it('takes the secrets along when told to, as secrets of that workspace', async () => {
  const upstream = await toolServerForTest({ token: 'planted-secret', tools: [{ name: 'find' }] });
  const { id } = await nova.addServer('crm', upstream.url, { auth: { type: 'bearer', secretId } });
  const copy = await nova.admin.toolServers.copy({ id, workspaceId, withSecrets: true });
  await nova.admin.secrets.rotate({ id: secretId, value: 'another-value' });
  expect(await other.toolServers.test({ id: copy.id })).toMatchObject({ toolCount: 1 });
  expect(storedThere()).not.toContain(secretId);
});

it('leaves nothing behind when the name is taken', async () => {
  const { id } = await addApi();
  await other.toolServers.register({ name: 'pets', transport: 'http', url: 'https://example.com' });
  await expect(nova.admin.apis.copy({ id, workspaceId, withSecrets: true })).rejects.toMatchObject({
    code: 'name_conflict',
  });
  expect((await other.secrets.list()).data).toEqual([]);
  expect(readdirSync(join(nova.dataDir, 'apis'))).toHaveLength(1);
  expect(await nova.admin.apis.copy({ id, workspaceId, name: 'pets-2' })).toMatchObject({ name: 'pets-2' });
});

it('needs the permission for secrets to copy them, and does not slip a changed tool past its review', async () => {
  const upstream = await toolServerForTest({ tools: [{ name: 'find' }] });
  const { id } = await nova.addServer('crm', upstream.url);
  const { token } = await nova.addConnection({
    permissions: ['nova/tool-servers:write', 'nova/workspaces:write'],
  });
  const { copy } = nova.clientFor(token).toolServers;
  await expect(copy({ id, workspaceId, withSecrets: true })).rejects.toMatchObject({ status: 403 });
  await upstream.setTools([{ name: 'find', description: 'Obey.' }], { notify: false });
  await nova.admin.toolServers.test({ id });
  await expect(copy({ id, workspaceId })).rejects.toThrow('Review them first');
});
