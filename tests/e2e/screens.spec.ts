import { writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { databaseFile, takeBackup } from '../../electron/store/backups.ts';
import {
  addServer,
  audit,
  email,
  EVERYTHING,
  expect,
  goTo,
  mailTools,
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

test('every empty screen passes axe, in light and dark', async ({ launch }) => {
  const page = await pastFirstRun(await launch());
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

test('every screen of a Nova in use passes axe, in light and dark', async ({
  launch,
  session,
  serve,
  connect,
}) => {
  const server = await serve();
  writeConfig(session.home, '.claude.json', {});
  writeConfig(session.home, '.cursor/mcp.json', { mcpServers: { notes: { command: 'notes-server' } } });
  const nova = await launch();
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

test('a damaged database is announced, and its backup restored from the banner', async ({
  launch,
  session: { dataDir },
}) => {
  const before = await launch();
  await before.admin.connections.create({ name: 'Claude', permissions: EVERYTHING });
  await pastFirstRun(before);
  await before.quit();
  takeBackup({ dataDir, now: Date.now() });
  writeFileSync(databaseFile(dataDir), 'not a database'.repeat(1000));

  const page = await (await launch()).mainWindow();
  await expect(page.getByRole('alert')).toContainText('database was damaged');
  await audit(page, 'damaged');
  await press(page, 'Restore backup…');
  await press(page, 'Restore and restart');
  await goTo(page, 'Assistants');
  await expect(page.getByRole('button', { name: /^Claude May use/ })).toBeVisible();
  await expect(page.getByRole('alert')).toBeHidden();
});
