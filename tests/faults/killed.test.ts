import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { listAll, NovaError } from '../../shared/client/client.ts';
import { startToolServer } from '../support/tool-server.ts';
import { ServedNova } from './served-nova.ts';

const KILLS = 50;
const CREDITS = 1_000_000;

test('killed under writes fifty times, Nova sends no write twice and logs every write it sent', async () => {
  const nova = new ServedNova();
  let onWrite = () => {};
  const pay = async ({ serial }: { serial: number }) => {
    onWrite();
    await sleep(serial % 7);
    return 'paid';
  };
  const upstream = await startToolServer({ tools: [{ name: 'pay', run: pay }] });
  onTestFinished(async () => {
    await Promise.all([nova.close(), upstream.close()]);
  });
  await nova.start();
  await nova.addServer('bank', upstream.url);
  const free = await nova.addConnection({ dailyCredits: CREDITS });
  const asking = await nova.addConnection({ askBeforeWrites: true });
  await nova.stop();

  let serials = 0;
  let stoppedRepeats = 0;
  const answered = new Set<number>();

  /** The person says yes to a write, and no to repeating one that may have run. */
  async function write(token: string, serial: number): Promise<void> {
    try {
      await nova.clientFor(token).operations.call({ id: 'mcp__bank__pay', arguments: { serial } });
      answered.add(serial);
    } catch (error) {
      if (!(error instanceof NovaError)) throw error;
      if (error.code === 'approval_denied') return;
      expect(error.code).toBe('approval_required');
      const id = String(error.detail.approval_id);
      if (error.detail.why === 'uncertain_write') {
        stoppedRepeats++;
        await nova.admin.approvals.deny({ id });
        return;
      }
      await nova.admin.approvals.approve({ id });
      await write(token, serial);
    }
  }

  /** Writes until Nova is gone, and next time starts with the write that got no answer. */
  const assistants = [free, free, free, asking, asking, asking].map(({ token }) => {
    let serial = ++serials;
    return async () => {
      try {
        for (;;) {
          await write(token, serial);
          serial = ++serials;
        }
      } catch (error) {
        // This is how fetch reports a cut connection.
        if (!(error instanceof TypeError)) throw error;
      }
    };
  });

  for (const delayMs of await fc.sample(fc.noBias(fc.nat(120)), { seed: 6682, numRuns: KILLS })) {
    await nova.start();
    const writing = new Promise<void>((resolve) => (onWrite = resolve));
    const killed = writing.then(() => sleep(delayMs)).then(() => nova.stop('SIGKILL'));
    await Promise.all([killed, ...assistants.map((keepWriting) => keepWriting())]);
  }

  await nova.start();
  const sent: number[] = upstream.calls.map((call) => call.arguments.serial);
  const rows = await listAll(nova.admin.activity.list);
  const wentOut = rows.filter(({ outcome }) => outcome === 'ok' || outcome === 'interrupted');
  const logged = new Set(wentOut.map((row) => JSON.parse(row.arguments!).serial));
  expect(sent.filter((serial, index) => sent.indexOf(serial) !== index)).toEqual([]);
  expect(sent.filter((serial) => !logged.has(serial))).toEqual([]);
  expect(rows.filter(({ outcome }) => outcome === 'running')).toEqual([]);
  expect(answered.difference(new Set(sent))).toEqual(new Set());
  // The kills did land in the middle of writes.
  expect(stoppedRepeats).toBeGreaterThan(KILLS / 2);
  expect(nova.surprises()).toBe('');
  expect(nova.stderr).not.toContain('damaged');

  await nova.stop();
  const database = new Sqlite(join(nova.dataDir, 'nova.db'), { readonly: true });
  const integrity = database.pragma('integrity_check', { simple: true });
  const spent = database
    .prepare('SELECT sum(spent) FROM credit_days WHERE connection_id = ?')
    .pluck()
    .get(free.id);
  database.close();
  const paidFor = wentOut.filter(({ connectionId }) => connectionId === free.id);
  const paidSerials = new Set(paidFor.map((row) => JSON.parse(row.arguments!).serial));
  expect(integrity).toBe('ok');
  expect(spent).toBeGreaterThanOrEqual(sent.filter((serial) => paidSerials.has(serial)).length);
  expect(spent).toBeLessThanOrEqual(paidFor.length);
}, 900_000);
