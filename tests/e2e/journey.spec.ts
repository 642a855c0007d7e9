import type { Page } from '@playwright/test';
import { errorOf, jsonOf, textOf } from '../support/mcp-client.ts';
import { openAdvanced } from './folds.ts';
import { pasteSource, audit, email, expect, goTo, press, test } from './scene.ts';

const DAY = 24 * 60 * 60 * 1000;

async function copySnippetToken(page: Page): Promise<string> {
  const snippet = JSON.parse(
    await page.getByRole('figure', { name: 'Configuration' }).locator('pre').innerText(),
  );
  await press(page, 'Done');
  return snippet.mcpServers.nova.headers.Authorization.replace('Bearer ', '');
}

/** Leaves one working day, three days from now, and answers with when it opens. */
async function keepToOneDay(page: Page): Promise<Date> {
  const opening = new Date(Date.now() + 3 * DAY);
  opening.setUTCHours(9, 0, 0, 0);
  await page.getByRole('switch', { name: 'Keep Claude to working hours' }).click();
  await page.getByText('Exact times and time zone').click();
  await page.getByLabel('Time zone').selectOption({ label: 'UTC' });
  const range = page.getByRole('group', { name: 'Time range 1' });
  const weekday = opening.toLocaleDateString('en', { weekday: 'short', timeZone: 'UTC' });
  const wanted = range.getByRole('button', { name: weekday });
  if ((await wanted.getAttribute('aria-pressed')) === 'false') await wanted.click();
  const others = range.getByRole('button', { pressed: true }).filter({ hasNotText: weekday });
  while ((await others.count()) > 0) await others.first().click();
  await press(page, 'Save changes');
  await expect(page.getByText('Outside its hours.')).toBeVisible();
  return opening;
}

test('a call goes through the tray app, waits for a yes, keeps to hours, and all of it outlasts a restart', async ({
  launch,
  serve,
  connect,
}) => {
  const server = await serve({ token: 'the-mail-servers-token' });
  let nova = await launch();
  let page = await nova.mainWindow();
  await press(page, 'Open Nova');

  await test.step('add a tool server in the window', async () => {
    await press(page, 'Add a source');
    await pasteSource(page, server.url);
    await openAdvanced(page);
    await page.getByLabel('Name for assistants').fill('mail');
    await page.getByLabel('Authentication').selectOption('Token');
    await page.getByLabel('Token', { exact: true }).fill('the-mail-servers-token');
    await press(page, 'Add source');
    await expect(
      page.getByRole('radiogroup', { name: 'Send email' }).getByRole('radio', { name: 'Ask' }),
    ).toBeChecked();
  });

  const token = await test.step('add a connection in the window', async () => {
    await goTo(page, 'Assistants');
    await press(page, 'Connect another way');
    await page.getByLabel('Name', { exact: true }).fill('Claude');
    await press(page, 'Create connection');
    return copySnippetToken(page);
  });

  const client = await connect(nova.url, token);
  const search = { name: 'mcp__mail__search_messages', arguments: { query: 'cooler' } };
  await test.step('a client lists and reads', async () => {
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain(search.name);
    expect(jsonOf(await client.callTool(search))).toEqual({ query: 'cooler', found: 2 });
  });

  await test.step('its write is held until a click on Approve', async () => {
    const held = client.callTool({ name: 'mcp__mail__send_email', arguments: email });
    const prompt = await nova.promptWindow();
    await expect(prompt.getByRole('heading', { name: 'Send email' })).toBeVisible();
    await expect(prompt.locator('#subject')).toHaveText(email.to);
    await expect(prompt.getByText(email.subject)).toBeVisible();
    expect(server.calls.map(({ name }) => name)).toEqual(['search_messages']);
    await goTo(page, 'Activity');
    await expect(page.getByRole('listitem').filter({ hasText: 'Send email' })).toContainText(
      'Awaiting approval',
    );
    await audit(page, 'activity-held');
    await press(prompt, 'Approve');
    expect(textOf(await held)).toContain(`Sent to ${email.to}`);
  });

  await goTo(page, 'Working hours');
  const opening = await keepToOneDay(page);
  const expectTurnedAway = async (asking: typeof client) => {
    const { code, detail } = errorOf(await asking.callTool(search));
    expect(code).toBe('agent_outside_working_hours');
    expect(new Date(detail.next_allowed_at as string)).toEqual(opening);
  };
  await test.step('outside its hours it is told when it may act', () => expectTurnedAway(client));

  await test.step('everything is still there after a restart', async () => {
    await nova.quit();
    nova = await launch();
    page = await nova.mainWindow();
    const returning = await connect(nova.url, token);
    await expectTurnedAway(returning);
    await goTo(page, 'Sources');
    await expect(page.getByRole('button', { name: /^Mail 6 tools/ })).toBeVisible();
    await goTo(page, 'Activity');
    await expect(page.getByRole('listitem').filter({ hasText: 'Send email' })).toContainText('Done');
    await goTo(page, 'Working hours');
    await press(page, 'One more hour');
    await expect(page.getByText('Inside its hours.')).toBeVisible();
    expect(jsonOf(await returning.callTool(search)).found).toBe(2);
  });
});
