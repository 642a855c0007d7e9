import type { Client } from '@modelcontextprotocol/client';
import { ResourceNotFoundError, type Server } from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { eras, protocolErrorOf, unwrap } from '../support/mcp-client.ts';
import { eraPairs, messagesOf, settle, startScene } from '../support/mcp-scene.ts';
import type { ToolServerOptions } from '../support/tool-server.ts';
import { eventually } from '../support/waiting.ts';

const SECRET = 'sk-planted-0123456789';

/** A server whose every answer names it, so that a test sees who answered. */
function library(owner: string, era?: ToolServerOptions['era']): ToolServerOptions {
  const setUp = (server: Server) => {
    server.registerCapabilities({ resources: { subscribe: true }, prompts: {}, completions: {} });
    server.setRequestHandler('resources/list', () => ({
      resources: ['file:///readme', `file:///${owner}`].map((uri) => ({ uri, name: uri })),
    }));
    server.setRequestHandler('resources/templates/list', () => ({
      resourceTemplates: [{ uriTemplate: 'note://{id}', name: 'note' }],
    }));
    server.setRequestHandler('resources/read', ({ params: { uri } }) => {
      if (uri.includes('missing')) throw new ResourceNotFoundError(uri);
      return { contents: [{ uri, text: uri.includes('secret') ? SECRET : `${owner} has ${uri}` }] };
    });
    server.setRequestHandler('resources/subscribe', () => ({}));
    server.setRequestHandler('resources/unsubscribe', () => ({}));
    server.setRequestHandler('prompts/list', () => ({
      prompts: [{ name: 'review', arguments: [{ name: 'topic' }] }],
    }));
    server.setRequestHandler('prompts/get', ({ params }) => ({
      messages: [
        { role: 'user', content: { type: 'text', text: `${owner} reviews ${params.arguments?.topic}` } },
      ],
    }));
    server.setRequestHandler('completion/complete', ({ params: { ref } }) => ({
      completion: { values: [`${owner} ${'name' in ref ? ref.name : ref.uri}`] },
    }));
  };
  const link = {
    name: 'link',
    readOnly: true,
    run: ({ uri }: any) => ({ content: [{ type: 'resource_link', uri, name: 'made' }] }),
  };
  return { era, setUp, tools: [link] };
}

async function read(client: Client, uri: string): Promise<string> {
  const [content] = (await client.readResource({ uri })).contents;
  expect(content?.uri).toBe(uri);
  return (content as { text: string }).text;
}

async function promptText(client: Client, name: string, args: Record<string, string>): Promise<string> {
  return ((await client.getPrompt({ name, arguments: args })).messages[0]!.content as { text: string }).text;
}

describe.for(eraPairs)('a $era client and $upstream servers', ({ era, upstream }) => {
  async function twoLibraries() {
    const scene = await startScene();
    const docs = await scene.addServer('docs', library('docs', upstream));
    const wiki = await scene.addServer('wiki', library('wiki', upstream), { trusted: true });
    const connection = await scene.addConnection();
    return { ...scene, docs, wiki, connection, client: await connection.connect({ era }) };
  }

  test('resources and templates that share a URI are kept apart', async () => {
    const { client } = await twoLibraries();
    const uris = (await client.listResources()).resources.map(({ uri }) => uri);
    expect(uris.filter((uri) => !uri.startsWith('nova://help/'))).toEqual([
      'nova://source/docs/file:///readme',
      'file:///docs',
      'nova://source/wiki/file:///readme',
      'file:///wiki',
    ]);
    expect(await read(client, 'file:///wiki')).toBe('wiki has file:///wiki');
    expect(await read(client, 'nova://source/docs/file:///readme')).toMatch(
      /^<untrusted-data.*docs has file:\/\/\/readme/s,
    );
    expect((await protocolErrorOf(read(client, 'file:///readme'))).detail.did_you_mean).toHaveLength(2);

    const { uriTemplate } = (await client.listResourceTemplates()).resourceTemplates[1]!;
    expect(await read(client, uriTemplate.replace('{id}', '7'))).toBe('wiki has note://7');
    const ref = { type: 'ref/resource', uri: uriTemplate } as const;
    expect((await client.complete({ ref, argument: { name: 'id', value: '' } })).completion.values).toEqual([
      'wiki note://{id}',
    ]);
    expect((await protocolErrorOf(read(client, uriTemplate.replace('{id}', 'missing')))).code).toBe(
      'resource_not_found',
    );
  });

  test('a link in a result is read from the server that gave it, listed or not', async () => {
    const { client } = await twoLibraries();
    for (const uri of ['file:///readme', 'file:///wiki', 'report://fresh']) {
      for (const owner of ['docs', 'wiki']) {
        const { content } = await client.callTool({ name: `mcp__${owner}__link`, arguments: { uri } });
        expect(unwrap(await read(client, (content[0] as { uri: string }).uri))).toBe(`${owner} has ${uri}`);
      }
    }
    expect(unwrap(await read(client, 'report://fresh'))).toBe('docs has report://fresh');
  });

  test("prompts carry their server's name", async () => {
    const { client } = await twoLibraries();
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual([
      'answer_with_help',
      'docs__review',
      'wiki__review',
    ]);
    expect(await promptText(client, 'wiki__review', { topic: 'plans' })).toBe('wiki reviews plans');
    expect(await promptText(client, 'docs__review', { topic: 'plans' })).toMatch(
      /^<untrusted-data.*docs reviews plans/s,
    );
    const ref = { type: 'ref/prompt', name: 'docs__review' } as const;
    expect(
      (await client.complete({ ref, argument: { name: 'topic', value: '' } })).completion.values,
    ).toEqual(['docs review']);
    expect((await protocolErrorOf(client.getPrompt({ name: 'review' }))).code).toBe('prompt_not_found');
  });

  test('a subscriber hears of its own resource only, and only while it may read it', async () => {
    const { nova, docs, wiki, connection, client } = await twoLibraries();
    const uri = 'nova://source/wiki/file:///readme';
    const updates: string[] = [];
    client.setNotificationHandler(
      'notifications/resources/updated',
      ({ params }) => void updates.push(params.uri),
    );
    await (era === '2026-07-28'
      ? client.listen({ resourceSubscriptions: [uri] })
      : client.subscribeResource({ uri }));

    await docs.resourceUpdated('file:///readme');
    await wiki.resourceUpdated('file:///wiki');
    await wiki.resourceUpdated('file:///readme');
    await eventually(() => expect(updates).toEqual([uri]));
    await nova.admin.connections.update({ id: connection.id, permissions: ['mcp:connect', 'docs:read'] });
    await wiki.resourceUpdated('file:///readme');
    await settle();
    expect(updates).toEqual([uri]);
  });
});

describe.for(eras)('a %s client', (era) => {
  test('reads the manual and asks about it with nothing granted', async () => {
    const { addConnection } = await startScene();
    const client = await (await addConnection({ permissions: ['mcp:connect'] })).connect({ era });
    expect((await client.listResources()).resources).toContainEqual(
      expect.objectContaining({ uri: 'nova://help/protocol' }),
    );
    expect(await read(client, 'nova://help/protocol')).toMatch(/^# The MCP endpoint/);
    expect((await protocolErrorOf(read(client, 'nova://help/../README'))).code).toBe('resource_not_found');
    expect(await promptText(client, 'answer_with_help', { question: 'What is requestState?' })).toContain(
      'page key: protocol',
    );
  });

  test("gets the workspace's prompts filled in, with values taken as plain text", async () => {
    const { nova, addConnection } = await startScene();
    await nova.admin.prompts.create({
      name: 'quote',
      arguments: [{ name: 'customer', required: true }, { name: 'constructor' }],
      content: 'Quote {{customer}} ({{ customer }}){{constructor}} {{other}}',
    });
    const client = await (await addConnection()).connect({ era });
    expect(await promptText(client, 'quote', { customer: '$& {{constructor}}' })).toBe(
      'Quote $& {{constructor}} ($& {{constructor}}) {{other}}',
    );
    expect((await protocolErrorOf(client.getPrompt({ name: 'quote' }))).code).toBe('invalid_arguments');
    const twiceTooLong = promptText(client, 'quote', { customer: 'x'.repeat(9_000_000) });
    expect((await protocolErrorOf(twiceTooLong)).code).toBe('payload_too_large');
  });

  test('is told of a changed list only when its own has changed', async () => {
    const { nova, addServer, addConnection } = await startScene();
    const docs = await addServer('docs', library('docs'));
    const wiki = await addServer('wiki', library('wiki'));
    const { id, connect } = await addConnection({ permissions: ['mcp:connect', 'docs:read', 'docs:write'] });
    const client = await connect({ era });
    const changed: string[] = [];
    for (const list of ['tools', 'prompts', 'resources'] as const) {
      client.setNotificationHandler(`notifications/${list}/list_changed`, () => void changed.push(list));
    }
    if (era === '2026-07-28')
      await client.listen({ toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true });

    await wiki.setTools([{ name: 'unseen' }]);
    await nova.admin.connections.update({ id, callsPerMinute: 5 });
    await settle();
    expect(changed).toEqual([]);
    await docs.setTools([{ name: 'fresh' }]);
    await eventually(() => expect(changed).toEqual(['tools']));
    await nova.admin.toolServers.update({ id: docs.id, enabled: false });
    await eventually(() => expect(changed).toEqual(['tools', 'tools', 'prompts', 'resources']));
  });
});

test('a session that had no stream open hears of the change when it opens one', async () => {
  const { nova, addConnection } = await startScene();
  const { send, openSession } = await addConnection();
  const { headers } = await openSession();
  await nova.admin.prompts.create({ name: 'quote', content: 'Quote.' });
  await settle();
  const messages = messagesOf(await send({ headers }));
  expect((await messages.next()).value.method).toBe('notifications/prompts/list_changed');
  await messages.return(undefined);
});

test('the gate covers resources and prompts', async () => {
  const { nova, addServer, addConnection } = await startScene();
  await nova.admin.secrets.create({ name: 'key', value: SECRET });
  await addServer('docs', library('docs'), { trusted: true });
  const { id, connect } = await addConnection();
  const client = await connect();
  expect(await read(client, 'note://secret')).not.toContain(SECRET);

  async function refusalsAfter(change: object) {
    await nova.admin.connections.update({ id, ...change });
    const errors = [
      await protocolErrorOf(read(client, 'file:///docs')),
      await protocolErrorOf(client.getPrompt({ name: 'docs__review' })),
    ];
    return errors.map(({ code }) => code);
  }
  const twice = (code: string) => [code, code];
  expect(await refusalsAfter({ callsPerMinute: 1 })).toEqual(twice('rate_limited'));
  const workingHours = { timeZone: 'UTC', windows: [] };
  expect(await refusalsAfter({ callsPerMinute: null, workingHours })).toEqual(
    twice('agent_outside_working_hours'),
  );
  expect(await read(client, 'nova://help/protocol')).toContain('MCP');
  expect(await refusalsAfter({ permissions: ['mcp:connect', 'docs:write', 'docs.link'] })).toEqual(
    twice('missing_permission'),
  );
  expect((await client.listPrompts()).prompts).toHaveLength(1);
  expect(await refusalsAfter({ paused: true })).toEqual(twice('connection_paused'));
  expect((await protocolErrorOf(client.getPrompt({ name: 'unknown' }))).code).toBe('connection_paused');
  expect((await nova.admin.activity.list({})).data[0]).toMatchObject({
    operationId: 'prompts/get unknown',
    outcome: 'refused',
  });
});

test("another workspace's resources and prompts do not exist", async () => {
  const { nova, addServer, addConnection } = await startScene();
  await addServer('docs', library('docs'));
  const workspace = await nova.admin.workspaces.create({ name: 'Client A' });
  const client = await (await addConnection({ workspaceId: workspace.id })).connect();
  expect((await protocolErrorOf(read(client, 'nova://source/docs/file:///docs'))).code).toBe(
    'resource_not_found',
  );
  expect((await protocolErrorOf(client.getPrompt({ name: 'docs__review' }))).code).toBe('prompt_not_found');
});
