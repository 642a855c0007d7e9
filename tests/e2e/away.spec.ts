import { notificationsShown, useTrayMenu, windowsTitled } from '../support/desktop-scenes.ts';
import { onLinux } from '../support/desktop-session.ts';
import type { LaunchedNova } from '../support/electron.ts';
import { errorOf, jsonOf, textOf, unwrap } from '../support/mcp-client.ts';
import { hasNtfy, pushedTo, startNtfy, tap } from '../support/ntfy.ts';
import { audit, EVERYTHING, expect, goTo, pastFirstRun, press, test } from './scene.ts';

test.skip(!onLinux, 'Only on Linux can a test have a desktop of its own.');

const idFrom = ($step: number) => ({ $step, pointer: '/id' });
const quote = {
  account_id: 'acc_1001',
  title: 'Walk-in cooler',
  line_items: [{ description: 'Labor', quantity: 3, unit_price: 95 }],
};
const plan = {
  name: 'propose_plan',
  arguments: {
    title: 'Repair and bill the walk-in cooler',
    steps: [
      { operation_id: 'create_quote', arguments: { body: quote } },
      { operation_id: 'accept_quote', arguments: { quote_id: idFrom(1) } },
      {
        operation_id: 'schedule_work_order',
        arguments: { work_order_id: idFrom(2), body: { starts_at: '2031-03-04T09:00:00Z' } },
      },
      { operation_id: 'complete_work_order', arguments: { work_order_id: idFrom(2) } },
      { operation_id: 'send_invoice', arguments: { invoice_id: idFrom(4) } },
    ],
  },
};

async function withSample({ admin }: LaunchedNova, approvalWaitMs = 25_000) {
  await admin.apis.addSample();
  return admin.connections.create({ name: 'Claude', permissions: EVERYTHING, approvalWaitMs });
}

test('a plan is queued while the person is away, outlasts a restart, and a new session collects its result', async ({
  launch,
  session,
  connect,
}) => {
  const before = await launch();
  await pastFirstRun(before);
  const { id: connectionId, token } = await withSample(before);
  await before.admin.rules.create({ connectionId, operationIds: ['api__field__create_account'] });
  // The menu is drawn again a moment after each change, which closes it.
  await expect(async () => {
    await useTrayMenu(session, 'Up', 'Up', 'Up', 'Up', 'Return');
    await expect.poll(async () => (await before.admin.settings.get()).away, { timeout: 5000 }).toBe(true);
  }).toPass();

  const first = await connect(before.url, token);
  await first.callTool({ name: 'list_accounts' });
  const account = { name: 'Lakeside Dairy', address: '4 Mill Road', billing_email: 'pay@lakeside.example' };
  await first.callTool({ name: 'api__field__create_account', arguments: { body: account } });
  await first.callTool({ name: 'create_quote', arguments: { body: { account_id: 'acc_1001' } } });
  expect(errorOf(await first.callTool(plan)).detail.person_away).toBe(true);
  await first.close();
  await audit(await before.mainWindow(), 'away');
  expect([await windowsTitled(session, 'Nova approval'), await notificationsShown(session)]).toEqual([
    [],
    [],
  ]);
  await before.quit();

  const nova = await launch({ args: ['--hidden'] });
  expect((await nova.admin.settings.get()).away).toBe(true);
  // The person comes back, and moves the mouse.
  await expect(async () => {
    await session.run('xdotool', 'mousemove_relative', '3', '3');
    expect((await nova.admin.settings.get()).away).toBe(false);
  }).toPass({ timeout: 30_000 });
  const page = await nova.mainWindow();
  await expect(page.getByRole('heading', { name: 'While you were away' })).toBeVisible();
  await expect(page.getByText('1 waiting · 1 change · 1 refused')).toBeVisible();
  await audit(page, 'meanwhile');
  await press(page, 'Decide…');
  await expect(page.getByText('Nova runs it now')).toBeVisible();
  await audit(page, 'plan-dialog');
  await press(page, 'Approve');
  await expect(page.getByRole('dialog').getByRole('status')).toContainText(
    'Approved and done. Nova keeps the result for Claude.',
  );
  await audit(page, 'plan-done');
  await press(page, 'Done');
  await expect(page.getByText('6 changes · 1 refused')).toBeVisible();
  await audit(page, 'meanwhile-after');

  const second = await connect(nova.url, token);
  const [{ approval_id, status }] = jsonOf(await second.callTool({ name: 'whoami' })).requests;
  const answer = jsonOf(await second.callTool({ name: 'wait_for_approval', arguments: { approval_id } }));
  expect([status, answer.status, JSON.parse(unwrap(answer.steps[4].result)).status]).toEqual([
    'used',
    'done',
    'sent',
  ]);
  expect((await nova.admin.activity.list({ write: true })).data).toHaveLength(6);
});

test("one prompt shows a plan's steps, and unticking one leaves out those that need it", async ({
  launch,
  connect,
}) => {
  const nova = await launch();
  const client = await connect(nova.url, (await withSample(nova, 50_000)).token);
  await client.callTool({ name: 'list_accounts' });
  const held = client.callTool(plan);
  const prompt = await nova.promptWindow();
  await expect(prompt.getByRole('checkbox')).toHaveCount(5);
  await expect(prompt.getByRole('listitem').first()).toContainText('Harbor Street Bakery');
  await expect(prompt.getByText(/^5 steps: Create quote · .* · Send invoice$/)).toBeInViewport();
  await expect(prompt.getByText('More below')).toBeVisible();
  await audit(prompt, 'prompt-plan');
  await prompt.getByRole('checkbox', { name: /^4\./ }).uncheck();
  await expect(prompt.getByRole('checkbox', { name: /^5\./ })).toBeDisabled();
  await audit(prompt, 'prompt-plan-unticked');
  await Promise.all([prompt.waitForEvent('close'), press(prompt, 'Approve 3 of 5 steps')]);
  expect(jsonOf(await held).steps.map(({ status }: any) => status)).toEqual([
    'ok',
    'ok',
    'ok',
    'skipped',
    'skipped',
  ]);
});

test('the prompt runs a call whose assistant has stopped waiting, and shows how it went', async ({
  launch,
  connect,
}) => {
  const nova = await launch();
  const client = await connect(nova.url, (await withSample(nova, 0)).token);
  const calls = [
    { name: 'create_quote', arguments: { body: quote } },
    { name: 'send_invoice', arguments: { invoice_id: 'inv_404' } },
  ];
  for (const call of calls) await client.callTool(call);
  const prompt = await nova.promptWindow();
  await expect(prompt.getByText('Nova runs it now')).toBeVisible();
  await press(prompt, 'Approve');
  await expect(prompt.getByRole('status')).toContainText('Approved and done.');
  await expect(prompt.getByRole('heading', { level: 1 })).toHaveText('Send an invoice to the customer');
  await audit(prompt, 'prompt-after-run');
  await press(prompt, 'Approve');
  await expect(prompt.getByRole('status')).toContainText(/Approved, but it failed\..* It said: [^{]+$/);
  await audit(prompt, 'prompt-failed');
  await Promise.all([prompt.waitForEvent('close'), press(prompt, 'Close')]);
  expect(textOf(await client.callTool(calls[0]!))).toContain('Nothing was sent again.');

  const page = await pastFirstRun(nova);
  await expect(page.getByText('1 went wrong · 1 change')).toBeVisible();
  const rowsUnder = (name: string) =>
    page.locator('section', { has: page.getByRole('heading', { name }) }).getByRole('listitem');
  await expect(rowsUnder('Went wrong')).toHaveText([/Send an invoice/]);
  await expect(rowsUnder('Changed')).toHaveText([/Create a quote/]);
});

test('a phone is paired in the window, and approves while the person is away', async ({
  launch,
  connect,
}) => {
  test.skip(!hasNtfy, 'The ntfy server cannot be had here.');
  const ntfy = await startNtfy();
  try {
    const nova = await launch();
    const page = await pastFirstRun(nova);
    await goTo(page, 'Settings');
    await audit(page, 'phone-none');
    await press(page, 'Pair a phone');
    await expect(page.getByText('Whoever runs the ntfy server can read your requests')).toBeVisible();
    await page.getByText('Use a server of your own').click();
    await page.getByLabel('ntfy server').fill(ntfy.url);
    await page.getByRole('checkbox', { name: /private network/ }).check();
    await ntfy.stop();
    await press(page, 'Pair');
    await expect(page.getByRole('alert')).toContainText('refused the connection');
    expect((await nova.admin.phones.list()).data).toEqual([]);
    await audit(page, 'phone-pairing');
    await ntfy.start();
    await press(page, 'Pair');
    await expect(page.getByRole('img', { name: /QR code/ })).toBeVisible();
    const [subscribeUrl] = /http\S+nova_\S+/.exec(await page.getByRole('dialog').innerText())!;
    await audit(page, 'phone-code');
    await press(page, 'Done');
    await audit(page, 'phone-paired');

    await nova.admin.settings.update({ away: true });
    const held = (await connect(nova.url, (await withSample(nova)).token)).callTool(plan);
    await expect.poll(() => pushedTo(subscribeUrl)).toHaveLength(2);
    await tap((await pushedTo(subscribeUrl))[1]!, 'Approve');
    expect(jsonOf(await held).status).toBe('done');
  } finally {
    await ntfy.close();
  }
});
