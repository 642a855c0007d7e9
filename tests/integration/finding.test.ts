import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { clientForTest, toolServerForTest } from '../support/for-test.ts';
import { errorOf, jsonOf } from '../support/mcp-client.ts';
import { startTestNova, type TestNova } from '../support/nova.ts';
import { startToolServer, type TestToolServer } from '../support/tool-server.ts';

const agreements = {
  openapi: '3.1.0',
  info: { title: 'Field service', version: '1' },
  paths: {
    '/v1/agreements/{agreement_uid}/void': {
      post: {
        summary: 'Void an agreement',
        'x-permissions': ['agreements.void'],
        parameters: [{ name: 'agreement_uid', in: 'path', required: true, schema: { type: 'string' } }],
      },
    },
  },
};

const reports = Array.from({ length: 120 }, (_, at) => ({
  name: `report_${at}`,
  description: 'Prints a report.',
}));
const tools = [
  { name: 'read_note', description: 'Reads a note.', readOnly: true },
  { name: 'delete_note', description: 'Deletes a note for good.' },
  { name: 'archive', description: 'Puts away old things, such as a report.' },
  ...reports,
];

let nova: TestNova;
let server: TestToolServer;

beforeAll(async () => {
  [nova, server] = await Promise.all([startTestNova(), startToolServer({ tools })]);
  await nova.addServer('notes', server.url);
  const api = { name: 'field', baseUrl: 'https://field.example', document: JSON.stringify(agreements) };
  const { jobId } = await nova.admin.apis.register(api);
  await nova.gateway.jobs.waitFor(jobId!, 50_000);
}, 60_000);
afterAll(() => Promise.all([nova.close(), server.close()]));

async function assistant(fields: Parameters<TestNova['addConnection']>[0] = {}) {
  return clientForTest(nova.url, (await nova.addConnection(fields)).token);
}

const ask = async (client: Client, name: string, args: Record<string, unknown>) =>
  jsonOf(await client.callTool({ name, arguments: args }));

async function find(client: Client, query: string, more = {}): Promise<string[]> {
  const { items } = await ask(client, 'find_operations', { query, ...more });
  return items.map((item: { operation_id: string }) => item.operation_id);
}

describe('find_operations', () => {
  test.each(['cancel a contract', 'POST /v1/agreements/agr_7/void', 'field.agreements.void'])(
    'describes the operation that "%s" means',
    async (query) => {
      const { items, count } = await ask(await assistant(), 'find_operations', { query });
      expect(count).toBe(1);
      expect(items[0]).toMatchObject({
        operation_id: 'api__field__post_agreements_by_agreement_void',
        source: 'field',
        summary: 'Void an agreement',
        method: 'POST',
        path: '/v1/agreements/{agreement_uid}/void',
        path_params: ['agreement_uid'],
        permissions: ['field.agreements.void'],
        read_only: false,
        input_schema: { required: ['agreement_uid'] },
      });
    },
  );

  test('what it finds can be called', async () => {
    const client = await assistant();
    const [operation_id] = await find(client, 'show me a note');
    await client.callTool({ name: 'call_nova_operation', arguments: { operation_id, arguments: { id: 7 } } });
    expect(server.calls.at(-1)).toMatchObject({ name: 'read_note', arguments: { id: 7 } });
  });

  test('an unanswerable query gets an empty list and advice', async () => {
    expect(await ask(await assistant(), 'find_operations', { query: 'delete my pizza order' })).toEqual({
      items: [],
      count: 0,
      next_step: expect.stringContaining('Try other words'),
    });
  });

  test('only granted operations come back, however many better matches there are', async () => {
    const client = await assistant({ permissions: ['mcp:connect', 'notes.archive'], listing: 'all' });
    expect(await find(client, 'report', { limit: 1 })).toEqual(['mcp__notes__archive']);
    expect(await find(client, 'mcp__notes__delete_note')).not.toContain('mcp__notes__delete_note');
  });

  test('a source narrows it, and no limit goes past a hundred', async () => {
    const client = await assistant();
    expect(await find(client, 'report', { source: 'field' })).toEqual([]);
    expect(await find(client, 'report', { limit: 5000 })).toHaveLength(100);
    expect(await find(client, 'notes:read')).toEqual(['mcp__notes__read_note']);
  });

  test('another workspace finds nothing of this one', async () => {
    const { id: workspaceId } = await nova.admin.workspaces.create({ name: 'Client A' });
    expect(await find(await assistant({ workspaceId }), 'note')).toEqual([]);
  });

  test("follows a source's rename, filter and removal", async () => {
    const zoo = await toolServerForTest({ tools: [{ name: 'feed_otters' }, { name: 'count_otters' }] });
    const [{ id }, client] = [await nova.addServer('zoo', zoo.url), await assistant()];
    expect(await find(client, 'otters')).toHaveLength(2);
    await nova.admin.toolServers.update({ id, name: 'park', blockedTools: ['count_otters'] });
    expect(await find(client, 'otters')).toEqual(['mcp__park__feed_otters']);
    expect(await find(client, 'park.feed_otters')).toEqual(['mcp__park__feed_otters']);
    await nova.admin.toolServers.delete({ id });
    expect(await find(client, 'otters')).toEqual([]);
  });

  test('REST gives the same answer, also after a restart', async () => {
    const { token } = await nova.addConnection();
    const overMcp = await find(await assistant(), 'remove a note');
    await nova.restart();
    const { data } = await nova.clientFor(token).operations.list({ query: 'remove a note', limit: 10 });
    expect(data.map(({ operationId }) => operationId)).toEqual(overMcp);
    expect(overMcp[0]).toBe('mcp__notes__delete_note');
  });

  test('the index file of an earlier version is deleted at start', async () => {
    for (const file of ['search.db', 'search.db-wal', 'search.db-shm'])
      writeFileSync(join(nova.dataDir, file), 'old');
    await nova.restart();
    await expect
      .poll(() => readdirSync(nova.dataDir).filter((file) => file.startsWith('search.db')))
      .toEqual([]);
  });
});

describe('the manual', () => {
  const bare = () => assistant({ permissions: ['mcp:connect'] });

  test.each([
    ['how do I sign in with OAuth?', 'signing-in'],
    ['insufficient_scope', 'signing-in'],
    ['what does load_skill do', 'finding-tools'],
  ])('"%s" leads to the page %s', async (query, key) => {
    const { items } = await ask(await bare(), 'search_help', { query, limit: 2 });
    expect(items).toContainEqual({ key, title: expect.any(String), excerpt: expect.any(String) });
  });

  test('every page under docs/ is an article and a resource, with a title and a summary', async () => {
    const client = await bare();
    const files = readdirSync(new URL('../../docs', import.meta.url)).filter((file) => file.endsWith('.md'));
    expect(files).toContain('finding-tools.md');
    for (const key of files.map((file) => file.replace('.md', ''))) {
      const { markdown } = await ask(client, 'get_help_article', { key });
      expect(markdown).toMatch(/^# .+\n\n[^#|\n]/);
      const { contents } = await client.readResource({ uri: `nova://help/${key}` });
      expect(contents).toMatchObject([{ text: markdown }]);
    }
  });

  test('a miss names the pages that there are', async () => {
    const client = await bare();
    expect(await ask(client, 'search_help', { query: 'penguins' })).toMatchObject({
      items: [],
      next_step: expect.stringContaining('finding-tools'),
    });
    const missing = await client.callTool({ name: 'get_help_article', arguments: { key: '../README' } });
    expect(errorOf(missing)).toMatchObject({ code: 'article_not_found' });
  });
});
