import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listenForTest } from '../../tests/support/loopback.ts';
import { failureOf } from '../../tests/support/tool-server-pool.ts';
import { Outbound, type OutboundRequest } from './outbound.ts';

async function site(answer: RequestListener = (_request, response) => response.end('ok')) {
  const seen: (Pick<IncomingMessage, 'method' | 'url' | 'headers'> & { body: string })[] = [];
  const server = createServer(async (request, response) => {
    seen.push({
      method: request.method,
      url: request.url,
      headers: request.headers,
      body: await text(request),
    });
    answer(request, response);
  });
  const port = await listenForTest(server);
  return { server, port, url: `http://127.0.0.1:${port}`, seen };
}

const redirectTo = (location: string, status = 307) =>
  site((request, response) =>
    (request.url === '/' ? response.writeHead(status, { location }) : response).end(),
  );

function client(options: Partial<ConstructorParameters<typeof Outbound>[0]> = {}) {
  const outbound = new Outbound({
    ownPort: () => 1,
    resolve: async () => ['127.0.0.1'],
    ...options,
  });
  onTestFinished(() => outbound.close());
  const send = (url: string, more: Partial<OutboundRequest> = {}) =>
    outbound.send({ url, method: 'GET', allowPrivateNetwork: true, timeoutMs: 20_000, ...more });
  return { outbound, send };
}

describe('the guard', () => {
  test('judges the address that is dialled, whatever the name was at registration', async () => {
    const { port, server } = await site();
    let connections = 0;
    server.on('connection', () => connections++);
    let addresses = ['8.8.8.8'];
    const { outbound, send } = client({ resolve: async () => addresses });
    const url = `https://tools.example:${port}`;
    await outbound.checkUrl(url, { allowPrivateNetwork: false }, 'url');
    addresses = ['127.0.0.1'];
    const error = await failureOf(send(url, { allowPrivateNetwork: false }));
    expect(error).toMatchObject({
      message: expect.stringContaining('allowPrivateNetwork'),
      detail: { may_have_run: false },
    });
    expect(connections).toBe(0);
  });

  test('dials the very address that it judged', async () => {
    const { port, seen } = await site();
    await client().send(`http://tools.example:${port}/path?q=1`);
    expect(seen).toMatchObject([{ url: '/path?q=1', headers: { host: `tools.example:${port}` } }]);
  });

  test('names the field at registration, and lets a name pass that does not resolve', async () => {
    const { outbound } = client({ resolve: () => Promise.reject(new Error('ENOTFOUND')) });
    const check = (url: string) => outbound.checkUrl(url, { allowPrivateNetwork: false }, 'baseUrl');
    await check('https://not-yet.example');
    for (const url of ['example.com', 'http://example.com', 'https://10.0.0.1']) {
      expect(await failureOf(check(url))).toMatchObject({ status: 400, detail: { field: 'baseUrl' } });
    }
  });

  test("stops a redirect to Nova's own port", async () => {
    const own = await site();
    const error = await failureOf(client({ ownPort: () => own.port }).send((await redirectTo(own.url)).url));
    expect(error.message).toContain('own port');
    expect(own.seen).toEqual([]);
  });
});

describe('a redirect', () => {
  const post = {
    method: 'POST',
    body: '{}',
    headers: { Authorization: 'Bearer s', 'X-Key': 'k', 'Content-Type': 'application/json' },
  };

  test('within the origin keeps credentials', async () => {
    const { url, seen } = await redirectTo('/moved');
    expect(await client().send(url, post)).toMatchObject({ status: 200, redirected: true });
    expect(seen[1]).toMatchObject({
      method: 'POST',
      body: '{}',
      headers: { authorization: 'Bearer s', 'x-key': 'k' },
    });
  });

  test('to another origin drops them, and they stay dropped on the way back', async () => {
    const home = await site((request, response) =>
      (request.url === '/' ? response.writeHead(307, { location: away.url }) : response).end(),
    );
    const away = await redirectTo(`${home.url}/back`);
    await client().send(home.url, post);
    for (const { headers } of [away.seen[0]!, home.seen[1]!]) {
      expect(headers['content-type']).toBe('application/json');
      expect([headers.authorization, headers['x-key']]).toEqual([undefined, undefined]);
    }
  });

  test('that says "see other" does not repeat the write', async () => {
    const { url, seen } = await redirectTo('/receipt', 303);
    await client().send(url, post);
    expect(seen[1]).toMatchObject({ method: 'GET', body: '' });
  });

  test.each(['DELETE', 'PUT', 'PATCH'])(
    'that says "found" does not aim a %s at another address',
    async (method) => {
      const { url, seen } = await redirectTo('/parent', 302);
      await client().send(url, { ...post, method });
      expect(seen.map((request) => request.method)).toEqual([method, 'GET']);
    },
  );

  test('that says "moved" is the answer to a write', async () => {
    const { url, seen } = await redirectTo('/new', 301);
    expect([(await client().send(url, post)).status, seen.length]).toEqual([301, 1]);
  });

  test('to another origin loses a credential in its query', async () => {
    const other = await site((_request, response) => response.end());
    const { url } = await redirectTo(`${other.url}/?key=hidden&page=2`);
    await client().send(url, { credentialParameter: 'key' });
    expect(other.seen[0]?.url).toBe('/?page=2');
  });

  test('that loops is given up', async () => {
    expect((await failureOf(client().send((await redirectTo('/')).url))).message).toContain(
      'redirected more than',
    );
  });
});

describe('an answer', () => {
  const zipped = (body: string) =>
    site((_request, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(body)));

  test('is decompressed', async () => {
    expect((await client().send((await zipped('hello')).url)).body.toString()).toBe('hello');
  });

  test('is refused past the cap, on the wire or once decompressed', async () => {
    const plain = await site((_request, response) => response.end('x'.repeat(5000)));
    for (const { url } of [plain, await zipped('x'.repeat(5000))]) {
      expect((await failureOf(client().send(url, { maxBytes: 1000 }))).message).toContain(
        'limit of 1000 bytes',
      );
    }
  });

  test('that is cut off, late or cancelled may have run, and is not asked for again', async () => {
    const cancel = new AbortController();
    const { url, seen } = await site((request, response) => {
      if (request.url === '/cut') response.destroy();
      if (request.url === '/cancel') cancel.abort();
    });
    const { send } = client();
    const detail = { may_have_run: true };
    expect(await failureOf(send(`${url}/cut`))).toMatchObject({ code: 'upstream_unavailable', detail });
    expect(await failureOf(send(`${url}/late`, { timeoutMs: 1000 }))).toMatchObject({
      code: 'upstream_timeout',
      detail,
    });
    expect(await failureOf(send(`${url}/cancel`, { signal: cancel.signal }))).toMatchObject({
      code: 'call_cancelled',
      detail,
    });
    expect(seen).toHaveLength(3);
  });
});

test('a header value cannot add a header, and is not quoted', async () => {
  const { url, seen } = await site();
  const error = await failureOf(client().send(url, { headers: { 'x-key': 'secret\r\nx-admin: 1' } }));
  expect(JSON.stringify(error.toBody())).not.toContain('x-admin');
  expect(seen).toEqual([]);
});

describe('a proxy', () => {
  /** The name never resolves, so nothing but the loopback proxy can be dialled. */
  const resolve = () => Promise.reject(Object.assign(new Error('No such host'), { code: 'ENOTFOUND' }));

  async function proxy() {
    const { url, server } = await site();
    const tunnels: string[] = [];
    server.on(
      'connect',
      (request, socket) => (tunnels.push(request.url!), socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n')),
    );
    return { url, tunnels };
  }

  test('from the variables or the system carries outside requests', async () => {
    const { url, tunnels } = await proxy();
    for (const options of [{ env: async () => ({ HTTPS_PROXY: url }) }, { systemProxy: async () => url }]) {
      const error = await failureOf(client({ resolve, ...options }).send('https://tools.example'));
      expect(error.detail).toMatchObject({
        may_have_run: false,
        upstream_message: expect.stringContaining('502'),
      });
    }
    expect(tunnels).toEqual(['tools.example:443', 'tools.example:443']);
  });

  test('is passed over for loopback and NO_PROXY, and is no way around the guard', async () => {
    const { url, tunnels } = await proxy();
    const env = async () => ({ HTTP_PROXY: url, NO_PROXY: '.internal.example' });
    const local = await site();
    await client({ env }).send(local.url);
    expect(local.seen).toHaveLength(1);
    expect(
      (await failureOf(client({ env, resolve }).send('https://wiki.internal.example'))).message,
    ).toContain('ENOTFOUND');
    const strict = { allowPrivateNetwork: false };
    expect(
      (await failureOf(client({ env }).send(`https://tools.example:${local.port}`, strict))).message,
    ).toContain('address guard');
    expect(tunnels).toEqual([]);
  });
});
