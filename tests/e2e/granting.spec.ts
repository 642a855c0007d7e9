import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { openSignInPage } from '../support/browser-sign-in.ts';
import { openAdvanced } from './folds.ts';
import {
  addWorkspace,
  audit,
  EVERYTHING,
  expect,
  goTo,
  pastFirstRun,
  press,
  test,
  writeConfig,
} from './scene.ts';

const READING = ['mcp:connect', '*:read'];

test('an import shows its grant and its edits first, and its limits can be changed afterwards', async ({
  launch,
  session,
  serve,
}) => {
  const [mail, notes] = [await serve(), await serve()];
  const local = { command: process.execPath, args: ['tools/server.js'] };
  writeConfig(session.home, '.claude.json', {
    mcpServers: { mail: { url: mail.url }, notes: { url: notes.url }, local },
  });
  const permissions = {
    allow: ['mcp__mail__search_messages'],
    ask: ['mcp__mail__send_email'],
    deny: ['mcp__mail__empty_*'],
  };
  const settings = writeConfig(session.home, '.claude/settings.json', { permissions });
  const nova = await launch();
  await nova.admin.connections.create({ name: 'Reports', permissions: READING });
  const page = await nova.mainWindow();
  const connection = async () => (await nova.admin.connections.list({})).data.at(-1)!;

  await press(page, 'Connect Claude Code');
  await page.getByRole('checkbox', { name: /^notes/ }).uncheck();
  await page.getByRole('radio', { name: 'Reading only' }).check();
  await expect(page.getByText('Claude Code will be able to read, but not make changes.')).toHaveCount(1);
  await expect(page.getByText('Reports will also be able to read')).toHaveCount(1);
  await expect(page.getByText('It may not use empty_*.')).toBeVisible();
  await audit(page, 'import-preview');
  await page.getByText('allow: mcp__nova__mcp__mail__search_messages').scrollIntoViewIfNeeded();
  await audit(page, 'import-rules');
  await press(page, 'Connect');
  await expect(page.getByText('Not tested yet')).toBeVisible();
  await audit(page, 'import-report');
  expect((await connection()).permissions).toEqual(READING);
  expect(readFileSync(settings, 'utf8')).toContain('mcp__nova__mcp__mail__search_messages');
  await press(page, 'Done');
  await press(page, 'Open Nova');

  await goTo(page, 'Assistants');
  await press(page, 'Bring in…');
  await page.getByRole('checkbox', { name: 'Let it make changes' }).check();
  await expect(page.getByText('Claude Code will be able to read and make changes.')).toBeVisible();
  await audit(page, 'import-later');
  await press(page, 'Bring in');
  await press(page, 'Done');
  expect((await connection()).permissions).toEqual([...READING, 'notes:write']);

  await press(page, /^Claude Code May/);
  await page.getByText('Nova always asks before send_email.').scrollIntoViewIfNeeded();
  await audit(page, 'limits');
  await press(page, 'Change the limits on mail');
  await expect(page.getByRole('checkbox', { name: 'Empty trash' })).toBeDisabled();
  await audit(page, 'limits-dialog');
  await page.getByRole('checkbox', { name: 'Every tool named like empty_*' }).uncheck();
  await page.getByRole('checkbox', { name: 'Move message' }).check();
  await press(page, 'Save');
  await expect(page.getByText('It may not use move_message.')).toBeVisible();
  await press(page, 'Lift the limits on mail');
  await press(page, 'Lift limits');
  await expect.poll(async () => (await connection()).toolFilters).toEqual({});
});

test("a connected folder has its own grant and servers, and a client's workspace hides the others", async ({
  launch,
  session,
  serve,
}) => {
  writeConfig(session.home, '.claude.json', {});
  mkdirSync(join(session.home, 'shop'));
  const projectDir = realpathSync(join(session.home, 'shop'));
  const nova = await launch();
  await nova.app.evaluate(
    ({ dialog }, chosen) =>
      void (dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] })),
    projectDir,
  );
  await nova.admin.assistants.connect({ id: 'claude-code', permissions: EVERYTHING });
  await nova.admin.assistants.connect({ id: 'claude-code', projectDir, permissions: READING });
  const page = await pastFirstRun(nova);
  await goTo(page, 'Assistants');
  await expect(page.getByRole('heading', { name: 'On this computer' })).toBeHidden();
  await press(page, /^Claude Code May/);
  await page.getByRole('tab', { name: 'Settings' }).click();
  await press(page, 'Connect a folder…');
  await press(page, 'Choose a folder…');
  await expect(page.getByRole('radio', { name: 'As it is now' })).toBeChecked();
  await expect(page.getByText('It is connected here already')).toBeVisible();
  await audit(page, 'connected-folder');
  await page.getByRole('radio', { name: 'Nothing yet' }).check();
  await press(page, 'Connect');
  await press(page, 'Done');
  await press(page, 'Back to Assistants');
  await expect(page.getByRole('button', { name: /^Claude Code \(shop\) May use nothing yet/ })).toBeVisible();

  writeConfig(session.home, '.cursor/mcp.json', {});
  writeConfig(projectDir, '.cursor/mcp.json', { mcpServers: { orders: { url: (await serve()).url } } });
  await nova.admin.assistants.connect({ id: 'cursor', projectDir });
  await press(page, 'Bring in…');
  await expect(page.getByText('It will be closed to other projects.')).toBeVisible();
  await audit(page, 'import-project');
  await press(page, 'Bring in');
  await expect(page.getByText('Now in Nova')).toBeVisible();
  await press(page, 'Done');

  await addWorkspace(page, 'Client A');
  await goTo(page, 'Assistants');
  await press(page, 'Connect another way');
  await page.getByLabel('Name').fill('Script');
  await press(page, 'Create connection');
  await press(page, 'Done');
  await press(page, /^Script May/);
  await page.getByRole('tab', { name: 'Settings' }).click();
  await openAdvanced(page);
  await expect(page.getByLabel('Your other workspaces').locator('option:checked')).toHaveText(
    'Hidden from it',
  );
});

test('writes that were declined are not ticked when the assistant signs in again', async ({
  launch,
  serve,
}) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await nova.admin.toolServers.register({
    name: 'mail',
    displayName: 'Work mail',
    ...(await serve()).registration,
  });
  const redirect_uri = 'http://127.0.0.1:1/callback';
  const body = JSON.stringify({ client_name: 'Editor', redirect_uris: [redirect_uri] });
  const { client_id } = await (await fetch(`${nova.url}/oauth/register`, { method: 'POST', body })).json();
  const pkce = { code_challenge: 'a'.repeat(43), code_challenge_method: 'S256' };
  const query = new URLSearchParams({
    client_id,
    redirect_uri,
    response_type: 'code',
    scope: [...EVERYTHING, 'mail:write'].join(' '),
    ...pkce,
  });
  const writes = page.getByRole('checkbox', { name: 'Make changes in every source' });

  await openSignInPage(`${nova.url}/oauth/authorize?${query}`);
  await writes.uncheck();
  await page.getByRole('checkbox', { name: 'Make changes in Work mail' }).uncheck();
  await press(page, 'Allow');
  await expect(writes).toBeHidden();
  await openSignInPage(`${nova.url}/oauth/authorize?${query}`);
  await expect(writes).not.toBeChecked();
  await audit(page, 'consent-declined');
  await press(page, 'Allow');
  await expect(writes).toBeHidden();
  expect((await nova.admin.connections.list({})).data).toMatchObject([{ permissions: READING }]);
});
