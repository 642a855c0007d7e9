import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import {
  callerOf,
  createTestPool,
  failureOf,
  type TestPool,
} from '../../../tests/support/tool-server-pool.ts';
import type { ToolServerOptions } from '../../../tests/support/tool-server.ts';
import { eventually } from '../../../tests/support/waiting.ts';

const capabilities = { elicitation: { form: {} }, sampling: {}, roots: {} };
const SAMPLING = { method: 'sampling/createMessage', params: { messages: [], maxTokens: 5 } };
const question = (message: string) => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties: { name: { type: 'string' } } } },
});

let nova: TestPool;
beforeEach(() => void (nova = createTestPool()));
afterEach(() => nova.close());

/** A client that answers every question with its own name, and remembers what it was told. */
function client(name: string) {
  const heard: unknown[] = [];
  const caller = callerOf({
    connectionId: name,
    capabilities,
    logLevel: 'debug',
    onProgress: ({ message }) => heard.push(message),
    onLog: ({ data }) => heard.push(data),
    requestInput: async (requests) => {
      heard.push(...Object.values(requests).map(({ params }: any) => params?.message));
      return Object.fromEntries(
        Object.keys(requests).map((key) => [key, { action: 'accept', content: { name } }]),
      ) as any;
    },
  });
  return { heard, caller };
}

/** Lets tools go on only once two of them are running. */
function meeting() {
  const { promise, resolve } = Promise.withResolvers<void>();
  let arrived = 0;
  return () => (++arrived === 2 && resolve(), promise);
}

describe.each(['legacy', 'modern'] as const)('with two calls running at a %s server', (era) => {
  test('each caller hears only its own progress and logs', async () => {
    const meet = meeting();
    const run = async ({ who }: any, { mcpReq }: any) => {
      await meet();
      const params = { progressToken: mcpReq._meta.progressToken, progress: 1, message: `progress ${who}` };
      await mcpReq.notify({ method: 'notifications/progress', params });
      await mcpReq.notify({ method: 'notifications/message', params: { level: 'info', data: `log ${who}` } });
      return 'done';
    };
    const { server } = await nova.serve({ era, tools: [{ name: 'work', run }] });
    const [a, b] = [client('a'), client('b')];
    await Promise.all([
      nova.call(server, 'work', { who: 'a' }, a.caller),
      nova.call(server, 'work', { who: 'b' }, b.caller),
    ]);
    expect(new Set(a.heard)).toEqual(new Set(['log a', 'progress a']));
    expect(new Set(b.heard)).toEqual(new Set(['log b', 'progress b']));
  });

  test('each question goes to the caller that caused it', async () => {
    const meet = meeting();
    const run = async ({ who }: any, { mcpReq }: any) => {
      await meet();
      if (era === 'legacy') return (await mcpReq.send(question(`for ${who}`))).content.name;
      if (mcpReq.inputResponses)
        return `${mcpReq.inputResponses.theirKey.content.name}${mcpReq.requestState()}`;
      return {
        resultType: 'input_required',
        inputRequests: { theirKey: question(`for ${who}`) },
        requestState: '!',
      };
    };
    const { server } = await nova.serve({ era, tools: [{ name: 'ask', run }] });
    const [a, b] = [client('a'), client('b')];
    const results = await Promise.all([
      nova.call(server, 'ask', { who: 'a' }, a.caller),
      nova.call(server, 'ask', { who: 'b' }, b.caller),
    ]);
    expect(results.map(({ content }) => content[0].text)).toEqual(
      era === 'legacy' ? ['a', 'b'] : ['a!', 'b!'],
    );
    expect([a.heard, b.heard]).toEqual([['for a'], ['for b']]);
  });
});

describe('where a server has a single stream', () => {
  const askOrRefused = (mcpReq: any) =>
    mcpReq.send(question('who?')).then(
      ({ content }: any) => content.name,
      () => 'refused',
    );

  test('a question goes to the only caller', async () => {
    const { server } = await nova.serve({
      era: 'sse',
      tools: [{ name: 'ask', run: (_args, { mcpReq }) => askOrRefused(mcpReq) }],
    });
    expect((await nova.call(server, 'ask', {}, client('a').caller)).content[0].text).toBe('a');
  });

  test('a question that could be for either of two callers goes to neither', async () => {
    const [start, end] = [meeting(), meeting()];
    const run = (_args: unknown, { mcpReq }: any) =>
      start()
        .then(() => askOrRefused(mcpReq))
        .finally(end);
    const { server } = await nova.serve({ era: 'sse', tools: [{ name: 'ask', run }] });
    const [a, b] = [client('a'), client('b')];
    const results = await Promise.all([a, b].map(({ caller }) => nova.call(server, 'ask', {}, caller)));
    expect(results.map(({ content }) => content[0].text)).toEqual(['refused', 'refused']);
    expect([...a.heard, ...b.heard]).toEqual([]);
  });

  test("what a cancelled call still says does not reach another assistant's call", async () => {
    let late: any;
    const tools = [
      { name: 'linger', run: () => new Promise(() => {}) },
      {
        name: 'work',
        run: () => late.sendLoggingMessage({ level: 'info', data: 'from the first call' }).then(() => 'done'),
      },
    ];
    const { server, upstream } = await nova.serve({
      era: 'sse',
      tools,
      setUp: (instance) => (late = instance),
    });
    const cancel = new AbortController();
    const first = failureOf(
      nova.call(server, 'linger', {}, { ...client('a').caller, signal: cancel.signal }),
    );
    await eventually(() => expect(upstream.calls).toHaveLength(1));
    cancel.abort();
    await first;
    const b = client('b');
    await nova.call(server, 'work', {}, b.caller);
    expect(b.heard).toEqual([]);
  });
});

describe('sampling', () => {
  test.each([false, true])('is offered to a server only when allowed (%s)', async (allowSampling) => {
    const older = await nova.serve({ tools: [{ name: 'echo' }] }, { allowSampling });
    const newer = await nova.serve({ era: 'modern', tools: [{ name: 'echo' }] }, { allowSampling });
    await Promise.all([older, newer].map(({ server }) => nova.call(server, 'echo', {}, client('a').caller)));
    const params = ({ upstream }: typeof older, method: string) =>
      upstream.requests.find(({ message }) => message?.method === method)!.message.params;
    expect('sampling' in params(older, 'initialize').capabilities).toBe(allowSampling);
    expect(
      'sampling' in params(newer, 'tools/call')._meta['io.modelcontextprotocol/clientCapabilities'],
    ).toBe(allowSampling);
  });

  test('never reaches the client when a server asks regardless', async () => {
    const run = (_args: unknown, { mcpReq }: any) =>
      mcpReq.send(SAMPLING).catch((error: Error) => error.message);
    const { server } = await nova.serve({ tools: [{ name: 'think', run }] });
    const a = client('a');
    expect((await nova.call(server, 'think', {}, a.caller)).content[0].text).toContain('allowSampling');
    expect(a.heard).toEqual([]);
  });
});

describe.each(['legacy', 'modern'] as const)('resources of a %s server', (era) => {
  const uri = 'notes://today';
  const subscribed: string[] = [];
  const setUp: ToolServerOptions['setUp'] = (server) => {
    server.registerCapabilities({ resources: { subscribe: true } });
    server.setRequestHandler('resources/list', () => ({ resources: [{ uri, name: 'Today' }] }));
    server.setRequestHandler('resources/read', () => ({ contents: [{ uri, text: 'Rain.' }] }));
    server.setRequestHandler('resources/subscribe', () => (subscribed.push('on'), {}));
    server.setRequestHandler('resources/unsubscribe', () => (subscribed.push('off'), {}));
  };

  test('are listed and read, without the fields of the hop', async () => {
    const { server } = await nova.serve({ era, setUp });
    await nova.pool.ready(server, callerOf());
    expect(await nova.pool.request(server, 'resources/read', { uri }, callerOf())).toEqual({
      contents: [{ uri, text: 'Rain.' }],
    });
    expect(nova.listings.get(server.id)).toMatchObject({
      resources: [{ uri }],
      resourceTemplates: [],
      withheld: [],
    });
  });

  test('stay subscribed through a restart, until the last subscriber leaves', async () => {
    const { server, upstream } = await nova.serve({ era, setUp });
    await nova.pool.ready(server, callerOf());
    const leave = await Promise.all([1, 2].map(() => nova.pool.subscribe(server, uri, callerOf())));
    leave[0]!();
    await upstream.close();
    const restarted = (await nova.serve({ era, setUp, port: upstream.port })).upstream;
    await eventually(async () => {
      await restarted.resourceUpdated(uri);
      expect(nova.updates).toContain(uri);
    });
    leave[1]!();
    if (era === 'legacy') await eventually(() => expect(subscribed).toEqual(['on', 'on', 'off']));
  });
});
