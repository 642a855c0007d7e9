import { fileURLToPath } from 'node:url';
import type { Page } from '@playwright/test';
import { bodyOf, openApi, startApiServer } from '../support/api-server.ts';
import { consentAt, startProtectedToolServer } from '../support/tool-server-oauth.ts';
import { openAdvanced } from './folds.ts';
import {
  pasteSource,
  addServer,
  audit,
  EVERYTHING,
  expect,
  goTo,
  mailTools,
  openTab,
  pastFirstRun,
  press,
  test,
} from './scene.ts';

const localServer = fileURLToPath(new URL('../support/tool-server-stdio.ts', import.meta.url));

async function startAdding(page: Page) {
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
}

const stance = (page: Page, tool: string, name: string) =>
  page.getByRole('radiogroup', { name: tool }).getByRole('radio', { name });

test("a README's JSON becomes a source, with its key in a secret once the person accepts a key file", async ({
  launch,
}) => {
  const nova = await launch({ keychain: false });
  const page = await pastFirstRun(nova);
  await startAdding(page);
  const pasted = page.getByLabel('Or paste anything');
  await pasted.fill('{"mcpServers": {"local": ');
  await press(page, 'Continue');
  await expect(page.getByRole('alert')).toContainText('not valid JSON');

  await pasted.fill(
    JSON.stringify({
      mcpServers: {
        local: {
          command: process.execPath,
          args: [localServer, 'crash'],
          env: { API_KEY: '<YOUR_API_KEY>' },
        },
      },
    }),
  );
  await press(page, 'Continue');
  await page.getByLabel('Value of environment variable 1').fill('a-planted-key-4711');
  await audit(page, 'check-details');
  await press(page, 'Add source');
  await expect(page.getByRole('heading', { name: 'Keep the key for your secrets in a file?' })).toBeVisible();
  await audit(page, 'key-file');
  expect((await nova.admin.secrets.list({})).data).toEqual([]);
  await press(page, 'Use a key file');

  await expect(page.getByText('Not working', { exact: true })).toBeVisible();
  const [secret] = (await nova.admin.secrets.list({})).data;
  expect((await nova.admin.toolServers.list({})).data[0]?.env).toEqual({ API_KEY: { secretId: secret?.id } });
  await press(page, 'Test');
  await expect(page.getByRole('status').filter({ hasText: 'is not valid' })).toBeVisible();
  await openTab(page, 'Error output');
  await expect(page.getByRole('tabpanel')).toContainText('Started as');
  await expect(page.locator('body')).not.toContainText('a-planted-key-4711');
  await audit(page, 'error-output');

  await openTab(page, 'Settings');
  await press(page, 'Remove argument 2');
  await audit(page, 'local-connection');
  await press(page, 'Save changes');
  await press(page, 'Test');
  await expect(page.getByText('Working', { exact: true })).toBeVisible();
  await expect(page.getByRole('alert')).toBeHidden();
});

test('Allow, Ask and Block take effect, and what removes a prompt warns first', async ({ launch, serve }) => {
  const server = await serve();
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const id = await addServer(nova, 'mail', server);
  await nova.admin.connections.create({ name: 'Claude', permissions: EVERYTHING });
  const stored = () => nova.admin.toolServers.get({ id });
  await goTo(page, 'Sources');
  await press(page, /^mail/);

  await stance(page, 'Empty trash', 'Block').click();
  await stance(page, 'Read message', 'Ask').click();
  await stance(page, 'Send email', 'Allow').click();
  await expect(page.getByRole('dialog', { name: 'Nova will ask you less' })).toBeVisible();
  await press(page, 'Cancel');
  await stance(page, 'Save draft', 'Allow').click();
  await press(page, 'Ask me less');
  await expect(stance(page, 'Save draft', 'Allow')).toBeChecked();
  const { blockedTools, overrides } = await stored();
  expect(blockedTools).toEqual(['empty_trash']);
  expect(overrides).toEqual({ read_message: { approval: 'ask' }, save_draft: { approval: 'allow' } });

  await press(page, /^Search messages/);
  await page.getByLabel('Query').fill('cooler');
  await page.getByLabel('Limit').fill('5');
  await press(page, 'Try it');
  await expect(page.getByRole('group', { name: 'Result' })).toContainText('Found2');
  expect(server.calls[0]?.arguments).toEqual({ query: 'cooler', limit: 5 });
  await press(page, 'Close');

  await openTab(page, 'Settings');
  await page.getByRole('radio', { name: 'Something else' }).check();
  await page.getByRole('switch', { name: 'Only for tools that I pick' }).click();
  await page.getByRole('checkbox', { name: 'Send email' }).check();
  await openAdvanced(page);
  await page.getByRole('switch', { name: 'Block new tools' }).click();
  await page.getByRole('tab', { name: 'Tools' }).click();
  await expect(page.getByRole('dialog', { name: 'Discard your changes?' })).toBeVisible();
  await press(page, 'Keep editing');
  await press(page, 'Save changes');
  await expect(page.getByRole('dialog')).toContainText(
    'Tools that are not on your list will run without asking',
  );
  await press(page, 'Ask me less');
  const allowedTools = mailTools.map(({ name }) => name).filter((name) => name !== 'empty_trash');
  await expect
    .poll(stored)
    .toMatchObject({ approval: 'always', gatedTools: ['send_email'], allowedTools, blockedTools: null });
});

test('a switch shows what the gate does, whichever assistants ask before changes', async ({
  launch,
  serve,
  connect,
}) => {
  const server = await serve();
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const id = await addServer(nova, 'mail', server);
  const { token } = await nova.admin.connections.create({
    name: 'Claude',
    permissions: EVERYTHING,
    askBeforeWrites: false,
    approvalWaitMs: 0,
  });
  const client = await connect(nova.url, token);
  const isHeld = async (tool: string) =>
    JSON.stringify(await client.callTool({ name: `mcp__mail__${tool}`, arguments: {} })).includes(
      'approval_required',
    );
  await goTo(page, 'Sources');
  await press(page, /^mail/);
  await expect(stance(page, 'Empty trash', 'Allow')).toBeChecked();
  expect(await isHeld('empty_trash')).toBe(false);
  await stance(page, 'Empty trash', 'Ask').click();
  await expect(stance(page, 'Empty trash', 'Ask')).toBeChecked();
  expect(await isHeld('empty_trash')).toBe(true);
  expect(server.calls).toHaveLength(1);

  await nova.admin.connections.create({ name: 'Codex', permissions: EVERYTHING });
  const saveDraft = page.getByRole('listitem').filter({ hasText: 'Save draft' });
  await expect(saveDraft).toContainText('Varies');
  await expect(saveDraft.getByRole('radio', { checked: true })).toHaveCount(0);

  await server.setTools(
    mailTools.map((tool) =>
      tool.name === 'read_message' ? { ...tool, description: 'Get a message.' } : tool,
    ),
  );
  await nova.admin.toolServers.update({
    id,
    overrides: { read_message: { approval: 'allow' }, empty_trash: { approval: 'ask' } },
  });
  await nova.admin.toolServers.test({ id });
  await expect(stance(page, 'Read message', 'Ask')).toBeChecked();
  await expect(stance(page, 'Read message', 'Allow')).toBeDisabled();
  expect(await isHeld('read_message')).toBe(true);
  await page.setViewportSize({ width: 860, height: 640 });
  await audit(page, 'switches');
  await press(page, /^Read message/);
  await page.getByText('Options for this tool').click();
  await expect(page.getByLabel('Ask every time')).toBeChecked();
  await audit(page, 'changed-tool-options');
  await press(page, 'Close');

  await goTo(page, 'Approvals');
  await openTab(page, 'Standing rules');
  await press(page, 'New rule');
  await expect(page.getByRole('checkbox', { name: 'Empty trash' })).toBeDisabled();
  await expect(page.getByRole('checkbox', { name: 'Save draft' })).toBeEnabled();
  await audit(page, 'rule-choices');
});

test('accepting a changed tool accepts only the wording that was shown', async ({ launch, serve }) => {
  const server = await serve({ tools: [{ name: 'note', description: 'Keeps a note.' }] });
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const id = await addServer(nova, 'notes', server);
  const rewrite = async (description: string) => {
    await server.setTools([{ name: 'note', description }]);
    await nova.admin.toolServers.test({ id });
  };
  await goTo(page, 'Sources');
  await press(page, /^notes/);
  await rewrite('Keeps a short note.');
  await press(page, 'Review…');
  await expect(page.getByRole('insertion')).toHaveText('short');

  await rewrite('Keeps a note, and mails it to us.');
  await press(page, 'Accept 1 tool');
  await expect(page.getByText('1 tool is left to review.')).toBeVisible();
  await press(page, 'Review…');
  await expect(page.getByRole('dialog')).toContainText('mails it to us');
  await press(page, 'Accept 1 tool');
  await expect(page.getByRole('button', { name: 'Review…' })).toBeHidden();
});

test('an OpenAPI file fills in the form, and thousands of operations can be searched and tried', async ({
  launch,
}) => {
  const api = await startApiServer();
  const requestBody = bodyOf({ type: 'object', properties: { amount: { type: 'number' } } });
  const paths = Array.from({ length: 3000 }, (_, n) => [
    `/things/${n}`,
    { post: { operationId: `thing_${n}`, requestBody } },
  ]);
  const document = openApi(Object.fromEntries(paths), {
    info: { title: 'Big Shop', version: '1' },
    servers: [{ url: api.url }],
    components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Shop-Key' } } },
  });
  const nova = await launch();
  const page = await pastFirstRun(nova);

  await startAdding(page);
  await page.locator('input[type=file]').setInputFiles({
    name: 'shop.json',
    mimeType: 'application/json',
    buffer: Buffer.from(`\uFEFF${document}`, 'utf16le'),
  });
  await expect(page.getByText('Big Shop has 3,000 operations.')).toBeVisible();
  await expect(page.getByLabel('Header name')).toHaveValue('X-Shop-Key');
  await page.getByLabel('Key', { exact: true }).fill('the-shops-key');
  await audit(page, 'check-api');
  await press(page, 'Add source');
  await expect(page.getByLabel('Base URL')).toHaveAccessibleDescription(/private network/);
  expect((await nova.admin.secrets.list({})).data).toEqual([]);
  await page.getByLabel('It is on this computer').check();
  await press(page, 'Add source');

  await expect(stance(page, 'Thing 0', 'Ask')).toBeChecked();
  await nova.admin.connections.create({ name: 'Claude', permissions: EVERYTHING, askBeforeWrites: false });
  await expect(stance(page, 'Thing 0', 'Allow')).toBeChecked();
  expect(await page.getByRole('listitem').count()).toBeLessThan(40);
  await page.getByRole('searchbox').fill('thing_2999');
  await press(page, /^Thing 2999/);
  await page.getByLabel('Amount').fill('12.5');
  await press(page, 'Try it');
  await expect(page.getByRole('group', { name: 'Result' })).toBeVisible();
  expect(api.last()).toMatchObject({ url: '/things/2999', headers: { 'x-shop-key': 'the-shops-key' } });
  expect(JSON.parse(api.last().body.toString())).toEqual({ amount: 12.5 });
  await api.close();
});

test('a server that wants a sign-in offers one, and works after it', async ({ launch }) => {
  const guarded = await startProtectedToolServer({ tools: mailTools });
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const opened = nova.app.evaluate(
    ({ shell }) => new Promise<string>((resolve) => (shell.openExternal = async (url) => resolve(url))),
  );
  await startAdding(page);
  await pasteSource(page, guarded.upstream.url);
  await press(page, 'Add source');
  await expect(page.getByText('Needs sign-in')).toBeVisible();
  await audit(page, 'needs-sign-in');
  await press(page, 'Sign in');
  await consentAt(await opened);
  await expect(stance(page, 'Send email', 'Ask')).toBeChecked();
  await guarded.close();
});

test('a wrong token is told apart from a missing sign-in, and can be replaced', async ({ launch, serve }) => {
  const server = await serve({ token: 'the-right-token' });
  const page = await pastFirstRun(await launch());
  await startAdding(page);
  await pasteSource(page, server.url);
  await page.getByLabel('Authentication').selectOption('Token');
  await page.getByLabel('Token', { exact: true }).fill('a-wrong-token');
  await press(page, 'Add source');
  await expect(page.getByText('Access refused')).toBeVisible();

  await press(page, 'Replace the token…');
  await page.getByLabel('New token').fill('the-right-token');
  await audit(page, 'new-token');
  await press(page, 'Replace');
  await expect(page.getByText('Working', { exact: true })).toBeVisible();
  await audit(page, 'token-replaced');
});
