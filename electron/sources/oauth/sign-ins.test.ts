import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { HOUR } from '../../../shared/limits.ts';
import { consentAt, startProtectedToolServer } from '../../../tests/support/tool-server-oauth.ts';
import { createTestPool, failureOf, type TestPool } from '../../../tests/support/tool-server-pool.ts';
import { systemClock } from '../../platform/clock.ts';
import type { SourceRecord, ToolServerRecord } from '../types.ts';
import { SignIns } from './sign-ins.ts';

let now: number;
let opened: string[];
let nova: TestPool;
let service: Awaited<ReturnType<typeof startProtectedToolServer>>;
let server: ToolServerRecord;

beforeEach(async () => {
  now = 0;
  opened = [];
  nova = createTestPool({
    clock: { ...systemClock, now: () => now },
    openBrowser: async (url) => void opened.push(url),
  });
  service = await startProtectedToolServer({ tools: [{ name: 'echo' }] });
  server = nova.record(service.registration);
});
afterEach(async () => {
  await nova.close();
  await service.close();
});

const signIn = async (source: SourceRecord = server) => consentAt((await nova.signIns.start(source))!);
const refreshes = () => service.grants.filter((grant) => grant.grant_type === 'refresh_token');

describe('signing in', () => {
  test('waits for the person, then connects by itself', async () => {
    nova.pool.watch(server);
    expect((await failureOf(nova.call(server, 'echo'))).code).toBe('upstream_auth_required');
    expect(opened).toEqual([]);

    expect(await signIn()).toContain('Nova is signed in to tools');
    expect(Object.fromEntries(new URL(opened[0]!).searchParams)).toMatchObject({
      scope: 'notes',
      resource: server.url,
      code_challenge_method: 'S256',
    });
    await vi.waitFor(() => expect(nova.toolNames(server)).toEqual(['echo']), { timeout: 15_000 });
    expect(await nova.signIns.start(server)).toBeNull();
  });

  test('lasts through a restart, with its tokens masked', async () => {
    await signIn();
    const token = await new SignIns(nova.signInOptions).accessToken(server);
    expect([...service.accessTokens]).toEqual([token]);
    expect(nova.credentials.mask('ws', `${token} ${[...service.refreshTokens][0]}`)).toBe(
      '[secret] [secret]',
    );
  });

  test("uses the person's own client instead of registering", async () => {
    nova.secrets.set('sec', 'own-secret');
    await signIn({
      ...server,
      auth: { type: 'oauth', clientId: 'own', clientSecretId: 'sec', scopes: ['mail'] },
    });
    expect(service.registrations).toBe(0);
    expect(service.grants).toMatchObject([{ client_id: 'own', client_secret: 'own-secret' }]);
    expect(new URL(opened[0]!).searchParams.get('scope')).toBe('mail');
  });

  test('to an API goes to the addresses that it was given', async () => {
    const auth = {
      type: 'oauth',
      clientId: 'own',
      authorizationUrl: `${service.issuer}/authorize`,
      tokenUrl: `${service.issuer}/token`,
    };
    const api = { ...server, kind: 'api', baseUrl: service.upstream.url, auth } as unknown as SourceRecord;
    await signIn(api);
    expect(service.accessTokens).toContain(await nova.signIns.accessToken(api));
    expect(service.upstream.requests).toEqual([]);
  });

  test('ignores a return with the wrong state, and shows a refusal', async () => {
    const query = new URL((await nova.signIns.start(server))!).searchParams;
    const back = (answer: string) => consentAt(`${query.get('redirect_uri')}?${answer}`);
    expect(await back('state=guess&code=stolen')).toContain('no longer open');
    expect(await back(`state=${query.get('state')}&error=access_denied`)).toContain('access_denied');
    expect(service.grants).toEqual([]);
  });

  test.each([
    ['file:///tmp/page', 'must start with https://'],
    ['http://127.0.0.1:1/authorize', "Nova's own port"],
  ])('never opens %s', async (address, reason) => {
    service.metadata = { authorization_endpoint: address };
    expect((await failureOf(nova.signIns.start(server))).message).toContain(reason);
    expect(opened).toEqual([]);
  });

  test('says what to do where the service registers no apps', async () => {
    service.metadata = { registration_endpoint: undefined };
    expect((await failureOf(nova.signIns.start(server))).message).toMatch(
      /redirect address http:\/\/127\.0\.0\.1:\d+\/callback/,
    );
  });
});

describe('once signed in', () => {
  beforeEach(async () => {
    await signIn();
    await nova.call(server, 'echo');
  });

  test.each([
    ['has expired', () => (now += HOUR)],
    ['was revoked', () => service.accessTokens.clear()],
  ])('parallel calls share one refresh when the token %s, and each runs once', async (_title, spoil) => {
    spoil();
    await Promise.all(Array.from({ length: 12 }, () => nova.call(server, 'echo')));
    expect(refreshes()).toHaveLength(1);
    expect(service.upstream.calls).toHaveLength(13);
    expect(nova.credentials.loadSignIn(server.id)).toMatchObject({
      tokens: { refresh_token: [...service.refreshTokens][0] },
    });
  });

  test('being offline is not being signed out', async () => {
    now += HOUR;
    service.isDown = true;
    expect(await failureOf(nova.call(server, 'echo'))).toMatchObject({
      code: 'upstream_unavailable',
      detail: { may_have_run: false },
    });
    service.isDown = false;
    await nova.call(server, 'echo');
    expect(opened).toHaveLength(1);
  });

  test('a dead refresh token is tried once, and then the person is asked', async () => {
    service.accessTokens.clear();
    service.refreshTokens.clear();
    for (let count = 0; count < 5; count++) await failureOf(nova.call(server, 'echo'));
    expect(refreshes()).toHaveLength(1);
    expect(nova.health.get(server.id)?.status).toBe('auth_required');
    await signIn();
    await nova.call(server, 'echo');
  });

  test('no token follows a changed URL or outlasts signing out', async () => {
    expect(await nova.signIns.tokenIfSignedIn({ ...server, url: `${server.url}/other` })).toBeUndefined();
    await nova.signIns.signOut(server);
    expect((await failureOf(nova.signIns.accessToken(server))).code).toBe('upstream_auth_required');
    expect(nova.credentials.loadSignIn(server.id)).toBeUndefined();
  });
});
