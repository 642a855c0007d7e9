import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { describe, expect, test, vi } from 'vitest';
import { SourceSender } from '../../electron/gateway/gate/sender.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';
import type { TestNova } from '../support/nova.ts';

type Scene = Awaited<ReturnType<typeof gateScene>>;

const unasked = { askBeforeWrites: false };

/** Acts once the next call has passed the gate. Whatever needs no socket is done before that call's commit. */
function beforeNextCommit(act: (cancel: () => void) => unknown) {
  return new Promise((resolve) => {
    const spy = vi.spyOn(SourceSender.prototype, 'sendCall');
    spy.mockImplementation(function (this: SourceSender, call, clearance, sending) {
      spy.mockRestore();
      const cancelling = new AbortController();
      const caller = { ...sending.caller, signal: cancelling.signal };
      const result = this.sendCall(call, clearance, { ...sending, caller });
      resolve(act(() => cancelling.abort()));
      return result;
    });
  });
}

/** As the next start would find them after a crash. */
function writesOnDisk({ dataDir }: TestNova) {
  const sqlite = new Sqlite(join(dataDir, 'nova.db'), { readonly: true });
  const ids = sqlite.prepare('SELECT id FROM activity WHERE sent_key IS NOT NULL').pluck().all();
  sqlite.close();
  return ids.length;
}

const setWritable = ({ gateway }: TestNova, isWritable: boolean) =>
  gateway.store.database.read((sqlite) => sqlite.pragma(`query_only = ${Number(!isWritable)}`));

describe('a write that spends no yes and no credit', () => {
  test('is on the disk before its source gets it', async () => {
    const found: number[] = [];
    const tools = [{ name: 'pay', run: () => String(found.push(writesOnDisk(nova))) }];
    const { nova, call }: Scene = await gateScene({ tools, connection: unasked });
    await Promise.all([1, 2, 3, 4, 5, 6].map((amount) => call('pay', { amount })));
    expect(found.map((rows, earlier) => rows > earlier)).toEqual(Array(6).fill(true));
  });

  test.each<[string, string, (scene: Scene, cancel: () => void) => unknown]>([
    ['a pause', 'connection_paused', ({ nova }) => nova.nova.asPerson('settings.update', { paused: true })],
    ['a cancellation', 'call_cancelled', (_scene, cancel) => cancel()],
    [
      'a deny rule',
      'denied_by_rule',
      ({ nova }) =>
        nova.nova.asPerson('rules.create', { effect: 'deny', connectionId: null, operationIds: ['*'] }),
    ],
    [
      'a new need to ask',
      'approval_required',
      ({ nova, connection: { id } }) =>
        nova.nova.asPerson('connections.update', { id, askBeforeWrites: true }),
    ],
    [
      'the deletion of its source',
      'operation_not_found',
      ({ nova, server: { id } }) => nova.nova.asPerson('toolServers.delete', { id }),
    ],
    ['a disk that takes no more', 'storage_unavailable', ({ nova }) => setWritable(nova, false)],
  ])('is stopped by %s just before its commit, and is known not to have run', async (_what, code, act) => {
    const scene = await gateScene({ connection: unasked });
    const { nova, call, sent } = scene;
    await call('list_invoices');
    const acted = beforeNextCommit((cancel) => act(scene, cancel));
    const refusal = await refusalOf(call('send_invoice'));
    await acted;
    setWritable(nova, true);

    expect([refusal.code, refusal.detail.may_have_run ?? false]).toEqual([code, false]);
    expect([sent(), writesOnDisk(nova), nova.logged.filter((line) => !line.includes('disk'))]).toEqual([
      ['list_invoices'],
      0,
      [],
    ]);
    const [row] = (await nova.admin.activity.list()).data;
    expect(row).toMatchObject({ stage: 'not_sent', errorCode: code, approvedBy: null });
  });

  test.each([
    ['deleted', 'toolServers.delete', {}],
    ['switched off', 'toolServers.update', { enabled: false }],
  ] as const)('does not start a server again that was %s meanwhile', async (_what, route, fields) => {
    const { nova, call } = await gateScene({ connection: unasked });
    const [starts, counter] = [join(nova.root, 'starts'), join(nova.root, 'count.cjs')];
    writeFileSync(counter, `require('fs').appendFileSync(${JSON.stringify(starts)}, '+')`);
    const { id } = await nova.admin.toolServers.register({
      name: 'local',
      transport: 'stdio',
      command: process.execPath,
      args: ['-r', counter, fileURLToPath(new URL('../support/tool-server-stdio.ts', import.meta.url))],
    });
    await nova.admin.toolServers.test({ id });
    await call('mcp__local__about');
    const before = readFileSync(starts, 'utf8');

    const acted = beforeNextCommit(() => nova.nova.asPerson(route, { id, ...fields }));
    await refusalOf(call('mcp__local__about'));
    await acted;
    expect(readFileSync(starts, 'utf8')).toBe(before);
  });
});
