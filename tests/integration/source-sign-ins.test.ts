import { afterEach, beforeEach, expect, test } from 'vitest';
import { applySetup } from '../../electron/commands/setup/apply.ts';
import { exportSetup } from '../../electron/commands/setup/export.ts';
import { readSetup } from '../../electron/commands/setup/setup-file.ts';
import { novaForTest } from '../support/for-test.ts';
import { startTestNova, type TestNova } from '../support/nova.ts';
import { consentAt, startProtectedToolServer } from '../support/tool-server-oauth.ts';

let nova: TestNova;
let service: Awaited<ReturnType<typeof startProtectedToolServer>>;

beforeEach(async () => {
  [nova, service] = await Promise.all([startTestNova(), startProtectedToolServer()]);
});
afterEach(() => Promise.all([nova.close(), service.close()]));

const register = (settings = {}) =>
  nova.admin.toolServers.register({
    name: 'notes',
    ...service.registration,
    auth: { type: 'oauth', ...settings },
  });

test.each<[string, (id: string) => Promise<unknown>]>([
  ['signing out', (id) => nova.admin.toolServers.signOut({ id })],
  ['deleting the source', (id) => nova.admin.toolServers.delete({ id })],
  ['another way to sign in', (id) => nova.admin.toolServers.update({ id, auth: { type: 'none' } })],
])('%s revokes tokens that have not been used since a restart', async (_ending, end) => {
  const { id } = await register();
  await consentAt((await nova.admin.toolServers.signIn({ id })).authorizationUrl!);
  await nova.admin.toolServers.update({ id, enabled: false });
  await nova.restart();
  expect(service.refreshTokens.size).toBe(1);
  await end(id);
  await expect.poll(() => [...service.accessTokens, ...service.refreshTokens]).toEqual([]);
});

test('a script is told both names of a service, and can confirm the second', async () => {
  const issuer = 'https://login.example';
  service.metadata = { issuer };
  const { id } = await register();
  await expect(nova.admin.toolServers.signIn({ id })).rejects.toMatchObject({
    detail: { setting: 'auth.issuer', advertised_issuer: service.issuer, issuer },
  });
  await nova.admin.toolServers.update({ id, auth: { type: 'oauth', issuer } });
  await consentAt((await nova.admin.toolServers.signIn({ id })).authorizationUrl!);
  expect((await nova.admin.toolServers.get({ id })).signedIn).toBe(true);
});

test.each([
  { redirectUri: 'https://example.com/callback' },
  { redirectUri: 'http://localhost.example:3118/callback' },
  { redirectUri: 'http://localhost/callback' },
  { authorizationParams: { redirect_uri: 'https://example.com' } },
  { authorizationParams: { code_challenge_method: 'plain' } },
])('%j is refused', async (settings) => {
  await expect(register(settings)).rejects.toMatchObject({
    detail: { field: `auth.${Object.keys(settings)[0]}` },
  });
});

test('the settings survive a restart, a copy and a setup file', async () => {
  const settings = {
    issuer: 'https://login.example',
    assumePkce: true,
    authorizationParams: { audience: 'https://api.example', token_access_type: 'offline', prompt: '' },
    redirectUri: 'http://localhost:3118/callback',
    clientSecretIn: 'body',
    omitResource: true,
  };
  const { id } = await register(settings);
  await nova.restart();
  const other = await novaForTest();
  const file = JSON.stringify((await exportSetup(nova.admin)).setup);
  await applySetup(other.admin, readSetup(JSON.parse(file), 'file'));
  const { id: workspaceId } = await nova.admin.workspaces.create({ name: 'Client' });
  const copy = await nova.admin.toolServers.copy({ id, workspaceId });
  const [applied] = (await other.admin.toolServers.list({})).data;
  for (const source of [copy, applied]) expect(source?.auth).toEqual({ type: 'oauth', ...settings });
});
