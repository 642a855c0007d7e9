import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Page } from '@playwright/test';
import axe from 'axe-core';
import { test as base, expect, type LaunchedNova } from '../support/electron.ts';
import { connectClient } from '../support/mcp-client.ts';
import { unplain } from '../support/plain-words.ts';
import {
  startToolServer,
  type TestTool,
  type TestToolServer,
  type ToolServerOptions,
} from '../support/tool-server.ts';
import { openAdvanced } from './folds.ts';

export { expect };

export const EVERYTHING = ['mcp:connect', '*:read', '*:write'];

function text(description: string) {
  return { type: 'string', description };
}

export const mailTools: TestTool[] = [
  {
    name: 'search_messages',
    description: 'Find messages by sender, subject or words.',
    readOnly: true,
    inputSchema: {
      type: 'object',
      properties: { query: text('Words to look for.'), limit: { type: 'integer' } },
      required: ['query'],
    },
    run: ({ query }) => JSON.stringify({ query, found: 2 }),
  },
  { name: 'read_message', description: 'Get one message with its attachments.', readOnly: true },
  {
    name: 'send_email',
    description: 'Send an email from your account.',
    annotations: { destructiveHint: false },
    inputSchema: {
      type: 'object',
      properties: { to: text('The recipient.'), subject: text('The subject line.') },
    },
    run: ({ to }) => `Sent to ${to}`,
  },
  {
    name: 'save_draft',
    description: 'Keep a message in Drafts without sending it.',
    annotations: { destructiveHint: false },
  },
  {
    name: 'move_message',
    description: 'Move a message to another folder.',
    annotations: { destructiveHint: false },
  },
  {
    name: 'empty_trash',
    description: 'Delete everything in the trash for good.',
    annotations: { destructiveHint: true },
  },
];

export const email = {
  to: 'orders@harbor-street-bakery.example',
  subject: 'Your quote for the walk-in cooler',
  body: 'Good morning,\n\nthe repair comes to $405, parts included. We could come on Tuesday at nine.',
  attachments: ['quote-2002.pdf'],
};

interface Fixtures {
  /** Both are closed after the test. */
  serve: (options?: ToolServerOptions) => Promise<TestToolServer>;
  connect: typeof connectClient;
}

export const test = base.extend<Fixtures>({
  async serve({}, use) {
    const servers: TestToolServer[] = [];
    await use(async (options) => {
      servers.push(await startToolServer({ tools: mailTools, ...options }));
      return servers.at(-1)!;
    });
    await Promise.all(servers.map((server) => server.close()));
  },
  async connect({}, use) {
    const clients: { close(): Promise<void> }[] = [];
    await use(async (...input) => {
      const client = await connectClient(...input);
      clients.push(client);
      return client;
    });
    await Promise.allSettled(clients.map((client) => client.close()));
  },
});

export async function addServer({ admin }: LaunchedNova, name: string, server: TestToolServer) {
  const { id } = await admin.toolServers.register({ name, ...server.registration });
  await admin.toolServers.test({ id });
  return id;
}

export async function pastFirstRun(nova: LaunchedNova) {
  const page = await nova.mainWindow();
  await nova.admin.settings.update({ firstRunDone: true });
  await expect(page.getByRole('navigation', { name: 'Screens' })).toBeVisible();
  return page;
}

export async function addWorkspace(page: Page, name: string) {
  await press(page, 'Workspace Personal');
  await page.getByRole('menuitem', { name: 'New workspace' }).click();
  await page.getByLabel('Name').fill(name);
  await press(page, 'Create');
  await expect(page.getByRole('button', { name: `Workspace ${name}` })).toBeVisible();
}

export async function goTo(page: Page, screen: string) {
  await page.getByRole('navigation', { name: 'Screens' }).getByRole('button', { name: screen }).click();
  await expect(page.getByRole('heading', { level: 1, name: screen })).toBeVisible();
}

export async function openTab(page: Page, name: string) {
  await page.getByRole('tab', { name }).click();
  await expect(page.getByRole('tabpanel', { name })).toBeVisible();
}

/** Goes to one of the tabs that Settings folds away. */
export async function openSetting(page: Page, tab: string) {
  await goTo(page, 'Settings');
  await expect(page.getByRole('switch', { name: 'Start at login' })).toBeVisible();
  if (!(await page.getByRole('tablist').isVisible())) await openAdvanced(page);
  await openTab(page, tab);
}

/** The prompt closes at its last decision, sometimes before Playwright hears that the input arrived. */
export function unlessClosed(error: Error) {
  if (!error.message.includes('has been closed')) throw error;
}

/** Presses a button of the topmost dialog, or of the page if none is open. */
export async function press(page: Page, name: string | RegExp) {
  const scope = page.locator('body, dialog[open]').last();
  await scope.getByRole('button', { name, exact: true }).first().click().catch(unlessClosed);
}

/** Gives the text to the open "Add a source" dialog. */
export async function pasteSource(page: Page, pasted: string) {
  await page.getByLabel('Or paste anything').fill(pasted);
  await press(page, 'Continue');
}

export function writeConfig(home: string, path: string, content: unknown) {
  const file = join(home, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(content, null, 2));
  return file;
}

/** What Nova itself says on a page. Snippets to copy and a source's own output are left out. */
async function wordsOn(page: Page) {
  const quoted = await page.locator('.copyable, .diff, pre.well').allInnerTexts();
  return quoted.reduce((words, quote) => words.replace(quote, ''), await page.locator('body').innerText());
}

/** Checks the page's words, runs axe in light and dark, and leaves a screenshot of each among the test's results. */
export async function audit(page: Page, name: string) {
  expect.soft(unplain(await wordsOn(page)), name).toEqual([]);
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const { violations } = await page.evaluate<axe.AxeResults>(
      'axe.run({ preload: false, resultTypes: ["violations"] })',
    );
    await page.screenshot({ path: test.info().outputPath(`${name}-${colorScheme}.png`) });
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}
