import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { directory } from '../../electron/services/apps/directory.ts';
import { apps } from '../../shared/contract/apps.ts';
import { madeUpAnswer, registrationOf } from '../support/apps.ts';
import { runCommand } from '../support/command.ts';
import { clientForTest, toolServerForTest } from '../support/for-test.ts';
import { textOf } from '../support/mcp-client.ts';
import { ADMIN_KEY, startTestNova, type TestNova } from '../support/nova.ts';
import { unplain } from '../support/plain-words.ts';
import { consentAt, startProtectedToolServer } from '../support/tool-server-oauth.ts';

const JARGON =
  /\b(MCP|OAuth|API|PKCE|JWT|JSON|URL|URI|HTTPS?|SSE|stdio|npx|npm|servers?|clients?|bearer|scopes?|endpoints?|redirect|callback|headers?|variables?|authenticat\w+)\b/i;
const manual = readFileSync(new URL('../../docs/apps.md', import.meta.url), 'utf8');

let nova: TestNova;
beforeAll(async () => void (nova = await startTestNova()));
afterAll(() => nova.close());

const search = async (query: string) => (await nova.admin.apps.list({ query })).data;
const idsFor = async (query: string) => (await search(query)).map(({ id }) => id);

test('the list is paged, fits its contract, and opens on what a business uses', async () => {
  const first = await nova.admin.apps.list({ limit: 30 });
  const rest = await nova.admin.apps.list({ cursor: first.nextCursor! });
  const all = [...first.data, ...rest.data];
  expect([first.data.length, rest.hasMore]).toEqual([30, false]);
  expect(apps.list.output.parse({ ...rest, data: all }).data).toEqual(directory);
  expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
  expect(first.data.map(({ category }) => category)).not.toContain('Software development');
  expect(await search('  ')).toEqual(all);
});

describe.each(directory)('$id', (app) => {
  const { name, description, needs, signIn, server, asks, confirmed, run } = app;

  test('is well formed', () => {
    for (const url of [confirmed.url, signIn.url, server.url])
      if (url) expect(url).toMatch(/^https:\/\/\S+$/);
    expect(signIn.url !== null).toBe(['key', 'own_client'].includes(signIn.kind));
    expect(new Set(asks.map((ask) => ask.name)).size).toBe(asks.length);
    expect(run).toBe(server.transport === 'stdio');
    if (run)
      expect([server.args?.[1], needs]).toEqual([
        expect.stringMatching(/.@[\d.]+$/),
        expect.stringContaining('Node.js'),
      ]);
    // Taking away a prompt is safe only where the tools were seen, and cannot change.
    else expect(server.overrides).toBeUndefined();
    if (signIn.kind === 'own_client') {
      const { redirectUri } = server.auth as { redirectUri: string };
      expect(signIn.steps.filter((step) => step.endsWith(` ${redirectUri}`))).toHaveLength(1);
    }
    const row = manual.split('\n').find((line) => line.startsWith(`| [${name}](${confirmed.url})`));
    expect(row, 'its row in the manual').toMatch(run ? /\| Yes +\|$/ : /\| No +\|$/);
  });

  test('speaks plainly', () => {
    expect(signIn.steps).not.toEqual([]);
    expect(description).toMatch(/^.{10,100}\.$/);
    for (const text of [description, needs ?? '', ...signIn.steps, ...asks.map(({ hint }) => hint)]) {
      // The maker's own labels are quoted, and what is to be copied follows a colon.
      const own = text.replaceAll(/“.*?”|: .*/g, '');
      expect(own).not.toMatch(JARGON);
      expect(unplain(own)).toEqual([]);
    }
  });

  test('registers, with its keys in secrets', async () => {
    const body = await registrationOf(nova.admin, app, nova.root);
    if (asks.length === 0) expect(body).toEqual(server);
    // This Nova resolves no names. A local server is left off, since npx would fetch it.
    const added = await nova.admin.toolServers.register({ ...body, enabled: server.transport !== 'stdio' });
    await nova.admin.toolServers.delete({ id: added.id });
    expect(added).toMatchObject({
      name: app.id,
      displayName: name,
      writes: 'ask',
      allowPrivateNetwork: false,
    });
    const stored = JSON.stringify(added);
    expect(stored).not.toMatch(/\{\w+\}/);
    for (const ask of asks)
      expect(stored.includes(madeUpAnswer(app, ask.name))).toBe(!ask.secret && !ask.folder);
  });

  test('is the first match for its name', async () => {
    expect((await idsFor(name.toUpperCase()))[0]).toBe(app.id);
  });
});

describe('search', () => {
  test.each([
    ['email', 'gmail'],
    ['E-Mail', 'gmail'],
    ['my emails', 'gmail'],
    ['jira', 'atlassian'],
    ['Confluence', 'atlassian'],
    ['NÓTIÖN', 'notion'],
    ['not', 'notion'],
    ['ｓｌａｃｋ\u00A0', 'slack'],
    ['drop box', 'dropbox'],
    ['git hub', 'github'],
    ['calendar', 'google-calendar'],
    ['calender', 'google-calendar'],
    ['notoin', 'notion'],
    ['salesfroce', 'salesforce'],
    ['todo', 'todoist'],
    ['accounting', 'xero'],
    ['crm', 'hubspot'],
    ['playwright', 'browser'],
    ['the stripe app', 'stripe'],
    ['quickbooks', 'zapier'],
  ])('%j finds %s first', async (query, id) => {
    expect((await idsFor(query))[0]).toBe(id);
  });

  test('a need finds every app that meets it, and more words narrow it', async () => {
    expect(await idsFor('invoices')).toEqual(['stripe', 'xero', 'square']);
    expect(await idsFor('Invoicing')).toEqual(['stripe', 'xero', 'square']);
    expect(await idsFor('invoices and payroll')).toEqual(['xero']);
    expect(await idsFor('email')).toEqual(['gmail', 'klaviyo']);
    expect(await idsFor('money')).toEqual(['stripe', 'xero', 'square', 'sumup']);
  });

  test.each(['zzzz', '.*', '請求書', 'figma', 'figma mcp server', 'constructor'])(
    '%j finds nothing',
    async (query) => {
      expect(await idsFor(query)).toEqual([]);
    },
  );

  test('the command line lists names, not settings', async () => {
    const env = { NOVA_URL: nova.url, NOVA_TOKEN: ADMIN_KEY };
    const { stdout } = await runCommand(['apps', 'list', '--query', 'jira'], { home: nova.root, env });
    expect(stdout).toMatch(/^ID +NAME +DESCRIPTION\natlassian +Jira and Confluence +Search.*\n$/i);
  });
});

describe("with a mock in place of the maker's server", () => {
  const tools = [{ name: 'find', readOnly: true, run: () => 'Found it.' }];

  async function add(id: string, url: string) {
    const [app] = await search(id);
    const body = await registrationOf(nova.admin, app!, nova.root);
    return nova.admin.toolServers.register({ ...body, url, allowPrivateNetwork: true });
  }

  async function findIn({ id, name }: { id: string; name: string }) {
    await nova.admin.toolServers.test({ id });
    const client = await clientForTest(nova.url, (await nova.addConnection({ name })).token);
    return textOf(await client.callTool({ name: `mcp__${name}__find`, arguments: {} }));
  }

  async function signInTo(id: string) {
    const maker = await startProtectedToolServer({ tools });
    onTestFinished(() => maker.close());
    const server = await add(id, maker.upstream.url);
    const { authorizationUrl } = await nova.admin.toolServers.signIn({ id: server.id });
    await consentAt(authorizationUrl!);
    return { maker, server, asked: Object.fromEntries(new URL(authorizationUrl!).searchParams) };
  }

  test('an app signs in through the browser, and an assistant uses it', async () => {
    const { server } = await signInTo('notion');
    expect(await findIn(server)).toContain('Found it.');
  });

  test("the person's own client returns to the address that the steps gave", async () => {
    const { maker, server, asked } = await signInTo('dropbox');
    const [app] = await search('dropbox');
    expect(app!.signIn.steps.join('\n')).toContain(`: ${asked.redirect_uri}\n`);
    expect(asked).toMatchObject({ client_id: madeUpAnswer(app!, 'clientId'), token_access_type: 'offline' });
    expect(maker.registrations).toBe(0);
    expect(await findIn(server)).toContain('Found it.');
  });

  test('an app sends its key, and an assistant uses it', async () => {
    const [app] = await search('github');
    const maker = await toolServerForTest({ tools, token: madeUpAnswer(app!, 'token') });
    expect(await findIn(await add('github', maker.url))).toContain('Found it.');
  });
});
