import { once } from 'node:events';
import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { DesktopSession } from '../support/desktop-session.ts';
import { electronPath } from '../support/electron.ts';
import { audit, EVERYTHING, expect, goTo, openTab, pastFirstRun, press, test, writeConfig } from './scene.ts';

test.skip(process.platform !== 'linux', "The stand-in for Claude Desktop uses Linux's folders.");

const CONFIG = '.config/Claude/claude_desktop_config.json';

/** Starts an Electron app that has Claude Desktop's folder, and answers with a way to kill it. */
async function startStandIn(session: DesktopSession) {
  const folder = dirname(join(session.home, CONFIG));
  const script = join(session.home, 'stand-in.cjs');
  writeFileSync(
    script,
    `const { app } = require('electron');
    app.setPath('userData', ${JSON.stringify(folder)});
    app.requestSingleInstanceLock();`,
  );
  const app = session.spawn(electronPath, [script, ...session.switches()]);
  await expect(() => lstatSync(join(folder, 'SingletonLock'))).toPass();
  return () => {
    app.kill('SIGKILL');
    return once(app, 'exit');
  };
}

test('the first run asks to quit Claude Desktop, and notices if it erases the entry', async ({
  launch,
  session,
}) => {
  const config = writeConfig(session.home, CONFIG, {});
  const quit = await startStandIn(session);
  const page = await (await launch()).mainWindow();
  await press(page, 'Connect Claude Desktop');
  await press(page, 'Connect');
  await expect(page.getByRole('dialog', { name: 'Quit Claude Desktop first' })).toBeVisible();
  await audit(page, 'quit-first');
  await press(page, 'I have quit it');
  await expect(page.getByRole('dialog', { name: 'Claude Desktop is still running' })).toBeVisible();
  await audit(page, 'still-running');
  await press(page, 'Cancel');
  expect(readFileSync(config, 'utf8')).toBe('{}');

  await press(page, 'Connect');
  await expect(page.getByRole('dialog', { name: 'Quit Claude Desktop first' })).toBeVisible();
  await quit();
  await press(page, 'I have quit it');
  await expect(page.getByRole('dialog', { name: 'Claude Desktop is set up' })).toBeVisible();
  expect(readFileSync(config, 'utf8')).toContain('"nova"');

  writeFileSync(config, '{"preferences":{}}');
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await expect(page.getByRole('dialog')).toContainText('Not connected.');
  await audit(page, 'entry-erased');
});

test('REST is not held up by a running Claude Desktop, and the person can cut it off anyway', async ({
  launch,
  session,
}) => {
  const config = writeConfig(session.home, CONFIG, {});
  await startStandIn(session);
  const nova = await launch();
  await nova.admin.assistants.connect({ id: 'claude-desktop', permissions: EVERYTHING });
  const page = await pastFirstRun(nova);
  await goTo(page, 'Assistants');
  await press(page, /^Claude Desktop May/);
  await openTab(page, 'Settings');
  await press(page, 'Disconnect and restore…');
  await press(page, 'Disconnect and restore');
  await press(page, 'I have quit it');
  await press(page, 'Go on anyway');
  await expect.poll(() => readFileSync(config, 'utf8')).toBe('{}');
});
