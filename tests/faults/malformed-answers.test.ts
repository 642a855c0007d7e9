// A seeded search for a server's answer that harms Nova or another server. JUNK_SEED and JUNK_RUNS widen it.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MiB } from '../../shared/limits.ts';
import { connectClient, eras } from '../support/mcp-client.ts';
import { assertAnswered, withstand, type FloodScene } from './floods/scene.ts';
import type { Output, Piece } from './floods/scripted-server.ts';
import { textAnswer } from './floods/scripts.ts';
import { junkText, placesIn, replaced, samples, spoiled } from './junk.ts';

const RUNS = Number(process.env.JUNK_RUNS ?? 120);

const response = (result: object) => ({ jsonrpc: '2.0', id: '$id', result });
const text = { type: 'text', text: 'done', annotations: { priority: 1 } };
const resource = { uri: 'note://a', mimeType: 'text/plain', text: 'A note.' };
const capabilities = { tools: {}, resources: {}, prompts: {}, completions: {}, logging: {} };
const question = {
  method: 'elicitation/create',
  params: { message: 'Sure?', requestedSchema: { type: 'object', properties: { a: { type: 'string' } } } },
};

const whileConnecting: Record<string, object> = {
  initialize: response({
    protocolVersion: '2025-11-25',
    capabilities,
    serverInfo: { name: 'scripted', version: '1' },
    instructions: 'Be kind.',
  }),
  'tools/list': response({
    tools: [
      {
        name: 'dump',
        title: 'Dump',
        description: 'Dumps.',
        inputSchema: { type: 'object', properties: { a: { type: 'string', pattern: '^a' } }, required: [] },
        annotations: { readOnlyHint: true },
        icons: [{ src: 'data:,' }],
        _meta: { a: 1 },
      },
    ],
  }),
  'resources/list': response({ resources: [{ uri: 'note://a', name: 'a', size: 1 }] }),
  'resources/templates/list': response({ resourceTemplates: [{ uriTemplate: 'note://{a}', name: 'a' }] }),
  'prompts/list': response({ prompts: [{ name: 'hello', arguments: [{ name: 'a', required: false }] }] }),
};

const whileUsed: [method: string, message: object][] = [
  [
    'dump',
    response({
      content: [
        text,
        { type: 'image', mimeType: 'image/png', data: 'AAAA' },
        { type: 'resource', resource },
        { type: 'resource_link', uri: 'note://b', name: 'b', size: 1 },
      ],
      structuredContent: { rows: [1] },
      isError: false,
      _meta: { a: 1 },
    }),
  ],
  [
    'dump',
    { jsonrpc: '2.0', id: '$id', error: { code: -32042, message: 'No.', data: { elicitations: [{}] } } },
  ],
  ['dump', response({ resultType: 'input_required', inputRequests: { a: question }, requestState: 's' })],
  ['dump', { jsonrpc: '2.0', id: 'own', ...question }],
  [
    'dump',
    { jsonrpc: '2.0', method: 'notifications/message', params: { level: 'info', data: 'a', logger: 'a' } },
  ],
  [
    'dump',
    { jsonrpc: '2.0', method: 'notifications/progress', params: { progressToken: '$id', progress: 1 } },
  ],
  ['dump', { jsonrpc: '2.0', method: 'notifications/resources/updated', params: { uri: 'note://a' } }],
  ['resources/read', response({ contents: [resource, { uri: 'note://c', blob: 'AAAA' }] })],
  ['prompts/get', response({ description: 'Hello.', messages: [{ role: 'user', content: text }] })],
  ['completion/complete', response({ completion: { values: ['a'], total: 1, hasMore: false } })],
];

const oversized = fc.constantFrom<Piece[]>(
  ['"', ['long ', MiB], '"'],
  ['"', ['<&\\n', MiB], '"'],
  ['[', ['"a",', 200_000], '0]'],
  ['[', ['{},', 2_000_000], '0]'],
  ['{', ['"k$n":0,', 50_000], '"a":0}'],
  [
    ['[', 199],
    [']', 199],
  ],
  [['{"a":', 20_000], '0', ['}', 20_000]],
  [['9', 100_000]],
);

/** A sound message with values changed, with one value made huge, or with its text cut into. */
function mutated(good: object): fc.Arbitrary<Piece[]> {
  const json = JSON.stringify(good);
  const bloated = fc.tuple(fc.constantFrom(...placesIn(good)), oversized).map(([place, huge]) => {
    const [before, after] = JSON.stringify(replaced(good, place, '$huge')).split('"$huge"');
    return [before!, ...huge, after!];
  });
  const cut = fc
    .tuple(fc.nat(json.length), fc.nat(20), junkText)
    .map(([at, length, junk]) => [json.slice(0, at) + junk + json.slice(at + length)]);
  return fc.oneof(
    { weight: 6, arbitrary: spoiled(good).map((message) => [JSON.stringify(message)]) },
    { weight: 3, arbitrary: bloated },
    cut,
  );
}

const cases = fc
  .constantFrom(...Object.entries(whileConnecting), ...whileUsed)
  .chain(([method, good]) =>
    mutated(good).map((pieces) => ({ method, pieces, isResponse: !('method' in good) })),
  );

const sound = Object.fromEntries(
  [...whileUsed.toReversed(), ...Object.entries(whileConnecting)].map(([method, message]) => [
    method,
    [{ pieces: [JSON.stringify(message)] }],
  ]),
);

async function connectAssistants({ nova, token }: FloodScene) {
  const connecting = eras.map((era) =>
    connectClient(nova.url, token, {
      era,
      capabilities: { elicitation: {} },
      prepare: (client) => client.setRequestHandler('elicitation/create', () => ({ action: 'decline' })),
    }),
  );
  return Promise.all(connecting);
}
type Assistant = Awaited<ReturnType<typeof connectAssistants>>[number];

function ask(client: Assistant, method: string) {
  if (method === 'resources/read') return client.readResource({ uri: 'note://a' });
  if (method === 'prompts/get') return client.getPrompt({ name: 'loud__hello' });
  if (method === 'completion/complete')
    return client.complete({
      ref: { type: 'ref/prompt', name: 'loud__hello' },
      argument: { name: 'a', value: '' },
    });
  return client.callTool({ name: 'mcp__loud__dump', arguments: { a: 'a' } }, { onprogress() {} });
}

test.each(['http', 'stdio'] as const)(
  'mutated and oversized answers over %s cause no crash, no server error and no harm to another server',
  { timeout: 600_000 },
  async (transport) => {
    const faults: string[] = [];
    const kinds = new Set<string>();
    await withstand(async (scene) => {
      const { admin } = scene.nova;
      const server = await scene.addListedServer(transport, sound, { reviewChanges: false });
      const clients = await connectAssistants(scene);
      // Many of the mutations leave a request unanswered.
      await admin.toolServers.update({ id: server.id, requestTimeoutMs: 1000 });

      for (const [at, { method, pieces, isResponse }] of (await samples(cases, RUNS)).entries()) {
        const client = clients[at % clients.length]!;
        const judge = async (outcome: Promise<unknown>, mayFail = true) => {
          const error: any = await outcome.then(
            () => undefined,
            (failure: unknown) => failure,
          );
          const said = JSON.stringify(await outcome.catch(() => error.data ?? error)) ?? '';
          const code = error && (error.data?.error?.code ?? error.code);
          kinds.add(code ?? 'answered');
          // A failure without one of Nova's codes is a client that could not read what Nova passed on. Only a
          // server's question is left for the client to judge.
          const isExplained = /^[a-z_]+$/.test(code) || /elicitation request/i.test(error?.message);
          if ((error && !(mayFail && isExplained)) || said.includes('internal_error'))
            faults.push(
              `${at} ${method} ${JSON.stringify(pieces).slice(0, 600)} -> ${String(error).replaceAll(/\s+/g, ' ').slice(0, 300)} ${said.slice(0, 200)}`,
            );
        };
        const outputs: Output[] = isResponse ? [{ pieces }] : [{ pieces }, textAnswer('done')];
        server.rewrite({ ...sound, [method]: outputs });
        if (method in whileConnecting) {
          await judge(server.test());
          const lists = [
            client.listTools(),
            client.listResources(),
            client.listResourceTemplates(),
            client.listPrompts(),
          ];
          await judge(Promise.all([...lists, admin.toolServers.list()]), false);
        }
        await judge(ask(client, method));
        if (method in whileConnecting) {
          server.rewrite(sound);
          await judge(server.test());
        }
        assertAnswered(await client.callTool({ name: 'mcp__calm__echo' }));
      }

      server.rewrite(sound);
      await admin.toolServers.update({ id: server.id, requestTimeoutMs: null });
      await server.test();
      assertAnswered(await scene.call('mcp__loud__dump'));
      await Promise.all(clients.map((client) => client.close()));
    });
    expect(faults).toEqual([]);
    expect([...kinds]).toEqual(expect.arrayContaining(['answered', 'upstream_error', 'service_unavailable']));
  },
);
