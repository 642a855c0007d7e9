import { readFileSync, writeFileSync } from 'node:fs';
import { audit, EVERYTHING, expect, goTo, openTab, pastFirstRun, press, test, writeConfig } from './scene.ts';

test('with a broken config, a token is replaced whole or not at all, and access can still be cut', async ({
  launch,
  session,
}) => {
  const config = writeConfig(session.home, '.claude.json', {});
  const nova = await launch();
  await nova.admin.assistants.connect({ id: 'claude-code', permissions: EVERYTHING });
  const connected = readFileSync(config, 'utf8');
  const token = /nova_[\w-]+/.exec(connected)![0];
  const statusWithToken = async () =>
    (await fetch(`${nova.url}/v1/operations`, { headers: { authorization: `Bearer ${token}` } })).status;
  writeFileSync(config, `${connected} oops`);
  const page = await pastFirstRun(nova);
  await goTo(page, 'Assistants');
  await press(page, /^Claude Code May/);
  await openTab(page, 'Settings');
  const tryReplacing = async () => {
    await press(page, 'Replace…');
    await press(page, 'Replace token');
    await expect(page.getByRole('dialog', { name: 'The token was not replaced' })).toContainText(
      'not valid JSON',
    );
  };

  await tryReplacing();
  await audit(page, 'not-replaced');
  await press(page, 'Cancel');
  expect(await statusWithToken()).toBe(200);
  await tryReplacing();
  await press(page, 'Stop the old token');
  await expect.poll(statusWithToken).toBe(401);

  await press(page, 'Disconnect and restore…');
  await press(page, 'Disconnect and restore');
  await expect(page.getByRole('alert')).toContainText('not valid JSON');
  await expect(page.getByText('No assistant is connected')).toBeVisible();
  await audit(page, 'not-restored');

  writeFileSync(config, connected);
  await press(page, 'Disconnect and restore…');
  await press(page, 'Disconnect and restore');
  await expect.poll(() => readFileSync(config, 'utf8')).toBe('{}');
  await expect(page.getByRole('alert')).toBeHidden();
});
