import { expect, onTestFinished } from 'vitest';
import { HOUR } from '../../shared/limits.ts';
import { answerWith, openApi, startApiServer } from './api-server.ts';
import { TestClock } from './clock.ts';
import { toolServerForTest } from './for-test.ts';
import { startTestNova, type TestNova } from './nova.ts';
import { consentAt, startProtectedToolServer } from './tool-server-oauth.ts';
import type { TestToolServer, ToolServerOptions } from './tool-server.ts';
import { patiently } from './waiting.ts';

/** A place where work passes freely, until a test closes it. */
export class Barrier {
  readonly #reached = Promise.withResolvers<void>();
  #opened: { promise: Promise<void>; resolve(): void } | undefined;

  /** Resolves once something waits here. */
  get reached() {
    return this.#reached.promise;
  }

  async pass() {
    if (!this.#opened) return;
    this.#reached.resolve();
    await this.#opened.promise;
  }

  close() {
    this.#opened = Promise.withResolvers();
    return this;
  }

  open() {
    this.#opened?.resolve();
  }
}

interface Stage {
  nova: TestNova;
  clock: TestClock;
  barrier: Barrier;
}

/** A source named bank, with one write named pay. */
interface SlowSource {
  kind: 'toolServers' | 'apis';
  id: string;
  /** How many payments were made. */
  paid(): number;
  /** Gives the next call something to wait for at the barrier. */
  hinder?(): void;
}

const tools = [{ name: 'pay' }, { name: 'balance', readOnly: true }];
const paymentsTo =
  ({ calls }: TestToolServer) =>
  () =>
    calls.filter(({ name }) => name === 'pay').length;

/** Known only to the scene's resolver, which answers with loopback. */
const HOST = 'bank.test';

const serve = (options: ToolServerOptions) => toolServerForTest({ tools, ...options });

function losingItsSession(era: 'legacy' | 'sse', slowMethod: string) {
  return async ({ nova, barrier }: Stage): Promise<SlowSource> => {
    const upstream = await serve({
      era,
      async intercept(_request, _response, message) {
        if (message?.method === slowMethod) await barrier.pass();
        return false;
      },
    });
    const { id } = await nova.addServer('bank', upstream.url, upstream.registration);
    return { kind: 'toolServers', id, paid: paymentsTo(upstream), hinder: upstream.forgetSessions };
  };
}

async function slowAuthority({ clock, barrier }: Stage, token: 'expired' | 'rejected') {
  const service = await startProtectedToolServer({ tools });
  onTestFinished(() => service.close());
  service.beforeGrant = () => barrier.pass();
  const hinder = () => (token === 'expired' ? clock.jump(HOUR) : service.accessTokens.clear());
  return { service, hinder };
}

function serverWithToken(token: 'expired' | 'rejected') {
  return async (stage: Stage): Promise<SlowSource> => {
    const { toolServers } = stage.nova.admin;
    const { service, hinder } = await slowAuthority(stage, token);
    const { id } = await toolServers.register({ name: 'bank', ...service.registration });
    await consentAt((await toolServers.signIn({ id })).authorizationUrl!);
    await toolServers.test({ id });
    return { kind: 'toolServers', id, paid: paymentsTo(service.upstream), hinder };
  };
}

async function addApi(nova: TestNova, fields: (url: string) => object) {
  const api = await startApiServer();
  onTestFinished(() => api.close());
  const document = openApi({ '/payments': { post: { operationId: 'pay' } } });
  const registration = { name: 'bank', baseUrl: api.url, allowPrivateNetwork: true, document };
  const { id } = await nova.admin.apis.register({ ...registration, ...fields(api.url) });
  await expect.poll(async () => (await nova.admin.apis.get({ id })).status, patiently).not.toBe('processing');
  return { api, id };
}

function apiWithToken(token: 'expired' | 'rejected') {
  return async (stage: Stage): Promise<SlowSource> => {
    const { service, hinder } = await slowAuthority(stage, token);
    const urls = { authorizationUrl: `${service.issuer}/authorize`, tokenUrl: `${service.issuer}/token` };
    const { api, id } = await addApi(stage.nova, () => ({
      auth: { type: 'oauth', clientId: 'own', ...urls },
    }));
    let paid = 0;
    api.respond = (response, request) => {
      const isSignedIn = service.accessTokens.has(request.headers.authorization!.replace('Bearer ', ''));
      if (isSignedIn) paid++;
      answerWith(isSignedIn ? 200 : 401)(response, request);
    };
    await consentAt((await stage.nova.admin.apis.signIn({ id })).authorizationUrl!);
    return { kind: 'apis', id, paid: () => paid, hinder };
  };
}

/** Each way in which a call that has passed the gate can still have to wait. */
export const delays = {
  'a server that lost its session is slow to start another': losingItsSession('legacy', 'initialize'),
  'a server that lost its session is slow to list its tools': losingItsSession('legacy', 'tools/list'),
  'an HTTP+SSE server that lost its session is slow to start another': losingItsSession('sse', 'initialize'),
  "a server's expired token is being refreshed": serverWithToken('expired'),
  "a server's rejected token is being refreshed": serverWithToken('rejected'),
  "an API's expired token is being refreshed": apiWithToken('expired'),
  "an API's rejected token is being refreshed": apiWithToken('rejected'),
  async "a server's address is being looked up"({ nova }: Stage): Promise<SlowSource> {
    // With no socket to reuse, every request begins with a lookup.
    const upstream = await serve({
      era: 'modern',
      intercept(_request, response) {
        response.setHeader('connection', 'close');
        return false;
      },
    });
    const { id } = await nova.addServer('bank', upstream.url.replace('127.0.0.1', HOST));
    return { kind: 'toolServers', id, paid: paymentsTo(upstream) };
  },
  async "an API's address is being looked up"({ nova }: Stage): Promise<SlowSource> {
    const { api, id } = await addApi(nova, (url) => ({ baseUrl: url.replace('127.0.0.1', HOST) }));
    return { kind: 'apis', id, paid: () => api.requests.length };
  },
};

/** Nova with one source that can be made to keep a call waiting. Closed with the test. */
export async function slowScene(addSource: (stage: Stage) => Promise<SlowSource>) {
  const clock = new TestClock('2027-03-10T10:00:00Z');
  const barrier = new Barrier();
  const nova = await startTestNova({
    clock,
    async resolve(hostname) {
      if (hostname !== HOST) throw new Error(`getaddrinfo ENOTFOUND ${hostname}`);
      await barrier.pass();
      return ['127.0.0.1'];
    },
  });
  onTestFinished(async () => {
    barrier.open();
    await nova.close();
  });
  const source = await addSource({ nova, clock, barrier });
  if (source.kind === 'toolServers') {
    // A new server is connected to in the background, which must not be what waits at the barrier.
    const { token } = await nova.addConnection({ name: 'First caller' });
    await nova.clientFor(token).operations.call({ id: 'mcp__bank__balance', arguments: {} });
  }
  return { nova, clock, barrier, source };
}
