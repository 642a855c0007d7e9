// Everything that a server can send, repeat or leave unread, on each transport that allows it.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { KiB, MiB } from '../../../shared/limits.ts';
import { connectClient } from '../../support/mcp-client.ts';
import {
  assertAnswered,
  assertRefused,
  times,
  TRANSPORTS,
  type Flood,
  type FloodScene,
  type Transport,
} from './scene.ts';
import type { Output, Piece } from './scripted-server.ts';
import { answer, ENDLESS, modernScript, repeated, structuredAnswer, textAnswer } from './scripts.ts';

type ServerFlood = (scene: FloodScene, transport: Transport) => Promise<unknown>;

const DUMP = 'mcp__loud__dump';
const SAVE = 'mcp__loud__save';
const done = textAnswer('done');
const tool = (fields = '') => `{"name":"t$n","inputSchema":{"type":"object"}${fields}}`;
const list = (key: string, item: string, count: number): Piece[] => [
  `{"${key}":[`,
  [`${item},`, count - 1],
  item,
  ']}',
];

const listings: ServerFlood = async (scene, transport) => {
  const server = await scene.addServer(transport);
  const refusalOf = (page: Output) => {
    server.rewrite({ 'tools/list': [page] });
    return server.test().catch((error: unknown) => error);
  };
  const endless = (...tools: Piece[]) => answer('{"tools":[', ...tools, '],"nextCursor":"$n"}');
  const wordy: Piece[] = ['{"name":"t$n","description":"', ['word ', MiB / 5], '"}'];
  assertRefused(await refusalOf(endless(...wordy)), 'service_unavailable', /64 MiB/);
  assertRefused(await refusalOf(endless([`${tool()},`, 999], tool())), 'service_unavailable', /50,000 items/);
  if (transport === 'stdio') assertRefused(await refusalOf(endless()), 'service_unavailable', /5,000 pages/);
};

const oversizedAnswers: ServerFlood = async (scene, transport) => {
  const server = await scene.addListedServer(transport);
  for (const [output, words] of [
    [textAnswer(['x', ENDLESS]), /64 MiB/],
    [textAnswer(['x', 65 * MiB]), /64 MiB/],
    [structuredAnswer('[', ['{},', 15_000_000], '0]'), /1,000,000 keys and values/],
    [structuredAnswer('{', ['"k$n":1,', 400_000], '"a":1}'), /1,000,000 keys and values/],
    [structuredAnswer(['[', 10_000_000], [']', 10_000_000]), /200 levels/],
    [answer(...list('content', '{"type":"resource_link","name":"a","uri":"a:$n"}', 20_000)), /10,000 parts/],
    [{ pieces: ['[', ['{"method":"a"},', 100_000], '{}]'] }, /256 messages/],
  ] satisfies [Output, RegExp][]) {
    server.rewrite({ dump: [output] });
    assertRefused(await scene.call(DUMP), 'upstream_error', words);
    assertAnswered(await scene.call('mcp__loud__echo'));
  }
};

const chatter: ServerFlood = async (scene, transport) => {
  const log = { method: 'notifications/message', params: { level: 'info', data: 'x'.repeat(100) } };
  const noise = [repeated('x', 500_000), repeated('{"', 20_000), repeated(log, 10_000)];
  await scene.addListedServer(transport, { dump: [...noise, done] });
  const client = await connectClient(scene.nova.url, scene.token);
  assertAnswered(await client.callTool({ name: DUMP }, { timeout: 240_000 }).finally(() => client.close()));
};

const requests: ServerFlood = async (scene, transport) => {
  const pings = { ...repeated({ id: '$n', method: 'ping' }, ENDLESS), goDeaf: true };
  const { id } = await scene.addListedServer(transport, { save: [pings, done] });
  assertRefused(await scene.call(SAVE), 'upstream_unavailable', /kept sending requests/);
  if (transport === 'stdio') assert.equal((await scene.nova.admin.toolServers.get({ id })).health, 'failing');
};

/** Gives a call up once it is sent, so that only the server's input holds its arguments. Returns a refusal, if any. */
async function saveAndGiveUp({ nova, token }: FloodScene, args: object) {
  const giveUp = new AbortController();
  const newest = async () => (await nova.admin.activity.list({ operationId: SAVE, limit: 1 })).data[0];
  const earlier = await newest();
  let answered: unknown;
  fetch(`${nova.url}/v1/operations/${SAVE}/call`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify({ arguments: args }),
    signal: giveUp.signal,
  })
    .then(async (response) => (answered = await response.json()))
    .catch(() => {});
  for (; ; await sleep(50)) {
    const row = await newest();
    if (answered) return answered;
    if (row?.id !== earlier?.id && row?.stage === 'sent') return giveUp.abort();
  }
}

const onEachTransport: Record<string, ServerFlood> = {
  'a tool list without end': listings,
  'answers past each limit': oversizedAnswers,
  'hundreds of thousands of short lines and notifications': chatter,
  'requests whose answers it does not take': requests,
};

export const fromServers: Record<string, Flood> = {
  ...Object.fromEntries(
    Object.entries(onEachTransport).flatMap(([name, flood]) =>
      TRANSPORTS.map((transport) => [
        `${name}, over ${transport}`,
        (scene: FloodScene) => flood(scene, transport),
      ]),
    ),
  ),

  async 'the largest answers that are allowed'(scene) {
    const server = await scene.addListedServer('http');
    for (const output of [
      textAnswer(['x', 60 * MiB]),
      structuredAnswer('[', ['{"id":$n,"name":"row","paid":true},', 240_000], '0]'),
      answer(...list('content', '{"type":"text","text":"row $n"}', 300_000)),
    ]) {
      server.rewrite({ dump: [output] });
      assert.equal((await scene.call(DUMP))._meta['nova/overflow'].recovery, 'workspace');
    }
  },

  async 'the longest lists that are allowed, and one item more'(scene) {
    const lists = (extra: number) => ({
      'resources/list': [answer(...list('resources', '{"name":"r","uri":"file:///$n"}', 20_000 + extra))],
      'resources/templates/list': [
        answer(...list('resourceTemplates', '{"name":"r","uriTemplate":"t$n://{a}"}', 1000 + extra)),
      ],
      'prompts/list': [answer(...list('prompts', '{"name":"p$n"}', 5000 + extra))],
    });
    const huge = answer('{"tools":[', tool(), ',{"name":"huge","title":"', ['x', 5 * MiB], '"}]}');
    const { id, rewrite, test } = await scene.addListedServer('http', lists(0));
    const client = await connectClient(scene.nova.url, scene.token);
    assert.ok((await client.listResources()).resources.length > 20_000);
    assert.equal((await client.listResourceTemplates()).resourceTemplates.length, 1000);
    await client.close();
    rewrite({ ...lists(1), 'tools/list': [huge] });
    assert.equal((await test()).toolCount, 1);
    const shown = JSON.stringify(await scene.nova.admin.toolServers.get({ id }));
    for (const limit of ['4 MiB', '20,000 items', '1,000 items', '5,000 items'])
      assert.ok(shown.includes(limit), limit);
  },

  async 'lists of few but wordy items, a long name and many icons'(scene) {
    const endless = (key: string, fields: string) =>
      answer(`{"${key}":[{"name":"n$n",${fields}"description":"`, ['x', MiB], '"}],"nextCursor":"$n"}');
    const icons: Piece[] = [['{"src":"https://example.com/$n.png"},', 10_000], '{}'];
    const script = {
      'resources/list': [endless('resources', '"uri":"file:///$n",')],
      'resources/templates/list': [endless('resourceTemplates', '"uriTemplate":"t$n://{a}",')],
      'prompts/list': [endless('prompts', '')],
      'tools/list': [
        answer('{"tools":[{"name":"dump","icons":[', ...icons, ']},{"name":"', ['n', 513], '"}]}'),
      ],
    };
    const { id } = await scene.addListedServer('http', script, { defer: false });
    const shown = JSON.stringify(await scene.nova.admin.toolServers.get({ id }));
    assert.deepEqual(shown.match(/512 characters|\d+ MiB/g)?.toSorted(), [
      '16 MiB',
      '4 MiB',
      '4 MiB',
      '512 characters',
    ]);
    const client = await connectClient(scene.nova.url, scene.token);
    const { tools } = await client.listTools().finally(() => client.close());
    assert.equal(tools.find(({ name }) => name === DUMP)?.icons?.length, 20);
  },

  async 'its own secret, millions of times'(scene) {
    const { id: secretId } = await scene.nova.admin.secrets.create({ name: 'key', value: 'sk-7f3a9c' });
    const dump = [textAnswer(['sk-7f3a9c ', 6_000_000])];
    await scene.addListedServer('http', { dump }, { auth: { type: 'bearer', secretId } });
    const result = await scene.call(DUMP);
    assertAnswered(result, /\[secret\] \[secret\]/);
    const search = {
      result_id: result._meta['nova/overflow'].resultId,
      offset: result._meta['nova/overflow'].bytes - 500,
    };
    assert.doesNotMatch(JSON.stringify(await scene.call('read_result', search)), /7f3a/);
  },

  async 'huge capabilities, and the largest tool that is allowed'(scene) {
    const initialize = answer(
      '{"protocolVersion":"2025-11-25","serverInfo":{"name":"a","version":"1"},"capabilities":{"experimental":{"a":{"b":"',
      ['x', MiB],
      '"}}}}',
    );
    const server = await scene.addServer('http', { initialize: [initialize] }, { reviewChanges: false });
    assertRefused(await server.test().catch((error: unknown) => error), 'service_unavailable', /256 KiB/);
    const properties: Piece[] = [['"p$n":{"type":"string","description":"word$n"},', 25_000], '"a":{}'];
    server.rewrite({
      'tools/list': [
        answer('{"tools":[{"name":"dump","inputSchema":{"properties":{', ...properties, '}}}]}'),
      ],
    });
    assert.equal((await server.test()).toolCount, 1);
    assertAnswered(await scene.call('find_operations', { query: 'dump' }), /mcp__loud__dump/);
    assertAnswered(await scene.call(DUMP, { a: 1 }));
  },

  async 'forty large answers at once'(scene) {
    await scene.addListedServer('http', {
      dump: [textAnswer('[', [`\\"${'row '.repeat(250)}\\",`, 24_000], '0]')],
    });
    for (const result of await Promise.all(times(40, () => scene.call(DUMP)))) assertAnswered(result, /row/);
  },

  async 'error output without end'(scene) {
    const { id } = await scene.addListedServer('stdio', {
      dump: [{ ...repeated('Oops.', 5_000_000), toStderr: true }, done],
    });
    assertAnswered(await scene.call(DUMP));
    const log = JSON.stringify(await scene.nova.admin.toolServers.stderr({ id }));
    assert.ok(log.includes('Oops.') && log.length < 128 * KiB);
  },

  async 'a local server that stops reading'(scene) {
    await scene.addListedServer('stdio', { dump: [{ ...done, goDeaf: true }] });
    assertAnswered(await scene.call(DUMP));
    const text = 'x'.repeat(15 * MiB);
    let refusal: any;
    for (let tries = 0; tries < 30 && !/not reading/.test(refusal?.error.message); tries++)
      refusal = await saveAndGiveUp(scene, { tries, text });
    assertRefused(refusal?.error, 'upstream_unavailable', /not reading/);
    assert.equal(refusal.error.detail.may_have_run, false);
  },

  async 'questions that nobody answers'(scene) {
    const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
    const questions = repeated({ id: '$n', method: 'elicitation/create', params }, 5000);
    await scene.addListedServer('stdio', { dump: [questions, done] });
    let asked = 0;
    const client = await connectClient(scene.nova.url, scene.token, { capabilities: { elicitation: {} } });
    client.setRequestHandler('elicitation/create', () => new Promise(() => (asked += 1)));
    assertAnswered(await client.callTool({ name: DUMP }).finally(() => client.close()));
    assert.ok(asked > 0 && asked <= 256, `The client was asked ${asked} times.`);
  },

  async 'rounds of questions without end'(scene) {
    const roots = '{"resultType":"input_required","inputRequests":{"roots":{"method":"roots/list"}}}';
    await scene.addListedServer('http', { ...modernScript, dump: [answer(roots)] });
    const client = await connectClient(scene.nova.url, scene.token, { capabilities: { roots: {} } });
    client.setRequestHandler('roots/list', () => ({ roots: [] }));
    const result = await client.callTool({ name: DUMP }).finally(() => client.close());
    assertAnswered(result, /more than 50 times/);
  },
};
