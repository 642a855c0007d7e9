import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  addWorkspace,
  audit,
  expect,
  goTo,
  openTab,
  pastFirstRun,
  press,
  test,
  writeConfig,
} from './scene.ts';

test('someone with no account sees a read, an approval and its result', async ({ launch }) => {
  const nova = await launch();
  const page = await nova.mainWindow();
  await press(page, 'Try the sample');
  await press(page, 'List the customers');
  await expect(page.getByText('Harbor Street Bakery', { exact: true })).toBeVisible();
  await press(page, 'Create a quote');

  const prompt = await nova.promptWindow();
  await expect(prompt.getByText('Repair the walk-in cooler')).toBeVisible();
  await expect(prompt.getByRole('button', { name: 'Approve' })).toBeEnabled();
  const [offer, rule] = [
    prompt.getByText('Covers 1 of 1 call so far.'),
    prompt.getByRole('group', { name: 'The rule' }),
  ];
  await expect(offer).toBeInViewport({ ratio: 1 });
  await expect(prompt.getByRole('button', { name: /^Always allow .* below 500$/ })).toBeVisible();
  await expect(rule).toHaveCount(0);
  await audit(prompt, 'sample-prompt');
  await offer.click();
  await expect(rule).toContainText('Field service');
  await audit(prompt, 'sample-rule');
  await press(prompt, 'Approve');
  await expect(page.getByRole('group', { name: 'Result' }).last()).toContainText('Total405');
  await audit(page, 'sample-tour');

  await press(page, 'Continue');
  await press(page, 'Open Nova');
  await expect(page.getByRole('listitem').filter({ hasText: 'Create a quote' })).toContainText('Done');
  expect((await nova.admin.connections.list({})).data).toEqual([]);
});

test('an installed assistant is connected, its server brought in, and everything put back', async ({
  launch,
  session,
  serve,
  connect,
}) => {
  const server = await serve({ token: 'sk-a-token-that-must-move' });
  const mail = { url: server.url, headers: { Authorization: 'Bearer sk-a-token-that-must-move' } };
  const config = writeConfig(session.home, '.cursor/mcp.json', { mcpServers: { mail } });
  writeConfig(session.home, '.claude.json', {});
  const original = readFileSync(config, 'utf8');
  const nova = await launch();
  const page = await nova.mainWindow();
  await expect(page.getByText('Has 1 server of its own')).toBeVisible();
  await audit(page, 'welcome');

  await press(page, 'Connect Cursor');
  await expect(page.getByText(config)).toBeVisible();
  await audit(page, 'connect');
  expect(readFileSync(config, 'utf8')).toBe(original);
  await press(page, 'Connect');
  await expect(page.getByText('Now in Nova')).toBeVisible();
  await audit(page, 'connected');

  const servers = () => JSON.parse(readFileSync(config, 'utf8')).mcpServers;
  const tokenInConfig = () => servers().nova.env.NOVA_TOKEN;
  expect(Object.keys(servers())).toEqual(['nova']);
  const firstToken = tokenInConfig();
  await connect(nova.url, firstToken);
  await expect(page.getByText('Cursor has made its first request.')).toBeVisible();
  await press(page, 'Done');
  await press(page, 'Open Nova');

  await goTo(page, 'Assistants');
  await press(page, /^Cursor May use/);
  await openTab(page, 'Settings');
  await press(page, 'Replace…');
  await press(page, 'Replace token');
  await expect(page.getByText('The token is replaced.')).toBeVisible();
  await expect(connect(nova.url, firstToken)).rejects.toThrow();
  await connect(nova.url, tokenInConfig());
  await press(page, 'Disconnect and restore…');
  await press(page, 'Disconnect and restore');
  await expect(page.getByRole('heading', { name: 'Still bypassing Nova' })).toBeVisible();
  expect(readFileSync(config, 'utf8')).toBe(original);
});

test('an assistant reaches a second workspace from a project folder, and a lost entry is written back', async ({
  launch,
  session,
}) => {
  const config = writeConfig(session.home, '.claude.json', {});
  const folder = join(session.home, 'shop');
  mkdirSync(folder);
  const nova = await launch();
  await nova.app.evaluate(
    ({ dialog }, chosen) =>
      void (dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] })),
    folder,
  );
  await nova.admin.assistants.connect({ id: 'claude-code' });
  const page = await pastFirstRun(nova);
  await addWorkspace(page, 'Client A');

  await goTo(page, 'Assistants');
  await expect(page.getByText('Connected to another workspace')).toBeVisible();
  await press(page, 'Connect a folder for Claude Code');
  await expect(page.getByRole('button', { name: 'Connect', exact: true })).toBeDisabled();
  await press(page, 'Choose a folder…');
  await press(page, 'Connect');
  await press(page, 'Done');
  await expect(page.getByText('Connected in 1 project folder')).toBeVisible();

  writeConfig(session.home, '.claude.json', {});
  await page.evaluate('window.dispatchEvent(new Event("focus"))');
  await expect(page.getByText('Needs connecting again')).toBeVisible();
  await audit(page, 'connect-again');
  await press(page, 'Disconnect and restore…');
  await press(page, 'Cancel');
  await press(page, 'Connect again');
  await expect(page.getByText('Connected in 1 project folder')).toBeVisible();
  expect(JSON.parse(readFileSync(config, 'utf8')).projects[folder].mcpServers).toHaveProperty('nova');
});
