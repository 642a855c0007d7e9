// Everything that an assistant can send, repeat or leave unread.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { KiB, limits, MiB } from '../../../shared/limits.ts';
import { assertAnswered, assertRefused, times, type Flood, type FloodScene } from './scene.ts';
import { answer, imageAnswer, repeated, textAnswer } from './scripts.ts';

const DUMP = 'mcp__loud__dump';
const SAVE = 'mcp__loud__save';
const EITHER = 'application/json, text/event-stream';

/** Resolves once the response begins, and reads no more of it. */
async function send({ nova, token }: FloodScene, path: string, body?: object, headers = {}) {
  const sending = request(nova.url + path, {
    method: body ? 'POST' : 'GET',
    agent: false,
    headers: {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: EITHER,
      ...headers,
    },
  });
  const [response] = await once(sending.end(body && JSON.stringify(body)), 'response');
  return response.on('error', () => {}) as IncomingMessage;
}

const initialize = (protocolVersion: string) => ({
  jsonrpc: '2.0',
  id: 0,
  method: 'initialize',
  params: { protocolVersion, capabilities: {}, clientInfo: { name: 'test', version: '1' } },
});
const toolCall = (name: string) => (id: number) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name },
});

async function openSession(scene: FloodScene) {
  const response = await send(scene, '/mcp', initialize('2025-03-26'));
  return { 'mcp-session-id': response.resume().headers['mcp-session-id'] };
}

/** Waits until Nova has finished all of this assistant's calls. */
async function whenLogged({ nova }: FloodScene, count: number) {
  for (; ; await sleep(200)) {
    const { data } = await nova.admin.activity.list({ operationId: DUMP, limit: 100 });
    if (data.length >= count && data.every(({ outcome }) => outcome === 'ok')) return;
  }
}

const IMAGES = 40;

/** Each asks for all the images at once, and returns the responses that will carry them. */
const waysToAsk: Record<string, (scene: FloodScene) => Promise<IncomingMessage[]>> = {
  REST: (scene) => Promise.all(times(IMAGES, () => send(scene, `/v1/operations/${DUMP}/call`, {}))),
  async 'MCP over HTTP'(scene) {
    const session = await openSession(scene);
    return Promise.all(times(IMAGES, (id) => send(scene, '/mcp', toolCall(DUMP)(id), session)));
  },
  async 'REST and MCP together'(scene) {
    const session = await openSession(scene);
    const overRest = times(IMAGES / 2, () => send(scene, `/v1/operations/${DUMP}/call`, {}));
    const overMcp = times(IMAGES / 2, (id) => send(scene, '/mcp', toolCall(DUMP)(id), session));
    return Promise.all([...overRest, ...overMcp]);
  },
  async 'a batch that takes no stream'(scene) {
    const headers = { ...(await openSession(scene)), accept: 'application/json' };
    return [await send(scene, '/mcp', times(IMAGES, toolCall(DUMP)), headers)];
  },
  async 'MCP over SSE'(scene) {
    const stream = await send(scene, '/sse');
    await once(stream, 'readable');
    const path = /data: (\S+)/.exec(String(stream.read()))![1]!;
    await send(scene, path, initialize('2024-11-05'));
    await send(scene, path, times(IMAGES, toolCall(DUMP)));
    return [stream];
  },
};

const unreadImages = (ask: (typeof waysToAsk)[string]) => async (scene: FloodScene) => {
  await scene.addListedServer('http', { dump: [imageAnswer(20 * MiB)] });
  const responses = await ask(scene);
  await whenLogged(scene, IMAGES - responses.filter(({ statusCode }) => statusCode === 429).length);
  const { data } = await scene.nova.admin.activity.list({ operationId: DUMP, limit: 100 });
  const stages = data.map(({ stage }) => stage);
  assert.ok(stages.filter((stage) => stage !== 'uncertain').length <= 8, stages.join());
  for (const response of responses) response.destroy();
};

export const fromAssistants: Record<string, Flood> = {
  ...Object.fromEntries(
    Object.entries(waysToAsk).map(([way, ask]) => [
      `large answers left unread, on ${way}`,
      unreadImages(ask),
    ]),
  ),

  async 'a dozen large answers that are read'(scene) {
    await scene.addListedServer('http', { dump: [imageAnswer(20 * MiB)] });
    const read = async () => (await readText(await send(scene, `/v1/operations/${DUMP}/call`, {}))).length;
    for (const length of await Promise.all(times(12, read))) assert.ok(length > 20 * MiB);
  },

  async 'notifications left unread on many streams'(scene) {
    const log = { method: 'notifications/message', params: { level: 'info', data: 'x'.repeat(200_000) } };
    await scene.addListedServer('http', { dump: [repeated(log, 60), textAnswer('done')] });
    const session = await openSession(scene);
    const streams = await Promise.all(times(100, (id) => send(scene, '/mcp', toolCall(DUMP)(id), session)));
    await whenLogged(scene, 100);
    for (const stream of streams) stream.destroy();
  },

  async 'arguments with too many keys or values, also as text'(scene) {
    await scene.addListedServer('http');
    const keys = Object.fromEntries(times(400_000, (n) => [`k${n}`, 1]));
    for (const args of [keys, { rows: times(4_000_000, () => ({})) }]) {
      assertRefused(await scene.call(SAVE, args), 'payload_too_large', /too many keys and values/);
      const asText = { operation_id: SAVE, arguments: JSON.stringify(args) };
      assertRefused(await scene.call('call_nova_operation', asText), 'payload_too_large', /too many keys/);
    }
  },

  async 'a long batch, a long greeting, and JSON text with too many values'(scene) {
    const rows = { type: 'object', properties: { rows: { type: 'array' } } };
    const tools = answer(JSON.stringify({ tools: [{ name: 'save', inputSchema: rows }] }));
    await scene.addListedServer('http', { 'tools/list': [tools] });
    const batch = await send(scene, '/mcp', times(257, toolCall(SAVE)), await openSession(scene));
    assert.match(await readText(batch), /at most 256 messages/);
    const greeting = initialize('2025-03-26');
    greeting.params.clientInfo.name = 'x'.repeat(256 * KiB);
    assert.match(await readText(await send(scene, '/mcp', greeting)), /at most 256 KiB/);
    const asText = (count: number) => ({ rows: JSON.stringify(times(count, () => 1)) });
    assertAnswered(await scene.call(SAVE, asText(64_000)));
    assertRefused(await scene.call(SAVE, asText(66_000)), 'invalid_arguments', /array/);
  },

  async 'a thousand requests that wait for the person'(scene) {
    await scene.addListedServer('http');
    const asker = async () => (await scene.nova.addConnection({ askBeforeWrites: true })).token;
    const token = await asker();
    const codes = [];
    for (let n = 0; n < 1000; n++) codes.push((await scene.call(SAVE, { n }, token)).code);
    assert.equal(codes.lastIndexOf('approval_required'), 49);
    assert.deepEqual(new Set(codes.slice(50)), new Set(['too_many_pending_approvals']));
    assert.equal((await scene.call(SAVE, {}, await asker())).code, 'approval_required');
  },

  async 'the largest arguments that are allowed, many times at once'(scene) {
    await scene.addListedServer('http');
    const { token } = await scene.nova.addConnection({ askBeforeWrites: true });
    const rows = times(160_000, (id) => ({ id, name: 'row', paid: true }));
    const keys = Object.fromEntries(times(64_000, (n) => [`k${n}`, 1]));
    for (const args of [{ rows }, keys]) {
      assertAnswered(await scene.call(SAVE, args));
      const refusals = await Promise.all(times(8, (n) => scene.call(SAVE, { ...args, n }, token)));
      for (const { code } of refusals) assert.match(code, /approval_required|too_many_pending|rate_limited/);
    }
  },

  async 'requests of 16 MB that wait for the person'(scene) {
    await scene.addListedServer('http');
    const { token } = await scene.nova.addConnection({ askBeforeWrites: true });
    const text = 'x'.repeat(16_000_000);
    const codes = [];
    for (let n = 0; n < 34; n++) codes.push((await scene.call(SAVE, { n, text }, token)).code);
    assert.deepEqual(codes.slice(2, 4), ['approval_required', 'too_many_pending_approvals']);
    assert.equal((await scene.call(SAVE, { small: true }, token)).code, 'approval_required');
    assert.ok((await scene.nova.admin.approvals.list({ status: 'pending' })).data.length > 0);
  },

  async 'large calls that go on as jobs'(scene) {
    await scene.addListedServer('sse', { save: [] }, { asyncTools: ['save'] });
    const text = 'x'.repeat(16_000_000);
    const outcomes = [];
    for (let n = 0; n < 34; n++) outcomes.push(await scene.call(SAVE, { n, text }));
    assert.equal(outcomes[0].status, 'running');
    assertRefused(outcomes.at(-1), 'rate_limited', /64 MiB of arguments/);
    assertAnswered(await scene.call(DUMP));
  },

  async 'uploads that never finish'(scene) {
    const headers = { authorization: `Bearer ${scene.token}`, 'content-type': 'application/json' };
    const part = Buffer.alloc(15 * MiB, ' ');
    const statuses: unknown[] = [];
    const uploads = times(80, () => {
      const upload = request(`${scene.nova.url}/mcp`, { method: 'POST', headers, agent: false });
      upload.on('error', () => {}).on('response', ({ statusCode }) => statuses.push(statusCode));
      upload.write(part);
      return upload;
    });
    while (statuses.length < 70) await sleep(50);
    assert.deepEqual(new Set(statuses), new Set([429]));
    assertAnswered(await scene.call('mcp__calm__echo'));
    for (const upload of uploads) upload.destroy();
  },

  async 'sockets and requests left open'(scene) {
    const { port } = new URL(scene.nova.url);
    const open = async (count: number, text: string) => {
      const sockets = [];
      for (let n = 0; n < count; n++) {
        const socket = connect(Number(port), '127.0.0.1').on('error', () => {});
        await once(socket, 'connect');
        socket.resume().write(text);
        sockets.push(socket);
      }
      return sockets;
    };
    const head = `/mcp HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nAuthorization: Bearer ${scene.token}\r\n`;
    const idle = await open(2100, '');
    while (!idle[0]!.destroyed) await sleep(50);
    const [pipelining] = await open(1, `GET ${head.replace('/mcp', '/sse')}\r\n`.repeat(1000));
    while (!pipelining!.destroyed) await sleep(50);
    for (const socket of idle) socket.destroy();

    const unfinished = `POST ${head}Content-Type: application/json\r\nContent-Length: 9\r\n\r\n`;
    const busy = await open(limits.openRequests + 10, unfinished);
    while (busy.filter(({ bytesRead }) => bytesRead > 0).length < 10) await sleep(50);
    assertRefused(await scene.call('whoami'), 'rate_limited', /2,000/);
    for (const socket of busy) socket.destroy();
    while ((await scene.call('whoami')).code === 'rate_limited') await sleep(50);
  },

  async 'slow patterns over a stored result'(scene) {
    await scene.addListedServer('http', { dump: [textAnswer('[', ['\\"abababab\\",', MiB], '0]')] });
    const { resultId } = (await scene.call(DUMP))._meta['nova/overflow'];
    const slow = { arguments: { result_id: resultId, pattern: `${'[^x]{0,100}'.repeat(9)}[xy]\\b` } };
    const cancel = new AbortController();
    let finished = 0;
    const searches = times(6, () =>
      fetch(`${scene.nova.url}/v1/operations/read_result/call`, {
        method: 'POST',
        headers: { authorization: `Bearer ${scene.token}` },
        body: JSON.stringify(slow),
        signal: cancel.signal,
      }).then(
        () => finished++,
        () => {},
      ),
    );
    const { token } = await scene.nova.addConnection();
    const other = await scene.call(DUMP, {}, token);
    assertAnswered(other, /"total":1048577/);
    const own = { result_id: other._meta['nova/overflow'].resultId, pointer: '/5' };
    assertAnswered(await scene.call('read_result', own, token), /abababab/);
    assert.equal(finished, 0);
    cancel.abort();
    await Promise.all(searches);
    assertAnswered(await scene.call('read_result', { result_id: resultId, pointer: '/5' }), /abababab/);
  },
};
