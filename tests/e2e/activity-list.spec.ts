import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FILESYSTEM } from '../support/constants.ts';
import { audit, EVERYTHING, expect, goTo, pastFirstRun, press, test } from './scene.ts';

test('a row far down the list shows that it was undone, and a double click opens a menu', async ({
  launch,
  session,
  connect,
}) => {
  const nova = await launch();
  const folder = realpathSync(session.env.APPDATA!);
  const path = join(folder, 'invoice.txt');
  writeFileSync(path, 'Total: 405');
  const { id } = await nova.admin.toolServers.register({
    name: 'files',
    transport: 'stdio',
    command: process.execPath,
    args: [FILESYSTEM, folder],
  });
  await nova.admin.toolServers.test({ id });
  const { token } = await nova.admin.connections.create({ name: 'Claude', permissions: EVERYTHING });
  const client = await connect(nova.url, token);
  const write = client.callTool({
    name: 'mcp__files__write_file',
    arguments: { path, content: 'Total: 450' },
  });
  await press(await nova.promptWindow(), 'Approve');
  await write;
  for (let reads = 0; reads < 12; reads++)
    await client.callTool({ name: 'mcp__files__read_text_file', arguments: { path } });

  const page = await pastFirstRun(nova);
  await goTo(page, 'Activity');
  const row = page.getByRole('listitem').filter({ hasText: 'Write File' });
  await row.scrollIntoViewIfNeeded();
  for (const button of ['Undo…', 'Undo']) await press(page, button);
  await expect(row).toContainText('Undone');
  await expect(row.getByRole('button', { name: 'Undo…' })).toBeHidden();
  expect(readFileSync(path, 'utf8')).toBe('Total: 405');
  await audit(page, 'undone-far-down');
  await page.locator('.virtual-list').evaluate((list) => list.scrollTo(0, 0));
  await expect(page.getByRole('listitem').first()).toContainText(/^Undo.*You/);

  await page.getByRole('button', { name: 'Export' }).dblclick();
  await expect(page.getByRole('menuitem', { name: 'For a spreadsheet' })).toBeVisible();
});
