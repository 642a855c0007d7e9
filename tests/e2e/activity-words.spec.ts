import { audit, launchSmallest } from './smallest-window.ts';
import { addServer, EVERYTHING, expect, goTo, mailTools, pastFirstRun, press, test } from './scene.ts';

test("Activity explains each refusal and failure in the person's words", async ({
  launch,
  serve,
  connect,
}) => {
  const server = await serve({
    tools: [
      ...mailTools,
      { name: 'forward_message', run: () => server.cutConnections() },
      {
        name: 'count_messages',
        readOnly: true,
        run: () => Promise.reject(new Error('The index is\nrebuilding')),
      },
      { name: 'list_folders', readOnly: true, run: () => 'Inbox '.repeat(40_000) },
    ],
  });
  const nova = await launchSmallest(launch);
  const { approvals, connections } = nova.admin;
  await addServer(nova, 'mail', server);
  const { id, token } = await connections.create({
    name: 'Codex',
    permissions: EVERYTHING,
    approvalWaitMs: 0,
  });
  const client = await connect(nova.url, token);
  const call = (tool: string, input = {}) =>
    client.callTool({ name: `mcp__mail__${tool}`, arguments: input }).catch(() => {});
  const waiting = async () => ({ id: (await approvals.list({ status: 'pending' })).data[0]!.id });

  await call('search_messages', { query: 'cooler', limit: 'ten' });
  await call('count_messages');
  await call('list_folders');
  await call('shred_messages');
  await call('send_email');
  await approvals.deny({ ...(await waiting()), reason: 'Wrong customer' });
  await call('send_email');
  await call('save_draft');
  await connections.update({ id, askBeforeWrites: false });
  await call('forward_message');
  await connections.update({ id, workingHours: { timeZone: 'Asia/Tokyo', windows: [] } });
  await call('read_message');
  await connections.update({ id, workingHours: null, paused: true });
  await call('empty_trash');

  const page = await pastFirstRun(nova);
  await goTo(page, 'Activity');
  await expect(page.getByRole('figure')).toContainText('May have run 1');
  await expect(page.getByRole('figure')).toContainText('Failed 1');
  await press(page, 'Filter');
  await page.getByLabel('Outcome', { exact: true }).selectOption('Failed or no answer');
  await expect(page.getByRole('listitem')).toHaveText([/May have run/, /Source failed/]);
  await audit(page, 'failed');
  await press(page, 'Clear');
  await audit(page, 'activity');
  const explanations = {
    'Search messages': /“Limit” must be a whole number/,
    'Count messages': /with an error\. It said: The index is\s+rebuilding/,
    'List folders': /Inbox Inbox/,
    'Shred messages': /no such tool/,
    'Send email': /denied.*Wrong customer/,
    'Save draft': /needs your approval/,
    'Forward message': /May have run.*closed the connection/,
    'Read message': /Outside its working hours/,
    'Empty trash': /is paused/,
  };
  for (const [title, explanation] of Object.entries(explanations)) {
    await page.getByLabel('Search calls').fill(title.replace(' ', '_'));
    await press(page, new RegExp(`^${title}`));
    await expect.soft(page.getByRole('dialog')).toContainText(explanation);
    await audit(page, title);
    await press(page, 'Done');
  }
});

test('a permission is granted from a row after its source was renamed', async ({
  launch,
  serve,
  connect,
}) => {
  const nova = await launch();
  const sourceId = await addServer(nova, 'mail', await serve());
  const { token } = await nova.admin.connections.create({ name: 'Codex', permissions: ['mcp:connect'] });
  const client = await connect(nova.url, token);
  await client.callTool({ name: 'mcp__mail__read_message', arguments: {} }).catch(() => {});
  await nova.admin.toolServers.update({ id: sourceId, name: 'post' });

  const page = await pastFirstRun(nova);
  await goTo(page, 'Activity');
  await press(page, 'Grant…');
  await expect(page.getByRole('dialog')).toContainText('post');
  await press(page, 'Grant');
  await expect(page.getByRole('button', { name: 'Grant…' })).toHaveCount(0);
  expect((await client.callTool({ name: 'mcp__post__read_message', arguments: {} })).isError).toBeFalsy();
});
