import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { HOUR } from '../../shared/limits.ts';
import { gateScene, refusalOf, startReceiver } from '../support/gate-scene.ts';

const SEND = 'mcp__billing__send_invoice';

describe('standing rules', () => {
  test('one made from a prompt covers matching calls of that assistant until it expires', async () => {
    const scene = await gateScene({ connection: { approvalWaitMs: 20_000 } });
    const held = scene.call(SEND, { amount: 500 });
    const { id } = await scene.nova.pendingApproval();
    const rule = {
      conditions: [{ argument: 'amount', test: 'below' as const, value: 100 }],
      expiresAt: '2027-03-10T11:00:00Z',
    };
    await scene.nova.admin.approvals.approve({ id, rule });
    await held;
    await scene.changeConnection({ approvalWaitMs: 0 });

    await scene.call(SEND, { amount: 99 });
    expect((await scene.nova.admin.activity.list()).data[0]?.approvedBy).toBe('rule');
    const other = await scene.nova.addConnection({ approvalWaitMs: 0 });
    const uncovered = [
      scene.call(SEND, { amount: 100 }),
      scene.call(SEND),
      scene.call('void_invoice', { amount: 1 }),
      scene.call(SEND, { amount: 1 }, other.token),
    ];
    for (const { code } of await Promise.all(uncovered.map(refusalOf)))
      expect(code).toBe('approval_required');
    scene.clock.jump(HOUR);
    expect((await refusalOf(scene.call(SEND, { amount: 99 }))).code).toBe('approval_required');
  });

  test('waive once but never always, and end when revoked', async () => {
    const scene = await gateScene({ source: { approval: 'once' } });
    const rule = await scene.nova.admin.rules.create({
      connectionId: scene.connection.id,
      operationIds: [SEND],
    });
    await scene.call(SEND);
    await scene.changeServer({ approval: 'always' });
    const { approval_id: id } = (await refusalOf(scene.call(SEND))).detail;
    expect((await refusalOf(scene.nova.admin.approvals.approve({ id, rule: {} }))).detail.field).toBe('rule');
    await scene.changeServer({ approval: 'once' });
    await scene.nova.admin.rules.delete({ id: rule.id });
    expect((await refusalOf(scene.call(SEND))).code).toBe('approval_required');
  });

  test('a call that a new rule lets through withdraws its own pending request', async () => {
    const scene = await gateScene();
    const { approval_id: id } = (await refusalOf(scene.call(SEND))).detail;
    await scene.nova.admin.rules.create({ connectionId: scene.connection.id, operationIds: [SEND] });
    await scene.call(SEND);
    expect((await scene.nova.admin.approvals.get({ id })).status).toBe('void');
  });
});

describe('the approval hook', () => {
  async function hookScene(answer: Parameters<typeof startReceiver>[0], timeoutMs?: number) {
    const [scene, receiver] = await Promise.all([
      gateScene({ at: new Date().toISOString() }),
      startReceiver(answer),
    ]);
    const hook = await scene.nova.admin.webhooks.create({
      url: receiver.url,
      allowPrivateNetwork: true,
      timeoutMs,
    });
    await scene.changeConnection({ approvalHookId: hook.id });
    return { ...scene, receiver, hook };
  }

  test('is signed, and can allow or deny', async () => {
    const scene = await hookScene(({ data }) => ({
      body: data.arguments.amount < 100 ? { decision: 'allow' } : { decision: 'deny', reason: 'Too much' },
    }));
    await scene.call(SEND, { amount: 5 });
    expect(await refusalOf(scene.call(SEND, { amount: 500 }))).toMatchObject({
      code: 'approval_denied',
      detail: { reason: 'Too much' },
    });
    const { body, headers } = scene.receiver.received[0]!;
    expect(
      new Webhook(scene.hook.signingSecret).verify(body, headers as Record<string, string>),
    ).toMatchObject({
      type: 'approval.requested',
      data: { operationId: SEND, arguments: { amount: 5 } },
    });
    expect(await scene.nova.admin.webhooks.get({ id: scene.hook.id })).not.toHaveProperty('signingSecret');
    expect((await refusalOf(scene.nova.admin.webhooks.delete({ id: scene.hook.id }))).code).toBe(
      'webhook_in_use',
    );
    expect(scene.sent()).toEqual(['send_invoice']);
  });

  test.each([
    ['says ask', { body: { decision: 'ask' } }],
    ['fails', { status: 500, body: { decision: 'allow' } }],
    ['answers nonsense', { body: { decision: 'ALLOW' } }],
    ['times out', undefined],
  ])('leaves it to the person when it %s', async (_name, reply) => {
    const scene = await hookScene(() => reply, 300);
    expect((await refusalOf(scene.call(SEND))).code).toBe('approval_required');
  });

  test('is asked about each of the identical calls that wait together, since its yes merges nothing', async () => {
    const released = Promise.withResolvers<void>();
    const scene = await hookScene(() => ({ body: { decision: 'allow' }, after: released.promise }), 30_000);
    await scene.call('list_invoices');
    const calls = [scene.call(SEND), scene.call(SEND), scene.call(SEND)];
    await expect
      .poll(async () => (await scene.nova.admin.activity.list()).data.length, { timeout: 10_000 })
      .toBe(4);
    released.resolve();
    await Promise.all(calls);
    expect(scene.receiver.received).toHaveLength(3);
    expect(scene.sent()).toEqual(['list_invoices', 'send_invoice', 'send_invoice', 'send_invoice']);
    const { data } = await scene.nova.admin.activity.list();
    expect(data.filter(({ write, approvedBy }) => write && approvedBy === 'hook')).toHaveLength(3);
  });

  test("is asked again on a `once` source, which remembers only the person's yes", async () => {
    const scene = await hookScene(() => ({ body: { decision: 'allow' } }));
    await scene.changeServer({ approval: 'once' });
    await scene.call(SEND);
    await scene.call(SEND);
    expect(scene.receiver.received).toHaveLength(2);
  });

  test('is not asked where only the person may answer', async () => {
    const scene = await hookScene(() => ({ body: { decision: 'allow' } }));
    await scene.replaceTools([{ name: 'send_invoice', description: 'Now different.' }]);
    expect((await refusalOf(scene.call(SEND))).detail.why).toBe('changed_tool');
    expect(scene.receiver.received).toEqual([]);
  });
});
