import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { databaseFile } from '../../electron/store/backups.ts';
import { pressKeysIn, test, useTrayMenu, windowsTitled } from '../support/desktop-scenes.ts';
import { onLinux } from '../support/desktop-session.ts';
import { electronPath, expect } from '../support/electron.ts';

const source = (file: string) => JSON.stringify(new URL(`../../electron/desktop/${file}`, import.meta.url));

test('a Windows logout begins the closing at once, with no page open', async ({ session }) => {
  const script = join(session.home, 'logout.mjs');
  const notes = join(session.home, 'notes');
  writeFileSync(
    script,
    `import { appendFileSync } from 'node:fs';
    import { app, BaseWindow, webContents } from 'electron';
    import { onQuit } from ${source('teardown.ts')};
    const note = (text) => appendFileSync(${JSON.stringify(notes)}, text + ';');
    const close = async () => {
      note('closing');
      await new Promise((resolve) => setTimeout(resolve, 200));
      note('closed');
    };
    app.whenReady().then(() => {
      onQuit(close, note, 'win32');
      note(webContents.getAllWebContents().length + ' pages');
      BaseWindow.getAllWindows()[0].emit('session-end');
      note('returned');
    });`,
  );
  expect(await once(session.spawn(electronPath, [script, ...session.switches()]), 'exit')).toEqual([0, null]);
  expect(readFileSync(notes, 'utf8')).toBe('0 pages;closing;returned;closed;');
});

test('a pause that fails in the tray is reported in the window', async ({ launch, session }) => {
  test.skip(!onLinux, 'Only on Linux can a test have a desktop of its own.');
  const { admin } = await launch({ args: ['--hidden'] });
  await admin.settings.update({ notifications: false });
  const otherWriter = new Sqlite(databaseFile(session.dataDir)).exec('BEGIN IMMEDIATE');
  await useTrayMenu(session, 'Down', 'Return');
  await expect
    .poll(() => windowsTitled(session, 'Nova could not do that'), { timeout: 60_000 })
    .toHaveLength(1);
  otherWriter.close();
  expect((await admin.settings.get({})).paused).toBe(false);
  await session.screenshot(test.info().outputPath('failed-pause.png'));
  await pressKeysIn(session, 'Nova could not do that', 'Return');
  await expect.poll(() => windowsTitled(session, 'Nova could not do that')).toEqual([]);
});
