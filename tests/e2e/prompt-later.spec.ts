import { once } from 'node:events';
import type { Page } from '@playwright/test';
import {
  closeWindow,
  notificationsShown,
  pressKeysIn,
  useTrayMenu,
  windowsTitled,
} from '../support/desktop-scenes.ts';
import { onLinux } from '../support/desktop-session.ts';
import type { LaunchedNova } from '../support/electron.ts';
import { errorOf, textOf } from '../support/mcp-client.ts';
import { denyButton, test } from './prompt-scene.ts';
import {
  addServer,
  audit,
  email,
  EVERYTHING,
  expect,
  mailTools,
  openSetting,
  pastFirstRun,
  press,
  unlessClosed,
} from './scene.ts';

test.skip(!onLinux, 'Only on Linux can a test have a desktop of its own.');

const PROMPT = 'Nova approval';
const pendingIn = async ({ admin }: LaunchedNova) => (await admin.approvals.list({ status: 'pending' })).data;
const waysOut = {
  Later: (prompt: Page) => press(prompt, 'Later'),
  Esc: (prompt: Page) => prompt.keyboard.press('Escape').catch(unlessClosed),
};

for (const [name, putOff] of Object.entries(waysOut)) {
  test(`${name} decides nothing: the call goes on waiting, and the tray leads back to it`, async ({
    session,
    scene: { nova, server, call },
  }) => {
    const held = call('send_email', email);
    const prompt = await nova.promptWindow();
    await expect(denyButton(prompt)).toBeFocused();
    await Promise.all([prompt.waitForEvent('close'), putOff(prompt)]);
    expect(await pendingIn(nova)).toMatchObject([{ callerWaiting: true }]);
    expect(server.calls).toEqual([]);

    await useTrayMenu(session, 'Down', 'Return');
    await press(await nova.promptWindow(), 'Approve');
    expect(textOf(await held)).toContain('Sent to');
  });
}

test('a reason and a rule outlast paging, Later, Esc and closing the prompt', async ({
  session,
  scene: { nova, call },
}) => {
  const first = call('send_email', email);
  const prompt = await nova.promptWindow();
  const second = call('empty_trash', {});
  await press(prompt, 'Deny with a reason…');
  await prompt.getByLabel('Reason').fill('Wrong customer');
  await press(prompt, 'Make a standing rule…');
  await prompt.getByLabel('How long').selectOption('For 1 week');
  await audit(prompt, 'prompt-both');
  await press(prompt, 'Next request');
  await expect(prompt.getByRole('heading', { name: 'Empty trash' })).toBeVisible();
  await expect(prompt.getByLabel('Reason')).toHaveCount(0);
  await press(prompt, 'Previous request');

  for (const putOff of [...Object.values(waysOut), () => closeWindow(session, PROMPT)]) {
    await expect(denyButton(prompt)).toBeEnabled();
    await putOff(prompt);
    await expect.poll(() => windowsTitled(session, PROMPT)).toEqual([]);
    await useTrayMenu(session, 'Down', 'Return');
    await expect.poll(() => windowsTitled(session, PROMPT)).toHaveLength(1);
    await expect(prompt.getByLabel('Reason')).toHaveValue('Wrong customer');
    await expect(prompt.getByLabel('How long').locator(':checked')).toHaveText('For 1 week');
  }
  await press(prompt, 'Deny');
  expect(errorOf(await first).detail.reason).toBe('Wrong customer');
  await expect(prompt.getByRole('heading', { name: 'Empty trash' })).toBeVisible();
  await press(prompt, 'Deny');
  expect(errorOf(await second).detail.reason).toBeNull();
});

test('closing the window or quitting asks about unsaved text, and a signal does not', async ({
  launch,
  session,
}) => {
  const QUESTION = 'Unsaved changes';
  const nova = await launch();
  const typeSomething = async () => {
    const page = await pastFirstRun(nova);
    await openSetting(page, 'Storage');
    await page.getByLabel('Days to keep details').fill('45');
    await expect(page.getByText('You have unsaved changes.')).toBeVisible();
    return page;
  };
  const page = await typeSomething();
  for (const leave of [() => closeWindow(session, 'Nova'), () => useTrayMenu(session, 'Up', 'Return')]) {
    await leave();
    await pressKeysIn(session, QUESTION, 'Escape');
    await expect.poll(() => windowsTitled(session, QUESTION)).toEqual([]);
    await expect(page.getByLabel('Days to keep details')).toHaveValue('45');
  }
  await closeWindow(session, 'Nova');
  await Promise.all([page.waitForEvent('close'), pressKeysIn(session, QUESTION, 'Tab', 'Return')]);

  await nova.app.evaluate(({ app }) => app.emit('activate'));
  await typeSomething();
  const exit = once(nova.app.process(), 'exit');
  nova.app.process().kill('SIGTERM');
  expect(await exit).toEqual([0, null]);
});

test('a flood from one assistant cannot undo Later, and another assistant is still asked about', async ({
  session,
  connect,
  scene: { nova },
}) => {
  const assistant = async (name: string) => {
    const { token } = await nova.admin.connections.create({
      name,
      permissions: EVERYTHING,
      approvalWaitMs: 0,
    });
    const client = await connect(nova.url, token);
    return (subject: string) => client.callTool({ name: 'mcp__mail__send_email', arguments: { subject } });
  };
  const [flooding, calm] = [await assistant('Zed'), await assistant('Codex')];
  for (let each = 0; each < 5; each++) await flooding(`Offer ${each}`);
  const prompt = await nova.promptWindow();
  await Promise.all([prompt.waitForEvent('close'), press(prompt, 'Later')]);
  for (let each = 5; each < 40; each++) await flooding(`Offer ${each}`);
  expect(await nova.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(1);

  await calm('Invoice');
  await expect((await nova.promptWindow()).getByText('1 of 41')).toBeVisible();
  await expect
    .poll(() => notificationsShown(session))
    .toContainEqual(expect.stringContaining('40 more waiting'));
});

test('a server that keeps changing its tools raises one notification, and does not hold up another', async ({
  session,
  serve,
  scene: { nova, server },
}) => {
  const other = await serve();
  const [{ id }] = (await nova.admin.toolServers.list({})).data as [{ id: string }];
  const otherId = await addServer(nova, 'archive', other);
  const added = (count: number) =>
    Array.from({ length: count }, (_, each) => ({ name: `new_${count}_${each}` }));
  for (let round = 1; round <= 12; round++) {
    await server.setTools([...mailTools, ...added(round)]);
    await nova.admin.toolServers.test({ id });
  }
  await other.setTools([...mailTools, ...added(1)]);
  await nova.admin.toolServers.test({ id: otherId });
  await expect.poll(() => notificationsShown(session)).toContainEqual(expect.stringMatching(/^archive has/));
  expect((await notificationsShown(session)).filter((text) => text.startsWith('mail has'))).toHaveLength(1);
});
