import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { answerWith, bodyOf, openApi, startApiServer } from '../support/api-server.ts';
import { openAdvanced } from './folds.ts';
import { EVERYTHING, expect, goTo, openTab, pasteSource, press, test } from './scene.ts';
import { audit, smallestWindow } from './smallest-window.ts';

test('an app is found by what it is for, and set up by its key and one choice', async ({
  launch,
  session,
}) => {
  // Keeps npx from fetching the app's server.
  writeFileSync(join(session.home, '.npmrc'), 'offline=true\nupdate-notifier=false\n');
  const nova = await launch();
  const page = await smallestWindow(nova);
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
  await expect(page.getByRole('dialog', { name: 'Which app do you use?' })).toBeVisible();
  await expect(page.getByRole('searchbox')).toBeFocused();
  await expect(page.getByRole('button', { name: /^Notion/ })).toBeVisible();
  await audit(page, 'directory');
  await page.keyboard.type('zzzz');
  await expect(page.getByText('Nova lists no such app')).toBeVisible();
  await audit(page, 'no-app');
  await page.getByRole('searchbox').fill('bookkeeping');
  await press(page, /^Xero/);

  await page.getByRole('radio', { name: 'Only look things up' }).check();
  await page.getByRole('textbox').first().fill(' a-client-id ');
  await press(page, 'Add');
  await expect(page.getByRole('alert')).toHaveText('Fill this in.');
  await page.locator('input[type=password]').fill('a-planted-key-4711');
  await audit(page, 'app-with-key');
  await press(page, 'Add');
  await expect(page.getByRole('heading', { level: 1, name: 'Xero' })).toBeVisible();
  const [secret] = (await nova.admin.secrets.list()).data;
  const env = { XERO_CLIENT_ID: 'a-client-id', XERO_CLIENT_SECRET: { secretId: secret?.id } };
  expect((await nova.admin.toolServers.list()).data).toMatchObject([
    { name: 'xero', displayName: 'Xero', writes: 'blocked', env },
  ]);
});

test('an install line becomes a source whose prompts use its display name', async ({ launch, serve }) => {
  const server = await serve();
  const nova = await launch();
  const page = await smallestWindow(nova);
  await nova.admin.toolServers.register({ name: 'mail', ...server.registration, enabled: false });
  const { token } = await nova.admin.connections.create({
    name: 'Claude',
    permissions: EVERYTHING,
    approvalWaitMs: 0,
  });
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
  await page.getByLabel('Or paste anything').fill(`claude mcp add --transport http mail ${server.url}`);
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Name for assistants')).toHaveValue('mail-2');
  await page.getByLabel('Show it as').fill('Work mail');
  await page.getByRole('radio', { name: 'Ask only before sending or deleting' }).check();
  await audit(page, 'pasted');
  await press(page, 'Add source');

  const position = (tool: string) =>
    page.getByRole('radiogroup', { name: tool }).getByRole('radio', { checked: true });
  await page.getByRole('searchbox').fill('message');
  await expect(position('Move message')).toHaveText('Allow');
  await expect(page.getByText('Plain edits go ahead')).toBeVisible();
  await audit(page, 'plain-edits');
  await page.getByRole('searchbox').fill('send');
  await expect(position('Send email')).toHaveText('Ask');
  const call = fetch(`${nova.url}/v1/operations/send_email/call`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: '{}',
  });
  expect((await call).status).toBe(403);
  await expect((await nova.promptWindow()).getByRole('main')).toContainText('asks to use Work mail');

  await openTab(page, 'Settings');
  await audit(page, 'policy');
  await page.getByRole('radio', { name: 'Only look things up' }).check();
  await press(page, 'Save changes');
  await openTab(page, 'Tools');
  await page.getByRole('searchbox').fill('send');
  await expect(position('Send email')).toHaveText('Block');
  await audit(page, 'reading-only');
  await goTo(page, 'Assistants');
  await press(page, /^Claude May/);
  await openTab(page, 'Settings');
  await openAdvanced(page);
  await expect(page.getByText(/\d+ tools, about [\d,]+ tokens/)).toBeVisible();
  await audit(page, 'cost');
});

test('an address that holds an API document is added as an API, whatever it is called', async ({
  launch,
}) => {
  const document = openApi(
    { '/things': { post: { operationId: 'add_thing', ...bodyOf({ type: 'object' }) } } },
    { info: { title: 'Things', version: '1' } },
  );
  const api = await startApiServer();
  api.respond = answerWith(200, document);
  const page = await smallestWindow(await launch());
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
  await pasteSource(page, `${api.url}/spec`);
  await expect(page.getByText('Things has 1 operation.')).toBeVisible();
  await api.close();
});

test('Back keeps what was typed, and a paste or a drop counts anywhere in the dialog', async ({
  launch,
  serve,
}) => {
  const server = await serve();
  const nova = await launch();
  await nova.admin.toolServers.register({ name: 'post', displayName: 'Mail', ...server.registration });
  const page = await smallestWindow(nova);
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'empty.json', mimeType: 'text/plain', buffer: Buffer.from('') });
  await expect(page.getByRole('alert')).toContainText('No server');
  await page.getByRole('searchbox').fill('notion');
  await expect(page.getByRole('button', { name: /^Xero/ })).toBeHidden();
  await press(page, /^Notion/);
  await expect(page.getByText('No server is in')).toBeHidden();
  await press(page, 'Back');
  await expect(page.getByRole('searchbox')).toHaveValue('notion');

  const line = `claude mcp add --transport http mail ${server.url}`;
  await page.getByRole('searchbox').evaluate((field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text', text);
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, line);
  await page.keyboard.press('Enter');
  const title = page.getByLabel('Show it as');
  await expect(title).toHaveValue('Mail 2');
  await title.fill('mail');
  await expect(title).toHaveAccessibleDescription(/Another source/);
  await audit(page, 'taken-title');
  await press(page, 'Back');
  await expect(page.getByLabel('Or paste anything')).toHaveValue(line);

  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    dropped.items.add(new File(['npx -y notes-server'], 'notes.txt'));
    return dropped;
  });
  await page.getByRole('searchbox').dispatchEvent('drop', { dataTransfer });
  await expect(page.getByRole('dialog')).toContainText('on your computer: npx -y notes-server');
});

test('an app’s folder is chosen, and cannot be left out', async ({ launch, session }) => {
  writeFileSync(join(session.home, '.npmrc'), 'offline=true\nupdate-notifier=false\n');
  const nova = await launch();
  await nova.app.evaluate(
    ({ dialog }, chosen) =>
      void (dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] })),
    session.home,
  );
  const page = await smallestWindow(nova);
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
  await press(page, /^Files on this computer/);
  await expect(page.getByRole('button', { name: 'Add', exact: true })).toBeDisabled();
  await press(page, 'Choose a folder…');
  await expect(page.getByText(session.home)).toBeVisible();
  await audit(page, 'app-with-folder');
  await press(page, 'Add');
  await expect.poll(async () => (await nova.admin.toolServers.list()).data[0]?.args).toContain(session.home);
});
