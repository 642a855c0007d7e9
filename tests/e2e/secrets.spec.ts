import { fileURLToPath } from 'node:url';
import type { Page } from '@playwright/test';
import { pasteSource, audit, expect, goTo, openTab, pastFirstRun, press, test } from './scene.ts';

const localServer = fileURLToPath(new URL('../support/tool-server-stdio.ts', import.meta.url));

async function paste(page: Page, servers: object) {
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
  await pasteSource(page, JSON.stringify(servers));
}

async function save(page: Page) {
  await press(page, 'Save changes');
  await expect(page.getByText('You have unsaved changes.')).toBeHidden();
}

test('what is typed into a blank becomes a secret, and replacing it leaves one', async ({ launch }) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const env = { API_KEY: '', NOTES: 'YOUR_API_KEY', FOLDER: '/path/to/notes' };
  await paste(page, { local: { command: process.execPath, args: [localServer, '--key=<key>'], env } });
  await page.getByLabel('Value of argument 2').fill('planted-1');
  await page.getByLabel('Value of environment variable 1').fill('planted-2');
  await page.getByLabel('Value of environment variable 2').fill('planted-3');
  await page.getByLabel('Value of environment variable 3').fill('/srv/notes');
  await audit(page, 'blanks');
  await press(page, 'Add source');
  await openTab(page, 'Settings');

  const stored = async () => (await nova.admin.toolServers.list({})).data[0];
  const secret = { secretId: expect.any(String) };
  const added = await stored();
  expect(added).toMatchObject({
    args: [localServer, secret],
    env: { API_KEY: secret, NOTES: secret, FOLDER: '/srv/notes' },
    isolation: 'session',
    keepToFolders: true,
  });

  await press(page, 'Replace local API_KEY');
  await expect(page.getByLabel('Value of environment variable 1')).toBeFocused();
  await page.getByLabel('Value of environment variable 1').fill('planted-4');
  await audit(page, 'replace-secret');
  await save(page);
  expect((await stored())?.env).toEqual(added?.env);
  expect((await nova.admin.secrets.list({})).data).toMatchObject([
    { name: 'local key' },
    { name: 'local API_KEY', rotatedAt: expect.any(String) },
    { name: 'local NOTES', rotatedAt: null },
  ]);
});

test('a key in a URL is not shown again, and a new token leaves a shared one alone', async ({
  launch,
  serve,
}) => {
  const server = await serve();
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await paste(page, {
    mail: { url: `${server.url}?apiKey=planted-1`, headers: { Authorization: 'Bearer <token>' } },
  });
  await page.getByLabel('Token', { exact: true }).fill('Bearer wrong-token');
  await press(page, 'Add source');
  await openTab(page, 'Settings');
  await expect(page.getByLabel('URL', { exact: true })).toHaveValue(`${server.url}?apiKey=WITHHELD`);
  await expect(page.locator('body')).not.toContainText('planted');

  const { secrets, toolServers } = nova.admin;
  const [first] = (await secrets.list({})).data;
  const auth = { type: 'bearer', secretId: first!.id } as const;
  await toolServers.register({ name: 'other', ...server.registration, auth, enabled: false });
  server.setToken('right-token');
  await page.getByRole('button', { name: /^Replace .* token$/ }).click();
  await page.getByLabel('Token', { exact: true }).fill('right-token');
  await audit(page, 'withheld-url');
  await save(page);
  await press(page, 'Test');
  await expect(page.getByText('Working', { exact: true })).toBeVisible();
  expect((await secrets.list({})).data).toMatchObject([
    { name: 'mail token', usedBy: ['other'], rotatedAt: null },
    { name: 'mail token 2', usedBy: ['mail'] },
  ]);
});

test('a key that was stored as plain text becomes a secret in one click', async ({ launch }) => {
  const nova = await launch();
  const env = { API_KEY: 'planted-4', FOLDER: '/srv/notes' };
  const { id } = await nova.admin.toolServers.register({
    name: 'local',
    transport: 'stdio',
    command: process.execPath,
    args: [localServer],
    env,
  });
  const page = await pastFirstRun(nova);
  await goTo(page, 'Sources');
  await page.getByRole('button', { name: /^local/ }).click();
  await expect(page.getByText('A key is stored as plain text.')).toBeVisible();
  await audit(page, 'plain-key');
  await press(page, 'Keep as a secret');
  await expect(page.getByText('A key is stored as plain text.')).toBeHidden();
  expect((await nova.admin.toolServers.get({ id })).env).toEqual({
    ...env,
    API_KEY: { secretId: expect.any(String) },
  });
});
