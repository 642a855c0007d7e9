import type { Page } from '@playwright/test';
import { errorOf } from '../support/mcp-client.ts';
import {
  addServer,
  audit,
  email,
  EVERYTHING,
  expect,
  goTo,
  mailTools,
  openTab,
  pastFirstRun,
  press,
  test,
} from './scene.ts';

const rowsWith = (page: Page, text: string) => page.getByRole('listitem').filter({ hasText: text });

test('Activity and History say what became of each call', async ({ launch, serve, connect }) => {
  const endless = { allOf: [{ $ref: '#/$defs/endless' }] };
  const server = await serve({
    tools: [
      ...mailTools,
      { name: 'forward_message', run: () => server.cutConnections() },
      {
        name: 'import_contacts',
        inputSchema: { type: 'object', properties: { list: endless }, $defs: { endless } },
      },
    ],
  });
  const nova = await launch();
  const { approvals, connections } = nova.admin;
  const page = await pastFirstRun(nova);
  await addServer(nova, 'mail', server);
  const waits = { approvalWaitMs: 55_000, jobAfterMs: 120_000 };
  const { token } = await connections.create({ name: 'Claude Code', permissions: EVERYTHING, ...waits });
  const client = await connect(nova.url, token);
  const call = (tool: string, input: Record<string, unknown>) =>
    client.callTool({ name: `mcp__mail__${tool}`, arguments: input });
  async function onceHeld(calls: number) {
    await expect
      .poll(async () => (await nova.admin.activity.list()).data.filter(({ held }) => held))
      .toHaveLength(calls);
    return { id: (await approvals.list({ status: 'pending' })).data[0]!.id };
  }

  const identical = [call('send_email', email), call('send_email', email)];
  await approvals.approve(await onceHeld(2));
  await Promise.all(identical);

  const drafts = [call('save_draft', { subject: 'Quote' }), call('save_draft', { subject: 'Invoice' })];
  await approvals.approve({ ...(await onceHeld(2)), rule: {} });
  await Promise.all(drafts);

  const cutOff = call('forward_message', { id: 7 });
  await approvals.approve(await onceHeld(1));
  expect(errorOf(await cutOff).detail.may_have_run).toBe(true);

  const unsent = call('import_contacts', { list: ['orders@harbor-street-bakery.example'] });
  const request = await onceHeld(1);
  const prompt = await nova.promptWindow();
  await expect(prompt.getByText('Not fully checked.')).toBeVisible();
  await audit(prompt, 'prompt-unchecked');
  await server.close();
  await approvals.approve(request);
  expect(errorOf(await unsent).detail.may_have_run).toBe(false);

  await goTo(page, 'Approvals');
  await expect(rowsWith(page, 'Import contacts')).toContainText('Source unreachable');
  await audit(page, 'waiting-unsent');
  await openTab(page, 'History');
  await expect(rowsWith(page, 'Import contacts')).toContainText('Approved, not sent: source unreachable');
  await expect(rowsWith(page, 'Sent under a rule')).toHaveCount(1);
  await expect(rowsWith(page, 'Withdrawn')).toHaveCount(0);
  await audit(page, 'history');

  await goTo(page, 'Activity');
  await expect(rowsWith(page, 'Send email').filter({ hasText: 'Done' })).toHaveCount(1);
  await expect(rowsWith(page, 'Send email').filter({ hasText: 'Repeat, not sent again' })).toHaveCount(1);
  await expect(rowsWith(page, 'Forward message')).toContainText('May have run');
  await audit(page, 'activity');
  await press(page, /^Import contacts/);
  await expect(page.getByRole('dialog')).toContainText('Not fully checked.');
  await expect(page.getByRole('dialog')).toContainText(/Sent to the source\s*No/);
  await audit(page, 'call-unsent');
});
