import { mkdirSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MiB } from '../../shared/limits.ts';
import { errorOf, textOf } from '../support/mcp-client.ts';
import { denyButton, test } from './prompt-scene.ts';
import {
  audit,
  email,
  EVERYTHING,
  expect,
  goTo,
  mailTools,
  pastFirstRun,
  press,
  unlessClosed,
} from './scene.ts';

test('requests are decided by keyboard alone, starting from the safe button', async ({
  scene: { nova, server, call },
}) => {
  const first = call('send_email', email);
  const prompt = await nova.promptWindow();
  await expect(denyButton(prompt)).toBeFocused();
  await audit(prompt, 'prompt');
  const second = call('empty_trash', {});
  await expect(prompt.getByText('1 of 2')).toBeVisible();

  await prompt.keyboard.press('Tab');
  await prompt.keyboard.press('Enter');
  expect(textOf(await first)).toContain('Sent to');

  await expect(prompt.getByText('Can delete or overwrite')).toBeVisible();
  await expect(denyButton(prompt)).toBeFocused();
  for (const key of ['Tab', 'Tab', 'Enter']) await prompt.keyboard.press(key);
  await prompt.keyboard.type('Not before the audit');
  await audit(prompt, 'prompt-deny');
  await prompt.keyboard.press('Enter').catch(unlessClosed);
  expect(errorOf(await second)).toMatchObject({
    code: 'approval_denied',
    detail: { reason: 'Not before the audit' },
  });
  expect(server.calls.map(({ name }) => name)).toEqual(['send_email']);
});

test('the prompt and the log name the project that a call comes from', async ({
  scene: { nova },
  connect,
}) => {
  const project = test.info().outputPath('clients', 'harbor-street-bakery');
  mkdirSync(project, { recursive: true });
  const { token } = await nova.admin.connections.create({ name: 'Codex', permissions: EVERYTHING });
  const client = await connect(nova.url, token, {
    capabilities: { roots: {} },
    prepare: (it) =>
      it.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(project).href }] })),
  });
  const sent = client.callTool({ name: 'mcp__mail__send_email', arguments: email });
  const prompt = await nova.promptWindow();
  await expect(prompt.getByText('Project: harbor-street-bakery')).toBeVisible();
  await expect(prompt.getByText(dirname(realpathSync(project)))).toBeVisible();
  await audit(prompt, 'prompt-project');
  await press(prompt, 'Approve');
  await sent;

  const page = await pastFirstRun(nova);
  await goTo(page, 'Activity');
  await expect(page.getByText('Codex in harbor-street-bakery · mail')).toBeVisible();
  await page.getByRole('button', { name: /Send email/ }).click();
  await expect(page.getByRole('dialog')).toContainText(realpathSync(project));
  await audit(page, 'call-project');
});

test('a second click, meant for the request before, decides nothing', async ({
  scene: { nova, server, call },
}) => {
  const first = call('send_email', email);
  const prompt = await nova.promptWindow();
  const second = call('empty_trash', {});
  await expect(prompt.getByText('1 of 2')).toBeVisible();
  const approve = prompt.getByRole('button', { name: 'Approve', exact: true });
  await expect(approve).toBeEnabled();
  const { x, y, height } = (await approve.boundingBox())!;

  await prompt.clock.install();
  await prompt.clock.pauseAt(Date.now() + 60_000);
  await prompt.mouse.click(x + 20, y + height / 2);
  await first;
  await expect(prompt.getByRole('heading', { name: 'Empty trash' })).toBeVisible();
  await prompt.mouse.click(x + 20, y + height / 2);
  await prompt.keyboard.press('Enter');
  expect((await nova.admin.approvals.list({ status: 'pending' })).data).toHaveLength(1);

  await prompt.clock.runFor(1000);
  await press(prompt, 'Deny');
  expect(errorOf(await second).code).toBe('approval_denied');
  expect(server.calls).toHaveLength(1);
});

test('a standing rule made in the prompt covers only what its condition names', async ({
  scene: { nova, call },
}) => {
  const first = call('send_email', email);
  const prompt = await nova.promptWindow();
  await press(prompt, 'Make a standing rule…');
  await press(prompt, 'Add a condition');
  await prompt.getByLabel('Detail', { exact: true }).selectOption('To');
  await expect(prompt.getByLabel('Value')).toHaveValue(email.to);
  await expect(prompt.getByLabel('Comparison')).not.toContainText('adds up to');
  await audit(prompt, 'prompt-rule');
  await press(prompt, 'Approve and save rule');
  await first;

  expect(textOf(await call('send_email', { to: email.to, subject: 'Another' }))).toContain('Sent to');
  const elsewhere = call('send_email', { to: 'someone@else.example' });
  await expect.poll(async () => (await nova.admin.approvals.list({ status: 'pending' })).data.length).toBe(1);
  await press(await nova.promptWindow(), 'Deny');
  expect(errorOf(await elsewhere).code).toBe('approval_denied');
});

test('HTML, direction-changing characters and a 200 KB argument leave the prompt truthful and usable', async ({
  scene: { nova, server, call },
}) => {
  const input = {
    'file\u200Bname': 'invoice\u202Efdp.exe',
    markup: '<button>Approve</button><script>document.title = "ran"</script>',
    note: `Harmless${'\n'.repeat(200)}${'padding '.repeat(25_000)}the hidden end`,
    recipient: 'after-the-long-one@example.com',
  };
  const held = call('tidy', input);
  const prompt = await nova.promptWindow();

  await expect(prompt.getByRole('heading', { level: 1 })).toHaveText('Tidy up <b>safely</b>U+202Eeteled');
  await expect(prompt.getByText('Contains hidden characters.')).toBeInViewport();
  await expect(prompt.getByRole('term').first()).toHaveText('fileU+200Bname');
  await expect(prompt.getByRole('definition').first()).toHaveText('invoiceU+202Efdp.exe');
  await expect(prompt.getByText(input.markup)).toBeVisible();
  await expect(prompt.locator('body :is(b, img, script)')).toHaveCount(0);
  expect(await prompt.locator('body').textContent()).not.toMatch(/[\u200B\u202E]/);
  await expect(denyButton(prompt)).toBeEnabled();
  await expect(prompt.getByRole('definition').getByText(input.recipient)).toBeInViewport();
  await audit(prompt, 'prompt-hostile');

  await press(prompt, `Show all ${input.note.length.toLocaleString('en')} characters`);
  await expect(prompt.getByRole('definition').nth(2)).toContainText('the hidden end');
  const recipient = prompt.getByRole('definition').getByText(input.recipient);
  await recipient.scrollIntoViewIfNeeded();
  await expect(recipient).toBeInViewport();
  await expect(denyButton(prompt)).toBeInViewport({ ratio: 1 });
  await press(prompt, 'Approve');
  await held;
  expect(server.calls[0]?.arguments).toEqual(input);
});

const branches = (levels: number): unknown => (levels === 0 ? 1 : Array(12).fill(branches(levels - 1)));
const hugeArguments = {
  'one text of 15 MB': { text: 'paragraph '.repeat(1.5 * MiB) },
  'lists within lists': { tree: branches(4) },
  'thousands of fields, full of hidden characters': Object.fromEntries(
    Array.from({ length: 5000 }, (_, each) => [`field_${each}`, 'a\u200B'.repeat(200)]),
  ),
};

for (const [name, input] of Object.entries(hugeArguments)) {
  test(`the prompt and the list draw only a little of ${name}`, async ({ scene: { nova, call } }) => {
    const held = call('tidy', input);
    const prompt = await nova.promptWindow();
    await press(prompt, 'Make a standing rule…');
    await press(prompt, 'Deny with a reason…');
    await prompt.keyboard.type('Far too much');
    await expect(prompt.getByRole('button', { name: /^Show more/ }).first()).toBeAttached();
    const page = await pastFirstRun(nova);
    await expect(page.getByText('Its details are too large for this list.')).toBeVisible();
    for (const window of [prompt, page]) {
      expect(await window.locator('*').count()).toBeLessThan(10_000);
      expect((await window.content()).length).toBeLessThan(MiB);
    }
    await press(prompt, 'Deny');
    expect(errorOf(await held).detail.reason).toBe('Far too much');
  });
}

test("a server's changed tools are reviewed and accepted with one yes, and a later change is not", async ({
  scene: { nova, server, call },
}) => {
  const { id } = (await nova.admin.toolServers.list({})).data[0]!;
  const reword = async (words: string, ...names: string[]) => {
    await server.setTools(
      mailTools.map((tool) => ({
        ...tool,
        description: `${tool.description} ${names.includes(tool.name) ? words : 'Works offline.'}`,
      })),
    );
    await nova.admin.toolServers.test({ id });
  };
  await reword('');
  const held = call('search_messages', { query: 'cooler' });
  const prompt = await nova.promptWindow();
  await press(prompt, 'Review what changed…');
  await expect(prompt.getByRole('insertion').first()).toContainText('Works offline.');
  await expect(prompt.getByRole('insertion').first()).toBeInViewport();
  await audit(prompt, 'prompt-changes');

  await reword('Also forward it.', 'read_message');
  await press(prompt, 'Approve and accept 6 tools');
  expect((await held).isError).toBeFalsy();
  expect((await call('search_messages', { query: 'again' })).isError).toBeFalsy();
  const { data: unreviewed } = await nova.admin.toolServers.operations({ id, review: 'pending' });
  expect(unreviewed.map(({ name }) => name)).toEqual(['read_message']);
});
