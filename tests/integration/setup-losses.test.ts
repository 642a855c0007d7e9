import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { listBackups } from '../../electron/store/backups.ts';
import { DAY } from '../../shared/limits.ts';
import { runCommand } from '../support/command.ts';
import { gateScene } from '../support/gate-scene.ts';
import { ADMIN_KEY } from '../support/nova.ts';

async function setUp() {
  const scene = await gateScene();
  const { root, url } = scene.nova;
  const run = (args: string[], stdin?: string) =>
    runCommand(args, { home: root, env: { NOVA_URL: url, NOVA_TOKEN: ADMIN_KEY }, stdin });
  return { ...scene, run };
}

test('an export keeps the set-up that it replaces, and any other file for good', async () => {
  const { nova, run } = await setUp();
  const file = join(nova.root, 'setup.json');
  const read = (ending = '') => readFileSync(file + ending, 'utf8');
  writeFileSync(file, 'My notes');
  const kept = /is in (.+)\.$/m.exec((await run(['export', file])).stderr)![1]!;

  const exported = read();
  const edited = exported.replace('billing', 'books');
  writeFileSync(file, edited);
  expect(await run(['export', file])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('.previous'),
  });
  expect([read(), read('.previous')]).toEqual([exported, edited]);
  expect(readFileSync(kept, 'utf8')).toBe('My notes');
});

test("a file's shorter retention deletes history only after a backup", async () => {
  const { nova, clock, call, run } = await setUp();
  await call('list_invoices');
  clock.jump(5 * DAY);
  const settings = { detailDays: 2 };
  expect(await run(['apply'], JSON.stringify({ format: 'nova-setup', version: 1, settings }))).toMatchObject({
    code: 0,
  });
  expect((await nova.admin.activity.list()).data).toEqual([]);

  const backup = new Sqlite(listBackups(nova.dataDir)[0]!.file, { readonly: true });
  onTestFinished(() => void backup.close());
  expect(backup.prepare('SELECT count(*) FROM activity').pluck().get()).toBe(1);
});
