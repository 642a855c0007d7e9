import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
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

test('an export keeps the set-up that it replaces, and replaces another file only when forced', async () => {
  const { nova, run } = await setUp();
  const file = join(nova.root, 'setup.json');
  const read = (ending = '') => readFileSync(file + ending, 'utf8');
  writeFileSync(file, 'My notes');
  expect(await run(['export', file])).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect([read(), existsSync(`${file}.previous`)]).toEqual(['My notes', false]);
  await run(['export', file, '--force']);
  expect(read('.previous')).toBe('My notes');

  const exported = read();
  const edited = exported.replace('billing', 'books');
  writeFileSync(file, edited);
  expect(await run(['export', file])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('.previous'),
  });
  expect([read(), read('.previous')]).toEqual([exported, edited]);
});

test("a file's shorter retention deletes history only when told to", async () => {
  const { nova, clock, call, run } = await setUp();
  const apply = (settings: object, ...flags: string[]) =>
    run(['apply', ...flags], JSON.stringify({ format: 'nova-setup', version: 1, settings }));
  const state = async () => ({
    ...(await nova.admin.settings.get()),
    rows: (await nova.admin.activity.list()).data.length,
  });
  await call('list_invoices');
  clock.jump(5 * DAY);

  expect(await apply({ detailDays: 10 })).toMatchObject({ code: 0 });
  expect(await apply({ detailDays: 2, theme: 'dark' })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('--delete-history'),
  });
  expect(await state()).toMatchObject({ detailDays: 10, theme: 'dark', rows: 1 });
  await apply({ detailDays: 2 }, '--delete-history');
  expect(await state()).toMatchObject({ detailDays: 2, rows: 0 });
});
