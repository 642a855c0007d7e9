import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { novaForTest } from '../support/for-test.ts';
import { listenForTest } from '../support/loopback.ts';

const stdio = { type: 'stdio' };
const listed = (server: object, status = 'active') => ({
  server: { description: 'Notes.', version: '1.2.0', ...server } as any,
  _meta: { 'io.modelcontextprotocol.registry/official': { status, isLatest: true } },
});

const entries = [
  listed({
    name: 'com.example/team-notes',
    repository: { url: 'https://example.com/notes', source: 'github' },
    remotes: [
      {
        type: 'streamable-http',
        url: 'https://notes.example.com/mcp',
        headers: [
          {
            name: 'Authorization',
            value: 'Bearer {key}',
            variables: { key: { isSecret: true, isRequired: true } },
          },
        ],
      },
    ],
    packages: [
      {
        registryType: 'npm',
        identifier: '@example/notes',
        version: '1.2.0',
        transport: stdio,
        packageArguments: [
          { type: 'positional', value: 'serve' },
          { type: 'named', name: '--folder', default: 'notes', description: 'Where they are.' },
        ],
      },
      {
        registryType: 'oci',
        identifier: 'example.com/notes:1.2.0',
        transport: stdio,
        environmentVariables: [{ name: 'NOTES_KEY', isSecret: true }],
      },
    ],
  }),
  listed({
    name: 'com.example/odd-notes',
    websiteUrl: 'javascript:alert(1)',
    packages: [
      { registryType: 'npm', identifier: '--call=x', transport: stdio },
      { registryType: 'mcpb', identifier: 'https://example.com/a.mcpb', transport: stdio },
      { registryType: 'pypi', identifier: 'notes', runtimeHint: 'sh', transport: stdio },
    ],
  }),
  listed({ name: 'com.example/spam-notes' }, 'deleted'),
];

/** `GET /v0.1/servers` as the registry's API reference describes it, unless `reply` is set. */
async function setUp(reply?: { status: number; body: string }) {
  const asked: URL[] = [];
  const registry = createServer((request, response) => {
    const url = new URL(request.url!, 'http://registry');
    asked.push(url);
    if (reply || url.pathname !== '/v0.1/servers')
      return void response.writeHead(reply?.status ?? 404).end(reply?.body);
    const { search = '', cursor, limit } = Object.fromEntries(url.searchParams);
    const matching = entries.filter(({ server }) => server.name.includes(search.toLowerCase()));
    const rest = matching.slice(
      matching.findIndex(({ server }) => `${server.name}:${server.version}` === cursor) + 1,
    );
    const servers = rest.slice(0, Number(limit));
    const last = rest.length > servers.length ? servers.at(-1)!.server : undefined;
    const metadata = { count: servers.length, nextCursor: last && `${last.name}:${last.version}` };
    response.end(JSON.stringify({ servers, metadata }));
  });
  const nova = await novaForTest({
    registryUrl: `http://127.0.0.1:${await listenForTest(registry)}`,
  });
  return { search: nova.admin.registry.search, asked };
}

test('the registry is asked only on a search, and its entries become ways to add a source', async () => {
  const { search, asked } = await setUp();
  expect(asked).toEqual([]);
  const { data } = await search({ query: 'Team notes' });
  expect(asked.map(({ search }) => search)).toEqual(['?search=Team-notes&version=latest&limit=30']);
  expect(data).toMatchObject([{ title: 'team-notes', websiteUrl: 'https://example.com/notes' }]);
  expect(data[0]!.options).toMatchObject([
    {
      transport: 'http',
      url: 'https://notes.example.com/mcp',
      settings: [
        { place: 'header', name: 'Authorization', value: 'Bearer {key}', secret: true, required: true },
      ],
    },
    {
      command: 'npx',
      args: ['-y', '@example/notes@1.2.0', 'serve'],
      settings: [{ place: 'arg', name: '--folder', value: 'notes', secret: false }],
    },
    {
      command: 'docker',
      args: ['run', '-i', '--rm', '-e', 'NOTES_KEY', 'example.com/notes:1.2.0'],
      settings: [{ place: 'env', name: 'NOTES_KEY', secret: true }],
    },
  ]);
});

test('later pages follow the cursor, and offer nothing deleted, unusable or unsafe', async () => {
  const { search } = await setUp();
  const first = await search({ query: 'notes', limit: 1 });
  expect(first).toMatchObject({ data: [{ name: 'com.example/team-notes' }], hasMore: true });
  expect(await search({ query: 'notes', cursor: first.nextCursor! })).toMatchObject({
    data: [
      { name: 'com.example/odd-notes', websiteUrl: null, options: [{ command: 'uvx', args: ['notes'] }] },
    ],
    hasMore: false,
  });
});

test.each([
  [503, '', /HTTP 503/],
  [200, '<html>Sign in to the guest network</html>', /not a list of servers/],
])('an answer of %i %s is a clear error', async (status, body, message) => {
  const { search } = await setUp({ status, body });
  await expect(search({ query: 'notes' })).rejects.toMatchObject({
    code: 'service_unavailable',
    message: expect.stringMatching(message),
  });
});
