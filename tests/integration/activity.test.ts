import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { listAll } from '../../shared/client/client.ts';
import { DAY, HOUR, MiB } from '../../shared/limits.ts';
import { billingTools, gateScene, refusalOf } from '../support/gate-scene.ts';

type Scene = Awaited<ReturnType<typeof gateScene>>;

/** Logs finished reads directly, for sizes that would take long to call. */
function logReads({ nova, connection }: Scene, count: number, text: (index: number) => string) {
  const { activity, store } = nova.gateway;
  const record = store.connections.get(connection.id)!;
  for (let index = 0; index < count; index++) {
    activity.finish(activity.open(record, 'mcp__billing__list_invoices', { index }), {
      content: [{ type: 'text', text: text(index) }],
    });
  }
  activity.flush();
}

test('a running call is marked as held only while it waits for approval', async () => {
  const answer = Promise.withResolvers<{ content: [] }>();
  const scene = await gateScene({
    tools: [{ name: 'send_invoice', run: () => answer.promise }],
    connection: { approvalWaitMs: 45_000 },
  });
  const { activity, approvals } = scene.nova.admin;
  const newest = async () => (await activity.list()).data[0];
  const pending = () =>
    vi.waitUntil(async () => (await approvals.list({ status: 'pending' })).data[0], 20_000);

  const denied = refusalOf(scene.call('send_invoice', { amount: 1 }));
  await approvals.deny({ id: (await pending()).id });
  await denied;
  expect(await newest()).toMatchObject({ outcome: 'refused', held: false });

  const approved = scene.call('send_invoice', { amount: 2 });
  const { id } = await pending();
  expect(await newest()).toMatchObject({ outcome: 'running', held: true });
  await approvals.approve({ id });
  await vi.waitUntil(() => scene.sent().length, 20_000);
  expect(await newest()).toMatchObject({ outcome: 'running', held: false });
  answer.resolve({ content: [] });
  await approved;
});

test('every call and refusal is a row that can be filtered, searched and charted', async () => {
  const tools = [
    ...billingTools,
    { name: 'broken', readOnly: true, run: () => ({ isError: true, content: [] }) },
  ];
  const scene = await gateScene({
    tools,
    connection: { permissions: ['billing:read', 'billing.send_invoice'] },
  });
  const { activity, approvals } = scene.nova.admin;
  await scene.call('list_invoices', { note: '100% paid' });
  await scene.call('broken');
  await refusalOf(scene.call('mcp__billing__void_invoice'));
  scene.clock.jump(HOUR);
  await approvals.approve({ id: (await refusalOf(scene.call('send_invoice'))).detail.approval_id });
  await scene.call('send_invoice');

  expect((await activity.list()).data).toMatchObject([
    {
      operationId: 'mcp__billing__send_invoice',
      outcome: 'ok',
      approvedBy: 'admin key',
      write: true,
      durationMs: expect.any(Number),
    },
    { outcome: 'refused', errorCode: 'approval_required' },
    { outcome: 'refused', errorCode: 'missing_permission', missingPermissions: ['billing.void_invoice'] },
    { outcome: 'error' },
    {
      outcome: 'ok',
      connectionId: scene.connection.id,
      arguments: '{"note":"100% paid"}',
      result: '{"note":"100% paid"}',
    },
  ]);
  const count = async (filter: object) => (await activity.list(filter)).data.length;
  const filters = [
    { outcome: 'refused' },
    { query: '%' },
    { query: 'VOID' },
    { query: "' OR 1 --" },
    { source: 'billing' },
    { source: 'other' },
    { since: '2027-03-10T11:00:00Z' },
  ];
  expect(await Promise.all(filters.map(count))).toEqual([2, 1, 1, 0, 5, 0, 2]);
  const { buckets } = await activity.chart({ since: '2027-03-10T10:00:00Z', bucketMs: HOUR, buckets: 3 });
  expect(buckets.map(({ counts }) => counts)).toEqual([
    { ok: 1, error: 1, refused: 1 },
    { ok: 1, refused: 1 },
    {},
  ]);
});

test('a search reaches far back, and paging gives each row once', async () => {
  const scene = await gateScene();
  logReads(scene, 5000, (index) => (index % 40 === 0 ? 'needle' : 'hay'));
  const found = await listAll(scene.nova.admin.activity.list, { query: 'needle' });
  expect(found.map((row) => JSON.parse(row.arguments!).index)).toEqual(
    Array.from({ length: 125 }, (_, step) => 4960 - 40 * step),
  );
  const { buckets } = await scene.nova.admin.activity.chart({
    since: '2027-03-10T00:00:00Z',
    bucketMs: DAY,
    buckets: 1,
  });
  expect(buckets[0]?.counts).toEqual({ ok: 5000 });
  const lines = (await Array.fromAsync((await scene.nova.admin.activity.export({ format: 'jsonl' })).chunks))
    .join('')
    .trim()
    .split('\n');
  expect(new Set(lines.map((line) => JSON.parse(line).id)).size).toBe(5000);
});

test('exported cells stay text in a spreadsheet', async () => {
  const scene = await gateScene({
    tools: [{ name: 'echo', readOnly: true, run: ({ text }) => text }],
    connection: { name: '@team' },
  });
  for (const text of ['=1+1', '-2;=3', 'two\n"lines"']) await scene.call('echo', { text });
  const csv = (await Array.fromAsync((await scene.nova.admin.activity.export()).chunks)).join('');
  for (const cell of [`"'@team"`, `"'=1+1"`, `"'-2;=3"`, `"two\n""lines"""`])
    expect(csv).toContain(`,${cell},`);
});

test('details go after thirty days, and the compact row of a write after two years', async () => {
  const scene = await gateScene({ connection: { askBeforeWrites: false } });
  await scene.call('list_invoices');
  await scene.call('send_invoice', { amount: 5 });
  const after = async (days: number) => {
    scene.clock.jump(days * DAY);
    await scene.nova.gateway.housekeeping.prune();
    return (await scene.nova.admin.activity.list()).data;
  };
  expect(await after(29)).toHaveLength(2);
  expect(await after(2)).toMatchObject([
    { operationId: 'mcp__billing__send_invoice', outcome: 'ok', arguments: null, result: null },
  ]);
  expect(await after(700)).toEqual([]);
});

test('details are bounded by size, and the space comes back', async () => {
  const scene = await gateScene();
  const size = async () => {
    await scene.nova.restart();
    return statSync(join(scene.nova.dataDir, 'nova.db')).size;
  };
  logReads(scene, 2000, () => 'x'.repeat(100_000));
  expect(await size()).toBeGreaterThan(15 * MiB);
  await scene.nova.admin.settings.update({ detailMegabytes: 1 });
  expect(await size()).toBeLessThan(2 * MiB);
  logReads(scene, 500, () => 'x'.repeat(100_000));
  await expect.poll(() => scene.nova.gateway.store.activity.detailBytes()).toBeLessThanOrEqual(MiB);
  expect((await scene.nova.admin.activity.list()).data[0]?.arguments).toBe('{"index":499}');
});

test('a call is shown under, and found by, the name that the prompt gave it', async () => {
  const tools = [
    { name: 'listInvoices', readOnly: true },
    { name: 'rpt_04', title: 'Yearly report', readOnly: true },
  ];
  const { nova, call } = await gateScene({ tools });
  for (const { name } of tools) await call(name);
  const find = async (query: string) => (await nova.admin.activity.list({ query })).data;
  expect(await find('yearly rep')).toMatchObject([
    { operationId: 'mcp__billing__rpt_04', title: 'Yearly report' },
  ]);
  expect(await find('List invoices')).toMatchObject([
    { operationId: 'mcp__billing__listInvoices', title: null },
  ]);
});

test("a refused call names its missing permission under the source's current name", async () => {
  const { nova, upstream, server, call, changeServer, changeConnection } = await gateScene({
    tools: [{ name: 'list_invoices', title: 'Invoices', readOnly: true }],
    connection: { permissions: ['mcp:connect'] },
  });
  await refusalOf(call('mcp__billing__list_invoices'));
  await changeServer({ name: 'books' });
  await nova.addServer('billing', upstream.url);
  const [row] = (await nova.admin.activity.list()).data;
  expect(row).toMatchObject({ title: 'Invoices', missingPermissions: ['books.list_invoices'] });
  await changeConnection({ permissions: ['mcp:connect', ...row!.missingPermissions] });
  await call('mcp__books__list_invoices');

  await nova.admin.toolServers.delete({ id: server.id });
  expect((await nova.admin.activity.get({ id: row!.id })).missingPermissions).toEqual([]);
});
