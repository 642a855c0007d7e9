import { fileURLToPath } from 'node:url';
import { audit, expect, goTo, pasteSource, pastFirstRun, press, test } from './scene.ts';

const localServer = fileURLToPath(new URL('../support/tool-server-stdio.ts', import.meta.url));

test('an install line becomes a working server, with its blank as a secret', async ({ launch }) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
  await pasteSource(page, 'npm install -g notes-server');
  await expect(page.getByText('only installs something')).toBeVisible();
  await audit(page, 'pasted-installer');

  await pasteSource(
    page,
    `$ claude mcp add notes -e NOTES_KEY=key_**** \\\n  -- "${process.execPath}" "${localServer}"`,
  );
  await page.getByLabel('Value of environment variable 1').fill('a-planted-key-4711');
  await press(page, 'Add source');
  await expect
    .poll(async () => (await nova.admin.toolServers.list({})).data)
    .toMatchObject([
      { name: 'notes', args: [localServer], env: { NOTES_KEY: { secretId: expect.any(String) } } },
    ]);
  await expect(page.getByText('Working', { exact: true })).toBeVisible();
});

test('an address cannot be saved with a blank in it', async ({ launch, serve }) => {
  const { url } = await serve();
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
  const remote = {
    type: 'streamable-http',
    url: `${url}?team={team}`,
    variables: { team: { description: 'The name of your team.' } },
    headers: [{ name: 'X-Key', description: 'A key from your settings', isSecret: true }],
  };
  await pasteSource(page, JSON.stringify({ name: 'com.example/notes', remotes: [remote] }));
  await expect(page.getByText('The name of your team.')).toBeVisible();
  await press(page, 'Add source');
  await expect(page.getByText('still to be filled in')).toBeVisible();
  await audit(page, 'pasted-blank');
  expect((await nova.admin.toolServers.list({})).data).toEqual([]);

  await page.getByLabel('URL', { exact: true }).fill(`${url}?team=sales`);
  await press(page, 'Add source');
  await expect(page.getByText('Working', { exact: true })).toBeVisible();
});

test('of several pasted servers one can be skipped, and Esc leaves all that remain', async ({ launch }) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  await goTo(page, 'Sources');
  await press(page, 'Add a source');
  const commands = ['notes-server', 'playwright-mcp', 'mail-server', 'crm-server'];
  const mcpServers = Object.fromEntries(
    commands.map((name) => [name, { command: `/not-installed/${name}` }]),
  );
  await pasteSource(page, JSON.stringify({ mcpServers }));
  await audit(page, 'several');
  await press(page, 'Skip this one');
  await expect(page.getByRole('dialog')).toContainText('2 of 4');
  await press(page, 'Add source');
  await expect(page.getByRole('dialog')).toContainText('3 of 4');
  await page.keyboard.press('Escape');
  await press(page, 'Discard');
  await expect(page.getByRole('dialog')).toBeHidden();
  expect((await nova.admin.toolServers.list()).data).toMatchObject([
    { name: 'playwright-mcp', overrides: { browser_snapshot: { readOnly: false } } },
  ]);
});
