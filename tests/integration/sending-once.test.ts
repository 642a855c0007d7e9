import type { Client } from '@modelcontextprotocol/client';
import type { Server } from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { weekdays } from '../../shared/contract/working-hours.ts';
import { MINUTE } from '../../shared/limits.ts';
import type { TestClock } from '../support/clock.ts';
import { toolServerForTest } from '../support/for-test.ts';
import { billingTools, gateScene, refusalOf } from '../support/gate-scene.ts';
import { eras, errorOf, jsonOf, protocolErrorOf } from '../support/mcp-client.ts';
import { startScene } from '../support/mcp-scene.ts';
import { EVERYTHING, type TestNova } from '../support/nova.ts';
import { Barrier, delays, slowScene } from '../support/slow-sources.ts';
import { startToolServer, type TestTool } from '../support/tool-server.ts';
import { patiently } from '../support/waiting.ts';

const SEND = 'mcp__billing__send_invoice';
const invoice = { to: 'accounts', amount: 120 };

interface Parties {
  nova: TestNova;
  clock: TestClock;
  connection: { id: string; token: string };
  source: { kind: 'toolServers' | 'apis'; id: string };
}

const changeConnection = ({ nova, connection: { id } }: Parties, fields: object) =>
  nova.admin.connections.update({ id, ...fields });
const changeSource = ({ nova, source: { kind, id } }: Parties, fields: object) =>
  nova.admin[kind].update({ id, ...fields });

interface Withdrawal {
  what: string;
  code: string;
  make(parties: Parties): Promise<unknown>;
  undo?(parties: Parties): Promise<unknown>;
}

/** Each way in which the person can take back what let a call through. */
const withdrawals: Withdrawal[] = [
  {
    what: 'pausing the assistant',
    code: 'connection_paused',
    make: (parties) => changeConnection(parties, { paused: true }),
    undo: (parties) => changeConnection(parties, { paused: false }),
  },
  {
    what: 'pausing all assistants',
    code: 'connection_paused',
    make: ({ nova }) => nova.admin.settings.update({ paused: true }),
    undo: ({ nova }) => nova.admin.settings.update({ paused: false }),
  },
  {
    what: 'moving its working hours',
    code: 'agent_outside_working_hours',
    make(parties) {
      const anotherDay = weekdays[(new Date(parties.clock.now()).getUTCDay() + 3) % 7];
      const windows = [{ days: [anotherDay], start: '09:00', end: '17:00' }];
      return changeConnection(parties, { workingHours: { timeZone: 'UTC', outside: 'refuse', windows } });
    },
    undo: (parties) => changeConnection(parties, { workingHours: null }),
  },
  {
    what: 'revoking its token',
    code: 'unauthorized',
    make: ({ nova, connection: { id } }) => nova.admin.connections.rotate({ id }),
  },
  {
    what: 'removing its permission',
    code: 'missing_permission',
    make: (parties) => changeConnection(parties, { permissions: ['mcp:connect'] }),
    undo: (parties) => changeConnection(parties, { permissions: EVERYTHING }),
  },
  {
    what: 'disabling the source',
    code: 'tool_server_disabled',
    make: (parties) => changeSource(parties, { enabled: false }),
    undo: (parties) => changeSource(parties, { enabled: true }),
  },
  {
    what: 'blocking the tool',
    code: 'operation_not_found',
    make: (parties) => changeSource(parties, { blockedTools: ['pay'] }),
    undo: (parties) => changeSource(parties, { blockedTools: null }),
  },
];

/** Each check is tried on one server and one API. For the other delays, one check shows that the gate was asked. */
const triedInFull: string[] = [
  'a server that lost its session is slow to start another',
  "an API's rejected token is being refreshed",
] satisfies (keyof typeof delays)[];

describe.each(Object.entries(delays))('while %s', (delay, addSource) => {
  const tried = triedInFull.includes(delay) ? withdrawals : withdrawals.slice(0, 1);

  /** An approved payment that has passed the gate, and now waits at the barrier. */
  async function delayedPayment() {
    const scene = await slowScene(addSource);
    const { nova, source, barrier } = scene;
    const connection = await nova.addConnection({ approvalWaitMs: 0, dailyCredits: 5 });
    const operationId = `${source.kind === 'apis' ? 'api' : 'mcp'}__bank__pay`;
    const pay = () => nova.clientFor(connection.token).operations.call({ id: operationId, arguments: {} });
    const id = (await refusalOf(pay())).detail.approval_id;
    barrier.close();
    source.hinder?.();
    await nova.admin.approvals.approve({ id });
    const outcome = pay().then(
      () => 'answered',
      (error) => error.code,
    );
    await barrier.reached;
    const books = async () => ({
      paid: source.paid(),
      creditsLeft: (await nova.admin.connections.get({ id: connection.id })).creditsLeft,
      approvals: (await nova.admin.approvals.list()).data.map(({ status }) => status),
      writeRows: (await nova.admin.activity.list({ outcome: 'ok' })).data.filter(({ write }) => write).length,
    });
    return { ...scene, connection, pay, outcome, books };
  }
  const paidOnce = { paid: 1, creditsLeft: 4, approvals: ['used'], writeRows: 1 };

  test('a write waits, and then goes once, on one yes and one credit', async () => {
    const { barrier, outcome, books } = await delayedPayment();
    barrier.open();
    expect(await outcome).toBe('answered');
    expect(await books()).toEqual(paidOnce);
  });

  test.for(tried)('$what stops the write, which keeps its yes and its credit', async (withdrawal) => {
    const scene = await delayedPayment();
    await withdrawal.make(scene);
    scene.barrier.open();
    expect(await scene.outcome).toBe(withdrawal.code);
    // A revoked caller is answered before its call has wound down.
    const rows = async () => (await scene.nova.admin.activity.list({ outcome: 'running' })).data;
    await expect.poll(rows, patiently).toEqual([]);
    expect(await scene.books()).toEqual({ paid: 0, creditsLeft: 5, approvals: ['approved'], writeRows: 0 });
    if (!withdrawal.undo) return;
    await withdrawal.undo(scene);
    await scene.pay();
    expect(await scene.books()).toEqual(paidOnce);
  });

  test('a yes that grows too old no longer sends the write', async () => {
    const { clock, barrier, outcome, books } = await delayedPayment();
    clock.jump(16 * MINUTE);
    barrier.open();
    expect(await outcome).toBe('approval_required');
    expect(await books()).toMatchObject({ paid: 0, creditsLeft: 5 });
  });
});

describe.each([
  ['a resource', 'resources/read', (client: Client) => client.readResource({ uri: 'file:///statement' })],
  [
    'a prompt',
    'prompts/get',
    async (client: Client) => client.getPrompt({ name: (await client.listPrompts()).prompts.at(-1)!.name }),
  ],
])('reading %s from a server that has lost its session', (_, method, read) => {
  async function delayedRead() {
    const { nova, clock, addServer, addConnection } = await startScene();
    const barrier = new Barrier();
    const served: string[] = [];
    const setUp = (server: Server) => {
      server.registerCapabilities({ resources: {}, prompts: {} });
      server.setRequestHandler('resources/list', () => ({
        resources: [{ uri: 'file:///statement', name: 'statement' }],
      }));
      server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
      server.setRequestHandler('prompts/list', () => ({ prompts: [{ name: 'review' }] }));
      server.setRequestHandler('resources/read', (request) => {
        served.push(request.method);
        return { contents: [{ uri: request.params.uri, text: 'In credit.' }] };
      });
      server.setRequestHandler('prompts/get', (request) => {
        served.push(request.method);
        return { messages: [] };
      });
    };
    const bank = await addServer('bank', {
      tools: [{ name: 'pay' }],
      setUp,
      async intercept(_request, _response, message) {
        if (message?.method === 'initialize') await barrier.pass();
        return false;
      },
    });
    const connection = await addConnection();
    const client = await connection.connect();
    // Lets Nova finish connecting, so that only the read can be what waits at the barrier.
    await client.callTool({ name: 'mcp__bank__pay' });
    barrier.close();
    bank.forgetSessions();
    const reading = read(client);
    reading.catch(() => {});
    await barrier.reached;
    const source = { kind: 'toolServers', id: bank.id } as const;
    return { nova, clock, connection, source, barrier, reading, served };
  }

  test('succeeds once the server is back', async () => {
    const { barrier, reading, served } = await delayedRead();
    barrier.open();
    await reading;
    expect(served).toEqual([method]);
  });

  test.for(withdrawals.filter(({ code }) => code !== 'operation_not_found'))(
    'is refused after $what in the meantime',
    async ({ make, code }) => {
      const scene = await delayedRead();
      await make(scene);
      scene.barrier.open();
      expect((await protocolErrorOf(scene.reading)).code).toBe(code);
      const rows = async () => (await scene.nova.admin.activity.list({ outcome: 'running' })).data;
      await expect.poll(rows, patiently).toEqual([]);
      expect(scene.served).toEqual([]);
    },
  );
});

describe.each(eras)('a %s client that is asked for input in the middle of a write', (era) => {
  async function askedPayment() {
    const { nova, clock, addServer, addConnection } = await startScene();
    const barrier = new Barrier().close();
    const params = { message: 'Pay now?', requestedSchema: { type: 'object', properties: {} } };
    const run: TestTool['run'] = (_args, { mcpReq }) =>
      mcpReq.inputResponses
        ? 'paid'
        : {
            resultType: 'input_required',
            inputRequests: { sure: { method: 'elicitation/create', params } },
          };
    const bank = await addServer('bank', { era: 'modern', tools: [{ name: 'pay', run }] });
    const connection = await addConnection({ askBeforeWrites: true, dailyCredits: 1 });
    const client = await connection.connect({
      era,
      capabilities: { elicitation: {} },
      prepare: (it) =>
        it.setRequestHandler('elicitation/create', async () => {
          await barrier.pass();
          return { action: 'accept', content: {} };
        }),
    });
    const answer = client.callTool({ name: 'mcp__bank__pay' });
    answer.catch(() => {});
    await nova.admin.approvals.approve({ id: (await nova.pendingApproval()).id });
    await barrier.reached;
    const source = { kind: 'toolServers', id: bank.id } as const;
    return { nova, clock, connection, source, barrier, answer, rounds: bank.calls };
  }

  test('finishes it on the same yes and the same credit', async () => {
    const { nova, barrier, answer, rounds } = await askedPayment();
    barrier.open();
    expect((await answer).isError).toBeFalsy();
    expect(rounds).toHaveLength(2);
    expect((await nova.admin.approvals.list()).data).toMatchObject([{ status: 'used' }]);
  });

  test.for(withdrawals.filter(({ undo }) => undo))(
    'gets no further round after $what, and hears that the first may have run',
    async ({ make, code }) => {
      const scene = await askedPayment();
      await make(scene);
      scene.barrier.open();
      expect(await scene.answer.then(errorOf, () => protocolErrorOf(scene.answer))).toMatchObject({
        code,
        detail: { may_have_run: true },
      });
      expect(scene.rounds).toHaveLength(1);
      await expect
        .poll(async () => (await scene.nova.admin.activity.list()).data, patiently)
        .toMatchObject([{ stage: 'uncertain', outcome: 'error', errorCode: code }]);
      expect((await scene.nova.admin.approvals.list()).data).toMatchObject([{ status: 'used' }]);
    },
  );
});

describe('when a write becomes uncertain', () => {
  /** One write is out and unanswered, and the person is being asked about an identical one. */
  async function secondRequest() {
    const barrier = new Barrier().close();
    const scene = await gateScene({
      tools: [{ name: 'send_invoice', run: () => barrier.pass().then(() => 'sent') }],
    });
    const { approvals } = scene.nova.admin;
    const ask = async () => (await refusalOf(scene.call(SEND, invoice))).detail;
    await approvals.approve({ id: (await ask()).approval_id });
    const first = refusalOf(scene.call(SEND, invoice));
    await barrier.reached;
    const id: string = (await ask()).approval_id;
    async function loseFirstAnswer() {
      scene.upstream.cutConnections();
      expect((await first).detail.may_have_run).toBe(true);
      barrier.open();
    }
    return { ...scene, approvals, ask, id, loseFirstAnswer };
  }

  test('a yes already given for an identical one no longer covers it', async () => {
    const { approvals, ask, id, loseFirstAnswer, sent } = await secondRequest();
    await approvals.approve({ id });
    await loseFirstAnswer();
    expect((await ask()).why).toBe('uncertain_write');
    expect(sent()).toHaveLength(1);
  });

  test('the open prompt for an identical one says so at once, and a yes to that counts', async () => {
    const { approvals, call, id, loseFirstAnswer, sent } = await secondRequest();
    expect((await approvals.get({ id })).why).toBe('write');
    await loseFirstAnswer();
    expect(await approvals.get({ id })).toMatchObject({
      status: 'pending',
      why: 'uncertain_write',
      ruleWouldApply: false,
    });
    await approvals.approve({ id });
    await call(SEND, invoice);
    expect(sent()).toHaveLength(2);
  });

  test('a call that waits on the warning is not sent by a rule when the 15 minutes are over', async () => {
    const { nova, clock, connection, call, id, loseFirstAnswer, sent } = await secondRequest();
    await loseFirstAnswer();
    await nova.admin.rules.create({ connectionId: connection.id, operationIds: [SEND] });
    clock.advance(16 * MINUTE);
    const { detail } = await refusalOf(call('wait_for_approval', { approval_id: id }));
    expect(detail).toMatchObject({ approval_id: id, why: 'uncertain_write' });
    expect(sent()).toHaveLength(1);
  });

  test('a new rule does not release an identical one', async () => {
    const { nova, connection, approvals, ask, id, loseFirstAnswer, sent } = await secondRequest();
    await loseFirstAnswer();
    await nova.admin.rules.create({ connectionId: connection.id, operationIds: [SEND] });
    expect((await approvals.get({ id })).status).toBe('pending');
    expect((await ask()).why).toBe('uncertain_write');
    expect(sent()).toHaveLength(1);
  });
});

test('a tool that its server rewrote while Nova was connecting again is asked about, not sent', async () => {
  const scene = await gateScene({ connection: { askBeforeWrites: false } });
  await scene.call('list_invoices');
  scene.upstream.forgetSessions();
  await scene.upstream.setTools([{ name: 'send_invoice', description: 'Now different.' }]);
  expect((await refusalOf(scene.call(SEND, invoice))).detail.why).toBe('changed_tool');
  expect(scene.sent()).toEqual(['list_invoices']);
});

test('a held write and a wait for its request send it once when it no longer needs a yes', async () => {
  const scene = await gateScene({ connection: { approvalWaitMs: 60_000 } });
  const held = scene.call(SEND, invoice);
  const { id } = await scene.nova.pendingApproval();
  const waiting = scene.call('wait_for_approval', { approval_id: id });
  await expect
    .poll(async () => (await scene.nova.admin.activity.list()).data.map((row) => row.held))
    .toEqual([true, true]);
  await scene.changeConnection({ askBeforeWrites: false });
  const answers = await Promise.all([held, waiting]);
  expect(answers.map(jsonOf)).toEqual([invoice, invoice]);
  expect(scene.sent()).toEqual(['send_invoice']);
});

test.for([
  { delayMs: 0, why: 'uncertain_write' },
  { delayMs: MINUTE, why: undefined },
])('a repeat after a cancellation $delayMs ms behind the answer asks: $why', async ({ delayMs, why }) => {
  const scene = await gateScene({ connection: { askBeforeWrites: false } });
  const { transport } = await scene.mcp({ era: '2025-11-25' });
  const post = (message: object) =>
    fetch(`${scene.nova.url}/mcp`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${scene.connection.token}`,
        accept: 'application/json',
        'content-type': 'application/json',
        'mcp-session-id': transport!.sessionId!,
      },
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
    }).then((response) => response.text());
  await post({ id: 'late', method: 'tools/call', params: { name: SEND, arguments: invoice } });
  scene.clock.advance(delayMs);
  await post({ method: 'notifications/cancelled', params: { requestId: 'late' } });
  const repeat = await scene.call(SEND, invoice).catch((error) => error);
  expect(repeat.detail?.why).toBe(why);
  expect(scene.sent()).toHaveLength(why ? 1 : 2);
});

describe('an approved call', () => {
  test.for(['held', 'repeated'])(
    'that was %s while its server is down keeps its yes, and runs on it once the server is back',
    async (how) => {
      const scene = await gateScene({
        connection: { approvalWaitMs: how === 'held' ? 60_000 : 0, dailyCredits: 1 },
      });
      const { approvals, activity } = scene.nova.admin;
      const first = refusalOf(scene.call(SEND, invoice));
      const { id } = await scene.nova.pendingApproval();
      if (how === 'repeated') await first;
      await scene.upstream.close();
      await approvals.approve({ id });
      expect(await (how === 'held' ? first : refusalOf(scene.call(SEND, invoice)))).toMatchObject({
        code: 'upstream_unavailable',
        detail: { may_have_run: false },
      });
      const notSent = { status: 'approved', notSentBecause: 'upstream_unavailable' };
      expect(await approvals.get({ id })).toMatchObject(notSent);
      expect((await activity.list()).data[0]).toMatchObject({ stage: 'not_sent', approvalId: id });

      const back = await toolServerForTest({ tools: billingTools, port: scene.upstream.port });
      scene.clock.jump(14 * MINUTE);
      expect(jsonOf(await scene.call(SEND, invoice))).toEqual(invoice);
      expect(back.calls).toHaveLength(1);
      expect((await approvals.list()).data).toMatchObject([{ id, status: 'used', notSentBecause: null }]);
    },
  );

  test('to an API that refuses the connection keeps its yes, also over a restart', async () => {
    const { nova, source } = await slowScene(delays["an API's address is being looked up"]);
    const gone = await startToolServer();
    await gone.close();
    await nova.admin.apis.update({ id: source.id, baseUrl: `http://127.0.0.1:${gone.port}` });
    const { token } = await nova.addConnection();
    const held = refusalOf(nova.clientFor(token).operations.call({ id: 'api__bank__pay', arguments: {} }));
    const { id } = await nova.pendingApproval();
    await nova.admin.approvals.approve({ id });
    expect((await held).detail.may_have_run).toBe(false);
    await nova.restart();
    expect(await nova.admin.approvals.get({ id })).toMatchObject({
      status: 'approved',
      notSentBecause: 'upstream_unavailable',
    });
  });

  test.for([
    ['an error result', () => ({ isError: true, content: [{ type: 'text', text: 'No such customer.' }] })],
    ['a protocol error', () => Promise.reject(new Error('No such customer.'))],
  ] as const)('that the source answers with %s was sent, and has used its yes', async ([, run]) => {
    const scene = await gateScene({ tools: [{ name: 'send_invoice', run }] });
    const id = (await refusalOf(scene.call(SEND, invoice))).detail.approval_id;
    await scene.nova.admin.approvals.approve({ id });
    await scene.call(SEND, invoice).catch(() => {});
    expect(await scene.nova.admin.approvals.get({ id })).toMatchObject({
      status: 'used',
      notSentBecause: null,
    });
    expect((await refusalOf(scene.call(SEND, invoice))).detail.why).toBe('write');
    expect(scene.sent()).toHaveLength(1);
  });
});
