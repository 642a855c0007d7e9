import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { databaseFile, listBackups } from '../../electron/store/backups.ts';
import { DAY, HOUR } from '../../shared/limits.ts';
import { billingTools, gateScene, refusalOf } from '../support/gate-scene.ts';

const YEAR = 365 * DAY;

/** A Nova that has one of everything that it deletes by age. */
async function setUp() {
  const scene = await gateScene({
    tools: [...billingTools, { name: 'report', readOnly: true, run: () => 'x'.repeat(500_000) }],
    source: { asyncTools: ['report'] },
  });
  const { nova, clock, call, connection } = scene;
  const ask = async (amount: number) =>
    (await refusalOf(call('send_invoice', { amount }))).detail.approval_id as string;
  const report = async () => call('get_job', { job_id: (await call('report')).job_id });
  await nova.admin.approvals.approve({ id: await ask(1) });
  await call('send_invoice', { amount: 1 });
  await ask(2);
  await report();
  await nova.admin.rules.create({
    connectionId: connection.id,
    operationIds: ['mcp__billing__void_invoice'],
    expiresAt: new Date(clock.now() + 200 * DAY).toISOString(),
  });
  const round = () => nova.gateway.housekeeping.round();
  await round();
  return {
    ...scene,
    ask,
    report,
    round,
    rows: async () => (await nova.admin.activity.list()).data,
    everything: async () => ({
      log: (await nova.admin.activity.list()).data,
      approvals: (await nova.admin.approvals.list()).data,
      rules: (await nova.admin.rules.list()).data,
      jobs: nova.gateway.store.jobs.all().map(({ id }) => id),
      results: readdirSync(join(nova.dataDir, 'results')),
    }),
    async passDays(days: number) {
      for (let day = 0; day < days; day++) {
        clock.jump(DAY);
        await round();
      }
    },
  };
}

describe.each([
  ['three years ahead', 3 * YEAR],
  ['two months ahead', 60 * DAY],
  ['twenty years behind', -20 * YEAR],
])('a clock that is %s', (_how, error) => {
  test.each(['at a start', 'while Nova runs'])('%s, and for hours, loses nothing', async (when) => {
    const { nova, clock, round, everything } = await setUp();
    const before = await everything();
    expect(Object.values(before).map(({ length }) => length > 0)).not.toContain(false);
    const setClock = async (ms: number) => {
      clock.jump(ms);
      if (when === 'at a start') await nova.restart();
      else nova.nova.wake();
    };

    await setClock(error);
    for (let hours = 0; hours < 9; hours += 3) {
      await round();
      await nova.admin.settings.update({ writeDays: 731 });
      await nova.restart();
      clock.jump(3 * HOUR);
    }
    await setClock(-error);
    await round();
    expect(await everything()).toEqual(before);
  });

  test('leaves rows that are kept for the usual time, and no backup that counts as the latest', async () => {
    const { nova, clock, call, round, rows, passDays } = await setUp();
    clock.jump(error);
    await nova.restart();
    await call('list_invoices');
    await round();
    clock.jump(-error);
    await nova.restart();
    await nova.addConnection({ name: 'Later' });
    await round();
    expect(Math.abs(listBackups(nova.dataDir)[0]!.takenAt - clock.now())).toBeLessThan(HOUR);

    await passDays(29);
    expect((await rows())[0]).toMatchObject({ operationId: 'mcp__billing__list_invoices', arguments: '{}' });
    await passDays(2);
    expect((await rows()).filter((row) => row.arguments !== null)).toEqual([]);
    expect(listBackups(nova.dataDir).map(({ takenAt }) => Math.round((clock.now() - takenAt) / DAY))).toEqual(
      [0, 1, 2],
    );
  });
});

test('the backup that is offered is the last one taken, whatever date the others bear', async () => {
  const { nova, clock, round } = await setUp();
  for (const years of [3, 1, 1, -5]) {
    clock.jump(years * YEAR);
    await nova.addConnection({ name: `After ${years}` });
    await round();
  }
  await nova.nova.close();
  writeFileSync(databaseFile(nova.dataDir), 'Damaged'.repeat(100));
  await nova.start();
  await nova.restart({ restoreBackup: nova.nova.overview().recovery!.backup!.file });
  expect((await nova.admin.connections.list()).data.map(({ name }) => name)).toContain('After -5');
});

test('one wrong year does not bear out another', async () => {
  const { clock, round, everything } = await setUp();
  const before = await everything();
  for (const years of [1, 2, -20, 25, -8]) {
    clock.jump(years * YEAR);
    await round();
  }
  expect(await everything()).toEqual(before);
});

test('what was denied or stored while the clock was ahead does not stand for years', async () => {
  const { nova, clock, call, ask, report, round, everything } = await setUp();
  const { jobs, results } = await everything();
  clock.jump(3 * YEAR);
  await nova.admin.approvals.deny({ id: await ask(3) });
  await report();
  clock.jump(-3 * YEAR);
  await round();
  expect((await refusalOf(call('send_invoice', { amount: 3 }))).code).toBe('approval_required');
  expect(await everything()).toMatchObject({ jobs, results });
});

test('after months away, the old details go in three days and the new ones stay', async () => {
  const { nova, clock, call, round, everything, passDays } = await setUp();
  clock.jump(210 * DAY);
  await nova.restart();
  await call('list_invoices');
  await round();
  expect((await nova.admin.approvals.list({ status: 'pending' })).data).toEqual([]);
  await passDays(3);
  const { log, ...others } = await everything();
  expect(log.filter((row) => row.arguments !== null)).toMatchObject([
    { operationId: 'mcp__billing__list_invoices' },
  ]);
  expect(others).toMatchObject({ rules: [], jobs: [], results: [] });
  expect(others.approvals.filter(({ status }) => status !== 'expired')).toEqual([]);
});

test('retention keeps working for a person who starts Nova once a month', async () => {
  const { nova, clock, round, rows } = await setUp();
  for (let month = 0; month < 2; month++) {
    clock.jump(31 * DAY);
    await nova.restart();
    await round();
  }
  expect((await rows()).filter((row) => row.arguments !== null)).toEqual([]);
});

test('changes that are kept for a day go after a day, though details are kept for thirty', async () => {
  const { nova, everything, passDays } = await setUp();
  await nova.admin.settings.update({ writeDays: 1, detailDays: 30 });
  nova.gateway.approvals.withdraw(() => true);
  await passDays(2);
  expect(await everything()).toMatchObject({ log: [{ operationId: 'mcp__billing__report' }], approvals: [] });
});
