import { consentAt, startProtectedToolServer } from '../support/tool-server-oauth.ts';
import { openAdvanced } from './folds.ts';
import { expect, goTo, mailTools, openTab, press, test } from './scene.ts';
import { audit, smallestWindow } from './smallest-window.ts';

test('a service with two names is confirmed in one step, and an edit keeps its settings', async ({
  launch,
}) => {
  const service = await startProtectedToolServer({ tools: mailTools });
  const issuer = 'https://login.example';
  service.metadata = { issuer };
  const nova = await launch();
  const page = await smallestWindow(nova);
  const opened = nova.app.evaluate(
    ({ shell }) => new Promise<string>((resolve) => (shell.openExternal = async (url) => resolve(url))),
  );
  const settings = { type: 'oauth', authorizationParams: { audience: 'a=b' }, omitResource: true } as const;
  const { id } = await nova.admin.toolServers.register({
    name: 'mail',
    ...service.registration,
    auth: settings,
  });
  const saved = async () => (await nova.admin.toolServers.get({ id })).auth;
  await goTo(page, 'Sources');
  await press(page, /^mail/i);

  await press(page, 'Sign in');
  await expect(page.getByRole('dialog')).toContainText(service.issuer);
  await expect(page.getByRole('dialog')).toContainText(issuer);
  await audit(page, 'two-names');
  await press(page, 'Cancel');
  expect(await saved()).toEqual(settings);
  await press(page, 'Sign in');
  await press(page, 'Trust it and sign in');
  await consentAt(await opened);
  await expect(page.getByRole('main').locator('.status')).toHaveText('Working');

  await openTab(page, 'Settings');
  await openAdvanced(page);
  await page.getByLabel('Name for assistants').fill('post');
  await press(page, 'Save changes');
  await expect(page.getByText('Saved.', { exact: true })).toBeVisible();
  expect(await saved()).toEqual({ ...settings, issuer });

  await page.getByText('Use my own OAuth client').click();
  await page.getByLabel('Redirect address').fill('https://example.com/callback');
  await page.getByLabel('Extra parameters').fill(' prompt = login \n\nhd=example.com');
  await page.getByLabel('Do not tell the service').uncheck();
  await audit(page, 'sign-in-settings');
  await press(page, 'Save changes');
  await press(page, 'Change it');
  await expect(page.getByText('This must be an address on this computer')).toBeVisible();
  const redirectUri = 'http://localhost:3118/callback';
  await page.getByLabel('Redirect address').fill(redirectUri);
  await audit(page, 'own-client');
  await press(page, 'Save changes');
  await press(page, 'Change it');
  const authorizationParams = { prompt: 'login', hd: 'example.com' };
  await expect.poll(saved).toEqual({ type: 'oauth', issuer, redirectUri, authorizationParams });
  await service.close();
});
