import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../shared/limits.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';
import { eras, errorOf, jsonOf, protocolErrorOf } from '../support/mcp-client.ts';

const SEND = 'mcp__billing__send_invoice';
const LIST = 'mcp__billing__list_invoices';
const officeHours = {
  timeZone: 'Europe/Berlin',
  windows: [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'] as any, start: '09:00', end: '17:30' }],
};

test('refuses at the first failing check, in the documented order', async () => {
  const scene = await gateScene({
    at: '2027-03-10T20:00:00Z',
    source: { blockedTools: ['send_invoice'], requiredSkills: 'invoicing' },
    connection: {
      paused: true,
      permissions: ['mcp:connect', 'billing:read'],
      workingHours: officeHours,
      dailyCredits: 0,
    },
  });
  await scene.changeServer({ enabled: false });
  await scene.nova.admin.skills.create({ name: 'invoicing', content: 'Check the amount.' });
  let args: Record<string, unknown> = { amount: 'many' };
  const steps: [code: string, status: number, mend: () => unknown][] = [
    ['connection_paused', 403, () => scene.changeConnection({ paused: false })],
    ['operation_not_found', 404, () => scene.changeServer({ blockedTools: null })],
    [
      'missing_permission',
      403,
      () => scene.changeConnection({ permissions: ['mcp:connect', 'billing.send_invoice'] }),
    ],
    ['tool_server_disabled', 409, () => scene.changeServer({ enabled: true })],
    [
      'agent_outside_working_hours',
      403,
      () => scene.changeConnection({ workingHours: null, callsPerMinute: 1 }),
    ],
    ['skill_required', 409, () => undefined],
    ['rate_limited', 429, () => scene.changeConnection({ callsPerMinute: null })],
    ['skill_required', 409, () => scene.call('load_skill', { name: 'invoicing' })],
    ['invalid_arguments', 400, () => (args = { amount: 5 })],
    ['out_of_credit', 402, () => scene.changeConnection({ dailyCredits: 1 })],
    ['approval_required', 403, () => scene.changeConnection({ askBeforeWrites: false })],
  ];
  for (const [code, status, mend] of steps) {
    expect(await refusalOf(scene.call(SEND, args))).toMatchObject({ code, status });
    expect(scene.sent()).toEqual([]);
    await mend();
  }
  expect(jsonOf(await scene.call(SEND, args))).toEqual({ amount: 5 });
});

test.each(eras)('a blocked or disabled tool gets the same refusal on every path (%s)', async (era) => {
  const scene = await gateScene({ tools: [{ name: 'wipe all' }], connection: { askBeforeWrites: false } });
  const client = await scene.mcp({ era });
  const alias = (await client.listTools()).tools.at(-1)!.name;
  const id = 'mcp__billing__wipe all';
  const indirect = [
    async () =>
      errorOf(await client.callTool({ name: 'call_nova_operation', arguments: { operation_id: id } })),
    () => refusalOf(scene.call(id)),
    () =>
      refusalOf(
        scene.nova.nova.asPerson('connections.tryCall', { id: scene.connection.id, operationId: id }),
      ),
  ];

  await scene.changeServer({ allowedTools: [] });
  for (const name of [id, alias])
    expect((await protocolErrorOf(client.callTool({ name }))).code).toBe('operation_not_found');
  for (const attempt of indirect) expect((await attempt()).code).toBe('operation_not_found');

  await scene.changeServer({ allowedTools: null, enabled: false });
  for (const name of [id, alias])
    expect(errorOf(await client.callTool({ name })).code).toBe('tool_server_disabled');
  for (const attempt of indirect) expect((await attempt()).code).toBe('tool_server_disabled');
  expect(scene.sent()).toEqual([]);
});

describe('permissions', () => {
  test('reading and writing do not imply each other, and the missing one is named narrowly', async () => {
    const scene = await gateScene({ connection: { permissions: ['billing:write'], askBeforeWrites: false } });
    await scene.call(SEND);
    expect((await refusalOf(scene.call(LIST))).detail).toEqual({
      missing_permissions: ['billing.list_invoices'],
    });
    await scene.changeConnection({ permissions: ['*:read'] });
    await scene.call(LIST);
    expect((await refusalOf(scene.call(SEND))).detail).toEqual({
      missing_permissions: ['billing.send_invoice'],
    });
  });

  test('suggestions name only what is granted', async () => {
    const scene = await gateScene({ connection: { permissions: ['billing.send_invoice'] } });
    expect((await refusalOf(scene.call('mcp__billing__sent_invoice'))).detail.did_you_mean).toEqual([SEND]);
    expect((await refusalOf(scene.call('mcp__billing__list_invoicez'))).detail.did_you_mean).toEqual([]);
  });

  test('grants follow a renamed source, and a new source with the old name inherits nothing', async () => {
    const scene = await gateScene({ connection: { permissions: ['billing:read', 'billing.send_invoice'] } });
    const permissions = async () =>
      (await scene.nova.admin.connections.get({ id: scene.connection.id })).permissions;
    await scene.changeServer({ name: 'books' });
    await scene.nova.addServer('billing', scene.upstream.url);
    expect(await permissions()).toEqual(['books:read', 'books.send_invoice']);
    await scene.call('mcp__books__list_invoices');
    expect((await refusalOf(scene.call(LIST))).code).toBe('missing_permission');
    await scene.nova.admin.toolServers.delete({ id: scene.server.id });
    expect(await permissions()).toEqual([]);
  });

  test("the person's override decides what is read-only", async () => {
    const overrides = { list_invoices: { readOnly: false }, send_invoice: { readOnly: true } };
    const scene = await gateScene({ source: { overrides }, connection: { permissions: ['billing:read'] } });
    await scene.call(SEND);
    expect((await refusalOf(scene.call(LIST))).code).toBe('missing_permission');
  });

  test('a replaced token stops working, even for a call that is being held', async () => {
    const scene = await gateScene({ connection: { approvalWaitMs: 20_000 } });
    const held = refusalOf(scene.call(SEND));
    const { id } = await scene.nova.pendingApproval();
    const { token } = await scene.nova.admin.connections.rotate({ id: scene.connection.id });
    await scene.nova.admin.approvals.approve({ id });
    expect((await held).status).toBe(401);
    expect((await refusalOf(scene.call(LIST))).status).toBe(401);
    await scene.call(LIST, {}, token);
    expect(scene.sent()).toEqual(['list_invoices']);
  });
});

describe('working hours', () => {
  const evening = '2027-03-12T17:00:00Z';

  test('say when the assistant may act next, and whoami and help still answer', async () => {
    const scene = await gateScene({ at: evening, connection: { workingHours: officeHours } });
    const refusal = await refusalOf(scene.call(LIST));
    expect(refusal.detail).toEqual({ next_allowed_at: '2027-03-15T08:00:00.000Z' });
    expect(refusal.message).toMatch(/Monday,? 15 March 2027 at 09:00 \(Europe\/Berlin\)/);
    expect(jsonOf(await scene.call('whoami'))).toMatchObject({ inside_working_hours: false });
    expect(jsonOf(await scene.call('search_help', { query: 'working hours' })).count).toBeGreaterThan(0);
    scene.clock.set('2027-03-15T08:00:01Z');
    await scene.call(LIST);
  });

  test('reads-only lets reads through, and ask puts even an allowed read to the person', async () => {
    const scene = await gateScene({ at: evening, source: { approval: 'never' } });
    await scene.changeConnection({ workingHours: { ...officeHours, outside: 'reads-only' } });
    await scene.call(LIST);
    expect((await refusalOf(scene.call(SEND))).code).toBe('agent_outside_working_hours');
    await scene.changeConnection({ workingHours: { ...officeHours, outside: 'ask' } });
    expect((await refusalOf(scene.call(LIST))).detail.why).toBe('outside_hours');
  });

  test('one more hour counts from the end of the day, or from now once that has passed', async () => {
    const scene = await gateScene({ at: '2027-03-12T16:00:00Z', connection: { workingHours: officeHours } });
    const extend = () => scene.nova.admin.connections.extendHours({ id: scene.connection.id });
    expect((await extend()).hoursExtendedUntil).toBe('2027-03-12T17:30:00.000Z');
    expect((await extend()).hoursExtendedUntil).toBe('2027-03-12T18:30:00.000Z');
    scene.clock.set('2027-03-12T18:29:00Z');
    await scene.call(LIST);
    scene.clock.set('2027-03-12T20:00:00Z');
    expect((await refusalOf(scene.call(LIST))).code).toBe('agent_outside_working_hours');
    expect((await extend()).hoursExtendedUntil).toMatch(/^2027-03-12T21:00/);
    await scene.call(LIST);
    scene.clock.set('2027-03-12T03:00:00Z');
    expect((await refusalOf(scene.call(LIST))).code).toBe('agent_outside_working_hours');
  });

  test('are checked again after a wait', async () => {
    const scene = await gateScene({
      at: '2027-03-12T16:29:00Z',
      connection: { workingHours: officeHours, approvalWaitMs: 20_000 },
    });
    const held = refusalOf(scene.call(SEND));
    const { id } = await scene.nova.pendingApproval();
    scene.clock.jump(2 * MINUTE);
    await scene.nova.admin.approvals.approve({ id });
    expect((await held).code).toBe('agent_outside_working_hours');
    expect(scene.sent()).toEqual([]);
  });
});

describe('rate and credit', () => {
  test('a held call counts once against the rate, and the wait is never over a minute', async () => {
    const scene = await gateScene({ connection: { callsPerMinute: 1, approvalWaitMs: 20_000 } });
    const held = scene.call(SEND);
    await scene.nova.admin.approvals.approve({ id: (await scene.nova.pendingApproval()).id });
    await held;
    scene.clock.jump(-5 * HOUR);
    const { code, detail } = await refusalOf(scene.call(LIST));
    expect(code).toBe('rate_limited');
    expect(detail.retry_after_ms).toBeLessThanOrEqual(MINUTE);
    scene.clock.jump(detail.retry_after_ms);
    await scene.call(LIST);
  });

  test('writes spend credit until midnight in the zone of the working hours, across a restart', async () => {
    const allDay = {
      timeZone: 'Asia/Kathmandu',
      windows: [{ days: ['wed', 'thu'] as any, start: '00:00', end: '24:00' }],
    };
    const scene = await gateScene({
      source: { writeCost: 2 },
      connection: { dailyCredits: 5, askBeforeWrites: false, workingHours: allDay },
    });
    const outcomes = await Promise.allSettled([1, 2, 3, 4].map((amount) => scene.call(SEND, { amount })));
    expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(2);
    await scene.nova.restart();
    await scene.call(LIST);
    expect((await refusalOf(scene.call(SEND))).detail).toEqual({ resets_at: '2027-03-10T18:15:00.000Z' });
    expect(jsonOf(await scene.call('whoami')).credits_left).toBe(1);
    scene.clock.set('2027-03-10T18:15:01Z');
    await scene.call(SEND);
  });

  test('a write that could not be sent costs nothing', async () => {
    const scene = await gateScene({ connection: { dailyCredits: 1, askBeforeWrites: false } });
    await scene.upstream.close();
    await scene.nova.restart();
    expect(await refusalOf(scene.call(SEND))).toMatchObject({
      code: 'upstream_unavailable',
      detail: { may_have_run: false },
    });
    expect(jsonOf(await scene.call('whoami')).credits_left).toBe(1);
  });
});

test('pausing everything stops every assistant, answers a held call, and spares management', async () => {
  const scene = await gateScene({ connection: { approvalWaitMs: 20_000 } });
  const client = await scene.mcp();
  const held = client.callTool({ name: SEND });
  const { id } = await scene.nova.pendingApproval();
  await scene.nova.admin.settings.update({ paused: true });
  await scene.nova.admin.approvals.approve({ id });
  expect(errorOf(await held).code).toBe('connection_paused');
  expect(errorOf(await client.callTool({ name: LIST })).code).toBe('connection_paused');
  await scene.nova.admin.settings.update({ paused: false });
  await client.callTool({ name: SEND });
  expect(scene.sent()).toEqual(['send_invoice']);
});

test('JSON sent as a string is converted before the person sees it', async () => {
  const scene = await gateScene();
  await refusalOf(scene.call(SEND, { to: '12', amount: '12.5' }));
  expect((await scene.nova.pendingApproval()).arguments).toEqual({ to: '12', amount: 12.5 });
});

test('a loaded skill opens its gate for one session, and a missing one is a fault', async () => {
  const scene = await gateScene({ source: { requiredSkills: ['invoicing', 'absent'] } });
  await scene.nova.admin.skills.import({
    markdown: '\uFEFF---\r\nname: invoicing\r\ndescription: How we bill\r\n---\r\nCheck the amount.\r\n',
  });
  const [first, second] = [await scene.mcp(), await scene.mcp()];
  expect(jsonOf(await first.callTool({ name: 'load_skill', arguments: { name: 'invoicing' } })).content).toBe(
    'Check the amount.',
  );
  expect((await first.callTool({ name: LIST })).isError).toBeFalsy();
  expect(errorOf(await second.callTool({ name: LIST })).detail).toEqual({ skills: ['invoicing', 'absent'] });
  scene.clock.jump(8 * HOUR);
  expect(errorOf(await first.callTool({ name: LIST })).code).toBe('skill_required');
  const { faults } = await scene.nova.admin.toolServers.get({ id: scene.server.id });
  expect(faults).toEqual(['It requires the skill absent, which does not exist.']);
});

test('an argument named __proto__ is passed on like any other', async () => {
  const scene = await gateScene();
  await scene.call(LIST, JSON.parse('{"__proto__": {"a": 1}}'));
  const sent = scene.upstream.requests.find(({ message }) => message?.method === 'tools/call');
  expect(JSON.stringify(sent?.message.params.arguments)).toBe('{"__proto__":{"a":1}}');
});

test('a built-in that a pause stops leaves a row in the log', async () => {
  const scene = await gateScene({ connection: { paused: true } });
  await scene.call('whoami');
  await refusalOf(scene.call('find_operations', { query: 'invoice' }));
  expect((await scene.nova.admin.activity.list()).data).toMatchObject([
    { operationId: 'find_operations', errorCode: 'connection_paused' },
  ]);
});
