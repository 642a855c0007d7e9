import { expect, test } from 'vitest';
import type { InputOf } from '../../shared/contract/routes.ts';
import { MiB } from '../../shared/limits.ts';
import { billingTools, gateScene, refusalOf, type SceneOptions } from '../support/gate-scene.ts';

async function trialScene(options?: SceneOptions) {
  const scene = await gateScene(options);
  return {
    ...scene,
    attempt: (name: string, input: Omit<InputOf<'operations.try'>, 'id'> = {}) =>
      scene.nova.nova.asPerson('operations.try', { id: `mcp__billing__${name}`, ...input }),
    log: async () => (await scene.nova.admin.activity.list({})).data,
  };
}

test('the person tries a read with no assistant, and only its log row remains', async () => {
  const { nova, connection, attempt, log, changeServer } = await trialScene();
  await nova.admin.connections.delete({ id: connection.id });
  await nova.admin.skills.create({ name: 'billing', description: 'How to bill.', content: 'Carefully.' });
  await changeServer({ requiredSkills: 'billing' });
  const { content } = await attempt('list_invoices', { arguments: { year: 2027 } });
  expect(content).toEqual([{ type: 'text', text: '{"year":2027}' }]);
  expect(await log()).toMatchObject([{ connectionName: 'Try it', outcome: 'ok', stage: 'delivered' }]);
  expect((await nova.admin.connections.list({})).data).toEqual([]);
});

test('their write needs a yes to the very question that Nova has, and opens no request', async () => {
  const { nova, attempt, sent, replaceTools } = await trialScene();
  expect((await refusalOf(attempt('send_invoice'))).detail).toEqual({ why: 'write' });
  await attempt('send_invoice', { yesTo: 'write' });
  await replaceTools(billingTools.map((tool) => ({ ...tool, description: 'Reworded.' })));
  expect((await refusalOf(attempt('send_invoice', { yesTo: 'write' }))).detail).toEqual({
    why: 'changed_tool',
  });
  expect([sent(), (await nova.admin.approvals.list({})).data]).toEqual([['send_invoice'], []]);
});

test('a write of theirs that got no answer is not repeated without a warning', async () => {
  const tools = [{ name: 'pay', run: () => new Promise(() => {}) }];
  const { attempt, sent } = await trialScene({ tools, source: { requestTimeoutMs: 1000 } });
  expect((await refusalOf(attempt('pay', { yesTo: 'write' }))).code).toBe('upstream_timeout');
  expect((await refusalOf(attempt('pay', { yesTo: 'write' }))).detail).toEqual({ why: 'uncertain_write' });
  expect(sent()).toEqual(['pay']);
});

test('a block, a pause, a source that is off and a workspace hold for them too', async () => {
  const { nova, attempt, sent, changeServer } = await trialScene({
    source: { blockedTools: ['void_invoice'] },
  });
  const codeOf = async (name: string) => (await refusalOf(attempt(name, { yesTo: 'write' }))).code;
  expect(await codeOf('void_invoice')).toBe('operation_not_found');
  const other = await nova.admin.workspaces.create({ name: 'Other' });
  const elsewhere = nova.nova.asPerson('operations.try', { id: 'mcp__billing__list_invoices' }, other.id);
  expect((await refusalOf(elsewhere)).code).toBe('operation_not_found');
  await changeServer({ enabled: false });
  expect(await codeOf('list_invoices')).toBe('tool_server_disabled');
  await nova.admin.settings.update({ paused: true });
  expect(await codeOf('list_invoices')).toBe('connection_paused');
  expect(sent()).toEqual([]);
});

test("a try as an assistant keeps that one's terms, and is not passed off as its own call", async () => {
  const { nova, connection, attempt, log, sent, changeConnection } = await trialScene();
  const answer = attempt('send_invoice', { connectionId: connection.id, yesTo: 'write' });
  const { id, connectionName } = await nova.pendingApproval();
  expect(connectionName).toBe('Try it, as Assistant');
  expect(sent()).toEqual([]);
  await nova.admin.approvals.approve({ id });
  await answer;
  expect(await log()).toMatchObject([{ connectionName: 'Try it, as Assistant', outcome: 'ok' }]);

  await changeConnection({ permissions: ['mcp:connect'] });
  const refusal = await refusalOf(attempt('list_invoices', { connectionId: connection.id }));
  expect(refusal.code).toBe('missing_permission');
});

test("a yes to a try as an assistant is not remembered for that assistant's session", async () => {
  const { nova, connection, attempt, call } = await trialScene({ source: { approval: 'once' } });
  const answer = attempt('list_invoices', { connectionId: connection.id });
  await nova.admin.approvals.approve(await nova.pendingApproval().then(({ id }) => ({ id })));
  await answer;
  expect((await refusalOf(call('list_invoices'))).code).toBe('approval_required');
});

test("a try and the assistant's identical call are decided apart", async () => {
  const { nova, connection, attempt, call, sent } = await trialScene();
  const denied = refusalOf(attempt('send_invoice', { connectionId: connection.id }));
  await nova.admin.approvals.deny({ id: (await nova.pendingApproval()).id });
  expect((await denied).code).toBe('approval_denied');

  const asked = await refusalOf(call('send_invoice'));
  expect(asked.code).toBe('approval_required');
  await nova.admin.approvals.approve({ id: (await nova.pendingApproval()).id });

  const again = attempt('send_invoice', { connectionId: connection.id });
  const { id } = await nova.pendingApproval();
  expect(sent()).toEqual([]);
  await nova.admin.approvals.approve({ id });
  await again;
  await call('send_invoice');
  expect(sent()).toHaveLength(2);
});

test("a try that still waits is withdrawn by a restart, and an assistant's request is not", async () => {
  const { nova, connection, attempt, call } = await trialScene();
  attempt('send_invoice', { connectionId: connection.id }).catch(() => {});
  await nova.pendingApproval();
  await refusalOf(call('send_invoice'));
  await nova.restart();
  expect((await nova.admin.approvals.list({})).data).toMatchObject([
    { connectionName: 'Assistant', status: 'pending' },
    { connectionName: 'Try it, as Assistant', status: 'void' },
  ]);
});

test('a long result is cut for the window, with no words for a model', async () => {
  const { attempt } = await trialScene({
    tools: [{ name: 'dump', readOnly: true, run: () => 'x'.repeat(MiB) }],
  });
  expect(await attempt('dump')).toMatchObject({
    shortened: true,
    content: [{ text: expect.stringMatching(/^x+…$/) }],
  });
});
