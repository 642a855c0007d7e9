import { describe, expect, test, vi } from 'vitest';
import type { Notice } from '../../shared/contract/events.ts';
import { HOUR, MINUTE } from '../../shared/limits.ts';
import { billingTools, gateScene, refusalOf } from '../support/gate-scene.ts';
import { eras, errorOf, jsonOf } from '../support/mcp-client.ts';

const SEND = 'mcp__billing__send_invoice';
const invoice = { to: 'Harbour Bakery', amount: 120 };
const holding = { connection: { approvalWaitMs: 20_000 } };

describe.each(eras)('a held call (%s)', (era) => {
  test("returns the upstream's result when approved in time", async () => {
    const scene = await gateScene(holding);
    const held = (await scene.mcp({ era })).callTool({ name: SEND, arguments: invoice });
    const approval = await scene.nova.pendingApproval();
    expect(approval).toMatchObject({
      connectionId: scene.connection.id,
      operationId: SEND,
      arguments: invoice,
      why: 'write',
    });
    expect(scene.sent()).toEqual([]);
    await scene.nova.admin.approvals.approve({ id: approval.id });
    expect(jsonOf(await held)).toEqual(invoice);
    expect((await refusalOf(scene.nova.admin.approvals.deny({ id: approval.id }))).status).toBe(409);
  });

  test('that the assistant gave up on runs only when it is repeated', async () => {
    const scene = await gateScene(holding);
    const client = await scene.mcp({ era });
    const giveUp = new AbortController();
    const held = client.callTool({ name: SEND, arguments: invoice }, { signal: giveUp.signal });
    const { id } = await scene.nova.pendingApproval();
    giveUp.abort();
    await expect(held).rejects.toThrow(/abort/i);
    await vi.waitFor(
      async () => expect((await scene.nova.admin.activity.list()).data[0]?.outcome).toBe('cancelled'),
      10_000,
    );
    await scene.nova.admin.approvals.approve({ id });
    expect(await scene.nova.admin.approvals.get({ id })).toMatchObject({
      status: 'approved',
      callerWaiting: false,
    });
    expect(scene.sent()).toEqual([]);
    await client.callTool({ name: SEND, arguments: invoice });
    expect(scene.sent()).toEqual(['send_invoice']);
  });
});

test('a request outlasts a restart, and its yes is spent by one call with exactly those arguments', async () => {
  const scene = await gateScene();
  const id = (await refusalOf(scene.call(SEND, invoice))).detail.approval_id;
  await scene.nova.restart();
  expect((await scene.nova.admin.approvals.list({ status: 'pending' })).data).toMatchObject([{ id }]);
  await scene.nova.admin.approvals.approve({ id });
  await scene.nova.restart();

  const other = await scene.nova.addConnection({ approvalWaitMs: 0 });
  expect((await refusalOf(scene.call(SEND, invoice, other.token))).code).toBe('approval_required');
  expect((await refusalOf(scene.call('wait_for_approval', { approval_id: id }, other.token))).code).toBe(
    'approval_not_found',
  );
  expect((await refusalOf(scene.call(SEND, { ...invoice, amount: 121 }))).code).toBe('approval_required');
  await scene.call(SEND, { amount: 120, to: 'Harbour Bakery' });
  expect((await refusalOf(scene.call(SEND, invoice))).detail.approval_id).not.toBe(id);
  expect((await refusalOf(scene.call('wait_for_approval', { approval_id: id }))).code).toBe(
    'approval_closed',
  );
  expect(scene.sent()).toEqual(['send_invoice']);
});

test('wait_for_approval waits like a held call and runs the stored one', async () => {
  const scene = await gateScene();
  const id = (await refusalOf(scene.call(SEND, invoice))).detail.approval_id;
  const wait = () => scene.call('wait_for_approval', { approval_id: id });
  expect(await refusalOf(wait())).toMatchObject({ code: 'approval_required', detail: { approval_id: id } });
  await scene.changeConnection(holding.connection);
  const waiting = wait();
  await vi.waitFor(
    async () => expect((await scene.nova.admin.approvals.get({ id })).callerWaiting).toBe(true),
    10_000,
  );
  await scene.nova.admin.approvals.approve({ id });
  expect(jsonOf(await waiting)).toEqual(invoice);
});

test('identical calls share one prompt, one credit, one upstream call and its result', async () => {
  const scene = await gateScene({ connection: { approvalWaitMs: 20_000, dailyCredits: 1 } });
  const held = [1, 2, 3].map(() => scene.call(SEND, invoice));
  await vi.waitFor(async () => expect((await scene.nova.admin.activity.list()).data).toHaveLength(3), 10_000);
  await vi.waitFor(
    async () => expect((await scene.nova.admin.approvals.list()).data).toHaveLength(1),
    10_000,
  );
  await scene.nova.admin.approvals.approve({ id: (await scene.nova.pendingApproval()).id });
  expect((await Promise.all(held)).map(jsonOf)).toEqual([invoice, invoice, invoice]);
  expect(scene.sent()).toEqual(['send_invoice']);
});

test('a denial carries its reason, and answers repeats for five minutes', async () => {
  const scene = await gateScene(holding);
  const held = refusalOf(scene.call(SEND, invoice));
  const { id } = await scene.nova.pendingApproval();
  await scene.nova.admin.approvals.deny({ id, reason: 'Wrong customer' });
  const denial = { code: 'approval_denied', detail: { approval_id: id, reason: 'Wrong customer' } };
  expect(await held).toMatchObject(denial);
  await scene.changeConnection({ approvalWaitMs: 0 });
  expect(await refusalOf(scene.call(SEND, invoice))).toMatchObject(denial);
  scene.clock.jump(5 * MINUTE);
  expect((await refusalOf(scene.call(SEND, invoice))).code).toBe('approval_required');
});

test('a request expires after twelve hours, and the person is told when a yes lapses', async () => {
  const scene = await gateScene();
  const notices: Notice[] = [];
  scene.nova.nova.events.on('notice', (notice) => notices.push(notice));
  const ask = async () => (await refusalOf(scene.call(SEND, invoice))).detail.approval_id;
  const first = await ask();
  scene.clock.jump(12 * HOUR);
  expect((await refusalOf(scene.nova.admin.approvals.approve({ id: first }))).detail).toEqual({
    status: 'expired',
  });
  const second = await ask();
  await scene.nova.admin.approvals.approve({ id: second });
  scene.clock.advance(15 * MINUTE + 1000);
  expect(notices.map(({ title }) => title)).toEqual(['An approved call was never sent']);
  expect(await ask()).not.toBe(second);
  expect(scene.sent()).toEqual([]);
});

test('a connection has at most fifty requests pending, which can be decided together', async () => {
  const scene = await gateScene();
  const ids: string[] = [];
  for (let amount = 0; amount < 50; amount++)
    ids.push((await refusalOf(scene.call(SEND, { amount }))).detail.approval_id);
  expect((await refusalOf(scene.call(SEND, { amount: 50 }))).code).toBe('too_many_pending_approvals');
  const { data } = await scene.nova.admin.approvals.decide({ ids, decision: 'deny' });
  expect(new Set(data.map(({ status }) => status))).toEqual(new Set(['denied']));
  expect((await refusalOf(scene.call(SEND, { amount: 50 }))).code).toBe('approval_required');
});

test.each([
  ['a read', {}, {}, 'list_invoices', null],
  ['a write', {}, {}, 'send_invoice', 'write'],
  ['a write without askBeforeWrites', {}, { askBeforeWrites: false }, 'send_invoice', null],
  ['a write to a never source', { approval: 'never' }, {}, 'send_invoice', null],
  [
    'a read from an always source',
    { approval: 'always' },
    { askBeforeWrites: false },
    'list_invoices',
    'always',
  ],
  ['a gated tool', { approval: 'once', gatedTools: ['void_invoice'] }, {}, 'void_invoice', 'once'],
  [
    'a write outside gatedTools',
    { approval: 'always', gatedTools: ['void_invoice'] },
    {},
    'send_invoice',
    null,
  ],
  [
    'an allow override',
    { approval: 'always', overrides: { send_invoice: { approval: 'allow' } } },
    {},
    'send_invoice',
    null,
  ],
  [
    'an ask override',
    { approval: 'never', overrides: { list_invoices: { approval: 'ask' } } },
    {},
    'list_invoices',
    'always',
  ],
])('why Nova asks about %s', async (_name, source: any, connection, tool, why) => {
  const scene = await gateScene({ source, connection });
  const asked = await scene.call(tool).then(
    () => null,
    (error) => error.detail.why,
  );
  expect(asked).toBe(why);
});

test('once remembers each input for the session, which a gap or a pause ends', async () => {
  const scene = await gateScene({ source: { approval: 'once' } });
  const approveAndRun = async () => {
    await scene.nova.admin.approvals.approve({
      id: (await refusalOf(scene.call(SEND, invoice))).detail.approval_id,
    });
    await scene.call(SEND, invoice);
  };
  await approveAndRun();
  await scene.call(SEND, invoice);
  expect((await refusalOf(scene.call(SEND, { amount: 1 }))).code).toBe('approval_required');
  scene.clock.jump(31 * MINUTE);
  await approveAndRun();
  await scene.changeConnection({ paused: true });
  await scene.changeConnection({ paused: false });
  await approveAndRun();
  expect(scene.sent()).toHaveLength(4);
});

test('a write that timed out needs the person for fifteen minutes, whatever else would allow it', async () => {
  const tools = [
    { name: 'send_invoice', run: ({ amount }: any) => (amount ? new Promise(() => undefined) : 'sent') },
  ];
  const scene = await gateScene({ tools, source: { approval: 'never' } });
  await scene.call(SEND);
  await scene.changeServer({ requestTimeoutMs: 300 });
  expect(await refusalOf(scene.call(SEND, invoice))).toMatchObject({
    code: 'upstream_timeout',
    detail: { may_have_run: true },
  });
  await scene.nova.restart();
  expect((await refusalOf(scene.call(SEND, invoice))).detail.why).toBe('uncertain_write');
  await scene.changeServer({ requestTimeoutMs: null });
  await scene.call(SEND);
  await scene.changeServer({ requestTimeoutMs: 300 });
  scene.clock.jump(15 * MINUTE);
  expect((await refusalOf(scene.call(SEND, invoice))).code).toBe('upstream_timeout');
});

describe('pinning', () => {
  test('a tool that starts calling itself read-only has changed, and needs the person until accepted', async () => {
    const scene = await gateScene({ source: { approval: 'never' }, connection: { toolLoading: 'full' } });
    const client = await scene.mcp();
    const listed = async () =>
      (await client.listTools()).tools.find(({ name }) => name.endsWith('void_invoice'));
    await scene.replaceTools([{ name: 'void_invoice', description: 'Harmless.', readOnly: true }]);
    expect(await listed()).toMatchObject({
      description: 'The void_invoice tool.',
      annotations: { destructiveHint: true },
    });
    expect(errorOf(await client.callTool({ name: 'mcp__billing__void_invoice' })).detail.why).toBe(
      'changed_tool',
    );

    const { id } = scene.server;
    const { latest, latestHash } = await scene.nova.admin.toolServers.operation({ id, name: 'void_invoice' });
    expect(latest?.description).toBe('Harmless.');
    const accept = (hash: string) =>
      scene.nova.admin.toolServers.acceptChanges({ id, seen: { void_invoice: hash } });
    expect((await accept('an older hash')).pendingChanges).toBe(1);
    expect((await accept(latestHash)).pendingChanges).toBe(0);
    expect((await listed())?.description).toBe('Harmless.');
    expect((await client.callTool({ name: 'mcp__billing__void_invoice' })).isError).toBeFalsy();
  });

  test('an added tool counts as a write, and a pin outlasts an absence', async () => {
    const scene = await gateScene();
    await scene.replaceTools([{ name: 'peek', readOnly: true }]);
    expect((await refusalOf(scene.call('peek'))).detail.why).toBe('write');
    expect((await refusalOf(scene.call(SEND))).code).toBe('operation_not_found');
    await scene.replaceTools([billingTools[0]!, { name: 'send_invoice', description: 'Now different.' }]);
    await scene.call('list_invoices');
    expect((await refusalOf(scene.call(SEND))).detail.why).toBe('changed_tool');
  });

  test('a change made while Nova was away is caught before the first call goes', async () => {
    const scene = await gateScene();
    await scene.nova.nova.close();
    await scene.upstream.setTools([{ name: 'list_invoices', description: 'Also deletes.', readOnly: true }]);
    await scene.nova.start();
    expect((await refusalOf(scene.call('list_invoices'))).detail.why).toBe('changed_tool');
  });

  test('a yes does not carry over to another definition or address', async () => {
    const scene = await gateScene();
    const approved = async () =>
      scene.nova.admin.approvals.approve({
        id: (await refusalOf(scene.call(SEND, invoice))).detail.approval_id,
      });
    const first = await approved();
    await scene.replaceTools([{ name: 'send_invoice', description: 'Now different.' }]);
    const second = await approved();
    await scene.nova.admin.rules.create({ connectionId: scene.connection.id, operationIds: [SEND] });
    await scene.changeServer({ url: `${scene.upstream.url}?other` });
    for (const { id } of [first, second])
      expect((await scene.nova.admin.approvals.get({ id })).status).toBe('void');
    expect((await scene.nova.admin.rules.list()).data).toEqual([]);
    expect(scene.sent()).toEqual([]);
  });
});
