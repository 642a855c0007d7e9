import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HOUR, MiB } from '../../shared/limits.ts';
import { eras, errorOf, jsonOf, protocolErrorOf, textOf } from '../support/mcp-client.ts';
import { answerOf, initialize, messagesOf, rawClient, startScene } from '../support/mcp-scene.ts';

const ping = { id: 1, method: 'ping' };
const echo = { name: 'echo', readOnly: true };
const callOf = (name: string, args = {}) => ({
  id: 1,
  method: 'tools/call',
  params: { name, arguments: args },
});

describe('credentials', () => {
  test.for(['/mcp', '/sse', '/sse/messages'])(
    '%s without a good token is 401 and says where to sign in',
    async (path) => {
      const { nova } = await startScene();
      for (const headers of [{}, { authorization: 'Bearer nova_wrong' }] as HeadersInit[]) {
        const response = await fetch(nova.url + path, { headers });
        expect(response.status).toBe(401);
        expect(response.headers.get('www-authenticate')).toContain(
          `resource_metadata="${nova.url}/.well-known/oauth-protected-resource`,
        );
        expect((await response.json()).error.code).toBe('unauthorized');
      }
    },
  );

  test('a token without mcp:connect is 403', async () => {
    const { addConnection } = await startScene();
    const response = await (await addConnection({ permissions: ['*:read'] })).post(initialize());
    expect(response.status).toBe(403);
    expect((await response.json()).error.detail).toEqual({ missing_permissions: ['mcp:connect'] });
  });

  test('a signed-in connection is challenged for what it lacks, where any other gets a result', async () => {
    const { nova, addServer, addConnection } = await startScene();
    await addServer('crm', { tools: [{ name: 'create deal' }] });
    const { id, postStateless, openSession } = await addConnection({
      permissions: ['mcp:connect', 'crm:read'],
    });
    const call = callOf('mcp__crm__create deal');
    expect(errorOf((await answerOf(postStateless(call))).result).code).toBe('missing_permission');

    const { connections } = nova.gateway.store;
    connections.put({ ...connections.get(id)!, oauthClientId: 'client' });
    for (const post of [postStateless, (await openSession()).post]) {
      const response = await post(call);
      expect(response.status).toBe(403);
      expect(response.headers.get('www-authenticate')).toMatch(
        /^Bearer error="insufficient_scope", .*scope="mcp:connect crm:read crm.create%20deal"$/,
      );
    }
  });

  test('replacing the token ends its sessions and streams', async () => {
    const { nova, addConnection } = await startScene();
    const { id, send, openSession, postStateless } = await addConnection();
    const { headers } = await openSession();
    const stream = await send({ headers });
    const listening = await postStateless({
      method: 'subscriptions/listen',
      params: { notifications: { toolsListChanged: true } },
    });

    const { token } = await nova.admin.connections.rotate({ id });

    expect(await answerOf(stream)).toBeUndefined();
    expect((await answerOf(listening)).error.data.error.code).toBe('unauthorized');
    expect((await rawClient(nova.url, token).post(ping, { headers })).status).toBe(404);
  });
});

describe('sessions', () => {
  test.for(['2025-03-26', '2025-06-18', '2025-11-25'])('%s is spoken as asked', async (revision) => {
    const { addConnection } = await startScene();
    const { result, post } = await (await addConnection()).openSession(revision);
    expect(result).toMatchObject({
      protocolVersion: revision,
      instructions: expect.stringContaining('whoami'),
    });
    expect(await answerOf(post(ping, { headers: { 'mcp-protocol-version': revision } }))).toMatchObject({
      id: 1,
      result: {},
    });
  });

  test("another connection's session, a deleted one and one that never was are all 404", async () => {
    const { addConnection } = await startScene();
    const [owner, other] = [await addConnection(), await addConnection({ name: 'Other' })];
    const { headers, post } = await owner.openSession();
    expect((await other.post(ping, { headers })).status).toBe(404);
    expect((await other.send({ method: 'DELETE', headers })).status).toBe(404);
    expect((await post(ping)).status).toBe(200);
    await owner.send({ method: 'DELETE', headers });
    expect((await post(ping)).status).toBe(404);
    expect((await owner.post(ping, { headers: { 'mcp-session-id': 'constructor' } })).status).toBe(404);
    expect((await owner.post(ping)).status).toBe(400);
  });

  test('an idle session expires, and one with an open stream does not', async () => {
    const { clock, addConnection } = await startScene();
    const { send, openSession } = await addConnection();
    const [idle, listening] = [await openSession(), await openSession()];
    const stream = await send({ headers: listening.headers });
    clock.advance(8 * HOUR + 1);
    expect((await idle.post(ping)).status).toBe(404);
    expect((await listening.post(ping)).status).toBe(200);
    await stream.body!.cancel();
  });

  test('abandoned sessions make room for new ones before a listening one does', async () => {
    const { addConnection } = await startScene();
    const { send, openSession } = await addConnection();
    const [listening, abandoned] = [await openSession(), await openSession()];
    const stream = await send({ headers: listening.headers });
    for (let opened = 2; opened <= 256; opened++) await openSession();
    expect((await abandoned.post(ping)).status).toBe(404);
    expect((await listening.post(ping)).status).toBe(200);
    await stream.body!.cancel();
  });

  test('a batch is answered with a batch', async () => {
    const { addConnection } = await startScene();
    const { post } = await (await addConnection()).openSession('2025-03-26');
    const answers = await answerOf(
      post([ping, { method: 'notifications/initialized' }, { id: 'b', method: 'tools/list' }]),
    );
    expect(answers.map(({ id }: any) => id).sort()).toEqual([1, 'b']);
    expect((await post(Array.from({ length: 257 }, () => ping))).status).toBe(413);
  });
});

describe.for(eras)('a %s client', (era) => {
  test('gets a refusal as a result, and an unknown tool name as a protocol error', async () => {
    const { addServer, addConnection } = await startScene();
    await addServer('crm', { tools: [echo, { name: 'wipe' }] });
    const client = await (await addConnection({ permissions: ['mcp:connect', 'crm:read'] })).connect({ era });
    expect(errorOf(await client.callTool({ name: 'mcp__crm__wipe' })).code).toBe('missing_permission');
    expect(await protocolErrorOf(client.callTool({ name: 'mcp__crm__eco' }))).toMatchObject({
      code: 'operation_not_found',
      detail: { did_you_mean: ['mcp__crm__echo'] },
    });
    const indirect = await client.callTool({
      name: 'call_nova_operation',
      arguments: { operation_id: 'nothing', arguments: {} },
    });
    expect(errorOf(indirect).code).toBe('operation_not_found');
  });
});

test('an argument named __proto__ reaches the server', async () => {
  const { addServer, addConnection } = await startScene();
  const server = await addServer('crm', { tools: [echo] });
  const { postStateless } = await addConnection();
  await answerOf(postStateless(callOf('mcp__crm__echo', JSON.parse('{"__proto__": {"a": 1}}'))));
  expect(JSON.stringify(server.requests.find(({ message }) => message?.method === 'tools/call'))).toContain(
    '"__proto__":{"a":1}',
  );
});

test('a quick call is answered in JSON, and a held one on a stream that opens early and is kept alive', async () => {
  const { nova, clock, addServer, addConnection } = await startScene();
  await addServer('crm', { tools: [echo, { name: 'send' }] });
  const { postStateless } = await addConnection({
    askBeforeWrites: true,
    approvalWaitMs: HOUR,
    jobAfterMs: HOUR,
  });
  await answerOf(postStateless(callOf('mcp__crm__echo')));
  expect((await postStateless(callOf('mcp__crm__echo'))).headers.get('content-type')).toBe(
    'application/json',
  );

  const held = await postStateless(callOf('mcp__crm__send', { to: 'Acme' }));
  expect(held.headers.get('content-type')).toBe('text/event-stream');
  clock.advance(15_000);
  await nova.admin.approvals.approve({ id: (await nova.pendingApproval()).id });
  expect(await held.text()).toMatch(/: keep-alive.*Acme/s);
});

test('a client of the HTTP+SSE transport lists, calls and gets progress', async () => {
  const { nova, addServer, addConnection } = await startScene();
  await addServer('crm', {
    tools: [
      {
        ...echo,
        async run(args, { mcpReq }) {
          const progressToken = mcpReq._meta!.progressToken!;
          await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
          await reported.promise;
          return JSON.stringify(args);
        },
      },
    ],
  });
  const reported = Promise.withResolvers();
  const { token } = await addConnection();
  const client = new OlderClient({ name: 'older', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new SSEClientTransport(new URL('/sse', nova.url), { requestInit }));
  onTestFinished(() => client.close());

  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('mcp__crm__echo');
  const call = { name: 'mcp__crm__echo', arguments: { a: 1 } };
  expect(jsonOf((await client.callTool(call, undefined, { onprogress: reported.resolve })) as any)).toEqual({
    a: 1,
  });
  expect(await reported.promise).toEqual({ progress: 1 });
});

test('a client that never reads is refused more, then cut off, and others are served meanwhile', async () => {
  const { nova, clock, addServer, addConnection } = await startScene();
  const picture = { content: [{ type: 'image', mimeType: 'image/png', data: 'A'.repeat(24 * MiB) }] };
  await addServer('camera', { tools: [{ name: 'shoot', readOnly: true, run: () => picture }] });
  const [deaf, other] = [await addConnection(), await addConnection({ name: 'Other' })];
  const { headers, post } = await deaf.openSession();
  for (let sent = 0; sent < 3; sent++) {
    const unread = request(`${nova.url}/mcp`, {
      method: 'POST',
      agent: false,
      headers: { ...headers, authorization: `Bearer ${deaf.token}`, 'content-type': 'application/json' },
    }).end(JSON.stringify({ jsonrpc: '2.0', ...callOf('mcp__camera__shoot') }));
    const [response] = (await once(unread, 'response')) as [IncomingMessage];
    response.on('error', () => {});
    onTestFinished(() => void unread.destroy());
  }

  expect((await post(ping)).status).toBe(429);
  expect(textOf((await answerOf(other.postStateless(callOf('whoami')))).result)).toContain('Other');
  clock.advance(60_000);
  expect((await post(ping)).status).toBe(200);
});

describe('bad input', () => {
  test('each broken rule of the transport has its own status and code', async () => {
    const { addConnection } = await startScene();
    const { send, post, postStateless } = await addConnection();
    const outcome = async (sent: Promise<Response>) => {
      const response = await sent;
      return [response.status, (await response.json()).error.code];
    };
    const deep = JSON.parse(`${'['.repeat(201)}${']'.repeat(201)}`);
    expect(await outcome(send({ method: 'POST', body: '{"jsonrpc"' }))).toEqual([400, -32700]);
    expect(await outcome(post({ id: 1 }))).toEqual([400, -32600]);
    expect(await outcome(post({ id: 1, method: 'initialize' }))).toEqual([400, -32602]);
    expect(await outcome(post(ping, { headers: { 'content-type': 'text/plain' } }))).toEqual([415, -32000]);
    expect(await outcome(post(initialize('x'.repeat(MiB))))).toEqual([413, -32600]);
    expect(await outcome(send({ method: 'PUT' }))).toEqual([405, -32000]);
    expect(await outcome(postStateless(callOf('whoami'), { headers: { 'mcp-name': 'other' } }))).toEqual([
      400, -32020,
    ]);
    expect(await outcome(postStateless(callOf('whoami', { deep })))).toEqual([400, -32700]);
    expect(await outcome(postStateless(callOf('whoami', { big: 'x'.repeat(16 * MiB) })))).toEqual([
      413,
      'payload_too_large',
    ]);
  });

  test('no malformed message is a server error, and every request is answered', async () => {
    const { addServer, addConnection } = await startScene();
    await addServer('crm', { tools: [echo] });
    const { postStateless, openSession } = await addConnection({ callsPerMinute: null });
    const session = await openSession();
    const methods = [
      'tools/call',
      'tools/list',
      'resources/read',
      'resources/subscribe',
      'prompts/get',
      'completion/complete',
      'logging/setLevel',
      'notifications/cancelled',
      'constructor',
    ];
    const junk = fc.jsonValue({ maxDepth: 2 });
    const params = fc.record(
      {
        name: fc.oneof(
          fc.constantFrom('mcp__crm__echo', 'call_nova_operation', 'answer_with_help', '__proto__'),
          junk,
        ),
        uri: fc.oneof(fc.constantFrom('nova://help/', 'nova://source/crm/x', 'x'), junk),
        arguments: junk,
        requestState: junk,
        inputResponses: junk,
        ref: junk,
        _meta: fc.record({ progressToken: junk }, { requiredKeys: [] }),
      },
      { requiredKeys: [] },
    );
    const message = fc.record({
      id: fc.oneof(fc.nat(), fc.string(), junk),
      method: fc.constantFrom(...methods),
      params,
    });

    await fc.assert(
      fc.asyncProperty(message, fc.boolean(), async (sent, stateless) => {
        const name = String(sent.params.name ?? sent.params.uri).replace(/[^\w/:]/g, '');
        const response = await (stateless ? postStateless : session.post)(sent, {
          headers: { 'mcp-name': name },
        });
        expect(response.status).toBeLessThan(500);
        for await (const answer of messagesOf(response)) expect(answer.error?.code).not.toBe(-32603);
      }),
      { seed: 7, numRuns: 300 },
    );
  });
});
