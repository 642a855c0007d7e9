import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { answerWith, openApi, startApiServer } from '../support/api-server.ts';
import { openAdvanced } from './folds.ts';
import {
  addServer,
  audit,
  EVERYTHING,
  expect,
  goTo,
  openTab,
  pastFirstRun,
  press,
  test,
  writeConfig,
} from './scene.ts';

const localServer = fileURLToPath(new URL('../support/tool-server-stdio.ts', import.meta.url));

test('a source is copied to another workspace without its key, and finished there', async ({
  launch,
  serve,
}) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const { id: workspaceId } = await nova.admin.workspaces.create({ name: 'Client A' });
  await nova.admin.connections.create({ name: 'Cursor', permissions: EVERYTHING, workspaceId });
  await nova.admin.connections.create({ name: 'Reviewer', permissions: ['*:read'], workspaceId });
  const server = await serve();
  const id = await addServer(nova, 'mail', server);
  await nova.admin.toolServers.update({ id, displayName: 'Mail' });
  await nova.admin.toolServers.copy({ id, workspaceId });
  const secret = await nova.admin.secrets.create({ name: 'mail token', value: 'a-planted-key-4711' });
  await nova.admin.toolServers.update({
    id,
    url: `${server.url}?api_key=planted4711`,
    auth: { type: 'bearer', secretId: secret.id },
  });

  await goTo(page, 'Sources');
  await press(page, /^Mail/);
  await openTab(page, 'Settings');
  await press(page, 'Copy to another workspace…');
  await expect(page.getByLabel('Copy its secrets too')).not.toBeChecked();
  await expect(page.getByRole('dialog')).toContainText(
    'Cursor will be able to read and make changes. Reviewer will be able to read, but not make changes.',
  );
  await audit(page, 'copy');
  await press(page, 'Copy');
  await expect(page.getByRole('heading', { level: 1, name: 'Mail 2' })).toBeVisible();
  await expect(page.getByText('Still to fill in: URL and Token.')).toBeVisible();
  await audit(page, 'copied');

  await press(page, 'Finish setting up…');
  await page.getByLabel('Token').fill('their-own-key');
  await press(page, 'Save and turn on');
  await expect(page.getByRole('alert')).toContainText('still has WITHHELD');
  await audit(page, 'finish');
  await page.getByLabel('URL').fill(`${server.url}?api_key=theirs4711`);
  await press(page, 'Save and turn on');
  await expect(page.getByText('Working', { exact: true })).toBeVisible();
});

test('fetching a document again shows what changed', async ({ launch }) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const api = await startApiServer();
  const serveDocument = (remove: string, more: object) => {
    api.respond = answerWith(200, openApi({ '/pets/{id}': { delete: { operationId: remove } }, ...more }));
  };
  serveDocument('delete_pet', { '/old': { get: {} } });
  const { id } = await nova.admin.apis.register({
    name: 'pets',
    baseUrl: api.url,
    documentUrl: `${api.url}/openapi.json`,
    allowPrivateNetwork: true,
    blockedTools: ['delete_pet', 'get_old'],
  });
  await nova.admin.apis.test({ id });
  serveDocument('removePet', { '/owners': { get: {} } });

  await goTo(page, 'Sources');
  await press(page, /^pets/);
  await openTab(page, 'Settings');
  await press(page, 'Fetch again');
  const news = page.getByRole('status').filter({ hasText: 'New document' });
  await expect(news).toContainText('1 renamed, 1 added, and 1 removed');
  await expect(page.getByText('does the same as')).toContainText('GET /old');
  await news.scrollIntoViewIfNeeded();
  await audit(page, 'new-document');
  await press(page, 'What changed…');
  await expect(page.getByRole('dialog')).toContainText('delete_pet → removePet');
  await audit(page, 'what-changed');
  await press(page, 'Done');
  await press(page, 'Dismiss');
  await expect(news).toBeHidden();
  await api.close();
});

test('servers that were imported as shared are offered a process for each session', async ({
  launch,
  session,
}) => {
  const entry = (name: string) => ({ command: process.execPath, args: [localServer], env: { TZ: name } });
  writeConfig(session.home, '.cursor/mcp.json', { mcpServers: { git: entry('UTC'), browser: entry('CET') } });
  const first = await launch();
  await first.admin.assistants.connect({ id: 'cursor' });
  await first.admin.assistants.import({
    servers: ['git', 'browser'].map((name) => ({ assistantId: 'cursor', name })),
  });
  await first.quit();
  // As the first release left them.
  new Sqlite(join(session.dataDir, 'nova.db'))
    .exec(`UPDATE sources SET body = json_set(body, '$.isolation', 'shared')`)
    .close();
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const { toolServers } = nova.admin;

  await goTo(page, 'Sources');
  await expect(page.getByText('All your projects share browser and git.')).toBeVisible();
  await audit(page, 'offer');
  await press(page, /^browser/);
  await press(page, 'Keep sharing');
  await expect(page.getByText('All your projects share')).toBeHidden();
  await press(page, 'Back to Sources');
  await press(page, 'Give each session its own');
  await expect(page.getByText('All your projects share')).toBeHidden();

  await press(page, /^git/);
  await openTab(page, 'Settings');
  await openAdvanced(page);
  await expect(page.getByLabel('Keep to the folders in its arguments')).toBeChecked();
  await expect(page.getByLabel('Stop when idle')).toBeHidden();
  await page.getByLabel('Protocol version').scrollIntoViewIfNeeded();
  await audit(page, 'isolation');
  const isolations = (await toolServers.list()).data.map(({ name, isolation }) => [name, isolation]);
  expect(Object.fromEntries(isolations)).toEqual({ git: 'session', browser: 'shared' });
});
