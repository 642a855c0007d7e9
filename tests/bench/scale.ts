/** Ten times the operations, activity rows or result size should take about ten times the time and memory. */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Store } from '../../electron/store/store.ts';
import { DAY, HOUR, MiB } from '../../shared/limits.ts';
import { medianMilliseconds, medianOf, millisecondsOf, report } from './gateway/measures.ts';
import { newFolder, startNova, startUpstream } from './gateway/programs.ts';
import { connectStreamable } from './gateway/wire.ts';

type Figures = Record<string, [value: number, unit: string]>;

const upstream = await startUpstream();

async function operations(count: number): Promise<Figures> {
  const server = `${upstream.url}/2025-11-25/${count}`;
  const loading = await medianOf(5, async () => {
    const fresh = await startNova();
    const time = await millisecondsOf(() => fresh.addServer('bench', server));
    await fresh.stop();
    return time;
  });
  const nova = await startNova();
  await nova.addServer('bench', server);
  const token = await nova.addToken({ toolLoading: 'full', maxListedTools: 100_000 });
  const wire = await connectStreamable(`${nova.url}/mcp`, '2026-07-28', token);
  const first = await millisecondsOf(async () =>
    assert.ok((await wire.ask('tools/list')).tools.length >= count),
  );
  // Nova lists the server once more as it connects, which is not what is being measured.
  await wire.ask('tools/call', { name: 'mcp__bench__echo', arguments: { message: 'Ready?' } });
  await sleep(5000);
  const call = await medianMilliseconds(300, () =>
    wire.ask('tools/call', { name: 'mcp__bench__echo', arguments: { message: 'Hello' } }),
  );
  const peak = nova.peakMegabytes();
  await nova.stop();
  return {
    'register and index': [loading, 'ms'],
    'first full list': [first, 'ms'],
    'one call': [call, 'ms'],
    'peak memory': [peak, 'MB'],
  };
}

/** Spread over the last week, and put straight into the database. */
function fillLog(dataDir: string, count: number) {
  const now = Date.now();
  const store = new Store({ dataDir, now });
  const { id: workspaceId } = store.workspaces.put({
    id: 'ws_bench',
    name: 'Personal',
    storeResults: true,
    createdAt: now,
  });
  store.saveSettings({ ...store.settings(), detailMegabytes: 1000 });
  const row = {
    workspaceId,
    connectionId: 'conn_bench',
    connectionName: 'Benchmark',
    operationId: 'mcp__bench__echo',
    sourceId: null,
    write: false,
  };
  const unset = {
    errorCode: null,
    missingPermissions: [],
    approvalId: null,
    approvedBy: null,
    argumentsUnchecked: false,
    sentKey: null,
    originalKey: null,
    sessionId: null,
    subject: null,
    ruleId: null,
    preview: null,
    uncertainUntil: null,
  };
  store.database.write(() => {
    for (let id = 1; id <= count; id++) {
      const createdAt = now - 7 * DAY * (1 - id / count);
      store.activity.save({
        ...row,
        ...unset,
        id,
        createdAt,
        outcome: id % 10 ? 'ok' : 'error',
        stage: 'delivered',
        durationMs: 1,
        arguments: `{"n":${id}}`,
        result: `Row ${id}.`,
      });
    }
  });
  store.close();
}

async function activity(count: number): Promise<Figures> {
  const dataDir = newFolder();
  fillLog(dataDir, count);
  const nova = await startNova(dataDir);
  const log = nova.admin().activity;
  const since = new Date(Date.now() - 7 * DAY).toISOString();
  const figures: Figures = {
    'a page': [await medianMilliseconds(9, () => log.list()), 'ms'],
    'search for the oldest': [
      await medianMilliseconds(3, async () =>
        assert.equal((await log.list({ query: 'Row 1.' })).data.length, 1),
      ),
      'ms',
    ],
    'chart of all': [
      await medianMilliseconds(3, () => log.chart({ since, bucketMs: HOUR, buckets: 169 })),
      'ms',
    ],
    'peak memory': [nova.peakMegabytes(), 'MB'],
  };
  await nova.stop();
  return figures;
}

async function result(megabytes: number): Promise<Figures> {
  const nova = await startNova();
  await nova.addServer('bench', `${upstream.url}/2025-11-25/2`);
  const wire = await connectStreamable(`${nova.url}/mcp`, '2026-07-28', await nova.addToken());
  const call = (repeat: number) =>
    wire.ask('tools/call', { name: 'mcp__bench__echo', arguments: { message: 'sixteen letters ', repeat } });
  await call(10_000);
  const time = await medianMilliseconds(3, async () =>
    assert.equal((await call((megabytes * MiB) / 16))._meta['nova/overflow'].bytes, megabytes * MiB),
  );
  const peak = nova.peakMegabytes();
  await nova.stop();
  return { call: [time, 'ms'], 'peak memory': [peak, 'MB'] };
}

for (const [what, measure, size] of [
  ['operations', operations, 3200],
  ['log rows', activity, 100_000],
  ['MiB result', result, 5],
] as const) {
  const [small, large] = [await measure(size), await measure(10 * size)];
  for (const [name, [value, unit]] of Object.entries(large)) {
    report(
      `${(10 * size).toLocaleString('en')} ${what}: ${name}`,
      unit,
      value,
      ['a tenth', small[name]![0]],
      { atMost: 12 },
    );
  }
}
process.exit();
