import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../build/setup.js';
import { databaseFile, takeBackup } from '../../electron/store/backups.ts';
import { HOUR } from '../../shared/limits.ts';
import { ADDRESS_FILE, LAUNCH_FILE, QUIT_FILE } from '../../shared/locations.ts';
import {
  addNotes,
  notificationsShown,
  READ,
  request,
  route,
  takePort,
  test,
  useTrayMenu,
  windowsTitled,
  WRITE,
} from '../support/desktop-scenes.ts';
import { onLinux } from '../support/desktop-session.ts';
import { electronPath, expect, readAddress, type LaunchedNova } from '../support/electron.ts';
import { connectClient } from '../support/mcp-client.ts';

const openWindows = (nova: LaunchedNova) =>
  nova.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length);

test('starts with no window at login, opens one at a second launch, and outlives it', async ({
  launch,
  session,
}) => {
  const nova = await launch({ args: ['--hidden'] });
  const launchAgain = (command: string, args: string[]) => once(session.spawn(command, args), 'exit');
  await expect.poll(() => existsSync(join(session.dataDir, LAUNCH_FILE))).toBe(true);
  const { command, args } = JSON.parse(readFileSync(join(session.dataDir, LAUNCH_FILE), 'utf8'));
  // Repeated, since a wrong way of leaving crashes only now and then.
  for (let round = 0; round < 15; round++) expect(await launchAgain(command, args)).toEqual([0, null]);
  expect(await openWindows(nova)).toBe(0);

  expect(await launchAgain(electronPath, [root, ...session.switches()])).toEqual([0, null]);
  await (await nova.mainWindow()).close();
  await expect.poll(() => openWindows(nova)).toBe(0);
  expect((await nova.admin.settings.get({})).paused).toBe(false);
});

test('a crashed window stops no call, and opens again', async ({ launch, notes }) => {
  const nova = await launch();
  const client = await connectClient(nova.url, (await addNotes(nova.admin, notes)).token);
  await nova.mainWindow();
  const held = client.callTool({ name: WRITE, arguments: {} });
  await nova.promptWindow();
  await nova.app.evaluate(({ BrowserWindow }) => {
    const renderers = BrowserWindow.getAllWindows().map(({ webContents }) => webContents.getOSProcessId());
    for (const pid of new Set(renderers)) process.kill(pid, 'SIGKILL');
  });
  await expect.poll(() => openWindows(nova)).toBe(0);
  expect((await client.callTool({ name: READ, arguments: {} })).isError).toBeFalsy();

  await nova.app.evaluate(({ app }) => app.emit('activate'));
  const page = await nova.mainWindow();
  const [{ id }] = (await route(page, 'approvals.inbox')).value.data;
  await route(page, 'approvals.approve', { id });
  expect((await held).isError).toBeFalsy();
  await client.close();
});

test('a request pending at start is prompted, until the inbox is empty', async ({ launch, notes }) => {
  const first = await launch({ args: ['--hidden'] });
  const { id, token } = await addNotes(first.admin, notes);
  await first.admin.connections.update({ id, approvalWaitMs: 0 });
  const client = await connectClient(first.url, token);
  await client.callTool({ name: WRITE, arguments: { text: 'from before the restart' } });
  await client.close();
  await first.quit();

  const nova = await launch({ args: ['--hidden'] });
  await expect((await nova.promptWindow()).locator('#subject')).toHaveText('from before the restart');
  const [approval] = (await nova.admin.approvals.list({ status: 'pending' })).data;
  await nova.admin.approvals.deny({ id: approval!.id });
  await expect.poll(() => openWindows(nova)).toBe(0);
});

test('restores the backup of a damaged database, with the window still open', async ({ launch, session }) => {
  const first = await launch({ args: ['--hidden'] });
  await first.admin.connections.create({ name: 'Codex', permissions: ['mcp:connect'] });
  takeBackup({ dataDir: session.dataDir, now: Date.now() });
  await first.quit();
  writeFileSync(databaseFile(session.dataDir), 'This is no database.'.repeat(500));

  const page = await (await launch()).mainWindow();
  expect((await route(page, 'connections.list')).value.data).toEqual([]);
  expect((await request(page, 'restoreBackup')).error).toBeUndefined();
  expect((await route(page, 'connections.list')).value.data).toMatchObject([{ name: 'Codex' }]);
});

test('offers the backup when one byte of a record has changed', async ({ launch, session }) => {
  const first = await launch({ args: ['--hidden'] });
  await first.admin.connections.create({ name: 'Codex', permissions: ['mcp:connect'] });
  takeBackup({ dataDir: session.dataDir, now: Date.now() });
  await first.quit();
  const file = databaseFile(session.dataDir);
  writeFileSync(file, readFileSync(file, 'latin1').replaceAll('"tokenHash":"', '"tokenHash":?'), 'latin1');

  const page = await (await launch()).mainWindow();
  await page.getByRole('button', { name: 'Restore backup…' }).click();
  await page.getByRole('button', { name: 'Restore and restart' }).click();
  await expect
    .poll(async () => (await route(page, 'connections.list')).value?.data)
    .toMatchObject([{ name: 'Codex' }]);
});

test('an assistant that asks to sign in opens the window', async ({ launch }) => {
  const nova = await launch({ args: ['--hidden'] });
  const callback = 'http://127.0.0.1:1/callback';
  const body = JSON.stringify({ client_name: 'Harbour Editor', redirect_uris: [callback] });
  const { client_id } = await (await fetch(`${nova.url}/oauth/register`, { method: 'POST', body })).json();
  const query = new URLSearchParams({
    client_id,
    redirect_uri: callback,
    response_type: 'code',
    code_challenge: 'A'.repeat(43),
    code_challenge_method: 'S256',
  });
  await fetch(`${nova.url}/oauth/authorize?${query}`, { redirect: 'manual' });
  await expect((await nova.mainWindow()).getByRole('dialog')).toContainText('Harbour Editor');
});

test.describe('on a whole desktop', () => {
  test.skip(!onLinux, 'Only on Linux can a test have a desktop of its own.');

  test('the prompt leaves the keyboard where it is, and the tray leads to it', async ({
    launch,
    session,
    notes,
  }) => {
    const nova = await launch();
    const client = await connectClient(nova.url, (await addNotes(nova.admin, notes)).token);
    const focused = () => session.run('xdotool', 'getwindowfocus', 'getwindowname').catch(() => '');
    await expect.poll(focused).toBe('Nova');
    const held = client.callTool({
      name: WRITE,
      arguments: { title: 'Roof repair', text: 'Quote sent on Monday' },
    });
    const title = await (await nova.promptWindow()).title();
    await expect.poll(() => windowsTitled(session, title)).toHaveLength(1);
    await expect.poll(() => windowsTitled(session, 'Dunst'), 'a notification shows').toHaveLength(1);
    expect(await focused()).toBe('Nova');
    await session.screenshot(test.info().outputPath('desktop.png'));

    await useTrayMenu(session, 'Down', 'Return');
    await expect.poll(focused).toBe(title);
    await nova.admin.approvals.approve({ id: (await nova.admin.approvals.list({})).data[0]!.id });
    await held;
    await expect.poll(() => windowsTitled(session, 'Dunst'), 'the notification goes').toEqual([]);
    await client.close();
  });

  test('the tray pauses everything, and only its Quit keeps the bridge from starting Nova', async ({
    launch,
    session,
  }) => {
    const hasFile = (name: string) => existsSync(join(session.dataDir, name));
    const first = await launch({ args: ['--hidden'] });
    await useTrayMenu(session, 'Down', 'Return');
    await expect.poll(async () => (await first.admin.settings.get({})).paused).toBe(true);
    const signalled = once(first.app.process(), 'exit');
    first.app.process().kill('SIGTERM');
    await signalled;
    expect([hasFile(QUIT_FILE), hasFile(ADDRESS_FILE)]).toEqual([false, false]);

    const quit = once((await launch({ args: ['--hidden'] })).app.process(), 'exit');
    await useTrayMenu(session, 'Up', 'Return');
    expect(await quit).toEqual([0, null]);
    expect([hasFile(QUIT_FILE), hasFile(ADDRESS_FILE)]).toEqual([true, false]);
  });

  test('the tray gives an assistant one more hour, and pauses it', async ({ launch, session }) => {
    const { admin } = await launch({ args: ['--hidden'] });
    const workingHours = { timeZone: 'Asia/Tokyo', windows: [] };
    const { id } = await admin.connections.create({
      name: 'Codex',
      permissions: ['mcp:connect'],
      workingHours,
    });
    // The menu is drawn a moment after the change.
    await expect(async () => {
      await useTrayMenu(session, 'Up', 'Up', 'Up', 'Up', 'Up', 'Return');
      await expect
        .poll(() => admin.connections.get({ id }), { timeout: 5000 })
        .toMatchObject({ insideHours: true });
    }).toPass();
    const until = new Date((await admin.connections.get({ id })).hoursExtendedUntil!);
    expect(Math.ceil((until.getTime() - Date.now()) / HOUR)).toBe(1);
    const inTokyo = until
      .toLocaleTimeString('en', { timeZone: 'Asia/Tokyo', timeStyle: 'short' })
      .slice(0, -3);
    await expect
      .poll(() => notificationsShown(session))
      .toEqual([expect.stringMatching(`Codex may work until .*${inTokyo}.*Tokyo`)]);

    await useTrayMenu(session, 'Down', 'Down', 'Right', 'Return');
    await expect.poll(() => admin.connections.get({ id })).toMatchObject({ paused: true });
  });

  test('a taken port is a question, and its answer starts Nova on a free one', async ({ session }) => {
    const { port } = await takePort();
    session.spawn(electronPath, [root, ...session.switches(), '--hidden', `--port=${port}`]);
    await expect
      .poll(() => session.run('xdotool', 'getwindowfocus', 'getwindowname').catch(() => ''))
      .toBe('Nova');
    await session.run('xdotool', 'key', '--delay', '200', 'Tab', 'Return');
    await expect(() => expect(Number(new URL(readAddress(session).url).port)).toBeGreaterThan(port)).toPass();
  });
});
