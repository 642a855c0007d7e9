import { fileURLToPath } from 'node:url';
import type { Page } from '@playwright/test';
import { createClient } from '../../shared/client/client.ts';
import { answerWith, openApi, startApiServer } from '../support/api-server.ts';
import type { LaunchedNova } from '../support/electron.ts';
import { consentAt, startProtectedToolServer } from '../support/tool-server-oauth.ts';
import { openAdvanced } from './folds.ts';
import {
  pasteSource,
  addServer,
  EVERYTHING,
  expect,
  goTo,
  mailTools,
  openTab,
  press,
  test,
} from './scene.ts';
import { audit, smallestWindow } from './smallest-window.ts';

const localServer = fileURLToPath(new URL('../support/tool-server-stdio.ts', import.meta.url));

async function openSources(nova: LaunchedNova) {
  const page = await smallestWindow(nova);
  await goTo(page, 'Sources');
  return page;
}

const status = (page: Page) => page.getByRole('main').locator('.status');
const details = (page: Page, text: string) => page.getByRole('status').filter({ hasText: text });

test('a refusal goes with its token, and does not hide the next failure', async ({ launch, serve }) => {
  const server = await serve({ token: 'the-right-token' });
  const nova = await launch();
  const page = await openSources(nova);
  const secret = await nova.admin.secrets.create({ name: 'mail token', value: 'a-wrong-token' });
  const auth = { type: 'bearer', secretId: secret.id } as const;
  await nova.admin.toolServers.register({ name: 'mail', ...server.registration, auth });
  await press(page, /^mail/);
  await page.getByRole('button', { name: 'Test' }).dblclick();
  await expect(details(page, 'refused access')).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText(/401|under Sources/);
  await expect(status(page)).toHaveText('Access refused');
  await audit(page, 'refused');

  await openTab(page, 'Settings');
  await page.getByRole('button', { name: /^Replace .* token$/ }).click();
  await page.getByLabel('Token', { exact: true }).fill('the-right-token');
  await page.getByLabel('Authentication').selectOption('None');
  await page.getByLabel('Authentication').selectOption('Token');
  await press(page, 'Test');
  await expect(page.getByText('A test uses what is saved.')).toBeVisible();
  await press(page, 'Save changes');
  await expect(status(page)).toHaveText('Working');
  await expect(page.getByText('refused access')).toBeHidden();

  await server.close();
  await press(page, 'Test');
  await expect(status(page)).toHaveText('Not working');
  await expect(details(page, 'refused the connection')).toBeVisible();
});

test('a local server is not checked yet after a restart, and its crash is told whole', async ({ launch }) => {
  const first = await launch();
  const local = { transport: 'stdio', command: process.execPath } as const;
  const { id } = await first.admin.toolServers.register({ name: 'local', ...local, args: [localServer] });
  await first.admin.toolServers.test({ id });
  await first.admin.toolServers.update({ id, args: [localServer, 'crash'], env: { API_KEY: 'abc' } });
  await first.quit();

  const page = await openSources(await launch());
  await expect(status(page)).toHaveText('Not checked yet');
  await press(page, /^local/);
  await press(page, 'Test');
  await expect(details(page, 'The key abc is not valid.')).toBeVisible();
  await audit(page, 'crashed');
  await press(page, 'Back to Sources');
  await expect(status(page)).toHaveText('Not working');
  await expect(page.getByRole('main')).not.toContainText('U+000A');
  await audit(page, 'list');
});

test('a server that hangs can be left during its test', async ({ launch, serve }) => {
  let hangs = false;
  const server = await serve({ intercept: () => hangs });
  const nova = await launch();
  const page = await openSources(nova);
  const id = await addServer(nova, 'mail', server);
  await nova.admin.toolServers.update({ id, requestTimeoutMs: 2000 });
  await press(page, /^mail/);
  hangs = true;
  await press(page, 'Test');
  await press(page, 'Back to Sources');
  await expect(status(page)).toHaveText('Not working');
  await expect(page.getByRole('alert')).toBeHidden();
});

test('signing in is always offered, and nothing signs out or deletes a rule unasked', async ({
  launch,
  serve,
}) => {
  const [open, guarded] = [await serve(), await startProtectedToolServer({ tools: mailTools })];
  const nova = await launch();
  const page = await openSources(nova);
  const opened = nova.app.evaluate(
    ({ shell }) => new Promise<string>((resolve) => (shell.openExternal = async (url) => resolve(url))),
  );
  const id = await addServer(nova, 'mail', open);
  await nova.admin.toolServers.update({ id, auth: { type: 'oauth' } });
  await press(page, /^mail/);
  await expect(status(page)).toHaveText('Needs sign-in');
  await audit(page, 'lists-without-sign-in');

  await nova.admin.toolServers.update({ id, url: guarded.upstream.url });
  await press(page, 'Sign in');
  await consentAt(await opened);
  await expect(status(page)).toHaveText('Working');
  const { id: connectionId } = await nova.admin.connections.create({
    name: 'Claude',
    permissions: EVERYTHING,
  });
  await nova.admin.rules.create({ connectionId, operationIds: ['mcp__mail__send_email'] });

  await openTab(page, 'Settings');
  await press(page, 'Sign out…');
  await press(page, 'Cancel');
  await openAdvanced(page);
  await page.getByLabel('Name for assistants').fill('post');
  await press(page, 'Save changes');
  await expect(page.getByText('Saved.', { exact: true })).toBeVisible();
  await page.getByLabel('URL', { exact: true }).fill(open.url);
  await press(page, 'Save changes');
  await expect(page.getByRole('dialog')).toContainText('1 standing rule');
  await expect(page.getByRole('dialog')).toContainText('signed out');
  await audit(page, 'losses');
  await press(page, 'Cancel');
  await expect(page.getByLabel('URL', { exact: true })).toHaveValue(open.url);
  expect((await nova.admin.rules.list({})).data).toHaveLength(1);
  expect((await nova.admin.toolServers.get({ id })).signedIn).toBe(true);
  await guarded.close();
});

test('a document is replaced only by a readable one, after a yes', async ({ launch }) => {
  const [api, nova] = [await startApiServer(), await launch()];
  const page = await openSources(nova);
  api.respond = answerWith(200, openApi({ '/pets': { get: {} } }));
  const documentUrl = `${api.url}/openapi.json`;
  const { id } = await nova.admin.apis.register({
    name: 'pets',
    baseUrl: api.url,
    documentUrl,
    allowPrivateNetwork: true,
  });
  await press(page, /^pets/);
  await expect(status(page)).toHaveText('Not checked yet');
  await press(page, 'Test');
  await expect(status(page)).toHaveText('Reachable');

  await openTab(page, 'Settings');
  await press(page, 'Fetch again');
  await expect(page.getByText('Its tools are the same as before.')).toBeVisible();
  api.respond = answerWith(404, 'Gone.');
  await press(page, 'Fetch again');
  await expect(page.getByRole('alert')).toContainText('404');
  await audit(page, 'fetch-failed');

  const choose = (text: string) =>
    page
      .locator('input[type=file]')
      .setInputFiles({ name: 'new.json', mimeType: 'application/json', buffer: Buffer.from(text) });
  await choose('{"name": "not an API"}');
  await expect(page.getByRole('alert')).toContainText('OpenAPI');
  await audit(page, 'wrong-file');
  await choose(openApi({ '/owners': { get: {} }, '/vets': { get: {} } }));
  await expect(page.getByRole('dialog')).toContainText('no longer fetch');
  await audit(page, 'replace');
  expect(await nova.admin.apis.get({ id })).toMatchObject({ documentUrl, toolCount: 1, faults: [] });
  await press(page, 'Replace');
  await expect.poll(() => nova.admin.apis.get({ id })).toMatchObject({ documentUrl: null, toolCount: 2 });
  await api.close();
});

test('a tool is tried with no assistant, and fails in plain words', async ({ launch, serve }) => {
  const maybe = (schema: object) => ({ anyOf: [schema, { type: 'null' }], default: null });
  const properties = { note: maybe({ type: 'string' }), copies: maybe({ type: 'integer', maximum: 3 }) };
  let breaks = false;
  const server = await serve({
    tools: [{ name: 'print_note', inputSchema: { type: 'object', properties } }],
    intercept: (_request, response, message) =>
      breaks &&
      message?.method === 'tools/call' &&
      Boolean(response.writeHead(500).end('Out of paper.\nRefill tray 2.')),
  });
  const nova = await launch();
  const page = await openSources(nova);
  await addServer(nova, 'printer', server);
  await press(page, /^printer/);
  await press(page, /^Print note/);
  await page.getByLabel('Note (optional)').fill('Buy milk');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog', { name: 'Discard your changes?' })).toBeVisible();
  await press(page, 'Keep editing');
  await press(page, 'Try it');
  await expect(page.getByRole('dialog', { name: 'Run “Print note”?' })).toBeVisible();
  await audit(page, 'confirm');
  await page.getByRole('button', { name: 'Run it' }).dblclick();
  await expect(page.getByRole('group', { name: 'Result' })).toContainText('Buy milk');
  expect(server.calls.map((call) => call.arguments)).toEqual([{ note: 'Buy milk' }]);
  await audit(page, 'result');

  const run = async () => {
    await press(page, 'Try it');
    await press(page, 'Run it');
  };
  await page.getByLabel('Copies').fill('9');
  await page.keyboard.press('Escape');
  await press(page, 'Keep editing');
  await run();
  await expect(page.getByLabel('Copies')).toHaveAccessibleDescription(/3/);
  await audit(page, 'bad-argument');
  await page.getByLabel('Copies').fill('');
  breaks = true;
  await run();
  await expect(page.getByRole('alert')).toContainText('Refill tray 2.');
  await expect(page.getByRole('dialog')).not.toContainText('untrusted-data');
  await audit(page, 'failure');

  await nova.admin.settings.update({ paused: true });
  await expect(page.getByRole('dialog')).toContainText('Nova is paused.');
  await expect(page.getByRole('button', { name: 'Try it' })).toBeDisabled();
});

test('wrong input for a new source is told beside its field, and nothing typed is dropped', async ({
  launch,
  serve,
}) => {
  const server = await serve();
  const nova = await launch();
  const page = await openSources(nova);
  await addServer(nova, 'mail', server);
  const faultOf = async (label: string, words: RegExp) => {
    const field = page.getByLabel(label, { exact: true });
    await expect(field).toHaveAccessibleDescription(words);
    await expect(field).toBeInViewport();
  };
  await press(page, 'Add a source');
  await pasteSource(page, 'npx notes-server | tee log');
  await expect(page.getByRole('textbox')).toHaveAccessibleDescription(/no shell/);
  await audit(page, 'bad-command');
  await page.getByLabel('Or paste anything').fill(server.url);
  await page.getByRole('button', { name: 'Continue' }).dblclick();

  await openAdvanced(page);
  await page.getByLabel('Name for assistants').fill('my mail');
  await page.keyboard.press('Escape');
  await press(page, 'Keep editing');
  await press(page, 'Add source');
  await faultOf('Name for assistants', /only letters/);
  await page.getByLabel('Name for assistants').fill('mail');
  await press(page, 'Add source');
  await faultOf('Name for assistants', /already has a source/);
  await page.getByLabel('Name for assistants').fill('post');
  await page.getByLabel('It is on this computer').uncheck();
  await press(page, 'Add source');
  await faultOf('URL', /private network/);
  await audit(page, 'bad-url');
  await page.getByLabel('It is on this computer').check();

  for (const [index, name] of ['X-Team', 'x-team'].entries()) {
    await press(page, 'Add a header');
    await page.getByLabel(`Name of header ${index + 1}`).fill(name);
  }
  await press(page, 'Add source');
  await faultOf('Name of header 2', /same name/);
  await audit(page, 'same-header');
  await page.getByLabel('Name of header 2').fill('Host');
  await press(page, 'Add source');
  await faultOf('Value of header 2', /set by Nova/);
  await press(page, 'Remove header 2');
  await page.getByRole('button', { name: 'Add source' }).dblclick();
  await expect(page.getByRole('heading', { level: 1, name: 'post' })).toBeVisible();
  expect((await nova.admin.toolServers.list({})).data).toHaveLength(2);

  await openTab(page, 'Settings');
  await openAdvanced(page);
  await page.getByLabel('Time-out').fill('0');
  await press(page, 'Save changes');
  await faultOf('Time-out, in seconds', /0\.1 or more/);
  await audit(page, 'bad-policy');
});

test('an API whose document cannot be read says so once, on every tab', async ({ launch }) => {
  const [api, nova] = [await startApiServer(), await launch()];
  const page = await openSources(nova);
  await nova.admin.apis.register({
    name: 'pets',
    baseUrl: api.url,
    allowPrivateNetwork: true,
    document: '{"openapi": ',
  });
  await expect(status(page)).toHaveText('Not working');
  await press(page, /^pets/);
  await press(page, 'Test');
  await expect(page.getByText('The test of pets failed.')).toBeVisible();
  for (const tab of ['Settings', 'Tools']) {
    await openTab(page, tab);
    await expect(page.getByRole('alert')).toBeHidden();
  }
  await expect(page.getByText('Its tools appear here')).toBeVisible();
  await audit(page, 'unreadable');
  await api.close();
});

test('a look-up that hangs holds up nothing else, and its late failure is not shown', async ({
  launch,
  serve,
}) => {
  const [asked, answer] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const slow = await serve({
    async intercept(_request, response) {
      asked.resolve();
      await answer.promise;
      return Boolean(response.writeHead(500).end());
    },
  });
  const server = await serve();
  const page = await openSources(await launch());
  await press(page, 'Add a source');
  await page.getByLabel('Or paste anything').fill(`${slow.url}/openapi.json`);
  await page.getByLabel('It is on this computer').check();
  await press(page, 'Continue');
  await asked.promise;
  await pasteSource(page, server.url);
  await expect(page.getByRole('dialog', { name: 'Check the details' })).toBeVisible();
  answer.resolve();
  await audit(page, 'details');
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('a try as an assistant asks in its own name', async ({ launch, serve }) => {
  const server = await serve({ tools: [{ name: 'print_note', run: () => 'Printed.' }] });
  const nova = await launch();
  await addServer(nova, 'printer', server);
  await nova.admin.connections.create({ name: 'Editor', permissions: EVERYTHING });
  const page = await openSources(nova);
  await press(page, /^printer/);
  await press(page, /^Print note/);
  await press(page, 'Try it');
  const prompt = await nova.promptWindow();
  await expect(prompt.getByRole('main')).toContainText('Try it, as Editor');
  await audit(prompt, 'prompt-of-a-try');
  await press(prompt, 'Approve');
  await expect(page.getByRole('group', { name: 'Result' })).toContainText('Printed.');
  await audit(page, 'try-as-assistant');
});

test('a new address is saved only once the person knows what goes with the old one', async ({
  launch,
  serve,
}) => {
  const [server, moved] = [await serve(), await serve()];
  const nova = await launch();
  const id = await addServer(nova, 'mail', server);
  const connection = await nova.admin.connections.create({
    name: 'Editor',
    permissions: EVERYTHING,
    approvalWaitMs: 0,
  });
  await nova.admin.rules.create({ connectionId: connection.id, operationIds: ['mcp__mail__save_draft'] });
  const page = await openSources(nova);
  await press(page, /^mail/);
  await openTab(page, 'Settings');
  await page.getByLabel('URL', { exact: true }).fill(moved.url);
  await press(page, 'Save changes');
  const warning = page.getByRole('dialog', { name: 'Change how Nova reaches mail?' });
  await expect(warning).toContainText('1 standing rule for its tools will be deleted.');
  await press(page, 'Cancel');
  expect((await nova.admin.toolServers.get({ id })).url).toBe(server.url);

  const assistant = createClient({ url: nova.url, token: connection.token });
  await expect(assistant.operations.call({ id: 'mcp__mail__empty_trash' })).rejects.toMatchObject({
    code: 'approval_required',
  });
  await press(page, 'Save changes');
  await expect(warning).toContainText('1 open request will be withdrawn.');
  await audit(page, 'address-warning');
  await press(page, 'Change it');
  await expect.poll(async () => (await nova.admin.toolServers.get({ id })).url).toBe(moved.url);
  expect((await nova.admin.rules.list({})).data).toEqual([]);
  expect((await nova.admin.approvals.list({})).data).toMatchObject([{ status: 'void' }]);
});
