import type { Locator, Page } from '@playwright/test';
import { openSignInPage } from '../support/browser-sign-in.ts';
import type { LaunchedNova } from '../support/electron.ts';
import { openAdvanced } from './folds.ts';
import {
  addServer,
  EVERYTHING,
  expect,
  goTo,
  openSetting,
  openTab,
  press,
  test,
  writeConfig,
} from './scene.ts';
import { audit, smallestWindow } from './smallest-window.ts';

async function expectFault(field: Locator, words: RegExp) {
  await expect(field).toHaveAccessibleDescription(words);
  await expect(field).toHaveAttribute('aria-invalid', 'true');
  await expect(field).toBeFocused();
  await expect(field.page().getByRole('alert').filter({ hasText: words }).first()).toBeInViewport({
    ratio: 1,
  });
}

function dialog(page: Page, name: string) {
  return page.getByRole('dialog', { name });
}

/** The second half of a double click, on whatever has come under the pointer. */
async function secondClick(target: Locator) {
  await target.hover();
  await target.page().mouse.down({ clickCount: 2 });
  await target.page().mouse.up({ clickCount: 2 });
}

/** As the tray or a notification does. */
async function navigateFromOutside(page: Page, screen: string) {
  await page.evaluate(`nova.request('openWindow', { screen: '${screen}' })`);
}

async function startSignIn({ url }: LaunchedNova) {
  const server = await (await fetch(`${url}/.well-known/oauth-authorization-server`)).json();
  const redirect_uri = `${url}/callback`;
  const registered = await fetch(server.registration_endpoint, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ client_name: 'Zed', redirect_uris: [redirect_uri] }),
  });
  const query = new URLSearchParams({
    client_id: (await registered.json()).client_id,
    redirect_uri,
    response_type: 'code',
    code_challenge: 'c'.repeat(43),
    code_challenge_method: 'S256',
  });
  await openSignInPage(`${server.authorization_endpoint}?${query}`);
}

test('a wrong value is explained beside its field, which takes the focus', async ({ launch }) => {
  const nova = await launch();
  await nova.admin.connections.create({ name: 'Claude', permissions: EVERYTHING });
  await nova.admin.skills.create({ name: 'invoicing', content: 'By year.' });
  await nova.admin.secrets.create({ name: 'mail token', value: 'a-long-key' });
  const page = await smallestWindow(nova);

  await openSetting(page, 'Skills and prompts');
  await press(page, 'New skill');
  await page.getByLabel('Name').fill('  ');
  await press(page, 'Save');
  await expectFault(page.getByLabel('Name'), /Fill this in/);
  await page.getByLabel('Name').fill('invoicing');
  await expect(page.getByLabel('Name')).not.toHaveAttribute('aria-invalid');
  await page.getByLabel('Instructions').fill(' \n');
  await press(page, 'Save');
  await expectFault(page.getByLabel('Instructions'), /Fill this in/);
  await page.getByLabel('Instructions').fill('By month.');
  await press(page, 'Save');
  await expectFault(page.getByLabel('Name'), /invoicing is taken/);
  await audit(page, 'name-taken');
  await press(page, 'Cancel');

  await press(page, 'New prompt');
  await page.getByLabel('Name').fill('remind');
  await page.getByLabel('Text').fill('Remind {{who}}');
  await press(page, 'Add an argument');
  const argument = page.getByRole('group', { name: 'Argument 1' }).getByLabel('Name');
  await argument.fill('to whom');
  await press(page, 'Save');
  await expectFault(argument, /This must be 1 to 64 letters/);
  await audit(page, 'argument-name');
  await press(page, 'Add an argument');
  const second = page.getByRole('group', { name: 'Argument 2' }).getByLabel('Name');
  for (const field of [argument, second]) await field.fill('who');
  await press(page, 'Save');
  await expectFault(second, /name is taken/);
  await press(page, 'Cancel');

  await openTab(page, 'Secrets');
  await press(page, 'New secret');
  await page.getByLabel('Name').fill('Mail token ');
  await page.getByLabel('Value').fill('another-key');
  await press(page, 'Save');
  await expectFault(page.getByLabel('Name'), /name is taken/);
  await press(page, 'Cancel');

  await press(page, 'Workspace Personal');
  await page.getByRole('menuitem', { name: 'New workspace' }).click();
  await page.getByLabel('Name').fill('personal');
  await press(page, 'Create');
  await expectFault(page.getByLabel('Name'), /name is taken/);
  await press(page, 'Cancel');

  await openTab(page, 'Automation');
  await press(page, 'New webhook');
  await page.getByLabel('Name').fill('Reviewer');
  await page.getByLabel('URL').fill('reviewer');
  await press(page, 'Save');
  await expectFault(page.getByLabel('URL'), /Enter a full address/);
  await page.getByLabel('URL').fill('https://127.0.0.1:9/review');
  await page.keyboard.press('Enter');
  await expectFault(page.getByLabel('URL'), /my private network” ticked/);
  await audit(page, 'webhook-address');
  await press(page, 'Cancel');

  await goTo(page, 'Assistants');
  await press(page, /^Claude May/);
  await openTab(page, 'Settings');
  await audit(page, 'assistant-settings');
  await openAdvanced(page);
  const untilJob = page.getByLabel('Seconds until a call becomes a job');
  await untilJob.fill('99999999');
  await page.getByLabel('Name', { exact: true }).fill('Claudia');
  await press(page, 'Save changes');
  await expectFault(untilJob, /at most 2,073,600 s/);
  await audit(page, 'too-many-seconds');
  // An emptied field must not be saved as the number that it held before.
  await untilJob.fill('');
  await press(page, 'Save changes');
  await expectFault(untilJob, /Fill this in/);
  await press(page, 'Discard');
  await expect(untilJob).not.toHaveValue('');
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('hours keep a day off that was only typed, name their zone, and ask before they are deleted', async ({
  launch,
}) => {
  const nova = await launch({ env: { TZ: 'Europe/Berlin' } });
  const { id } = await nova.admin.connections.create({
    name: 'Claude',
    permissions: EVERYTHING,
    workingHours: { timeZone: 'Asia/Tokyo', windows: [{ days: ['mon'], start: '09:00', end: '09:01' }] },
  });
  const hours = async () => (await nova.admin.connections.get({ id })).workingHours;
  const page = await smallestWindow(nova);
  await goTo(page, 'Working hours');
  await press(page, 'One more hour');
  await expect(page.getByText(/Extended until .* Tokyo time \(.* your time\)/)).toBeVisible();
  await audit(page, 'other-zone');

  await page.getByText('Exact times and time zone').click();
  const [to, dayOff] = [page.getByLabel('To', { exact: true }), page.getByLabel('Day off')];
  await to.fill('09:00');
  await dayOff.fill('2031-12-24');
  await press(page, 'Save changes');
  await expectFault(to, /differs from the start/);
  await audit(page, 'equal-times');
  await page.getByLabel('From').fill('08:00');
  await expect(to).not.toHaveAttribute('aria-invalid');
  await press(page, 'Save changes');
  await expect(page.getByText('Saved.')).toBeVisible();
  expect((await hours())?.daysOff).toEqual(['2031-12-24']);
  await expect(dayOff).toHaveValue('');
  await secondClick(page.locator('.week-tracks'));
  await expect(page.getByText('You have unsaved changes.')).toBeHidden();

  await dayOff.pressSequentially('12');
  await expect(page.getByText('You have unsaved changes.')).toBeVisible();
  expect(await page.getByText('Saved.', { exact: true }).count()).toBe(0);
  await navigateFromOutside(page, 'activity');
  await press(page, 'Keep editing');
  await press(page, 'Save changes');
  await expectFault(dayOff, /Enter a whole date/);
  await press(page, 'Discard');
  await expect(page.getByText('You have unsaved changes.')).toBeHidden();

  await page.getByRole('switch').click();
  await press(page, 'Save changes');
  await expect(dialog(page, 'Let Claude act at any time?')).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(page.getByText('You have unsaved changes.')).toBeVisible();
  expect(await hours()).not.toBeNull();

  await nova.admin.connections.extendHours({ id, minutes: 0 });
  await press(page, 'Discard');
  await page.getByText('Exact times and time zone').click();
  await press(page, 'Remove this range');
  await press(page, 'Save changes');
  await expect(page.getByText('Its week is empty')).toBeVisible();
});

test('typed text outlasts Esc, Cancel, a click outside and the tray, unless the person agrees', async ({
  launch,
}) => {
  const nova = await launch();
  const page = await smallestWindow(nova);
  const [skill, question] = [dialog(page, 'New skill'), dialog(page, 'Discard your changes?')];
  await openSetting(page, 'Skills and prompts');
  await press(page, 'New skill');
  await page.keyboard.press('Escape');
  await expect(skill).toBeHidden();

  await press(page, 'New skill');
  await page.getByLabel('Instructions').fill('Number them by year.');
  await page.mouse.click(5, 5);
  for (let times = 0; times < 3; times++) {
    await page.keyboard.press('Escape');
    await expect(question).toBeVisible();
    await page.keyboard.press('Escape');
    await expect(question).toBeHidden();
  }
  await navigateFromOutside(page, 'activity');
  await expect(question).toBeVisible();
  await audit(page, 'discard');
  await press(page, 'Keep editing');
  await expect(page.getByLabel('Instructions')).toHaveValue('Number them by year.');
  await page.keyboard.press('Escape');
  await press(page, 'Discard');
  await expect(skill).toBeHidden();

  await press(page, 'New skill');
  await page.getByLabel('Name').fill('invoicing');
  await press(page, 'Cancel');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await press(page, 'New skill');
  await page.getByLabel('Instructions').fill('Number them by year, and never use a number twice.');
  await press(page, 'Cancel');
  await press(page, 'Keep editing');
  await expect(page.getByLabel('Instructions')).toHaveValue(/twice/);
  await press(page, 'Cancel');
  await press(page, 'Discard');
  await expect(skill).toBeHidden();

  await openTab(page, 'Secrets');
  await press(page, 'New secret');
  await page.getByLabel('Value').fill('a-long-key');
  await navigateFromOutside(page, 'activity');
  await press(page, 'Discard');
  await expect(page.getByRole('heading', { level: 1, name: 'Activity' })).toBeVisible();
});

test('a token that is shown once outlasts Esc, the tray and a sign-in', async ({ launch }) => {
  const nova = await launch();
  const page = await smallestWindow(nova);
  await goTo(page, 'Assistants');
  await press(page, 'Connect another way');
  await page.getByLabel('Name').fill('Script');
  await press(page, 'Create connection');
  const token = await page.getByRole('figure').innerText();

  await page.keyboard.press('Escape');
  await expect(dialog(page, 'Close without copying it?')).toBeVisible();
  await press(page, 'Cancel');
  await navigateFromOutside(page, 'activity');
  await expect(dialog(page, 'Close without copying it?')).toBeVisible();
  await press(page, 'Cancel');

  await startSignIn(nova);
  const name = dialog(page, 'Zed').getByLabel('Name');
  await name.fill('');
  await press(page, 'Allow');
  await expectFault(name, /Fill this in/);
  await name.fill('Zed');
  await press(page, 'Allow');
  await expect(page.getByRole('dialog')).toHaveCount(1);
  expect(await page.getByRole('figure').innerText()).toBe(token);
  await audit(page, 'token');

  await press(page, 'Copy');
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(0);
});

test('a second click or Enter has no second effect', async ({ launch, serve }) => {
  const nova = await launch();
  await addServer(nova, 'mail', await serve());
  const page = await smallestWindow(nova);
  const connections = async () => (await nova.admin.connections.list({})).data;
  await goTo(page, 'Assistants');
  await press(page, 'Connect another way');
  await page.getByLabel('Name').fill('Clicked');
  await page.getByRole('button', { name: 'Create connection' }).dblclick();
  await expect(dialog(page, 'Set up Clicked')).toBeVisible();
  await press(page, 'Done');
  await press(page, 'Connect another way');
  await page.getByLabel('Name').fill('Entered');
  await Promise.all([page.keyboard.press('Enter'), page.keyboard.press('Enter')]);
  await expect(dialog(page, 'Set up Entered')).toBeVisible();
  await press(page, 'Done');
  expect((await connections()).map(({ name }) => name).toSorted()).toEqual(['Clicked', 'Entered']);

  for (const { id } of await connections())
    await nova.admin.rules.create({ connectionId: id, operationIds: ['mcp__mail__send_email'] });
  await goTo(page, 'Approvals');
  await page.getByRole('tab', { name: /rules/i }).click();
  await press(page, 'Revoke…');
  await secondClick(page.getByRole('button', { name: 'Revoke', exact: true }));
  await audit(page, 'revoke');
  await expect(dialog(page, 'Revoke this rule?')).toBeVisible();
  await press(page, 'Revoke');
  await expect(page.getByRole('button', { name: 'Revoke…' })).toHaveCount(1);
  await secondClick(page.getByRole('button', { name: 'Revoke…' }));
  await expect(page.getByRole('dialog')).toHaveCount(0);
  expect((await nova.admin.rules.list({})).data).toHaveLength(1);
});

test('a dialog cannot be edited or left while it saves, and then shows what failed', async ({
  launch,
  session,
  serve,
}) => {
  const [asked, answer] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const slow = await serve({
    async intercept(_request, response) {
      asked.resolve();
      await answer.promise;
      response.writeHead(500).end('The first line\nThe second line');
      return true;
    },
  });
  writeConfig(session.home, '.claude.json', { mcpServers: { mail: { url: slow.url } } });
  const nova = await launch();
  const page = await smallestWindow(nova);
  await goTo(page, 'Assistants');
  await press(page, 'Connect Claude Code');
  await press(page, 'Connect');
  await asked.promise;
  await expect(page.getByRole('button', { name: 'Cancel' })).toBeDisabled();
  await expect(page.getByRole('radio', { name: 'Reading only' })).toBeDisabled();
  await page.keyboard.press('Escape');
  await page.keyboard.press('Escape');
  await navigateFromOutside(page, 'activity');
  await audit(page, 'connecting');
  await expect(page.getByText('Nova has it already')).toBeHidden();
  answer.resolve();
  await expect(dialog(page, 'Leave this report?')).toBeVisible();
  await press(page, 'Cancel');
  await expect(page.getByText('Left where it was')).toBeVisible();
  await audit(page, 'not-brought-in');
  await expect(page.getByRole('dialog')).toContainText('HTTP 500');
});

test('what is edited during a save stays, as unsaved', async ({ launch }) => {
  const nova = await launch();
  const { id } = await nova.admin.connections.create({ name: 'Claude', permissions: EVERYTHING });
  const page = await smallestWindow(nova);
  await goTo(page, 'Assistants');
  await press(page, /^Claude May/);
  await openTab(page, 'Settings');
  const name = page.getByLabel('Name', { exact: true });
  await name.fill('Claudia');
  // Its answer cannot arrive among the page's microtasks, so the edit comes after the request and before that.
  await page.evaluate(`(async () => {
    document.activeElement.form.requestSubmit();
    for (let turn = 0; turn < 1000; turn++) await null;
    document.execCommand('insertText', false, ' II');
  })()`);
  await expect(page.getByText('is not saved yet')).toBeVisible();
  await expect(name).toHaveValue('Claudia II');
  expect((await nova.admin.connections.get({ id })).name).toBe('Claudia');
  await press(page, 'Save changes');
  await expect(page.getByText('Saved.', { exact: true })).toBeVisible();
  expect((await nova.admin.connections.get({ id })).name).toBe('Claudia II');
  await goTo(page, 'Activity');
  expect(await page.getByText('Saved.', { exact: true }).count()).toBe(0);
});

test('a failure covers nothing, and does not follow the person to another screen', async ({ launch }) => {
  const page = await smallestWindow(await launch());
  await openSetting(page, 'Skills and prompts');
  const buffer = Buffer.from('---\ndescription: How we bill\n---\nBy year.');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'SKILL.md', mimeType: 'text/markdown', buffer });
  const failure = page.getByRole('alert');
  await expect(failure).toHaveText('The file cannot be used. The name is missing.');
  const [screen, box] = [await page.locator('.screen').boundingBox(), await failure.boundingBox()];
  expect(box!.y).toBeGreaterThanOrEqual(screen!.y + screen!.height);
  await audit(page, 'failure');
  await goTo(page, 'Activity');
  await expect(failure).toBeHidden();
});
