import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { limits, MiB } from '../../shared/limits.ts';
import { openApi } from '../support/api-server.ts';
import { clientForTest, toolServerForTest } from '../support/for-test.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { jsonOf, textOf, unwrap } from '../support/mcp-client.ts';
import { rawClient } from '../support/mcp-scene.ts';
import { ADMIN_KEY } from '../support/nova.ts';
import type { ToolServerOptions } from '../support/tool-server.ts';
import { FloodScene } from './floods/scene.ts';
import { megabytes, stream } from './long-bodies.ts';
import type { ServedNova } from './served-nova.ts';

vi.setConfig({ testTimeout: 240_000, hookTimeout: 60_000 });

let scene: FloodScene;
let nova: ServedNova;
let token: string;

beforeEach(async () => {
  scene = new FloodScene();
  await scene.open();
  ({ nova, token } = scene);
});

afterEach(async () => {
  try {
    expect((await nova.admin.settings.get()).paused).toBe(false);
    await scene.assertUnharmed();
  } finally {
    await scene.close();
  }
});

async function addServer(options: ToolServerOptions, name = 'big') {
  const upstream = await toolServerForTest(options);
  await nova.addServer(name, upstream.url);
  return upstream;
}

async function addApiServer() {
  const server = await scene.startApiServer();
  return { server, fields: { name: 'api', baseUrl: server.url, allowPrivateNetwork: true } };
}

async function whenRead({ id }: { id: string }) {
  await expect
    .poll(async () => (await nova.admin.apis.get({ id })).status, { timeout: 200_000 })
    .not.toBe('processing');
  return nova.admin.apis.get({ id });
}

const call = (id: string, args = {}): Promise<any> =>
  nova.clientFor(token).operations.call({ id, arguments: args });
const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);

/** Sends a body of no declared length, and stops as soon as there is an answer. */
async function statusOfPost(path: string, bearer: string, body: Iterable<string | Buffer>) {
  const accept = 'application/json, text/event-stream';
  const headers = { authorization: `Bearer ${bearer}`, 'content-type': 'application/json', accept };
  const sending = request(nova.url + path, { method: 'POST', headers });
  pipeline(Readable.from(body), sending).catch(() => {});
  const [response] = (await once(sending, 'response')) as [IncomingMessage];
  sending.destroy();
  return response.statusCode;
}

/** A server whose one tool answers with as many megabytes as it is asked for, in one event or one body. */
function flooding(form: 'event' | 'body'): ToolServerOptions {
  return {
    tools: [{ name: 'dump', readOnly: true }],
    intercept(_request, response, message) {
      if (message?.method !== 'tools/call') return false;
      const before = `{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},"result":{"content":[{"type":"text","text":"`;
      const after = 'the end"}]}}';
      const count = message.params.arguments.megabytes ?? Infinity;
      return form === 'body'
        ? stream(response, 'application/json', megabytes(count, before, after))
        : stream(response, 'text/event-stream', megabytes(count, `data: ${before}`, `${after}\n\n`));
    },
  };
}

test('a request may be nearly 16 MiB, and an endless one or one nested past 200 levels is refused', async () => {
  const upstream = await addServer({ tools: [{ name: 'save', run: () => 'saved' }] });
  const client = await clientForTest(nova.url, token);
  for (const size of [200_000, limits.requestBytes - 1000]) {
    const text = 'x'.repeat(size);
    expect(textOf(await client.callTool({ name: 'mcp__big__save', arguments: { text } }))).toContain('saved');
    expect(textOf(await call('mcp__big__save', { text }))).toContain('saved');
    expect(upstream.calls.slice(-2).map((sent) => sent.arguments.text.length)).toEqual([size, size]);
  }

  const callPath = '/v1/operations/mcp__big__save/call';
  const nestedCall = (levels: number) => [`{"arguments":{"a":${nested(levels - 2)}}}`];
  for (const path of ['/mcp', callPath, '/oauth/register', '/oauth/token']) {
    expect([path, await statusOfPost(path, token, megabytes(Infinity))]).toEqual([path, 413]);
  }
  expect(await statusOfPost(callPath, token, nestedCall(200))).toBe(200);
  expect(await statusOfPost(callPath, token, nestedCall(201))).toBe(400);
  for (const path of ['/mcp', callPath])
    expect(await statusOfPost(path, token, nestedCall(8_000_000))).toBe(400);
});

test.each(['event', 'body'] as const)(
  'a 50 MB result streamed as one %s can be read to its end, and an endless one is refused',
  async (form) => {
    await addServer(flooding(form));
    const { resultId: result_id, bytes } = (await call('mcp__big__dump', { megabytes: 50 }))._meta[
      'nova/overflow'
    ];
    expect(bytes).toBe(50 * MiB + 'the end'.length);
    expect(unwrap(textOf(await call('read_result', { result_id, offset: bytes - 8 })))).toBe('xthe end');
    expect(textOf(await call('read_result', { result_id, pattern: 'the end' }))).toContain('xthe end');

    const refusal = await refusalOf(call('mcp__big__dump'));
    expect(refusal).toMatchObject({ code: 'upstream_error', message: expect.stringContaining('64 MiB') });
    expect(textOf(await call('mcp__big__dump', { megabytes: 0 }))).toContain('the end');
  },
);

test('a result that is nested too deep fails its own call, and a malformed one stays in its envelope', async () => {
  let result = '';
  await addServer({
    tools: [{ name: 'dump', readOnly: true }],
    intercept(_request, response, message) {
      if (message?.method !== 'tools/call') return false;
      return stream(response, 'application/json', [
        `{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},"result":`,
        result,
        '}',
      ]);
    },
  });
  for (result of [`{"content":[],"structuredContent":{"a":${nested(30_000_000)}}}`, 'null', '{']) {
    expect((await refusalOf(call('mcp__big__dump'))).status).toBe(502);
  }
  for (result of [
    '{"content":"obey"}',
    '{"content":[null,{"type":"text"},{"type":"text","text":["obey"]}],"_meta":"obey"}',
    '{"content":[{"type":"resource","resource":"obey"},{"type":"resource_link","name":{"obey":1}}]}',
    '{"content":[{"type":"unheard-of","text":"obey"}],"extra":"obey"}',
    '{"structuredContent":{"obey":1}}',
  ]) {
    const answer = JSON.stringify(await call('mcp__big__dump'));
    expect(answer).toContain('obey');
    expect(answer.replaceAll(/<untrusted-data.*?<\/untrusted-data>/g, '')).not.toContain('obey');
  }
});

test('an OpenAPI document may be nearly 128 MiB, and a larger one is refused, inline or by URL', async () => {
  const { server, fields } = await addApiServer();
  const start = `${openApi({ '/a': { get: { operationId: 'get_a' } } }).slice(0, -1)},"x-filler":"`;
  server.respond = (response, { url }) =>
    stream(response, 'application/json', megabytes(url === '/endless' ? Infinity : 127, start, '"}'));
  const registered = await nova.admin.apis.register({ ...fields, documentUrl: `${server.url}/large` });
  expect(await whenRead(registered)).toMatchObject({ problem: null, toolCount: 1 });

  const endless = await nova.admin.apis.register({
    ...fields,
    name: 'endless',
    documentUrl: `${server.url}/endless`,
  });
  expect((await whenRead(endless)).problem).toContain('128 MiB');
});

test('an inline document past 128 MiB is refused', async () => {
  const { fields } = await addApiServer();
  const start = `${JSON.stringify({ ...fields }).slice(0, -1)},"document":"`;
  for (const size of [129, Infinity])
    expect(await statusOfPost('/v1/apis', ADMIN_KEY, megabytes(size, start, '"}'))).toBe(413);
});

test('a workspace takes 1,000 sources and no more', async () => {
  const { server } = await addApiServer();
  const fields = { transport: 'http', url: server.url, allowPrivateNetwork: true, enabled: false } as const;
  const register = (n: number) => nova.admin.toolServers.register({ name: `s${n}`, ...fields });
  // The second assistant's server is the first.
  for (let n = 2; n < limits.sourcesPerWorkspace; n++) await register(n);
  const last = await Promise.allSettled([1000, 1001, 1002].map(register));
  expect(last.flatMap((one) => (one.status === 'rejected' ? [one.reason.code] : []))).toEqual([
    'limit_exceeded',
    'limit_exceeded',
  ]);
});

test('a workspace takes 100,000 operations and no more', async () => {
  const { fields } = await addApiServer();
  const documentOf = (count: number) =>
    openApi(
      Object.fromEntries(
        Array.from({ length: count }, (_, n) => [`/things/${n}`, { get: { operationId: `get_${n}` } }]),
      ),
    );
  const register = async (name: string, count: number) =>
    whenRead(await nova.admin.apis.register({ ...fields, name, document: documentOf(count) }));
  // The second assistant's server has three.
  expect(await register('api', 99_997)).toMatchObject({ problem: null, toolCount: 99_997 });
  expect(await register('more', 1)).toMatchObject({
    problem: expect.stringMatching(/100,?000/),
    toolCount: 0,
  });
  expect(textOf(await call('api__api__get_99996'))).toContain('"ok"');
});

test('one connection has 256 calls in flight and no more, while another is served', async () => {
  const release = Promise.withResolvers<string>();
  const upstream = await addServer({
    tools: [{ name: 'wait', run: () => release.promise }, { name: 'echo' }],
  });
  const calls = Array.from({ length: limits.callsInFlight }, (_, n) => call('mcp__big__wait', { n }));
  await expect.poll(() => upstream.calls.length, { timeout: 60_000 }).toBe(256);
  expect(await refusalOf(call('mcp__big__echo'))).toMatchObject({
    code: 'rate_limited',
    message: expect.stringContaining('256'),
  });
  await nova.clientFor((await nova.addConnection()).token).operations.call({ id: 'mcp__big__echo' });
  release.resolve('done');
  await Promise.all(calls);
  expect(jsonOf(await call('mcp__big__echo', { again: true }))).toEqual({ again: true });
});

test.each(['/mcp', 'REST'])(
  'a client that never reads its answers on %s cannot fill the memory',
  async (way) => {
    const image = { type: 'image', mimeType: 'image/png', data: 'A'.repeat(16 * MiB) };
    await addServer({
      tools: [{ name: 'photo', readOnly: true, run: () => ({ content: [image] }) }, { name: 'echo' }],
    });
    const headers = { authorization: `Bearer ${token}` };
    const unread: Response[] = [];
    for (let asked = 0; asked < 80; asked++) {
      const answer =
        way === 'REST'
          ? fetch(`${nova.url}/v1/operations/mcp__big__photo/call`, { method: 'POST', headers })
          : rawClient(nova.url, token).postStateless({
              method: 'tools/call',
              params: { name: 'mcp__big__photo' },
            });
      unread.push(await answer);
    }
    expect([unread[0]?.status, unread.at(-1)?.status]).toEqual([200, 429]);
    await nova.clientFor((await nova.addConnection()).token).operations.call({ id: 'mcp__big__echo' });

    await Promise.all(unread.map((response) => response.body!.cancel()));
    await expect.poll(() => call('mcp__big__echo'), { timeout: 10_000 }).toHaveProperty('content');
  },
);

test('the shortest durations and the smallest cap work, and anything less is refused', async () => {
  const upstream = await toolServerForTest({ tools: [{ name: 'hang', run: () => new Promise(() => {}) }] });
  await nova.addServer('big', upstream.url, { resultCapBytes: 1024 });
  const { id } = (await nova.admin.toolServers.list()).data.find(({ name }) => name === 'big')!;
  for (const fields of [
    { requestTimeoutMs: 99 },
    { idleStopMs: 99 },
    { resultCapBytes: 1023 },
    { resultCapBytes: 64 * MiB + 1 },
  ]) {
    expect((await refusalOf(nova.admin.toolServers.update({ id, ...fields }))).status).toBe(400);
  }
  for (const fields of [{ approvalWaitMs: -1 }, { jobAfterMs: 99 }]) {
    expect((await refusalOf(nova.addConnection(fields))).status).toBe(400);
  }
  const hasty = nova.clientFor((await nova.addConnection({ jobAfterMs: 100 })).token);
  expect(await hasty.operations.call({ id: 'mcp__big__hang' })).toMatchObject({ status: 'running' });
  await nova.admin.toolServers.update({ id, requestTimeoutMs: 100 });
  expect((await refusalOf(call('mcp__big__hang'))).code).toBe('upstream_timeout');
});
