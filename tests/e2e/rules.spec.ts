import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DAY } from '../../shared/limits.ts';
import { onLinux, type DesktopSession } from '../support/desktop-session.ts';
import type { LaunchedNova } from '../support/electron.ts';
import { connectClient, errorOf } from '../support/mcp-client.ts';
import { addServer, audit, EVERYTHING, expect, goTo, openTab, pastFirstRun, press, test } from './scene.ts';

test.skip(!onLinux, 'Only on Linux can a test have a desktop of its own.');

const FILESYSTEM = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'),
);

async function withDocuments(
  { admin, url }: LaunchedNova,
  session: DesktopSession,
  connect: typeof connectClient,
  approvalWaitMs = 50_000,
) {
  const documents = join(realpathSync(session.home), 'Documents');
  mkdirSync(join(documents, 'acme'), { recursive: true });
  writeFileSync(join(documents, 'acme', 'prices.txt'), 'Labor 95\n');
  const { id } = await admin.toolServers.register({
    name: 'files',
    transport: 'stdio',
    command: process.execPath,
    args: [FILESYSTEM, documents],
  });
  await admin.toolServers.test({ id });
  const { token } = await admin.connections.create({
    name: 'Claude Code',
    permissions: EVERYTHING,
    approvalWaitMs,
  });
  const client = await connect(url, token);
  const call = (tool: string, path: string, args = {}) =>
    client.callTool({
      name: `mcp__files__${tool}`,
      arguments: { path: path.startsWith('.') ? path : join(documents, path), ...args },
    });
  return { documents, call };
}

test('one click in the prompt allows edits in the folder, and the whole rule unfolds before it', async ({
  launch,
  session,
  connect,
}) => {
  const nova = await launch();
  const { documents, call } = await withDocuments(nova, session, connect);
  const held = call('edit_file', 'acme/prices.txt', { edits: [{ oldText: '95', newText: '99' }] });
  const prompt = await nova.promptWindow();
  await prompt.getByText(/^Covers 1 of 1 call/).click();
  const rule = prompt.getByRole('group', { name: 'The rule' });
  await expect(rule).toContainText(`in the folder “${documents}/acme”`);
  await expect(rule).toContainText('It would have covered 1 of 1 logged call.');
  await expect(rule).toBeInViewport({ ratio: 1 });
  await audit(prompt, 'prompt-suggestion');
  await press(prompt, 'Always allow edits in acme');
  expect((await held).isError).toBeFalsy();
  expect((await call('create_directory', 'acme/docs')).isError).toBeFalsy();

  const page = await pastFirstRun(nova);
  await openTab(page, 'Standing rules');
  await expect(page.getByText('Used 1 time')).toBeVisible();
});

test('a folder rule made by hand starts from the folder itself, and all of it is in view when it is saved', async ({
  launch,
  session,
  connect,
}) => {
  const nova = await launch();
  const { documents, call } = await withDocuments(nova, session, connect);
  const held = call('create_directory', 'example.com');
  const prompt = await nova.promptWindow();
  await press(prompt, 'Make a standing rule…');
  await press(prompt, 'Add a condition');
  await prompt.getByLabel('Comparison').selectOption('is in the folder');
  const rule = prompt.getByRole('group', { name: 'The rule' });
  await expect(rule).toContainText(`when Path is in the folder “${documents}/example.com”`);
  await expect(rule).toBeInViewport({ ratio: 1 });
  await audit(prompt, 'prompt-own-rule');
  await press(prompt, 'Approve and save rule');
  await held;
  expect((await nova.admin.rules.list()).data).toMatchObject([
    { conditions: [{ value: `${documents}/example.com` }] },
  ]);
});

test('the first run offers to keep secrets untouched, and the window adds rules from history and by hand', async ({
  launch,
  session,
  connect,
}) => {
  const nova = await launch();
  const page = await nova.mainWindow();
  await expect(page.getByRole('switch', { name: 'Never touch secrets' })).toBeChecked();
  await press(page, 'Open Nova');
  await goTo(page, 'Approvals');
  const { call } = await withDocuments(nova, session, connect, 0);
  expect(errorOf(await call('read_text_file', 'acme/.env')).code).toBe('denied_by_rule');
  await call('read_text_file', './prices.txt');
  const prompt = await nova.promptWindow();
  await expect(prompt.getByText('Nova cannot tell whether one of your rules applies')).toBeVisible();
  await audit(prompt, 'prompt-doubt');
  for (const name of ['a.md', 'b.md']) await call('write_file', `acme/${name}`, { content: 'Text' });

  await openTab(page, 'Standing rules');
  await expect(page.getByText('It would have saved you 2 prompts.')).toBeVisible();
  await audit(page, 'rules-suggested');
  await press(page, 'Add…');
  await expect(page.getByText('It would have covered 2 of 2 logged calls.')).toBeVisible();
  await audit(page, 'rule-from-history');
  await press(page, 'Save rule');
  await expect(page.getByRole('heading', { name: 'Suggested' })).toBeHidden();

  await press(page, 'New rule');
  await page.getByRole('radio', { name: 'Deny' }).click();
  for (const name of ['Write File', 'Move File']) await page.getByRole('checkbox', { name }).check();
  await press(page, 'Add a condition');
  await page.getByLabel('Comparison').selectOption('fits the pattern');
  await page.getByLabel('Value').fill('b.*');
  await expect(page.getByText('It can never apply to “Move File”.')).toBeVisible();
  await audit(page, 'rule-denying');
  await press(page, 'Save rule');
  await expect(page.getByText('Claude Code may never use')).toBeVisible();
  expect(errorOf(await call('write_file', 'acme/b.md', { content: 'Text' })).code).toBe('denied_by_rule');
  expect((await call('write_file', 'acme/c.md', { content: 'Text' })).isError).toBeFalsy();
  await audit(page, 'rules');

  await press(page, /^Claude Code may never use/);
  await expect(page.getByRole('checkbox', { name: 'Move File' })).toBeChecked();
  await page.getByLabel('Value').fill('c.*');
  await audit(page, 'rule-changed');
  await press(page, 'Save rule');
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(errorOf(await call('write_file', 'acme/c.md', { content: 'Text' })).code).toBe('denied_by_rule');
  expect((await call('write_file', 'acme/b.md', { content: 'Text' })).isError).toBeFalsy();
});

test('changing a rule keeps its end and its tools in other sources, also if it is revoked meanwhile', async ({
  launch,
  serve,
}) => {
  const nova = await launch();
  const { rules } = nova.admin;
  await addServer(nova, 'crm', await serve({ tools: [{ name: 'quote', title: 'Create a quote' }] }));
  await addServer(nova, 'mail', await serve());
  const { id, expiresAt } = await rules.create({
    effect: 'deny',
    connectionId: null,
    operationIds: ['mcp__crm__quote', 'mcp__mail__send_email'],
    expiresAt: new Date(Date.now() + DAY).toISOString(),
  });
  const page = await pastFirstRun(nova);
  await openTab(page, 'Standing rules');
  await press(page, /^No assistant may use “Create a quote”/);
  await expect(page.getByRole('group', { name: 'The rule' })).toContainText('“Create a quote” in crm');
  for (const name of ['Allow without asking', 'Deny']) await page.getByRole('radio', { name }).click();
  await page.getByLabel('All of its tools').check();
  await rules.delete({ id });
  await press(page, 'Save rule');
  await expect(page.getByRole('dialog')).toBeHidden();
  expect((await rules.list({ all: true })).data).toMatchObject([
    { effect: 'deny', operationIds: ['mcp__mail__send_email', 'mcp__crm__*'], expiresAt },
  ]);
});
