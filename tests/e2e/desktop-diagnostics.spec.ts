import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../build/setup.js';
import { databaseFile } from '../../electron/store/backups.ts';
import { SECRET } from '../support/desktop-scenes.ts';
import { filesHolding } from '../support/files.ts';
import { onLinux, type DesktopSession } from '../support/desktop-session.ts';
import { ADMIN_KEY, electronPath } from '../support/electron.ts';
import { audit, expect, goTo, pastFirstRun, press, test } from './scene.ts';

function readLog({ dataDir }: DesktopSession) {
  const file = join(dataDir, 'logs', 'nova.log');
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}

test.skip(!onLinux, 'Only on Linux can a test have a clipboard of its own.');

test('errors reach the log and the copied diagnostics, with secrets masked', async ({ launch, session }) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await nova.admin.secrets.create({ name: 'notes', value: SECRET });
  const { token } = await nova.admin.connections.create({ name: 'Claude', permissions: ['mcp:connect'] });
  const secrets = [SECRET, ADMIN_KEY, token];
  await nova.app.evaluate((_electron, text) => {
    setImmediate(() => {
      throw new Error(`Thrown ${text}`);
    });
    void Promise.reject(new Error(`Rejected ${text}`));
  }, secrets.join(' '));
  await page.evaluate((text) => console.error(`Drawn ${text}`), secrets.join(' '));
  const lines = ['Thrown', 'Rejected', 'In a window: Drawn'].map(
    (how) => `${how} [secret] [secret] [secret]`,
  );
  for (const line of lines) await expect.poll(() => readLog(session)).toContain(line);

  await goTo(page, 'Settings');
  await press(page, 'Copy diagnostics');
  await expect(page.getByText('Copied.')).toBeVisible();
  await audit(page, 'diagnostics-copied');
  const copied = await nova.app.evaluate(({ clipboard }) => clipboard.readText());
  for (const line of [...lines, `at ${nova.url}`, 'Assistants: 1', 'started on port'])
    expect(copied).toContain(line);
  for (const secret of secrets) {
    expect(copied).not.toContain(secret);
    expect(filesHolding(join(session.dataDir, 'logs'), secret)).toEqual([]);
  }
});

test('the window does not say "Copied" when the clipboard keeps its old text', async ({ launch }) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await nova.app.evaluate(({ clipboard }) => void (clipboard.writeText = async () => {}));
  await goTo(page, 'Settings');
  await press(page, 'Copy diagnostics');
  await expect(page.getByText('The clipboard did not take the text.')).toBeVisible();
  await expect(page.getByText('Copied')).toBeHidden();
});

test('a start that fails leaves its reason in the log', async ({ session }) => {
  mkdirSync(databaseFile(session.dataDir), { recursive: true });
  session.spawn(electronPath, [root, ...session.switches(), '--hidden']);
  await expect.poll(() => readLog(session)).toContain('Nova cannot use its data folder');
});
