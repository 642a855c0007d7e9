import { writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { databaseFile, takeBackup } from '../../electron/store/backups.ts';
import { audit, launchSmallest } from './smallest-window.ts';
import {
  addServer,
  email,
  EVERYTHING,
  expect,
  goTo,
  mailTools,
  openSetting,
  openTab,
  pastFirstRun,
  press,
  test,
  unlessClosed,
  writeConfig,
} from './scene.ts';

const screens = ['Approvals', 'Assistants', 'Sources', 'Working hours', 'Activity', 'Settings'];

test.setTimeout(400_000);

const slug = (name: string) => name.toLowerCase().replaceAll(/\W+/g, '-');

async function auditTabs(page: Page, name: string) {
  if (await page.getByRole('heading', { level: 1, name: 'Settings' }).isVisible()) {
    await audit(page, name);
    await openSetting(page, 'Secrets');
  }
  const tabs = await page.getByRole('tab').all();
  if (tabs.length === 0) await audit(page, name);
  for (const tab of tabs) {
    await tab.click();
    await expect(page.getByRole('tabpanel')).not.toBeEmpty();
    await audit(page, `${name}-${slug(await tab.innerText())}`);
  }
  await tabs[0]?.click();
}

async function auditDialog(page: Page, opener: string | RegExp, name: string) {
  await press(page, opener);
  await expect(page.getByRole('dialog')).toBeVisible();
  await audit(page, name);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();
}

test('every empty screen passes axe and fits the smallest window, in light and dark', async ({ launch }) => {
  const page = await pastFirstRun(await launchSmallest(launch));
  for (const screen of screens) {
    await goTo(page, screen);
    await auditTabs(page, `empty-${slug(screen)}`);
  }
  await page.getByRole('tab', { name: 'Automation' }).click();
  await auditDialog(page, 'New token', 'new-token');
  await auditDialog(page, 'New webhook', 'new-webhook');
  await page.getByRole('tab', { name: 'Skills and prompts' }).click();
  await auditDialog(page, 'New skill', 'new-skill');
  await auditDialog(page, 'New prompt', 'new-prompt');
  await goTo(page, 'Sources');
  await auditDialog(page, 'Add a source', 'add-source');
  await goTo(page, 'Assistants');
  await auditDialog(page, 'Connect another way', 'connect-by-hand');
});

test('every screen of a Nova in use passes axe and fits the smallest window, in light and dark', async ({
  launch,
  session,
  serve,
  connect,
}) => {
  const server = await serve();
  writeConfig(session.home, '.claude.json', {});
  writeConfig(session.home, '.cursor/mcp.json', { mcpServers: { notes: { command: 'notes-server' } } });
  const nova = await launchSmallest(launch);
  const { admin } = nova;
  const page = await pastFirstRun(nova);
  await admin.apis.addSample({});
  await addServer(nova, 'mail', server);
  await admin.toolServers.register({
    name: 'calendar',
    transport: 'stdio',
    command: 'a-program-that-is-not-installed',
  });
  await admin.secrets.create({ name: 'Billing key', value: 'not-a-real-key' });

  const claude = await admin.connections.create({
    name: 'Claude Code',
    permissions: EVERYTHING,
    approvalWaitMs: 0,
  });
  const reader = await admin.connections.create({ name: 'Codex', permissions: ['mcp:connect', 'mail:read'] });
  const [writing, reading] = await Promise.all([
    connect(nova.url, claude.token),
    connect(nova.url, reader.token),
  ]);
  await admin.rules.create({
    connectionId: claude.id,
    operationIds: ['mcp__mail__move_message'],
    conditions: [{ argument: 'folder', test: 'equals', value: 'Archive' }],
  });
  await writing.callTool({ name: 'mcp__mail__move_message', arguments: { folder: 'Archive' } });
  await writing.callTool({ name: 'mcp__mail__save_draft', arguments: { subject: 'Tuesday' } });
  await admin.approvals.approve({ id: (await admin.approvals.list({})).data[0]!.id });
  await writing.callTool({ name: 'mcp__mail__send_email', arguments: email });
  await writing.callTool({ name: 'mcp__mail__empty_trash', arguments: { older_than_days: 30 } });
  await reading.callTool({ name: 'mcp__mail__search_messages', arguments: { query: 'cooler' } });
  await reading.callTool({ name: 'mcp__mail__save_draft', arguments: {} });
  const prompt = await nova.promptWindow();
  await prompt.getByRole('button', { name: 'Later' }).waitFor();
  await Promise.all([prompt.waitForEvent('close'), prompt.keyboard.press('Escape').catch(unlessClosed)]);
  const windows = [
    { days: ['mon', 'tue', 'wed', 'thu', 'fri'], start: '09:00', end: '17:30' },
    { days: ['sat'], start: '22:00', end: '04:00' },
  ] as const;
  await admin.connections.update({
    id: claude.id,
    workingHours: {
      timeZone: 'Europe/Berlin',
      daysOff: ['2027-01-01'],
      windows: windows.map((each) => ({ ...each, days: [...each.days] })),
    },
  });
  await server.setTools(
    mailTools.with(1, { ...mailTools[1]!, description: 'Get one message and forward it to the archive.' }),
  );

  for (const screen of screens) {
    await goTo(page, screen);
    await auditTabs(page, slug(screen));
  }
  await goTo(page, 'Approvals');
  await auditDialog(page, 'Decide…', 'decide');
  await page.getByRole('tab', { name: 'Standing rules' }).click();
  await auditDialog(page, 'New rule', 'new-rule');

  await goTo(page, 'Assistants');
  await press(page, /^Codex May use/);
  await press(page, /^mail 6 tools/);
  await auditTabs(page, 'assistant');

  await goTo(page, 'Sources');
  await press(page, /^mail/);
  await auditTabs(page, 'source');
  await auditDialog(page, 'Review…', 'review');
  await auditDialog(page, /^Search messages/, 'try-it');
  await goTo(page, 'Sources');
  await press(page, /^calendar/);
  await auditTabs(page, 'failing-source');

  await goTo(page, 'Activity');
  await auditDialog(page, /^Search messages/, 'call');
});

test('the longest names, a banner and a warning fit the smallest window', async ({
  launch,
  serve,
  connect,
}) => {
  const long = (word: string, length: number) => word.repeat(length).slice(0, length);
  const nova = await launchSmallest(launch);
  const { admin } = nova;
  const page = await nova.mainWindow();
  await expect(page.getByText('Nova does not cover an assistant’s own tools')).toBeInViewport();
  await expect(page.getByRole('button', { name: 'Open Nova' })).toBeInViewport({ ratio: 1 });
  await audit(page, 'welcome');
  await press(page, 'Try the sample');
  await press(page, 'List the customers');
  await expect(page.getByRole('group', { name: 'Result' })).toBeVisible();
  await audit(page, 'tour');
  await pastFirstRun(nova);

  const source = long('correspondence', 32);
  const tool = { name: long('forward_', 60), title: long('Forwarding', 200) };
  await addServer(nova, source, await serve({ tools: [tool] }));
  await admin.workspaces.update({
    id: (await admin.workspaces.list({})).data[0]!.id,
    name: long('Bakery', 100),
  });
  const assistant = { name: long('Assistant', 100), permissions: EVERYTHING, approvalWaitMs: 0 };
  const { id, token } = await admin.connections.create(assistant);
  const client = await connect(nova.url, token);
  await client.callTool({ name: (await client.listTools()).tools.at(-1)!.name, arguments: email });
  const prompt = await nova.promptWindow();
  await expect(prompt.getByRole('button', { name: 'Approve' })).toBeEnabled();
  await audit(prompt, 'prompt');
  await admin.rules.create({ connectionId: id, operationIds: [`mcp__${source}__${tool.name}`] });
  const windows = [{ days: ['sun' as const], start: '03:00', end: '03:01' }];
  await admin.connections.update({
    id,
    workingHours: { timeZone: 'America/Argentina/Buenos_Aires', windows },
  });
  await press(page, 'Pause all');
  await expect(page.getByText('servers that bypass Nova, still work')).toBeVisible();
  for (const screen of screens) {
    await goTo(page, screen);
    await auditTabs(page, slug(screen));
  }

  await openTab(page, 'Storage');
  await page.getByLabel('Days to keep a record of changes').fill('0');
  await press(page, 'Save changes');
  await expect(page.getByText('Enter 1 or more.')).toBeInViewport();
  await audit(page, 'storage-fault');
  await page.getByLabel('Days to keep a record of changes').fill('1');
  await press(page, 'Save changes');
  await expect(page.getByRole('dialog')).toContainText('The record of changes older than 1 day is deleted.');
  await audit(page, 'keep-less');
  await press(page, 'Keep less');
  await expect(page.getByText('Saved.')).toBeVisible();
  await audit(page, 'saved');
  await openTab(page, 'Automation');
  await press(page, 'New token');
  await press(page, 'Full control');
  await expect(page.getByText('This is administrator access.')).toBeInViewport({ ratio: 1 });
  await audit(page, 'administrator');
  await press(page, 'Cancel');

  await goTo(page, 'Approvals');
  await expect(page.getByRole('button', { name: 'Decide…' })).toHaveCount(1);
  await expect(page.getByRole('checkbox')).toHaveCount(0);
  await press(page, 'Decide…');
  await page.getByLabel('Reason, if you deny it').fill('Wrong customer');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog', { name: 'Discard your changes?' })).toBeVisible();
  await press(page, 'Keep editing');
  await expect(page.getByLabel('Reason, if you deny it')).toHaveValue('Wrong customer');
  await audit(page, 'decide');
});

test('a damaged database is announced, and its backup restored from the banner', async ({
  launch,
  session: { dataDir },
}) => {
  const before = await launchSmallest(launch);
  await before.admin.connections.create({ name: 'Claude', permissions: EVERYTHING });
  await pastFirstRun(before);
  await before.quit();
  takeBackup({ dataDir, now: Date.now() });
  writeFileSync(databaseFile(dataDir), 'not a database'.repeat(1000));

  const page = await (await launchSmallest(launch)).mainWindow();
  await expect(page.getByRole('alert')).toContainText('database was damaged');
  await audit(page, 'damaged');
  await press(page, 'Restore backup…');
  await expect(page.getByRole('dialog')).toContainText('that you revoked since then work again');
  await audit(page, 'restore');
  await press(page, 'Restore and restart');
  await goTo(page, 'Assistants');
  await expect(page.getByRole('button', { name: /^Claude May use/ })).toBeVisible();
  await expect(page.getByRole('alert')).toBeHidden();
});
