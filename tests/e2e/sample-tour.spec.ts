import { once } from 'node:events';
import type { Page } from '@playwright/test';
import type { LaunchedNova } from '../support/electron.ts';
import { EVERYTHING, expect, press, test } from './scene.ts';

async function askForQuote(nova: LaunchedNova): Promise<{ page: Page; prompt: Page }> {
  const page = await nova.mainWindow();
  await press(page, 'Try the sample');
  await press(page, 'List the customers');
  await press(page, 'Create a quote');
  return { page, prompt: await nova.promptWindow() };
}

async function leftovers({ admin }: LaunchedNova) {
  const [connections, pending] = [
    await admin.connections.list({}),
    await admin.approvals.list({ status: 'pending' }),
  ];
  return [...connections.data, ...pending.data].map(({ id }) => id);
}

test('each try asks anew, after a denial and after a standing rule', async ({ launch }) => {
  const nova = await launch();
  const { page, prompt } = await askForQuote(nova);
  await Promise.all([prompt.waitForEvent('close'), press(prompt, 'Deny')]);
  await expect(page.getByText('You said no,')).toBeVisible();

  await press(page, 'Create a quote');
  const second = await nova.promptWindow();
  await press(second, 'Make a standing rule…');
  await Promise.all([second.waitForEvent('close'), press(second, 'Approve and save rule')]);
  await expect(page.getByText('You approved it,')).toBeVisible();

  await press(page, 'Create a quote');
  await press(await nova.promptWindow(), 'Deny');
  await expect(page.getByText('You said no,')).toBeVisible();
  expect([await leftovers(nova), (await nova.admin.rules.list({})).data]).toEqual([[], []]);

  await press(page, 'Continue');
  await press(page, 'Open Nova');
  await press(page, 'Filter');
  await expect(page.getByLabel('Source', { exact: true })).toContainText('Field service');
  await expect(page.getByLabel('Assistant', { exact: true }).locator('option')).toHaveText([
    'All assistants',
    'Nova’s own look-ups',
  ]);
});

test("leaving the tour or closing the window withdraws its request, and spares the person's namesake", async ({
  launch,
}) => {
  const nova = await launch();
  const own = await nova.admin.connections.create({ name: 'Sample assistant', permissions: EVERYTHING });
  const { page, prompt } = await askForQuote(nova);
  await Promise.all([prompt.waitForEvent('close'), press(page, 'Back')]);
  expect(await leftovers(nova)).toEqual([own.id]);

  const again = await askForQuote(nova);
  await Promise.all([again.prompt.waitForEvent('close'), page.close()]);
  expect(await leftovers(nova)).toEqual([own.id]);
});

for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
  test(`nothing is left of a tour that ${signal} cuts short`, async ({ launch }) => {
    const first = await launch();
    await askForQuote(first);
    const exit = once(first.app.process(), 'exit');
    first.app.process().kill(signal);
    await exit;

    const nova = await launch();
    await expect((await nova.mainWindow()).getByRole('heading', { name: 'Welcome to Nova' })).toBeVisible();
    expect(await leftovers(nova)).toEqual([]);
    expect(nova.app.windows()).toHaveLength(1);
  });
}
