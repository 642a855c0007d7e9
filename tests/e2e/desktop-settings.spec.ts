import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { ADDRESS_FILE } from '../../shared/locations.ts';
import { takePort, trayIcon, windowsTitled } from '../support/desktop-scenes.ts';
import { onLinux } from '../support/desktop-session.ts';
import { readAddress, type LaunchedNova } from '../support/electron.ts';
import {
  addServer,
  audit,
  email,
  EVERYTHING,
  expect,
  goTo,
  openSetting,
  pastFirstRun,
  press,
  test,
} from './scene.ts';

const backgrounds = { Light: 'rgb(251, 250, 248)', Dark: 'rgb(23, 24, 29)' };

async function openSettings(nova: LaunchedNova) {
  const page = await pastFirstRun(nova);
  await goTo(page, 'Settings');
  return page;
}

async function expectTheme(pages: Page[], theme: keyof typeof backgrounds) {
  for (const page of pages)
    await expect(page.locator('body')).toHaveCSS('background-color', backgrounds[theme]);
}

test('the chosen theme applies to both windows, and is kept after a restart', async ({
  launch,
  serve,
  connect,
}) => {
  const first = await launch();
  await addServer(first, 'mail', await serve());
  const assistant = { name: 'Codex', permissions: EVERYTHING, approvalWaitMs: 0 };
  const client = await connect(first.url, (await first.admin.connections.create(assistant)).token);
  await client.callTool({ name: 'mcp__mail__send_email', arguments: email });
  const page = await openSettings(first);
  for (const theme of ['Dark', 'Light', 'Dark'] as const) {
    await page.getByRole('radio', { name: theme }).click();
    await expectTheme([page, await first.promptWindow()], theme);
  }
  await first.quit();

  const nova = await launch();
  const again = await openSettings(nova);
  await expectTheme([again, await nova.promptWindow()], 'Dark');
  await expect(again.getByRole('radio', { name: 'Dark' })).toBeChecked();
  await again.getByRole('radio', { name: 'System' }).click();
  await expect.poll(() => nova.app.evaluate(({ nativeTheme }) => nativeTheme.themeSource)).toBe('system');
});

test('a taken port is refused without cutting off a call, and a free one is kept after a restart', async ({
  launch,
  session,
  serve,
  connect,
}) => {
  const first = await launch();
  await addServer(first, 'mail', await serve());
  const waits = { approvalWaitMs: 55_000, jobAfterMs: 120_000 };
  const { token } = await first.admin.connections.create({
    name: 'Codex',
    permissions: EVERYTHING,
    ...waits,
  });
  const held = (await connect(first.url, token)).callTool({
    name: 'mcp__mail__send_email',
    arguments: email,
  });
  const prompt = await first.promptWindow();
  const page = await openSettings(first);
  const { port, release } = await takePort();
  await openSetting(page, 'Automation');
  await press(page, 'Change port…');
  const field = page.getByRole('spinbutton', { name: 'Port' });
  await field.fill(String(port));
  await press(page, 'Change port');
  await expect(field).toHaveAccessibleDescription(/in use by another program/);
  await audit(page, 'port-taken');
  await press(prompt, 'Approve');
  expect((await held).isError).toBeFalsy();

  await release();
  await press(page, 'Change port');
  const url = `http://127.0.0.1:${port}`;
  await expect(page.getByText(url)).toBeVisible();
  await expect(fetch(first.url)).rejects.toThrow();
  await first.quit();

  delete session.env.NOVA_PORT;
  const nova = await launch();
  expect(nova.url).toBe(url);
  const reopened = await openSettings(nova);
  await openSetting(reopened, 'Automation');
  await expect(reopened.getByText(url)).toBeVisible();
  expect((await (await connect(url, token)).listTools()).tools).not.toEqual([]);
});

test('start at login starts Nova in the tray, and its switch follows the system', async ({
  launch,
  session,
}) => {
  test.skip(!onLinux, 'Elsewhere this would change the login items of the real user.');
  const entry = join(session.home, '.config/autostart/nova.desktop');
  const first = await launch();
  await press(await first.mainWindow(), 'Open Nova');
  await expect.poll(() => existsSync(entry), 'the first screen switches it on').toBe(true);
  await first.quit();

  const [command, ...args] = JSON.parse(
    `[${/^Exec=(.*)$/m.exec(readFileSync(entry, 'utf8'))![1]!.replaceAll('" "', '","')}]`,
  );
  const atLogin = session.spawn(command, args, { env: { NOVA_DATA_DIR: '' } });
  await trayIcon(session);
  expect(readAddress(session).pid).toBe(atLogin.pid);
  expect(await windowsTitled(session, 'Nova')).toEqual([]);
  atLogin.kill();
  await once(atLogin, 'exit');
  expect(existsSync(join(session.dataDir, ADDRESS_FILE))).toBe(false);

  const page = await openSettings(await launch());
  const toggle = page.getByRole('switch', { name: 'Start at login' });
  await expect(toggle).toBeChecked();
  await toggle.click();
  await expect(toggle).not.toBeChecked();
  expect(existsSync(entry)).toBe(false);
  await toggle.click();
  await expect(toggle).toBeChecked();

  appendFileSync(entry, 'Hidden=true\n');
  await goTo(page, 'Activity');
  await goTo(page, 'Settings');
  await expect(toggle, "switched off in the desktop's own settings").not.toBeChecked();
  await toggle.click();
  await expect(toggle).toBeChecked();
  expect(readFileSync(entry, 'utf8')).not.toContain('Hidden');
});
