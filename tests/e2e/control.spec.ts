import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { createClient } from '../../shared/client/client.ts';
import { openSignInPage } from '../support/browser-sign-in.ts';
import { errorOf, jsonOf } from '../support/mcp-client.ts';
import {
  addWorkspace,
  addServer,
  audit,
  EVERYTHING,
  expect,
  goTo,
  openSetting,
  openTab,
  pastFirstRun,
  press,
  test,
} from './scene.ts';

const search = { name: 'mcp__mail__search_messages', arguments: { query: 'cooler' } };

async function drag(page: Page, from: [day: number, hour: number], to: [day: number, hour: number]) {
  const { x, y, width, height } = (await page.locator('.week-tracks').boundingBox())!;
  const point = ([day, hour]: [number, number]) =>
    [x + (width * hour) / 24, y + (height * (day + 0.5)) / 7] as const;
  await page.mouse.move(...point(from));
  await page.mouse.down();
  await page.mouse.move(...point(to), { steps: 3 });
  await page.mouse.up();
}

test('a refused permission is granted from its row, and taken away in the tree', async ({
  launch,
  session,
  serve,
  connect,
}) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await addServer(nova, 'mail', await serve());
  const { id, token } = await nova.admin.connections.create({ name: 'Codex', permissions: ['mcp:connect'] });
  const client = await connect(nova.url, token);
  await goTo(page, 'Activity');
  expect(errorOf(await client.callTool(search)).code).toBe('missing_permission');
  await press(page, 'Grant…');
  await expect(page.getByRole('dialog')).toContainText('Use “Search messages” in mail');
  await press(page, 'Grant');
  await expect(page.getByRole('button', { name: 'Grant…' })).toBeHidden();
  expect(jsonOf(await client.callTool(search)).found).toBe(2);

  await expect(page.getByText('2 calls')).toBeVisible();
  await press(page, 'Filter');
  await page.getByLabel('Outcome', { exact: true }).selectOption('Held or refused');
  await expect(page.getByRole('list', { name: 'Calls' }).getByRole('listitem')).toHaveCount(1);
  const filePath = join(session.home, 'refused.jsonl');
  await nova.app.evaluate(
    ({ dialog }, chosen) =>
      void (dialog.showSaveDialog = async () => ({ canceled: false, filePath: chosen })),
    filePath,
  );
  await press(page, 'Export');
  await page.getByRole('menuitem', { name: 'JSON Lines' }).click();
  await expect(page.getByText(`Saved to ${filePath}`)).toBeVisible();
  expect(JSON.parse(readFileSync(filePath, 'utf8')).errorCode).toBe('missing_permission');

  await goTo(page, 'Assistants');
  await press(page, /^Codex/);
  await press(page, /^mail/);
  await page.getByRole('checkbox', { name: 'Search messages' }).uncheck();
  await page.getByRole('checkbox', { name: 'Change mail' }).check();
  await press(page, 'Save changes');
  await expect
    .poll(async () => (await nova.admin.connections.get({ id })).permissions.toSorted())
    .toEqual(['mail:write', 'mcp:connect']);

  await press(page, 'Pause all');
  await expect(page.getByText('Every call through Nova is paused.')).toBeVisible();
  await audit(page, 'paused');
  expect(errorOf(await client.callTool(search)).code).toBe('connection_paused');
});

test('several requests are decided at once, and a rule is made and revoked in the window', async ({
  launch,
  serve,
  connect,
}) => {
  const server = await serve();
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await addServer(nova, 'mail', server);
  const { token } = await nova.admin.connections.create({
    name: 'Claude',
    permissions: EVERYTHING,
    approvalWaitMs: 0,
  });
  const client = await connect(nova.url, token);
  const send = (to: string) => client.callTool({ name: 'mcp__mail__send_email', arguments: { to } });
  await send('first@example.com');
  await send('second@example.com');
  await expect(page.getByRole('button', { name: 'Decide…' })).toHaveCount(2);
  await page.getByRole('checkbox', { name: 'Select all' }).check();
  await send('late@example.com');
  await expect(page.getByText('2 of 3 selected')).toBeVisible();
  await audit(page, 'deciding-several');
  await press(page, 'Approve 2');
  await expect(page.getByText('2 of them have warnings.')).toBeVisible();
  await press(page, 'Approve');
  await expect(page.getByText('1 waiting · 2 changes')).toBeVisible();
  await expect(page.getByTitle('late@example.com')).toBeVisible();
  expect((await send('first@example.com')).isError).toBeFalsy();
  expect(server.calls.map((call) => call.arguments.to)).toEqual(['first@example.com', 'second@example.com']);

  await openTab(page, 'Standing rules');
  await press(page, 'New rule');
  await page.getByRole('checkbox', { name: 'Send email' }).check();
  await press(page, 'Add a condition');
  await page.getByLabel('Value').fill('team@example.com');
  await press(page, 'Save rule');
  await expect(page.getByText('without asking when To is exactly “team@example.com”').last()).toBeVisible();
  await expect(page.getByText('Not used yet')).toBeVisible();
  expect((await send('team@example.com')).isError).toBeFalsy();
  await press(page, 'Revoke…');
  await press(page, 'Revoke');
  await expect(page.getByText('No standing rules')).toBeVisible();
  expect(errorOf(await send('team@example.com')).code).toBe('approval_required');
});

test('dragging on the week adds and removes hours, past midnight too', async ({ launch }) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const { id } = await nova.admin.connections.create({ name: 'Claude', permissions: EVERYTHING });
  await goTo(page, 'Working hours');
  await page.getByRole('switch').click();
  await drag(page, [0, 12.2], [4, 12.7]);
  await drag(page, [5, 22.2], [5, 25]);
  await drag(page, [6, 0.2], [6, 1.7]);
  await page.getByLabel('Day off').fill('2030-01-01');
  await press(page, 'Add');
  await page.getByRole('radio', { name: 'Allow only reading' }).check();
  await press(page, 'Save changes');
  const days = ['mon', 'tue', 'wed', 'thu', 'fri'];
  await expect
    .poll(async () => (await nova.admin.connections.get({ id })).workingHours)
    .toMatchObject({
      outside: 'reads-only',
      daysOff: ['2030-01-01'],
      windows: [
        { days, start: '09:00', end: '12:00' },
        { days, start: '13:00', end: '17:30' },
        { days: ['sat'], start: '22:00', end: '02:00' },
      ],
    });
});

test('an assistant that signs in is let into the chosen workspace, with the chosen grant', async ({
  launch,
}) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await addWorkspace(page, 'Client A');

  const server = await (await fetch(`${nova.url}/.well-known/oauth-authorization-server`)).json();
  const redirect_uri = 'http://127.0.0.1:9/callback';
  const registered = await fetch(server.registration_endpoint, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      client_name: 'Zed',
      redirect_uris: [redirect_uri],
      token_endpoint_auth_method: 'none',
    }),
  });
  const query = {
    client_id: (await registered.json()).client_id,
    redirect_uri,
    response_type: 'code',
    code_challenge: 'c'.repeat(43),
    code_challenge_method: 'S256',
  };
  const browser = await openSignInPage(`${server.authorization_endpoint}?${new URLSearchParams(query)}`);
  const [consent] = (await nova.admin.consents.list({})).data;
  expect(browser.html).toContain(consent?.matchCode);
  await expect(page.getByRole('dialog', { name: 'Zed' })).toContainText(consent!.matchCode);
  await page.getByRole('checkbox', { name: 'Make changes in every source' }).uncheck();
  await expect(page.getByRole('button', { name: 'Allow' })).toBeEnabled();
  await audit(page, 'consent');
  await press(page, 'Allow');

  await expect(page.getByRole('checkbox', { name: 'Read every source' })).toBeChecked();
  await expect(page.getByRole('checkbox', { name: 'Change every source' })).not.toBeChecked();
  expect(await browser.answer()).toHaveProperty('code');
  expect((await nova.admin.connections.list({})).data).toEqual([]);

  await press(page, 'Workspace Client A');
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await press(page, 'Delete workspace');
  await expect(page.getByRole('button', { name: 'Workspace Personal' })).toBeVisible();
  await expect(page.getByText('No assistant is connected')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Dismiss' })).toBeHidden();
});

test('Settings makes a working management token, and keeps skills, webhooks and retention', async ({
  launch,
}) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await openSetting(page, 'Automation');
  await press(page, 'New token');
  await page.getByLabel('Name').fill('Set-up script');
  await press(page, 'Full control');
  await expect(page.getByText('This is administrator access.')).toBeVisible();
  await press(page, 'Create token');
  const script = createClient({
    url: nova.url,
    token: await page.getByRole('figure').locator('pre').innerText(),
  });
  await press(page, 'Done');

  await press(page, 'New webhook');
  await page.getByLabel('Name').fill('Reviewer');
  await page.getByLabel('URL').fill('http://127.0.0.1:9/review');
  await page.getByLabel('It is on this computer').check();
  await press(page, 'Save');
  await expect(page.getByRole('figure')).toContainText('whsec_');
  await press(page, 'Done');
  await audit(page, 'automation');

  await openTab(page, 'Skills and prompts');
  const buffer = Buffer.from('---\nname: invoicing\ndescription: How we bill\n---\nNumber them by year.');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'SKILL.md', mimeType: 'text/markdown', buffer });
  await press(page, /^invoicing/);
  await page.getByLabel('Instructions').fill('Number them by month.');
  await press(page, 'Save');

  await openTab(page, 'Storage');
  await page.getByLabel('Days to keep details').fill('7');
  await page.getByRole('switch', { name: 'Keep results on this computer' }).click();
  await press(page, 'Save changes');
  await press(page, 'Keep less');
  await expect(page.getByText('Saved.')).toBeVisible();
  expect((await script.skills.list({})).data).toMatchObject([
    { name: 'invoicing', content: 'Number them by month.' },
  ]);
  expect((await script.settings.get({})).detailDays).toBe(7);
  expect((await script.workspaces.list({})).data[0]?.storeResults).toBe(false);
});

test('a long history loads as it is scrolled, holds still meanwhile, and catches up at the top', async ({
  launch,
  serve,
  connect,
}) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await addServer(nova, 'mail', await serve());
  const client = await connect(
    nova.url,
    (await nova.admin.connections.create({ name: 'Codex', permissions: EVERYTHING })).token,
  );
  await client.callTool(search);
  for (let call = 0; call < 120; call++) await client.callTool({ name: 'mcp__mail__read_message' });
  await goTo(page, 'Activity');
  const rows = page.getByRole('list', { name: 'Calls' }).getByRole('listitem');
  const scrollTo = (top: number) =>
    page.locator('.virtual-list').evaluate((list, to) => list.scrollTo(0, to), top);
  await expect(async () => {
    await scrollTo(1e6);
    await expect(rows.last()).toContainText('Search messages', { timeout: 500 });
  }).toPass();
  expect(await rows.count()).toBeLessThan(40);

  await client.callTool({ name: 'mcp__mail__search_messages', arguments: {} });
  await expect(page.getByText('122 calls')).toBeVisible();
  await expect(rows.last()).toHaveAttribute('aria-posinset', '121');
  await scrollTo(0);
  await expect(rows.first()).toContainText('Bad details');
});
