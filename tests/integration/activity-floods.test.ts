import { statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { databaseFile } from '../../electron/store/backups.ts';
import { listAll } from '../../shared/client/client.ts';
import { NovaError } from '../../shared/errors.ts';
import { DAY, KiB, limits, MiB } from '../../shared/limits.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';

interface Flood {
  count: number;
  argumentBytes?: number;
  name?: string;
  write?: boolean;
  ending?: 'answered' | 'refused' | 'running';
}

/** A log of 1 MB, in which one assistant has a history and another is about to flood it. */
async function setUp() {
  const scene = await gateScene({ connection: { askBeforeWrites: false } });
  const { nova, call, connection } = scene;
  await nova.admin.settings.update({ detailMegabytes: 1 });
  await call('list_invoices');
  await call('send_invoice', { amount: 5 });
  const flooder = await nova.addConnection({ name: 'Flooder', paused: true });

  /** Logs calls directly, for numbers that would take long to make. */
  async function log(connectionId: string, flood: Flood) {
    const {
      count,
      argumentBytes = 0,
      name = 'mcp__billing__any',
      write = false,
      ending = 'answered',
    } = flood;
    const { activity, store } = nova.gateway;
    for (let index = 0; index < count; index++) {
      const entry = activity.open(store.connections.get(connectionId)!, name, {
        text: 'x'.repeat(argumentBytes),
      });
      entry.write = write;
      if (ending === 'refused') activity.fail(entry, new NovaError('invalid_request_error', 'No.'));
      if (ending === 'answered') activity.finish(entry, { content: [] });
      if (index % 100 > 0) continue;
      activity.flush();
      await nextTurn();
    }
    activity.flush();
    await expect.poll(() => store.activity.detailBytes()).toBeLessThanOrEqual(MiB);
  }
  const history = () => listAll(nova.admin.activity.list, { connectionId: connection.id });
  return { ...scene, flooder, log, history };
}

test("a paused assistant's refused calls leave another's history whole, and its calls answered", async () => {
  const { nova, call, flooder, history } = await setUp();
  const before = await history();
  const text = 'x'.repeat(8 * KiB);
  for (let round = 0; round < 10; round++) {
    const refusals = Array.from({ length: 30 }, () =>
      refusalOf(call('send_invoice', { text }, flooder.token)),
    );
    await Promise.all([...refusals, call('list_invoices', { round })]);
  }
  await expect.poll(() => nova.gateway.store.activity.detailBytes()).toBeLessThanOrEqual(MiB);
  const after = await history();
  expect(after.slice(10)).toEqual(before);
  expect(after.filter((row) => row.arguments !== null)).toHaveLength(12);
});

test.each<[string, Flood]>([
  ['large reads', { count: 1000, argumentBytes: 8 * KiB }],
  ['tiny reads', { count: 15_000 }],
  ['unknown tools with long names', { count: 5000, name: 'n'.repeat(KiB), ending: 'refused' }],
  ['large writes', { count: 1000, argumentBytes: 8 * KiB, write: true }],
])('a flood of %s crowds out only its own, and the file stays small', async (_what, flood) => {
  const { nova, flooder, log, history } = await setUp();
  const before = await history();
  await log(flooder.id, flood);
  expect(await history()).toEqual(before);
  expect((await nova.admin.activity.list({ limit: 1 })).data).toMatchObject([
    { connectionId: flooder.id, arguments: expect.any(String) },
  ]);
  await nova.restart();
  expect(statSync(databaseFile(nova.dataDir)).size).toBeLessThan(3 * MiB);
});

test('calls that are still running push nothing out, also once a restart has ended them', async () => {
  const { nova, flooder, log, history } = await setUp();
  const before = await history();
  await log(flooder.id, { count: 250, argumentBytes: 8 * KiB, ending: 'running' });
  await nova.restart();
  await nova.gateway.housekeeping.round();
  expect(await history()).toEqual(before);
  expect((await listAll(nova.admin.activity.list, { connectionId: flooder.id })).length).toBeLessThan(130);
});

test('a long history that fills most of the log outlasts a flood, and can go on growing after it', async () => {
  const { clock, connection, flooder, log, history } = await setUp();
  const workForDays = async (days: number) => {
    for (let day = 0; day < days; day++) {
      await log(connection.id, { count: 5, argumentBytes: 7 * KiB });
      clock.jump(DAY);
    }
  };
  await workForDays(18);
  await log(flooder.id, { count: 500, argumentBytes: 8 * KiB });
  await workForDays(6);
  expect((await history()).filter((row) => row.arguments !== null)).toHaveLength(2 + 24 * 5);
});

test('refused writes are bounded in number, and push out no record of a write that was sent', async () => {
  const { nova, connection, log } = await setUp();
  await log(connection.id, {
    count: limits.unsentChangesPerConnection + 1000,
    write: true,
    ending: 'refused',
  });
  await nova.admin.settings.update({ detailMegabytes: 0 });
  const { buckets } = await nova.admin.activity.chart({
    since: '2027-03-10T00:00:00Z',
    bucketMs: DAY,
    buckets: 1,
  });
  expect(buckets[0]!.counts).toEqual({ ok: 1, refused: limits.unsentChangesPerConnection });
});
