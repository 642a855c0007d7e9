import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { initialize, rawClient } from '../support/mcp-scene.ts';
import { ADMIN_KEY } from '../support/nova.ts';
import { junkScene, READ, SEND, type Scene } from './junk-scene.ts';
import { asQuery, brokenBodies, junkText, samples, spoiled } from './junk.ts';

vi.setConfig({ testTimeout: 240_000 });

async function goodMessages({ call }: Scene) {
  const { resultId: result_id } = (await call(READ, { text: 'x'.repeat(2000) }))._meta['nova/overflow'];
  const tools = {
    [READ]: { to: 'a' },
    [SEND]: { to: 'a', amount: 1 },
    find_operations: { query: 'invoice', limit: 5, source: 'billing' },
    call_nova_operation: { operation_id: READ, arguments: {} },
    search_help: { query: 'hours' },
    get_help_article: { key: 'results' },
    load_tools: { names: [READ], server: 'billing' },
    load_skill: { name: 'billing' },
    wait_for_approval: { approval_id: 'none' },
    get_job: { job_id: 'none' },
    read_result: { result_id, offset: 1, limit: 5, pointer: '/text', pattern: null },
  };
  const uri = 'nova://help/results';
  const prompt = { name: 'answer_with_help', arguments: { question: 'hours' } };
  return [
    initialize(),
    ...Object.entries(tools).map(([name, args]) => ({
      method: 'tools/call',
      params: { name, arguments: args, _meta: { progressToken: 1 } },
    })),
    ...['tools/list', 'resources/list', 'resources/templates/list', 'prompts/list'].map((method) => ({
      method,
      params: { cursor: '1' },
    })),
    ...['resources/read', 'resources/subscribe', 'resources/unsubscribe'].map((method) => ({
      method,
      params: { uri },
    })),
    { method: 'prompts/get', params: prompt },
    {
      method: 'completion/complete',
      params: { ref: { type: 'ref/prompt', name: prompt.name }, argument: { name: 'question', value: 'h' } },
    },
    { method: 'logging/setLevel', params: { level: 'info' } },
    { method: 'notifications/cancelled', params: { requestId: 1 }, id: undefined },
    { result: { action: 'accept' } },
  ].map((message) => ({ jsonrpc: '2.0', id: 1, ...message }));
}

test('/mcp answers spoiled messages of either era without a server error', async () => {
  const scene = await junkScene();
  const client = rawClient(scene.nova.url, scene.connection.token);
  const session = await client.openSession();
  const era = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };

  for (const good of (await goodMessages(scene)) as any[]) {
    for (const message of await samples(spoiled(good), 30)) await scene.judge(message, session.post(message));
    const stateless = {
      ...good,
      params: { ...good.params, _meta: era, requestState: undefined, inputResponses: undefined },
    };
    const name = good.params?.name ?? good.params?.uri;
    const headers = {
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': good.method ?? '',
      ...(name && { 'mcp-name': name }),
    };
    for (const message of await samples(spoiled(stateless), 30))
      await scene.judge(message, client.post(message, { headers }));
  }
  for (const body of brokenBodies)
    await scene.judge(body.slice(0, 50), client.send({ method: 'POST', body, headers: session.headers }));
  await scene.expectUnharmed(200, 202, 400);
});

test('/sse takes spoiled messages without a server error, and its stream goes on', async () => {
  const scene = await junkScene();
  const { token } = scene.connection;
  const stream = await fetch(`${scene.nova.url}/sse`, {
    headers: { authorization: `Bearer ${token}`, accept: 'text/event-stream' },
  });
  let received = '';
  const reading = stream
    .body!.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (chunk) => void (received += chunk) }));
  reading.catch(() => {});
  const path = await vi.waitUntil(() => /event: endpoint\ndata: (\S+)/.exec(received)?.[1]);

  const messages = await goodMessages(scene);
  await scene.send('POST', path, token, JSON.stringify(messages[0]));
  const anyMessage = fc.oneof(...messages.map((good) => spoiled(good)));
  const bodies = await samples(
    anyMessage.map((message) => JSON.stringify(message)),
    250,
  );
  for (const body of [...bodies, ...brokenBodies]) await scene.send('POST', path, token, body);
  for (const sessionId of await samples(junkText, 20))
    await scene.send('POST', `/sse/messages?${asQuery({ sessionId })}`, token, '{}');
  await scene.send('POST', path, token, '{"jsonrpc":"2.0","id":"last","method":"ping"}');
  await expect.poll(() => received.includes('"last"'), { timeout: 20_000 }).toBe(true);
  expect(received.match(/.{0,99}("internal_error|"code":-32603).{0,200}/g)).toBeNull();
  await scene.expectUnharmed(202, 400, 404);
});

test('the sign-in endpoints answer spoiled input without a server error', async () => {
  const scene = await junkScene();
  const { url } = scene.nova;
  const redirect_uri = `${scene.elsewhere.url}/back`;
  const registration = {
    client_name: 'Editor',
    redirect_uris: [redirect_uri],
    grant_types: ['authorization_code'],
    scope: '*:read',
  };
  const { client_id } = await (
    await fetch(`${url}/oauth/register`, { method: 'POST', body: JSON.stringify(registration) })
  ).json();
  const client = { client_id, redirect_uri, resource: `${url}/mcp` };
  const challenge = { code_challenge: 'a'.repeat(43), code_challenge_method: 'S256' };
  const authorization = { ...client, ...challenge, response_type: 'code', scope: '*:read', state: 'a' };
  const exchange = {
    ...client,
    grant_type: 'authorization_code',
    code: 'none',
    code_verifier: 'a'.repeat(43),
  };

  for (const query of await samples(spoiled(authorization), 150)) {
    for (const path of ['authorize', 'wait']) await scene.send('GET', `/oauth/${path}?${asQuery(query)}`, '');
  }
  for (const form of await samples(spoiled(exchange), 100))
    await scene.send('POST', '/oauth/token', '', asQuery(form));
  for (const body of await samples(spoiled(registration), 100))
    await scene.send('POST', '/oauth/register', '', JSON.stringify(body));
  for (const body of brokenBodies)
    for (const path of ['token', 'register']) await scene.send('POST', `/oauth/${path}`, '', body);
  await scene.nova.admin.consents.list();
  await scene.expectUnharmed(201, 400);
});

test('broken HTTP, and clients that hang up half-way, do no harm', async () => {
  const scene = await junkScene();
  const { port } = scene.nova.nova;
  const anyRequest = fc.record({
    method: fc.constantFrom('GET', 'POST', 'POST', 'DELETE', 'HEAD', 'OPTIONS', 'TRACE', 'PATCH', 'post'),
    path: fc.constantFrom(
      '/mcp',
      '/sse',
      '/sse/messages',
      '/v1/',
      '/v1/connections',
      '/v1/secrets/%E0%A4',
      '/v1/../mcp',
      '/oauth/',
      '/oauth/token',
      '/oauth/wait',
      '/.well-known/oauth-',
      '//',
      '*',
      '/mcp?%',
    ),
    bearer: fc.constantFrom(ADMIN_KEY, scene.connection.token, '', 'ÿ'),
    header: fc.constantFrom(
      'accept: *',
      'content-encoding: gzip',
      'transfer-encoding: chunked',
      'expect: 100-continue',
      'upgrade: h2c',
      'origin: ',
      'mcp-session-id: __proto__',
      'mcp-protocol-version: 0',
      'mcp-name: =?base64?%?=',
      'last-event-id: x',
      `x: ${'x'.repeat(20_000)}`,
    ),
    length: fc.constantFrom('0', '2', '2', '500', '-1', '99999999999999999999'),
  });
  const statuses = new Set<string>();
  for (const { method, path, bearer, header, length } of await samples(anyRequest, 400)) {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    const headers = [
      `host: 127.0.0.1:${port}`,
      `authorization: Bearer ${bearer}`,
      'content-type: application/json',
      `content-length: ${length}`,
      header,
    ];
    socket.end(`${method} ${path} HTTP/1.1\r\n${headers.join('\r\n')}\r\n\r\n{}`);
    statuses.add((await text(socket).catch(() => '')).slice(9, 12));
    expect(scene.nova.logged, `${method} ${path}`).toEqual([]);
  }
  expect(statuses).toContain('401');
  expect(statuses).not.toContain('500');
  await scene.call(READ);
  await scene.expectUnharmed();
});
