import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Page } from '@playwright/test';
import type { LaunchedNova } from '../support/electron.ts';
import { errorOf, textOf } from '../support/mcp-client.ts';
import { denyButton } from './prompt-scene.ts';
import { audit, EVERYTHING, expect, goTo, pastFirstRun, press, test } from './scene.ts';

const FILESYSTEM = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'),
);

async function assistantOf({ admin }: LaunchedNova, fields = {}) {
  const settings = {
    name: 'Claude Code',
    permissions: EVERYTHING,
    approvalWaitMs: 55_000,
    jobAfterMs: 120_000,
    ...fields,
  };
  return admin.connections.create(settings);
}

async function change(page: Page, field: string, value: string) {
  await press(page, `Change ${field}`);
  await page.getByLabel(field, { exact: true }).fill(value);
  await page.keyboard.press('Enter');
}

test("the tour's mistake is plain from the prompt, and is corrected in place", async ({ launch }) => {
  const nova = await launch();
  const page = await nova.mainWindow();
  for (const button of ['Try the sample', 'List the customers', 'Create a quote']) await press(page, button);
  const quote = await nova.promptWindow();
  await expect(quote.locator('#subject')).toContainText('Harbor Street Bakery');
  await expect(quote.getByText('2 items, adding up to 405')).toBeInViewport();
  await Promise.all([quote.waitForEvent('close'), press(quote, 'Deny')]);

  await press(page, 'Void the agreement');
  const prompt = await nova.promptWindow();
  await expect(prompt.locator('#subject')).toContainText(
    'Riverside Cold Storage · Monthly visits and call-outs · 6,900according to Field service',
  );
  await expect(denyButton(prompt)).toBeFocused();
  await audit(prompt, 'void');
  await prompt.getByText('Show the record').click();
  await expect(prompt.getByText('Yearly price')).toBeVisible();

  await change(prompt, 'Agreement UID', 'agr_9');
  await expect(prompt.getByText('Unknown ID.')).toBeVisible();
  await expect(prompt.getByText('Riverside')).toHaveCount(0);
  await press(prompt, 'Change Agreement UID');
  await prompt.keyboard.press('Escape');
  await change(prompt, 'Agreement UID', 'agr_5001');
  await expect(prompt.locator('#subject')).toContainText('Maple Court Dental');
  await audit(prompt, 'void-corrected');
  await press(prompt, 'Approve as changed');
  await expect(page.getByRole('group', { name: 'Result' }).last()).toContainText('agr_5001');
  await expect(page.getByText('It was sent with your changes.')).toBeVisible();
  await expect(page.getByText('another customer’s')).toHaveCount(0);
  await audit(page, 'tour-corrected');
});

test('a field with fixed values is corrected from a list of them', async ({ launch, connect }) => {
  const nova = await launch();
  await nova.admin.apis.addSample({});
  const client = await connect(nova.url, (await assistantOf(nova)).token);
  const body = {
    name: 'Town Pool',
    type: 'commercial',
    address: '4 Mill Road',
    billing_email: 'pay@pool.example',
  };
  const held = client.callTool({ name: 'api__field__create_account', arguments: { body } });
  const prompt = await nova.promptWindow();
  await press(prompt, 'Change Type');
  const list = prompt.getByRole('combobox', { name: 'Type' });
  await expect(list.getByRole('option')).toHaveText(['commercial', 'public']);
  await expect(list).toBeFocused();
  await prompt.keyboard.press('ArrowDown');
  await audit(prompt, 'choices');
  await prompt.keyboard.press('Enter');
  await press(prompt, 'Approve as changed');
  expect(textOf(await held)).toContain('"type":"public"');
});

test('a time is shown and corrected in the local zone, and a yes can be taken back', async ({
  launch,
  connect,
}) => {
  const nova = await launch({ env: { TZ: 'Asia/Tokyo' } });
  await nova.admin.apis.addSample({});
  const client = await connect(nova.url, (await assistantOf(nova, { approvalWaitMs: 0 })).token);
  const call = (name: string, args = {}) =>
    client.callTool({
      name: 'call_nova_operation',
      arguments: { operation_id: `api__field__${name}`, arguments: args },
    });
  for (const read of ['list_accounts', 'list_work_orders', 'list_crews']) await call(read);
  const body = { starts_at: '2030-03-04T00:00:00Z', duration_minutes: 120, crew_id: 'crew_south' };
  const { detail } = errorOf(await call('schedule_work_order', { work_order_id: 'wo_3003', body }));
  const prompt = await nova.promptWindow();
  const changes = prompt.getByRole('region', { name: 'What changes' });
  await expect(changes).toContainText(/Mar 4, 2030, 9:00\sAM/);
  await expect(prompt.getByText(/9:00\sAM GMT\+9/)).toBeVisible();
  await expect(changes).toContainText('North vanSouth van');
  await expect(prompt.getByRole('button', { name: 'Deny', exact: true })).toBeEnabled();
  await audit(prompt, 'prompt-booking');
  await change(prompt, 'Duration minutes', '12,50');
  await expect(prompt.getByRole('alert')).toHaveText(
    'Type a number without commas or symbols, such as 12.50.',
  );
  await expect(prompt.getByRole('button', { name: 'Approve', exact: true })).toBeDisabled();
  await expect(prompt.getByRole('button', { name: 'Leave it as it was' })).toBeInViewport({ ratio: 1 });
  await audit(prompt, 'correcting');
  await press(prompt, 'Leave it as it was');
  await change(prompt, 'Duration minutes', '90');
  await press(prompt, 'Later');

  const page = await pastFirstRun(nova);
  await audit(page, 'waiting');
  await press(page, 'Decide…');
  await expect(page.getByText('You changed this from 120')).toBeVisible();
  await change(page, 'Duration minutes', '5');
  await expect(page.getByRole('alert')).toContainText('Duration minutes');
  await expect(page.getByRole('button', { name: 'Approve as changed' })).toBeDisabled();
  await audit(page, 'correction-refused');
  await press(page, 'Put Duration minutes back');
  await change(page, 'Starts at', '2030-03-04T10:30');
  await press(page, 'Approve as changed');
  await expect
    .poll(() => nova.admin.approvals.get({ id: detail.approval_id }))
    .toMatchObject({
      outcome: { status: 'ok' },
      arguments: { body: { ...body, starts_at: '2030-03-04T01:30:00Z' } },
    });
  await page.keyboard.press('Escape');

  const { approval_id: id } = errorOf(
    await call('schedule_work_order', { work_order_id: 'wo_3004', body }),
  ).detail;
  await nova.admin.approvals.approve({ id });
  await press(page, 'Take back');
  await expect.poll(() => nova.admin.approvals.get({ id })).toMatchObject({ takenBack: true });
});

test("an edit's one changed line is in view, and Activity tells the day and undoes it", async ({
  launch,
  connect,
  session,
}) => {
  const nova = await launch();
  const folder = join(realpathSync(session.home), 'work');
  mkdirSync(folder);
  const path = join(folder, 'prices.txt');
  const before = Array.from({ length: 80 }, (_, at) => `Part ${at} costs ${100 + at} dollars\n`).join('');
  writeFileSync(path, before);
  const server = {
    name: 'files',
    transport: 'stdio' as const,
    command: process.execPath,
    args: [FILESYSTEM, folder],
  };
  await nova.admin.toolServers.test({ id: (await nova.admin.toolServers.register(server)).id });
  const connection = await assistantOf(nova);
  const client = await connect(nova.url, connection.token);
  const call = (name: string, args: object) =>
    client.callTool({ name: `mcp__files__${name}`, arguments: { path, ...args } });

  const edit = call('edit_file', { edits: [{ oldText: before, newText: before.replace('171', '1710') }] });
  const prompt = await nova.promptWindow();
  await expect(prompt.getByRole('insertion')).toHaveText('Part 71 costs 1710 dollars');
  await expect(prompt.getByRole('insertion')).toBeInViewport({ ratio: 1 });
  await expect(prompt.getByText('Nova will keep a copy')).toBeVisible();
  await expect(prompt.getByText('Covers 1 of 1 call so far. Not keys or dot-files.')).toBeVisible();
  await audit(prompt, 'edit');
  await Promise.all([prompt.waitForEvent('close'), press(prompt, 'Approve')]);
  await edit;

  const overwrite = call('write_file', { content: 'Gone\n' });
  const second = await nova.promptWindow();
  await expect(second.getByText('Overwrites a file.')).toBeInViewport({ ratio: 1 });
  await expect(second.getByRole('insertion')).toBeInViewport();
  await audit(second, 'overwrite');
  await press(second, 'Deny');
  await overwrite;
  for (let reads = 0; reads < 110; reads++)
    expect(textOf(await call('read_text_file', { head: 1 }))).toContain('Part 0');
  await nova.admin.connections.delete({ id: connection.id });

  const page = await pastFirstRun(nova);
  await goTo(page, 'Activity');
  await expect(page.getByLabel('Period').locator(':checked')).toHaveText('Today');
  await press(page, 'Filter');
  await page.getByLabel('Assistant', { exact: true }).selectOption('Claude Code (deleted)');
  await page.getByLabel('Grouping').selectOption('By session');
  await expect(page.getByText('1 change, 110 reads, 1 not sent')).toBeVisible();
  await audit(page, 'activity-sessions');
  await press(page, 'Clear');
  await page.getByRole('radio', { name: 'Changes' }).click();
  const rows = page.getByRole('list', { name: 'Calls' }).getByRole('listitem');
  await expect(rows).toHaveText([/Edit File.*prices\.txt/]);

  const edited = readFileSync(path, 'utf8');
  writeFileSync(path, 'By hand');
  for (const button of ['Undo…', 'Undo']) await press(page, button);
  await expect(page.getByRole('alert')).toContainText('“prices.txt” has changed since this call');
  await expect(page.getByRole('alert')).toContainText(path);
  await audit(page, 'undo-refused');
  writeFileSync(path, edited);
  for (const button of ['Undo…', 'Undo']) await press(page, button);
  await expect(rows).toHaveText([/^Undo.*prices\.txt.*You/, /Edit File.*Undone/]);
  expect(readFileSync(path, 'utf8')).toBe(before);
  await rows.last().getByRole('button').click();
  await audit(page, 'call-undone');
});
