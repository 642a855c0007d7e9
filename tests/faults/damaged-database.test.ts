import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listBackups } from '../../electron/store/backups.ts';
import { DAY, KiB } from '../../shared/limits.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';

type Scene = Awaited<ReturnType<typeof gateScene>>;

async function damage({ nova }: Scene, spoil: (file: Buffer) => Buffer) {
  await nova.nova.close();
  const file = join(nova.dataDir, 'nova.db');
  const spoiled = spoil(readFileSync(file));
  writeFileSync(file, spoiled);
  await nova.start();
  return spoiled;
}

const recoveryOf = async ({ nova }: Scene) => (await nova.nova.asPerson('settings.overview', {})).recovery;
const overwriteHeader = (file: Buffer) => file.fill('?', 0, 100);

test.each<[string, (file: Buffer) => Buffer]>([
  ['its header overwritten', overwriteHeader],
  ['pages overwritten', (file) => file.fill(0xa5, 16 * KiB, 64 * KiB)],
  ['its end cut off', (file) => file.subarray(0, file.length / 2)],
  ['nothing left in it', () => Buffer.alloc(0)],
])('a database with %s is set aside as it is, and its backup brings the set-up back', async (_how, spoil) => {
  const scene = await gateScene();
  const { nova, call, sent } = scene;
  await nova.gateway.housekeeping.round();
  const spoiled = await damage(scene, spoil);

  const { damagedFile, backup } = (await recoveryOf(scene))!;
  expect((await nova.admin.connections.list()).data).toEqual([]);

  await nova.restart({ restoreBackup: backup!.file });
  await call('mcp__billing__list_invoices');
  expect(sent()).toEqual(['list_invoices']);
  expect(await recoveryOf(scene)).toBeNull();
  expect(readFileSync(damagedFile).equals(spoiled)).toBe(true);
});

test('the backup stays on offer through restarts, and outlasts the daily ones', async () => {
  const scene = await gateScene();
  const { nova, clock, connection } = scene;
  await nova.gateway.housekeeping.round();
  await damage(scene, overwriteHeader);
  const offer = await recoveryOf(scene);
  for (let day = 0; day < 4; day++) {
    clock.jump(DAY);
    await nova.restart();
    await nova.gateway.housekeeping.round();
  }
  expect(await recoveryOf(scene)).toEqual(offer);
  await nova.restart({ restoreBackup: offer!.backup!.file });
  expect((await nova.admin.connections.list()).data.map(({ id }) => id)).toEqual([connection.id]);
});

test('a backup does not bring back a yes that has since been spent', async () => {
  const scene = await gateScene();
  const { nova, call, sent } = scene;
  const send = () => call('mcp__billing__send_invoice');
  await nova.admin.approvals.approve({ id: (await refusalOf(send())).detail.approval_id });
  await nova.gateway.housekeeping.round();
  await send();
  await damage(scene, overwriteHeader);
  await nova.restart({ restoreBackup: (await recoveryOf(scene))!.backup!.file });
  expect((await refusalOf(send())).code).toBe('approval_required');
  expect(sent()).toEqual(['send_invoice']);
});

test('restoring a file that is no backup is refused, and changes nothing', async () => {
  const { nova, call } = await gateScene();
  const notABackup = join(nova.root, 'notes.txt');
  writeFileSync(notABackup, 'Not a database.'.repeat(100));
  await expect(nova.restart({ restoreBackup: notABackup }).then(() => 'restored')).rejects.toThrow(
    'notes.txt',
  );
  await nova.start({ restoreBackup: undefined });
  expect((await call('mcp__billing__list_invoices')).content).toHaveLength(1);
});

test('a database that has gone is offered its backup too', async () => {
  const scene = await gateScene();
  const { nova, call } = scene;
  await nova.gateway.housekeeping.round();
  await nova.nova.close();
  rmSync(join(nova.dataDir, 'nova.db'));
  await nova.start();
  await nova.restart({ restoreBackup: (await recoveryOf(scene))!.backup!.file });
  expect((await call('mcp__billing__list_invoices')).content).toHaveLength(1);
});

test('damage soon after a restore is offered the same backup, not one of the empty start between', async () => {
  const scene = await gateScene();
  const { nova, clock, call } = scene;
  await nova.gateway.housekeeping.round();
  for (let time = 0; time < 2; time++) {
    await damage(scene, overwriteHeader);
    clock.jump(DAY);
    await nova.gateway.housekeeping.round();
    await nova.restart({ restoreBackup: (await recoveryOf(scene))!.backup!.file });
    await nova.restart({ restoreBackup: undefined });
  }
  expect((await call('mcp__billing__list_invoices')).content).toHaveLength(1);
});

test('a restore can be undone, also when the database that it replaced was left by a crash', async () => {
  const { nova } = await gateScene();
  await nova.gateway.housekeeping.round();
  await nova.addConnection({ name: 'After the backup' });
  const file = join(nova.dataDir, 'nova.db');
  const crashed = ['', '-wal'].map((suffix) => [file + suffix, readFileSync(file + suffix)] as const);
  await nova.nova.close();
  for (const [path, bytes] of crashed) writeFileSync(path, bytes);
  const names = async () => (await nova.admin.connections.list()).data.map(({ name }) => name);

  await nova.start({ restoreBackup: listBackups(nova.dataDir)[0]!.file });
  expect(await names()).toEqual(['Assistant']);
  const replaced = readdirSync(nova.dataDir).find((name) => /replaced-\d+$/.test(name))!;
  await nova.restart({ restoreBackup: join(nova.dataDir, replaced) });
  expect(await names()).toContain('After the backup');
});
