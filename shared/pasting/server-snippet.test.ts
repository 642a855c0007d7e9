import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toolServerConfig } from '../contract/tool-servers.ts';
import { NovaError } from '../errors.ts';
import { looksLikeCredential, urlHoldsCredential } from '../servers/credential-hints.ts';
import { toRegistration, toSourceName } from '../servers/server-entry.ts';
import { parseServerSnippet } from './server-snippet.ts';

const entry = '{"command": "npx", "args": ["-y", "@acme/server-notes"], "env": {"NOTES_TOKEN": "abc123"}}';
const one = (text: string) => parseServerSnippet(text)[0]!;
const values = (list: { value: string }[]) => list.map(({ value }) => value);

describe('a pasted snippet', () => {
  test.each(
    Object.entries({
      'under mcpServers': `{"mcpServers": {"notes": ${entry}}}`,
      'under servers, with inputs': `{"inputs": [{"id": "key"}], "servers": {"notes": ${entry}}}`,
      'inside editor settings': `{"editor.tabSize": 2, "mcp": {"servers": {"notes": ${entry}}}}`,
      'with no wrapper': `{"notes": ${entry}}`,
      'as a bare entry': entry,
      'as the inside of an entry': entry.slice(1, -1),
      'as one property': `// add this\n"notes": ${entry},`,
      'as the wrapper property': `"mcpServers": {"notes": ${entry}}`,
      'with comments and trailing commas': `{/* a */ "mcpServers": {"notes": ${entry}, // b\n},}`,
      'with dots for other servers': `{"mcpServers": {\n...\n"notes": ${entry},\n…\n}}`,
      'with curly quotes': `{"notes": ${entry}}`.replaceAll(/"([^"]*)"/g, '“$1”'),
      'with a BOM, CRLF and no-break spaces': `\ufeff{\r\n\u00a0\u00a0"notes": ${entry}\r\n}`,
      'in a fence among prose': `Run:\n\`\`\`sh\nnpm i\n\`\`\`\nThen:\n\`\`\`json\n{"notes": ${entry}}\n\`\`\`\nDone.`,
      'in a fence that was not closed': `\`\`\`json\r\n{"notes": ${entry}}`,
      'with the whole line as its command': `{"notes": {"command": "npx -y '@acme/server-notes'", "env": {"NOTES_TOKEN": "abc123"}}}`,
      "in Zed's older form": `{"context_servers": {"notes": {"command": ${entry.replace('command', 'path')}}}}`,
    }),
  )('reads the same %s', (_, text) => {
    expect(parseServerSnippet(text)).toMatchObject([
      {
        name: 'notes',
        transport: 'stdio',
        command: 'npx',
        args: [{ value: '-y' }, { value: '@acme/server-notes', credential: false }],
        env: [{ name: 'NOTES_TOKEN', value: 'abc123', credential: true, blank: false }],
      },
    ]);
  });

  test.each([
    ['{"url": "https://mcp.example.com/mcp"}', 'http'],
    ['{"url": "https://mcp.example.com/sse"}', 'sse'],
    ['{"type": "streamableHttp", "url": "https://mcp.example.com/sse"}', 'http'],
    ['{"type": "sse", "serverUrl": "https://mcp.example.com/events"}', 'sse'],
    ['{"httpUrl": "https://mcp.example.com/sse"}', 'http'],
    ['{"transport": {"type": "sse", "url": "https://mcp.example.com/x"}}', 'sse'],
  ])('finds the transport of %s', (text, transport) => {
    expect(one(text)).toMatchObject({ name: 'example', transport, allowPrivateNetwork: false });
  });

  test('reaches the URL behind mcp-remote directly, with its headers', () => {
    const args = [
      '/c',
      'npx',
      'mcp-remote@latest',
      'http://localhost:9/sse',
      '--header',
      'Authorization:${AUTH}',
    ];
    expect(one(JSON.stringify({ command: 'cmd', args, env: { AUTH: 'Bearer a:b' } }))).toMatchObject({
      transport: 'sse',
      url: 'http://localhost:9/sse',
      command: null,
      env: [],
      headers: [{ name: 'Authorization', value: 'Bearer a:b', credential: true }],
      allowPrivateNetwork: true,
    });
  });

  test('keeps mcp-remote when it is asked for more than carrying', () => {
    const args = ['mcp-remote', 'https://example.com/mcp', '--ignore-tool', 'delete*'];
    expect(values(one(JSON.stringify({ command: 'npx', args })).args)).toEqual(args);
  });

  test('keeps a path with spaces whole, and dots inside strings', () => {
    const draft = one(JSON.stringify({ command: 'C:\\Program Files\\x.exe', args: ['a ... b', 8080] }));
    expect([draft.command, ...values(draft.args)]).toEqual(['C:\\Program Files\\x.exe', 'a ... b', '8080']);
  });

  test('marks what is still to be filled in', () => {
    const env = { A: '<YOUR_TOKEN>', B: '${input:key}', C: 'your-api-key', D: 'production' };
    expect(one(JSON.stringify({ command: 'x', env })).env.map(({ blank }) => blank)).toEqual([
      true,
      true,
      true,
      false,
    ]);
  });

  test('takes a TOML table named __proto__ for a server, and adds nothing to other objects', () => {
    expect(parseServerSnippet('[__proto__]\ncommand = "a"')).toMatchObject([{ command: 'a' }]);
    expect('command' in {}).toBe(false);
  });

  test('treats __proto__ and constructor as ordinary names', () => {
    const drafts = parseServerSnippet('{"__proto__": {"command": "a"}, "constructor": {"command": "b"}}');
    expect(drafts.map(({ name }) => name)).toEqual(['_proto_', 'constructor']);
  });

  test.each([
    ['{\n  "a": {"command": "x"\n  "args": []}}', /comma expected at line 3, column 3/],
    ['{"a": {"command": "x", "args": "-y"}}', /"a" has an unusable "args"/],
    ['{"theme": "dark"}', /No server/],
    ['', /No server/],
    [`{"a": ${'['.repeat(100_000)}`, /nested too deeply/],
    ['x'.repeat(300_000), /too long/],
  ])('names what is wrong with bad text (%#)', (text, message) => {
    expect(() => parseServerSnippet(text)).toThrow(message);
  });

  test('is either read or refused in words, whatever was cut from it', async () => {
    const whole = `{"mcpServers": {"notes": ${entry}}}`;
    const cut = fc.nat(whole.length);
    const outcome = (text: string) => {
      try {
        return parseServerSnippet(text).length > 0;
      } catch (error) {
        return error instanceof NovaError;
      }
    };
    await fc.assert(
      fc.property(cut, cut, (from, to) => outcome(whole.slice(0, from) + whole.slice(to))),
      { seed: 1 },
    );
  });
});

test('any key becomes a legal source name', async () => {
  const isLegal = (key: string) => toolServerConfig.shape.name.safeParse(toSourceName(key)).success;
  await fc.assert(fc.property(fc.string({ unit: 'grapheme', maxLength: 90 }), isLegal), { seed: 1 });
  expect(toSourceName('Café / Büro')).toBe('Cafe-Buro');
});

test('a registration holds secrets in place of credentials', async () => {
  const stored: string[] = [];
  const store = async (_: string, value: string) => `sec_${stored.push(value)}`;
  const local = one(
    '{"command": "db", "args": ["--api-key", "k1", "--port", "1"], "env": {"PGPASSWORD": "k2"}}',
  );
  const remote = one(
    '{"url": "https://example.com", "headers": {"authorization": "Bearer k3", "X-Team": "a"}}',
  );
  expect(toolServerConfig.parse(await toRegistration(local, store))).toMatchObject({
    args: ['--api-key', { secretId: 'sec_1' }, '--port', '1'],
    env: { PGPASSWORD: { secretId: 'sec_2' } },
  });
  const { auth, headers } = toolServerConfig.parse(await toRegistration(remote, store));
  expect({ auth, headers }).toEqual({
    auth: { type: 'bearer', secretId: 'sec_3' },
    headers: { 'X-Team': 'a' },
  });
  expect(stored).toEqual(['k1', 'k2', 'k3']);
});

test.each([
  ['GITHUB_PERSONAL_ACCESS_TOKEN', 'abc', true],
  ['X-Api-Key', 'abc', true],
  ['apiKey', 'abc', true],
  ['', '--token=abc', true],
  ['-e', 'DB_PASSWORD=abc', true],
  ['--config', '{"apiKey":"abc"}', true],
  ['DATABASE_URL', 'postgres://app:abc@db/app', true],
  ['', 'https://example.com/?api_key=abc', true],
  ['ACME', '9f8a7b6c5d4e3f2a1b0c9d8e7f6a', true],
  ['-e', 'GITHUB_TOKEN', false],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/srv/keys/acme.json', false],
  ['TOKEN_URL', 'https://auth.example.com:8443/token', false],
  ['USE_AUTH', 'true', false],
  ['KEYBOARD', 'dvorak', false],
  ['-y', '@modelcontextprotocol/server-filesystem', false],
])('%s %s is a credential: %s', (name, value, expected) => {
  expect(looksLikeCredential(name, value)).toBe(expected);
});

test('a key in the path or query of a URL is noticed', () => {
  const urls = ['/s/9f8a7b6c5d4e3f2a1b0c9d8e7f6a/mcp', '/mcp?token=abc', '/v1/mcp?team=sales'];
  expect(urls.map((path) => urlHoldsCredential(`https://example.com${path}`))).toEqual([true, true, false]);
});

test('a server that is started by its path is named after its package', () => {
  const snippet = '{"command": "node", "args": ["/app/node_modules/@scope/server-everything/dist/index.js"]}';
  expect(parseServerSnippet(snippet)[0]?.name).toBe('everything');
});
