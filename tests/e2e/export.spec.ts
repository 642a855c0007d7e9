import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { onLinux } from '../support/desktop-session.ts';
import type { LaunchedNova } from '../support/electron.ts';
import { addServer, audit, EVERYTHING, expect, goTo, pastFirstRun, press, test as base } from './scene.ts';

interface Scene {
  nova: LaunchedNova;
  page: Page;
  folder: string;
  /** Answers the system's dialog with this file, or cancels it. */
  exportTo: (file: string | null, format?: string) => Promise<void>;
}

const test = base.extend<{ scene: Scene }>({
  async scene({ launch, session, serve, connect }, use) {
    const nova = await launch();
    await addServer(nova, 'mail', await serve());
    const { token } = await nova.admin.connections.create({ name: 'Codex', permissions: EVERYTHING });
    const client = await connect(nova.url, token);
    for (const query of ['Kühlraum', 'invoice '.repeat(1000)])
      await client.callTool({ name: 'mcp__mail__search_messages', arguments: { query } });
    const page = await pastFirstRun(nova);
    await goTo(page, 'Activity');
    const folder = join(session.home, 'reports');
    mkdirSync(folder);
    const exportTo: Scene['exportTo'] = async (file, format = 'CSV') => {
      await nova.app.evaluate(({ dialog }, chosen) => {
        dialog.showSaveDialog = async () => ({ canceled: chosen === null, filePath: chosen ?? '' });
      }, file);
      await expect(page.getByRole('button', { name: 'Export' })).toBeEnabled();
      await press(page, 'Export');
      await page.getByRole('menuitem', { name: format }).click();
    };
    await use({ nova, page, folder, exportTo });
  },
});

test('the listed calls are exported to the chosen file, and Cancel writes none', async ({
  scene: { page, folder, exportTo },
}) => {
  await exportTo(null);
  const csv = join(folder, 'calls.csv');
  writeFileSync(csv, 'last month');
  await exportTo(csv);
  await expect(page.getByText(`Saved to ${csv}`)).toBeVisible();
  expect(readFileSync(csv, 'utf8').trim().split('\r\n')).toEqual([
    expect.stringContaining('connectionName'),
    expect.stringContaining('invoice'),
    expect.stringContaining('Kühlraum'),
  ]);

  await page.getByLabel('Search calls').fill('Kühlraum');
  await expect(page.getByText('1 call', { exact: true })).toBeVisible();
  const lines = join(folder, 'calls.jsonl');
  await exportTo(lines, 'JSON Lines');
  await expect(page.getByText(`Saved to ${lines}`)).toBeVisible();
  expect(JSON.parse(readFileSync(lines, 'utf8'))).toMatchObject({ arguments: '{"query":"Kühlraum"}' });
  expect(readdirSync(folder).toSorted()).toEqual(['calls.csv', 'calls.jsonl']);
});

test('an export that fails midway says so, and leaves the earlier file whole', async ({
  session,
  scene: { nova, page, folder, exportTo },
}) => {
  test.skip(!onLinux, 'Only Linux can limit the size of the files that a running program writes.');
  const limitFiles = (bytes: string) =>
    session.run('prlimit', `--pid=${nova.app.process().pid}`, `--fsize=${bytes}:`);
  const csv = join(folder, 'calls.csv');
  writeFileSync(csv, 'last month');
  await limitFiles('4096');
  await exportTo(csv);
  await expect(page.getByText('calls.csv was not saved. There is no room for it on the disk.')).toBeVisible();
  await limitFiles('unlimited');
  await expect(page.getByText('Saved to')).toHaveCount(0);
  expect(readFileSync(csv, 'utf8')).toBe('last month');
  expect(readdirSync(folder)).toEqual(['calls.csv']);
  await audit(page, 'export-failed');

  await goTo(page, 'Settings');
  await expect(page.getByText('was not saved')).toHaveCount(0);
});
