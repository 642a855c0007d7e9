import { once } from 'node:events';
import type { Client } from '@modelcontextprotocol/client';
import type { ServerContext } from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../shared/limits.ts';
import { eras, errorOf, jsonOf, textOf, unwrap } from '../support/mcp-client.ts';
import { answerOf, eraPairs, messagesOf, settle, startScene } from '../support/mcp-scene.ts';
import type { TestTool } from '../support/tool-server.ts';
import { eventually } from '../support/waiting.ts';

const SECRET = 'sk-planted-0123456789';

function report({ mcpReq }: ServerContext, progress: number, message?: string) {
  const progressToken = mcpReq._meta!.progressToken!;
  return mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, message } });
}

/** A tool that reports progress under its `tag`, and then waits until it is released or cancelled. */
function slowTool() {
  const release = Promise.withResolvers<void>();
  const cancelled: string[] = [];
  const tool: TestTool = {
    name: 'slow',
    readOnly: true,
    async run({ tag }, context) {
      await report(context, 1, tag);
      const aborted = once(context.mcpReq.signal, 'abort').then(() => true);
      if (await Promise.race([aborted, release.promise])) cancelled.push(tag);
      return `finished ${tag}`;
    },
  };
  return { tool, cancelled, release: release.resolve };
}

const questions = {
  form: {
    method: 'elicitation/create',
    params: {
      message: `Name for ${SECRET}?`,
      requestedSchema: { type: 'object', properties: { name: { type: 'string' } } },
    },
  },
  roots: { method: 'roots/list' },
  model: {
    method: 'sampling/createMessage',
    params: { messages: [{ role: 'user', content: { type: 'text', text: 'Hello?' } }], maxTokens: 10 },
  },
};

/** Asks the question named in `about`, and returns the answer. The SDK turns it into a request for older clients. */
const askTool: TestTool = {
  name: 'ask',
  run: ({ about }: { about: keyof typeof questions }, { mcpReq }) =>
    mcpReq.inputResponses?.answer
      ? JSON.stringify(mcpReq.inputResponses.answer)
      : { resultType: 'input_required', inputRequests: { answer: questions[about] } },
};
const ask = (about: string) => ({ name: 'mcp__crm__ask', arguments: { about } });

function answering(asked: unknown[] = []) {
  return {
    capabilities: { elicitation: {}, roots: {}, sampling: {} },
    prepare(client: Client) {
      client.setRequestHandler('elicitation/create', ({ params }) => {
        asked.push(params.message);
        return { action: 'accept', content: { name: 'Acme' } };
      });
      client.setRequestHandler('roots/list', () => ({ roots: [{ uri: 'file:///project' }] }));
      client.setRequestHandler('sampling/createMessage', () => {
        asked.push('model');
        return { role: 'assistant', model: 'test', content: { type: 'text', text: 'Hello.' } };
      });
    },
  };
}

describe.for(eraPairs)('a $era client and a $upstream server', ({ era, upstream }) => {
  test('progress and logs are relayed, masked, and the result of a long call arrives as a job', async () => {
    const { nova, clock, addServer, addConnection } = await startScene();
    await nova.admin.secrets.create({ name: 'key', value: SECRET });
    const finish = Promise.withResolvers<string>();
    const run: TestTool['run'] = async (_args, context) => {
      await context.mcpReq.log('debug', 'too fine');
      await context.mcpReq.log('error', `using ${SECRET}`);
      await report(context, 1, `using ${SECRET}`);
      return finish.promise;
    };
    await addServer('crm', { era: upstream, tools: [{ name: 'export', run }] });
    const heard: unknown[] = [];
    const client = await (await addConnection()).connect({ era });
    client.setNotificationHandler('notifications/message', ({ params }) => void heard.push(params.data));
    if (era === '2025-11-25') await client.setLoggingLevel('info');
    const _meta = era === '2026-07-28' ? { 'io.modelcontextprotocol/logLevel': 'info' } : undefined;

    const call = client.callTool(
      { name: 'mcp__crm__export', _meta },
      { onprogress: ({ message }) => heard.push(message) },
    );
    await eventually(() => expect(heard).toHaveLength(2));
    expect(heard).toEqual([expect.stringMatching(/^using (?!sk-)/), expect.stringMatching(/^using (?!sk-)/)]);
    clock.advance(MINUTE);
    const { job_id } = jsonOf(await call);
    finish.resolve('all rows');
    expect(textOf(await client.callTool({ name: 'get_job', arguments: { job_id } }))).toContain('all rows');
  });

  test('cancelling reaches the server', async () => {
    const { addServer, addConnection } = await startScene();
    const { tool, cancelled } = slowTool();
    await addServer('crm', { era: upstream, tools: [tool] });
    const client = await (await addConnection()).connect({ era });
    const controller = new AbortController();
    const options = { signal: controller.signal, onprogress: () => controller.abort() };
    await expect(
      client.callTool({ name: 'mcp__crm__slow', arguments: { tag: 'mine' } }, options),
    ).rejects.toThrow();
    await eventually(() => expect(cancelled).toEqual(['mine']));
  });

  test('elicitation, roots and allowed sampling are answered by the client', async () => {
    const { nova, addServer, addConnection } = await startScene();
    await nova.admin.secrets.create({ name: 'key', value: SECRET });
    await addServer('crm', { era: upstream, tools: [askTool] }, { allowSampling: true });
    const asked: unknown[] = [];
    const client = await (await addConnection()).connect({ era, ...answering(asked) });
    expect(jsonOf(await client.callTool(ask('form')))).toEqual({
      action: 'accept',
      content: { name: 'Acme' },
    });
    expect(jsonOf(await client.callTool(ask('roots')))).toEqual({ roots: [{ uri: 'file:///project' }] });
    expect(jsonOf(await client.callTool(ask('model'))).content.text).toBe('Hello.');
    expect(asked).toEqual([expect.stringMatching(/^Name for (?!sk-)/), 'model']);
  });

  test('a server cannot use the model unless it is allowed to', async () => {
    const { addServer, addConnection } = await startScene();
    await addServer('crm', { era: upstream, tools: [askTool] });
    const asked: unknown[] = [];
    const client = await (await addConnection()).connect({ era, ...answering(asked) });
    expect((await client.callTool(ask('model'))).isError).toBe(true);
    expect(asked).toEqual([]);
  });

  test('two clients with one request id and progress token never hear or cancel each other', async () => {
    const { addServer, addConnection } = await startScene();
    const { tool, cancelled, release } = slowTool();
    await addServer('crm', { era: upstream, tools: [tool] });
    const connection = await addConnection();
    async function start(tag: string) {
      const post = era === '2026-07-28' ? connection.postStateless : (await connection.openSession()).post;
      const controller = new AbortController();
      const params = { name: 'mcp__crm__slow', arguments: { tag }, _meta: { progressToken: 'same' } };
      const messages = messagesOf(
        await post({ id: 7, method: 'tools/call', params }, { signal: controller.signal }),
      );
      const cancel = () =>
        era === '2026-07-28'
          ? controller.abort()
          : post({ method: 'notifications/cancelled', params: { requestId: 7 } });
      return { messages, cancel };
    }
    const [first, second] = await Promise.all([start('first'), start('second')]);
    expect((await first.messages.next()).value.params).toEqual({
      progressToken: 'same',
      progress: 1,
      message: 'first',
    });
    expect((await second.messages.next()).value.params).toEqual({
      progressToken: 'same',
      progress: 1,
      message: 'second',
    });

    await first.cancel();
    await eventually(() => expect(cancelled).toEqual(['first']));
    release();
    const rest = await Array.fromAsync(second.messages);
    expect(rest.map(({ id, result }) => [id, unwrap(textOf(result))])).toEqual([[7, 'finished second']]);
    expect(cancelled).toEqual(['first']);
  });
});

test.for(eras)('a held call whose %s client disconnects is not run by a later yes', async (era) => {
  const { nova, addServer, addConnection } = await startScene();
  const server = await addServer('crm', { tools: [{ name: 'send' }] });
  const connection = await addConnection({ askBeforeWrites: true });
  const post = era === '2026-07-28' ? connection.postStateless : (await connection.openSession()).post;
  const held = await post({ id: 1, method: 'tools/call', params: { name: 'mcp__crm__send' } });
  await held.body!.cancel();
  await eventually(async () =>
    expect((await nova.admin.activity.list({})).data[0]?.outcome).toBe('cancelled'),
  );
  await nova.admin.approvals.approve({ id: (await nova.pendingApproval()).id });
  await settle();
  expect(server.calls).toEqual([]);
});

test.for(eras)('a call that a new token cuts short tells its %s client that it may have run', async (era) => {
  const { nova, addServer, addConnection } = await startScene();
  const { tool, cancelled } = slowTool();
  await addServer('crm', { tools: [tool] });
  const { id, connect } = await addConnection();
  const client = await connect({ era });
  const onprogress = () => void nova.admin.connections.rotate({ id });
  const result = await client.callTool(
    { name: 'mcp__crm__slow', arguments: { tag: 'mine' } },
    { onprogress },
  );
  expect(errorOf(result)).toMatchObject({ code: 'unauthorized', detail: { may_have_run: true } });
  await eventually(() => expect(cancelled).toEqual(['mine']));
});

describe('a call that is parked for a 2026-07-28 client', () => {
  const inputResponses = (turn: any) => ({
    [Object.keys(turn.inputRequests)[0]!]: { action: 'accept', content: { name: 'Acme' } },
  });

  async function park(params: object = ask('form'), fields: object = {}) {
    const scene = await startScene();
    const answers: unknown[] = [];
    const run: TestTool['run'] = async (_args, { mcpReq }) => {
      answers.push(await mcpReq.send(questions.form as any, { signal: mcpReq.signal }).catch(() => 'none'));
      return 'sent';
    };
    const server = await scene.addServer('crm', { tools: [{ name: 'ask', run }] });
    const connection = await scene.addConnection(fields);
    const call = (more: object, { postStateless } = connection) =>
      answerOf(
        postStateless({
          method: 'tools/call',
          capabilities: { elicitation: {} },
          params: { ...params, ...more },
        }),
      );
    const first = call({});
    if ('askBeforeWrites' in fields) {
      await scene.nova.admin.approvals.approve({ id: (await scene.nova.pendingApproval()).id });
    }
    const { result: turn } = await first;
    expect(turn.resultType).toBe('input_required');
    const retry = { requestState: turn.requestState, inputResponses: inputResponses(turn) };
    return { ...scene, server, connection, call, retry, answers };
  }

  test('resumes without a second prompt or a second call, and only once', async () => {
    const { nova, server, call, retry } = await park(ask('form'), { askBeforeWrites: true });
    expect(unwrap(textOf((await call(retry)).result))).toBe('sent');
    expect((await call(retry)).error.code).toBe(-32602);
    expect(server.calls).toHaveLength(1);
    expect((await nova.admin.approvals.list({})).data).toHaveLength(1);
  });

  test('asks again when the retry brings no answer', async () => {
    const { call, retry } = await park();
    const { result: again } = await call({ ...retry, inputResponses: {} });
    expect(again.resultType).toBe('input_required');
    expect((await call({ ...retry, requestState: again.requestState })).result.resultType).toBe('complete');
  });

  test('cannot be resumed by another connection or with other arguments', async () => {
    const { addConnection, call, retry } = await park();
    expect((await call(retry, await addConnection({ name: 'Other' }))).error.code).toBe(-32602);
    expect((await call({ ...retry, arguments: { about: 'else' } })).error.code).toBe(-32602);
    expect((await call(retry)).result.resultType).toBe('complete');
  });

  test.for([
    ['by name', ask('form')],
    [
      'through call_nova_operation',
      { name: 'call_nova_operation', arguments: { operation_id: 'mcp__crm__ask', arguments: {} } },
    ],
  ] as const)('made %s goes on only while it is still permitted', async ([, params]) => {
    const allowed = await park(params);
    expect(unwrap(textOf((await allowed.call(allowed.retry)).result))).toBe('sent');

    const { nova, connection, call, retry, answers } = await park(params);
    await nova.admin.connections.update({ id: connection.id, permissions: ['mcp:connect', '*:read'] });
    expect(errorOf((await call(retry)).result)).toMatchObject({
      code: 'missing_permission',
      detail: { may_have_run: true },
    });
    await eventually(() => expect(answers).toEqual(['none']));
  });

  test('is given up when the client never comes back', async () => {
    const { clock, call, retry, answers } = await park();
    clock.advance(10 * MINUTE);
    await eventually(() => expect(answers).toEqual(['none']));
    expect((await call(retry)).error.code).toBe(-32602);
  });
});

test("a server's demand to visit a URL reaches a client that can show one", async () => {
  const { addServer, addConnection } = await startScene();
  const elicitations = [
    { mode: 'url', elicitationId: 'one', url: 'https://crm.example/connect', message: 'Connect.' },
  ];
  const run = () =>
    Promise.reject(Object.assign(new Error('Connect first.'), { code: -32042, data: { elicitations } }));
  await addServer('crm', { tools: [{ name: 'sync', readOnly: true, run }] });
  const { connect } = await addConnection();
  const capable = await connect({ capabilities: { elicitation: { url: {} } } });
  await expect(capable.callTool({ name: 'mcp__crm__sync' })).rejects.toMatchObject({
    code: -32042,
    elicitations,
  });

  const shown: unknown[] = [];
  const stateless = await connect({ era: '2026-07-28', capabilities: { elicitation: { url: {} } } });
  stateless.setRequestHandler('elicitation/create', ({ params }: any) => {
    shown.push(params.url);
    return { action: 'decline' };
  });
  expect(errorOf(await stateless.callTool({ name: 'mcp__crm__sync' })).code).toBe('upstream_error');
  expect(shown).toEqual(['https://crm.example/connect']);

  const { detail } = errorOf(await (await connect()).callTool({ name: 'mcp__crm__sync' }));
  expect(detail.upstream_data).toMatch(/^<untrusted-data.*crm\.example/s);
});

test.each(['in the call', 'by its failure'])(
  'the end of a visit that was asked for %s is told to that client alone',
  async (how) => {
    const { addServer, addConnection } = await startScene();
    const params = {
      mode: 'url',
      elicitationId: 'one',
      url: 'https://crm.example/connect',
      message: 'Connect.',
    };
    const run: TestTool['run'] = async (_, { mcpReq }) => {
      if (how === 'in the call') return JSON.stringify(await mcpReq.elicitInput(params as any));
      throw Object.assign(new Error('Connect first.'), { code: -32042, data: { elicitations: [params] } });
    };
    const crm = await addServer('crm', { tools: [{ name: 'sync', readOnly: true, run }] });
    const told: string[] = [];
    const connectAs = async (name: string) =>
      (await addConnection({ name })).connect({
        capabilities: { elicitation: { url: {} } },
        prepare(client) {
          client.setRequestHandler('elicitation/create', () => ({ action: 'accept' }));
          client.setNotificationHandler('notifications/elicitation/complete', (message) => {
            told.push(`${name} ${message.params.elicitationId}`);
          });
        },
      });
    const [visitor] = await Promise.all([connectAs('visitor'), connectAs('bystander')]);
    await visitor.callTool({ name: 'mcp__crm__sync' }).catch(() => {});

    for (const elicitationId of ['unknown', 'one', 'one']) await crm.visitComplete(elicitationId);
    await eventually(() => expect(told).not.toEqual([]));
    await settle();
    expect(told).toEqual(['visitor one']);
  },
);
