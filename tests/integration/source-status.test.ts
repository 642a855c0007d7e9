import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { novaForTest } from '../support/for-test.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';
import { listenForTest } from '../support/loopback.ts';
import type { TestNova } from '../support/nova.ts';
import { consentAt, startProtectedToolServer } from '../support/tool-server-oauth.ts';
import { startToolServer } from '../support/tool-server.ts';
import { patiently } from '../support/waiting.ts';

/** A source's status on REST, with the problem that the tray shows for it. */
async function statusIn(nova: TestNova, routes: 'toolServers' | 'apis', id: string) {
  const { health, status, problem, signedIn } = await nova.admin[routes].get({ id });
  const { troubledSources } = await nova.nova.asPerson('settings.overview', {});
  const inTray = troubledSources.find((source) => source.id === id)?.problem ?? null;
  return { health, status, problem, signedIn, inTray };
}

const working = { health: 'working', status: 'ready', problem: null, inTray: null };

describe('a tool server', () => {
  test('that refused a token works with the right one, and shows its next failure', async () => {
    const nova = await novaForTest();
    const upstream = await startToolServer({ tools: [{ name: 'echo' }], token: 'right-token' });
    const secret = await nova.admin.secrets.create({ name: 'Token', value: 'wrong-token' });
    const auth = { type: 'bearer', secretId: secret.id } as const;
    const { id } = await nova.admin.toolServers.register({ name: 'notes', ...upstream.registration, auth });
    const status = () => statusIn(nova, 'toolServers', id);
    await refusalOf(nova.admin.toolServers.test({ id }));
    const said = expect.stringContaining('401');
    expect(await status()).toMatchObject({ health: 'refused', problem: said, inTray: said });

    await nova.admin.secrets.rotate({ id: secret.id, value: 'right-token' });
    await expect.poll(status, patiently).toMatchObject(working);
    await upstream.close();
    await refusalOf(nova.admin.toolServers.test({ id }));
    expect(await status()).toMatchObject({ health: 'failing', status: 'unavailable' });
  });

  test('is not blamed for a slow refusal of a token that has been replaced', async () => {
    const nova = await novaForTest();
    const [arrived, mayAnswer] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    let isSlow = false;
    const upstream = await startToolServer({
      tools: [{ name: 'echo' }],
      intercept: async ({ headers }, response, message) => {
        if (!isSlow || message?.method !== 'tools/list' || headers.authorization !== 'Bearer old-token')
          return false;
        arrived.resolve();
        await mayAnswer.promise;
        return Boolean(response.writeHead(401).end());
      },
    });
    onTestFinished(() => upstream.close());
    const secret = await nova.admin.secrets.create({ name: 'Token', value: 'old-token' });
    const auth = { type: 'bearer', secretId: secret.id } as const;
    const { id } = await nova.admin.toolServers.register({ name: 'notes', ...upstream.registration, auth });
    // Nova lists it once when it is added and once to follow it. The next listing is the test's.
    const listings = () => upstream.requests.filter(({ message }) => message?.method === 'tools/list');
    await expect.poll(listings, patiently).toHaveLength(2);
    isSlow = true;
    const slowTest = refusalOf(nova.admin.toolServers.test({ id }));
    await arrived.promise;
    await nova.admin.secrets.rotate({ id: secret.id, value: 'new-token' });
    await nova.admin.toolServers.test({ id });
    mayAnswer.resolve();
    await slowTest;
    expect(await statusIn(nova, 'toolServers', id)).toMatchObject(working);
  });

  async function localScene(settings: { isolation?: 'session'; cwd?: string } = {}) {
    const nova = await novaForTest();
    const program = join(nova.root, 'server.mjs');
    const starts = join(nova.root, 'starts');
    writeFileSync(
      program,
      `import '${new URL('../support/tool-server-stdio.ts', import.meta.url).href}';
      (await import('node:fs')).appendFileSync(${JSON.stringify(starts)}, '.');`,
    );
    const local = { transport: 'stdio', command: process.execPath, ...settings } as const;
    const { id } = await nova.admin.toolServers.register({ name: 'local', ...local, args: [program] });
    const status = () => statusIn(nova, 'toolServers', id);
    await expect.poll(status, patiently).toMatchObject(working);
    return { nova, id, program, status, countStarts: () => readFileSync(starts, 'utf8').length };
  }

  test('is ready only once its tools can be called', async () => {
    const { nova, id } = await localScene();
    expect((await nova.admin.toolServers.get({ id })).toolCount).toBeGreaterThan(0);
  });

  test('that dies in a call is failing until a call works again', async () => {
    const { nova, status } = await localScene();
    const { operations } = nova.clientFor((await nova.addConnection({ askBeforeWrites: false })).token);
    await refusalOf(operations.call({ id: 'mcp__local__die' }));
    expect(await status()).toMatchObject({ health: 'failing', problem: expect.stringContaining('cheese') });
    await operations.call({ id: 'mcp__local__about' });
    expect(await status()).toMatchObject(working);
  });

  test('that is local and broken is never ready after a restart', async () => {
    const { nova, program, status } = await localScene();
    rmSync(program);
    await nova.restart();
    expect(await status()).toMatchObject({ health: 'unchecked', status: 'unknown', problem: null });
    await expect
      .poll(status, patiently)
      .toMatchObject({ health: 'failing', status: 'unavailable', inTray: expect.stringContaining('exited') });
  });

  test('that is local is started once for a script that waits for it, and not for a list or the window', async () => {
    const { nova, id, countStarts } = await localScene();
    const startsToList = countStarts();
    await nova.restart();
    await nova.admin.toolServers.list();
    expect((await nova.nova.asPerson('toolServers.get', { id })).health).toBe('unchecked');
    await nova.restart();
    await expect
      .poll(() => nova.admin.toolServers.get({ id }), patiently)
      .toMatchObject({ status: 'ready', health: 'working' });
    expect(countStarts()).toBe(2 * startsToList);
  });

  test('that cannot be checked outside a project keeps no script waiting', async () => {
    const { nova, program, status } = await localScene({ isolation: 'session', cwd: '${workspaceFolder}' });
    rmSync(program);
    await nova.restart();
    await expect
      .poll(status, patiently)
      .toMatchObject({ health: 'unchecked', status: 'ready', problem: expect.any(String) });
  });

  test('that lists its tools without a sign-in still needs one', async () => {
    const nova = await novaForTest();
    const open = await startToolServer({ tools: [{ name: 'echo' }] });
    const guarded = await startProtectedToolServer({ tools: [{ name: 'echo' }] });
    for (const server of [open, guarded]) onTestFinished(() => server.close());
    const { id } = await nova.addServer('notes', open.url, { auth: { type: 'oauth' } });
    const status = () => statusIn(nova, 'toolServers', id);
    expect(await status()).toMatchObject({ health: 'signed_out', status: 'auth_required', signedIn: false });

    await nova.admin.toolServers.update({ id, ...guarded.registration });
    await nova.admin.toolServers.signIn({ id });
    await consentAt(nova.openedUrls[0]!);
    await expect.poll(status, patiently).toMatchObject({ ...working, signedIn: true });

    await nova.admin.toolServers.update({ id, url: open.url });
    expect((await nova.admin.toolServers.update({ id, ...guarded.registration })).signedIn).toBe(false);
  });

  test('that lets a call time out is failing until it answers again', async () => {
    const tools = [
      { name: 'hang', readOnly: true, run: () => new Promise(() => {}) },
      { name: 'echo', readOnly: true },
    ];
    const { nova, server, call, changeServer } = await gateScene({ tools });
    await call('echo');
    await changeServer({ requestTimeoutMs: 500 });
    await refusalOf(call('hang'));
    expect((await statusIn(nova, 'toolServers', server.id)).health).toBe('failing');
    await call('echo');
    expect(await statusIn(nova, 'toolServers', server.id)).toMatchObject(working);
  });
});

describe('an API', () => {
  async function apiScene() {
    const nova = await novaForTest();
    const upstream = { status: 200 };
    const server = createServer(({ headers }, response) => {
      const isKnown = headers.authorization === 'Bearer right-key';
      response.writeHead(isKnown ? upstream.status : 401).end('x'.repeat(50_000));
    });
    const baseUrl = `http://127.0.0.1:${await listenForTest(server)}`;
    const secret = await nova.admin.secrets.create({ name: 'Key', value: 'wrong-key' });
    const paths = { '/pets': { get: { operationId: 'pets' } } };
    const { id } = await nova.admin.apis.register({
      name: 'shop',
      baseUrl,
      allowPrivateNetwork: true,
      auth: { type: 'bearer', secretId: secret.id },
      document: JSON.stringify({ openapi: '3.1.0', info: { title: 'Shop', version: '1' }, paths }),
    });
    const status = () => statusIn(nova, 'apis', id);
    await expect.poll(async () => (await status()).health, patiently).not.toBe('reading');
    const { token } = await nova.addConnection();
    return {
      nova,
      id,
      upstream,
      status,
      call: () =>
        nova
          .clientFor(token)
          .operations.call({ id: 'pets' })
          .catch(() => undefined),
      rotate: (value: string) => nova.admin.secrets.rotate({ id: secret.id, value }),
    };
  }

  const untried = { health: 'unchecked', status: 'ready', problem: null, inTray: null };

  test('works only once a call has shown that its key does', async () => {
    const { nova, id, status, call, rotate } = await apiScene();
    expect(await status()).toMatchObject(untried);
    await nova.admin.apis.test({ id });
    expect(await status()).toMatchObject({ health: 'reachable', status: 'ready' });

    await call();
    await nova.admin.apis.test({ id });
    const { health, problem } = await status();
    expect([health, problem]).toEqual(['refused', expect.stringMatching(/^It answered 401 Unauthorized\./)]);
    expect(problem!.length).toBeLessThanOrEqual(800);

    await rotate('right-key');
    expect(await status()).toMatchObject(untried);
    await call();
    expect(await status()).toMatchObject(working);
    await nova.restart();
    expect(await status()).toMatchObject(untried);
  });

  test('follows its latest answer, and is unchecked at a new address', async () => {
    const { nova, id, upstream, status, call, rotate } = await apiScene();
    await rotate('right-key');
    const seen = [];
    for (upstream.status of [503, 404, 403, 502]) {
      await call();
      seen.push((await status()).health);
    }
    expect(seen).toEqual(['failing', 'working', 'reachable', 'failing']);
    await nova.admin.apis.update({ id, baseUrl: `${(await nova.admin.apis.get({ id })).baseUrl}/v2` });
    expect(await status()).toMatchObject(untried);
  });

  test('that keeps refusing and accepting its key causes one notice', async () => {
    const { nova, upstream, call, rotate } = await apiScene();
    await rotate('right-key');
    const titles: string[] = [];
    nova.nova.events.on('notice', ({ title }) => titles.push(title));
    for (upstream.status of [401, 200, 401, 200, 401]) await call();
    expect(titles).toEqual(['shop has refused access']);
  });
});
