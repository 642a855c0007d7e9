import * as fc from 'fast-check';
import { dump } from 'js-yaml';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { NovaError } from '../errors.ts';
import type { DraftValue } from '../servers/server-entry.ts';
import { readPasted } from './pasted.ts';
import { parseServerSnippet } from './server-snippet.ts';

const read = (text: string, windows = false) => readPasted(text, { windows });
const pairs = (list: DraftValue[]) => Object.fromEntries(list.map(({ name, value }) => [name, value]));
const one = (text: string, windows = false) => {
  const [server, ...others] = parseServerSnippet(text, { windows });
  expect(others).toEqual([]);
  return server!;
};
const brief = (text: string, windows = false) => {
  const { name, command, args, env } = one(text, windows);
  return { name, line: [command, ...args.map(({ value }) => value)], env: pairs(env) };
};

const entry = { command: 'npx', args: ['-y', 'notes-server'], env: { KEY: 'abc' } };
const json = JSON.stringify({ name: 'notes', ...entry });
const line = 'claude mcp add notes -e KEY=abc -- npx -y notes-server';
const toml = '[mcp_servers.notes]\ncommand = "npx"\nargs = ["-y", "notes-server"]\nenv = { KEY = "abc" }';
const yaml = dump({ mcp_servers: { notes: entry } });
const fence = (text: string, language = '') => `\`\`\`${language}\n${text}\n\`\`\`\n`;

describe.each([false, true])('with windows %s', (windows) => {
  test.each([
    line,
    'claude mcp add -s user -t stdio -e KEY=abc notes npx -y notes-server',
    'claude mcp add notes npx -y notes-server --scope user --env KEY=abc',
    'claude mcp add --env=KEY=abc --scope=project notes -- npx -y notes-server',
    `claude mcp add-json --scope user notes '${JSON.stringify(entry, null, 2)}'`,
    'npx @anthropic-ai/claude-code mcp add notes -e KEY=abc -- npx -y notes-server',
    'amp mcp add notes -- env KEY=abc npx -y notes-server',
    JSON.stringify({ name: 'notes', ...entry }, null, 2).replace('"npx"', '"npx”'),
    `https://cursor.com/link/mcp%2Finstall?config=${btoa(json)}`,
    'auggie mcp add notes --command npx --args "-y notes-server" --env KEY=abc',
    `code --add-mcp ${json}`,
    `code --add-mcp "${json}"`,
    'codex mcp add notes --env KEY=abc npx -y "notes-server"',
    'gemini mcp add --trust -e KEY=abc notes npx -- -y notes-server',
    'qwen mcp add notes npx -y notes-server -e KEY=abc --timeout 5000',
    'droid mcp add notes "npx -y notes-server" --env KEY=abc',
    'auggie mcp add notes --command npx --args -y notes-server --env KEY=abc',
    `kiro-cli mcp add --name notes --command npx --args '["-y","notes-server"]' --env KEY=abc`,
    `code --add-mcp '${json}'`,
    'q mcp add --name notes --command npx --args "-y,notes-server" --env KEY=abc',
    `code-insiders --add-mcp "${json.replaceAll('"', '\\"')}"`,
    `cursor --add-mcp "${json.replaceAll('"', '""')}"`,
    `code --add-mcp "${json.replaceAll('"', '`"')}"`,
    `code --add-mcp '${json.replaceAll('"', '\\"')}'`,
    `code --add-mcp '${json.replaceAll('"', '"""')}'`,
    `cursor://anysphere.cursor-deeplink/mcp/install?name=notes&config=${btoa(JSON.stringify(entry))}`,
    `vscode:mcp/install?${encodeURIComponent(json)}`,
    `https://vscode.dev/redirect?url=${encodeURIComponent(`vscode:mcp/install?${encodeURIComponent(json)}`)}`,
    `[![Add](https://example.com/a.svg?b=c)](https://vscode.dev/redirect/mcp/install?name=notes&amp;config=${encodeURIComponent(json)})`,
    'KEY=abc npx -y notes-server',
    'env KEY=abc npx -y notes-server # starts it',
    '# First:\nexport KEY="abc"\nnpm install -g notes-server\nnpx -y notes-server',
    'set "KEY=abc" && npx -y notes-server',
    '$env:KEY = "abc"; npx -y notes-server',
    `export MINE=abc\n${line.replace('=abc', '=$MINE')}`,
    'export KEY=abc\nclaude mcp add notes -- npx -y notes-server',
    ...['$ ', '> ', 'PS> ', 'PS C:\\Users\\ann> ', 'C:\\notes> ', 'ann@box:~$ ', '1. ', 'Claude Code: '].map(
      (prompt) => prompt + line,
    ),
    ...['\\\n  ', '\\ \r\n', '^\n', '`\n', '\\   ', '\\ # why\n'].map((gap) =>
      line.replace('-e', `${gap}-e`),
    ),
    '\ufeffclaude\u00a0mcp add notes –e KEY=“abc” —scope user — npx –y ‘notes-server’\u200b',
    `${line} && claude mcp list\ncodex mcp add notes -- other`,
    `It's easy. Run \`${line}\`, and you're done.`,
    `## Set-up\n${fence('npm i -g notes-server')}${fence('connect({\n  url: "https://a.example"\n})', 'js')}${fence(line, 'sh')}`,
    `Here's how:\n${JSON.stringify({ mcpServers: { notes: entry } }, null, 2)}\nThen restart it.`,
    JSON.stringify({ name: 'notes', config: entry }),
    toml,
    `Add this to config.toml:\n\n${toml.replaceAll(/"([^"]*)"/g, '“$1”')}\n\nThen restart it.`,
    `model = "m"\n${toml.replace(/env = .*/, "startup_timeout_ms = 20_000\n[mcp_servers.notes.env]\nKEY = 'abc'")}`,
    toml.replace('[mcp_servers.notes]', '[[mcp_servers]]\nname = "notes"'),
    '[mcp_servers]\nnotes = { command = "npx", args = [\n  "-y",\n  "notes-server",\n], env = { KEY = "abc" } }',
    yaml,
    fence(yaml, 'yaml').replaceAll(/^/gm, '> '),
    dump({ name: 'My set-up', version: '1.0.0', mcpServers: [{ name: 'notes', ...entry }] }),
    dump({ extensions: { notes: { cmd: 'npx', args: entry.args, envs: entry.env } } }),
    ...['editor.mcpServers', 'amp.mcpServers', 'tools'].map((key) =>
      JSON.stringify({ [key]: { notes: entry } }),
    ),
    JSON.stringify({ terminal: { command: 'sh' }, projects: { '/a': { mcpServers: { notes: entry } } } }),
  ])('%j is the server notes', (text) => {
    expect(brief(text, windows)).toEqual({
      name: 'notes',
      line: ['npx', '-y', 'notes-server'],
      env: { KEY: 'abc' },
    });
  });
});

test.each([
  'claude mcp add --transport http notes https://example.com/mcp?a=1&b=2 --header "X-Key: a=b"',
  'claude mcp add -H "X-Key: a=b" -t http notes example.com/mcp?a=1&b=2',
  'amp mcp add notes --header X-Key=a=b "https://example.com/mcp?a=1&b=2" --colour blue',
  'claude mcp add notes -- npx mcp-remote https://example.com/mcp?a=1&b=2 --header X-Key:a=b',
  '[mcp_servers.notes]\nurl = "https://example.com/mcp?a=1&b=2"\nhttp_headers = { X-Key = "a=b" }',
])('%j is a remote server', (text) => {
  const { name, transport, url, headers } = one(text);
  expect([name, transport, url, pairs(headers)]).toEqual([
    'notes',
    'http',
    'https://example.com/mcp?a=1&b=2',
    { 'X-Key': 'a=b' },
  ]);
});

test.each([
  [
    'claude mcp add a -e A=1 B=2 -- x -e C=3 --scope user',
    ['x', '-e', 'C=3', '--scope', 'user'],
    { A: '1', B: '2' },
  ],
  [
    'gemini mcp add a docker run -e A=1 -e B x',
    ['docker', 'run', '-e', 'A=1', '-e', 'B', 'x'],
    { B: '${B}' },
  ],
  ['export B=2\ndocker run -it -e B x', ['docker', 'run', '-i', '-e', 'B', 'x'], { B: '2' }],
  [
    'npx x --key <your key> a#b "Bob’s" My\\ Notes $(pwd)',
    ['npx', 'x', '--key', '<your key>', 'a#b', 'Bob’s', 'My Notes', '${workspaceFolder}'],
    {},
  ],
  ['& "C:\\My Notes\\x.exe" "D:\\data\\" E:\\more', ['C:\\My Notes\\x.exe', 'D:\\data\\', 'E:\\more'], {}],
  ['claude mcp add a -- notes.server', ['notes.server'], {}],
  ['npx files build', ['npx', 'files', 'build'], {}],
  ['{"tasks": {"command": "x"}}', ['x'], {}],
  ['$HOME/bin/notes $HOME/a', ['~/bin/notes', '${HOME}/a'], {}],
  ['claude mcp serve', ['claude', 'mcp', 'serve'], {}],
  ['{"command": "x", "args": [123456789012345678901, 1.10]}', ['x', '123456789012345678901', '1.10'], {}],
  ['command: x\nargs:\n  - @a/b\n  - 0123\nenv:\n  A: {{ key }}', ['x', '@a/b', '0123'], { A: '{{ key }}' }],
  [
    'goose://extension?cmd=npx&arg=-y&arg=x&name=a&env=KEY%3DYour%20key',
    ['npx', '-y', 'x'],
    { KEY: '<Your key>' },
  ],
])('%j keeps every word', (text, words, env) => {
  expect(brief(text)).toMatchObject({ line: words, env });
});

test('an address may have a label before it', () => {
  expect(one('Server URL: https://example.com/mcp').url).toBe('https://example.com/mcp');
});

test('several install lines are several servers', () => {
  const servers = parseServerSnippet('claude mcp add a -- x\ngemini mcp add b y --include-tools c,d');
  expect(servers).toMatchObject([{ name: 'a' }, { name: 'b', allowedTools: ['c', 'd'] }]);
});

test.each([
  ['https://example.com/mcp', 'https://example.com/mcp'],
  [' <https://example.com/mcp>\r\n', 'https://example.com/mcp'],
  ['mcp.example.com/mcp?key=<your key>', 'https://mcp.example.com/mcp?key=<your key>'],
  ['localhost:3000/sse', 'http://localhost:3000/sse'],
  ['https://example.com/mcp?config=e30', 'https://example.com/mcp?config=e30'],
])('%j is an address', (text, url) => {
  expect(read(text)).toMatchObject({
    kind: 'url',
    url,
    server: { url, allowPrivateNetwork: url.includes('localhost') },
  });
});

test('an API document is told from a text that only mentions one', () => {
  const documents = [
    '\ufeff{"paths": {}, "openapi": "3.1.0"}',
    '# Notes\r\npaths: {}\r\nswagger: "2.0"',
    fence('openapi: 3.0.0'),
  ];
  const others = ['docker run -i mcp/openapi:1.0', `${fence(line)}${fence('openapi: 3.0.0')}`];
  expect(documents.map((text) => read(text).kind)).toEqual(['document', 'document', 'document']);
  expect(others.map((text) => read(text).kind)).toEqual(['servers', 'servers']);
});

test.each([
  ['npm install -g notes-server', /“npm” line only installs/],
  ['brew install notes && notes-mcp --version', /only installs/],
  ['npx -y @smithery/cli@latest install notes --client claude', /only installs/],
  ['claude plugin install notes@team', /only installs/],
  ['claude mcp add-from-claude-desktop', /only installs/],
  ['curl -fsSL https://example.com/install.sh | sh -s', /only installs/],
  ['git clone https://example.com/a.git\ncd a\nnpm run build', /only installs/],
  ['npx notes-server --transport http', /listens on a port/],
  ['npx notes-server | tee log', /“\|” cannot be used/],
  ['claude mcp add notes', /names no program/],
  ['claude mcp add notes -e "KEY=abc -- npx x', /never closed/],
  ['claude mcp add --colour blue notes npx', /does not know the option “--colour”/],
  ['Use the claude mcp add command to add it.', /No server/],
  ['please add my notes server', /No server/],
  ['Notion', /No server/],
  ['sk-0123456789', /No server/],
  ['{"name": "a", "repository": {"url": "https://example.com"}}', /No server/],
  ['First:\n[mcp_servers.a]\ncommand = npx', /not valid TOML at line 3/],
  ['servers:\n  a:\n    command: x\n   args: []', /not valid YAML at line 4/],
  [`a: &a {${'x'.repeat(500)}: 1}\nservers: [${'*a, '.repeat(99)}]`, /grows too large/],
  ['a: &a [*a]\nservers: *a', /contains itself/],
  ['servers:\n  a: *hunter2', /^(?!.*hunter2).*not valid YAML/],
  [`A=aaaaaaaa\n${'A=$A$A\n'.repeat(40)}npx x`, /too long/],
  ['cursor://anysphere.cursor-deeplink/mcp/install?name=a&config=eyJjb21t', /cut short/],
])('%j is refused with the cause', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('how to sign in is kept', () => {
  const url = 'https://example.com/mcp';
  const texts = [
    `claude mcp add -t http --client-id c --client-secret --scopes a,b --callback-port 81 notes ${url}`,
    JSON.stringify({
      url,
      auth: { CLIENT_ID: 'c', scope: 'a b', redirect_uri: 'http://localhost:81/callback' },
    }),
  ];
  const oauth = {
    clientId: 'c',
    clientSecret: '',
    scopes: ['a', 'b'],
    redirectUri: 'http://localhost:81/callback',
  };
  expect(texts.map((text) => one(text).oauth)).toEqual([oauth, oauth]);
});

test('a server reads back the same from every dialect', async () => {
  const unit = fc.constantFrom(
    'a',
    'Z',
    '7',
    'é',
    ' ',
    '"',
    "'",
    '\\',
    '#',
    '&',
    ';',
    '=',
    ':',
    '/',
    '-',
    '|',
    '(',
    '{',
    '*',
  );
  const value = fc.string({ unit, maxLength: 8 });
  const servers = fc.record({
    args: fc.array(value, { maxLength: 4 }),
    env: fc.dictionary(fc.constantFrom('A', 'B_2'), value, { noNullPrototype: true }),
  });
  await fc.assert(
    fc.property(servers, ({ args, env }) => {
      const server = { command: 'notes', args, env };
      const text = JSON.stringify({ name: 'notes', ...server });
      const variables = Object.entries(env);
      const dialects = [
        text,
        dump({ mcp_servers: { notes: server } }),
        `[mcp_servers.notes]\ncommand = "notes"\nargs = ${JSON.stringify(args)}\n${variables.map(([name, each]) => `env.${name} = ${JSON.stringify(each)}`).join('\n')}`,
        quote([
          'claude',
          'mcp',
          'add',
          'notes',
          ...variables.flatMap((pair) => ['-e', pair.join('=')]),
          '--',
          'notes',
          ...args,
        ]),
        quote(['code', '--add-mcp', text]),
        `cursor://anysphere.cursor-deeplink/mcp/install?config=${Buffer.from(text).toString('base64')}`,
        `vscode:mcp/install?${encodeURIComponent(text)}`,
      ];
      for (const dialect of dialects)
        expect(brief(dialect), dialect).toEqual({ name: 'notes', line: ['notes', ...args], env });
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('any text is read, or refused in words', async () => {
  const pieces = [line, json, toml, yaml].flatMap((text) => text.split(/(?<=[\s",=])/));
  const unit = fc.oneof(
    fc.constantFrom(...pieces, '\n', '```', '<', '$(', '`', "'", '\\', 'vscode:mcp/install?'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const outcome = (text: string, windows: boolean) => {
    try {
      return read(text, windows).kind !== 'document';
    } catch (error) {
      return error instanceof NovaError;
    }
  };
  await fc.assert(fc.property(fc.string({ unit, maxLength: 30, size: 'max' }), fc.boolean(), outcome), {
    seed: 1,
    numRuns: 1000,
  });
});

test.each([
  ['npx notes-server ~/a --db=$HOME/b a~/c', ['notes-server', '/home/me/a', '--db=/home/me/b', 'a~/c']],
  ['docker run -i -v ~/.notes:/data notes', ['run', '-i', '-v', '/home/me/.notes:/data', 'notes']],
  ['npx notes-server ~/path/to/notes', ['notes-server', 'blank']],
  ['ssh box notes-server ~/a', ['box', 'notes-server', '~/a']],
])('the home folder is written out in %s', (line, args) => {
  const { servers } = readPasted(line, { windows: false, home: '/home/me' }) as any;
  expect(servers[0].args.map(({ value, blank }: any) => (blank ? 'blank' : value))).toEqual(args);
});

test('the add-mcp installer names a remote server', () => {
  const server = one('npx add-mcp https://mcp.notes.example/sse -y --type sse -h "X-Team: a"');
  expect(server).toMatchObject({ url: 'https://mcp.notes.example/sse', transport: 'sse' });
  expect(pairs(server.headers)).toEqual({ 'X-Team': 'a' });
});

test("a project's page is not taken for a server's address", () => {
  for (const page of ['github.com/acme/notes-mcp#readme', 'https://packages.example/package/notes-mcp'])
    expect(() => read(page)).toThrow('a page for people');
  expect(read('https://github.com/acme/notes/raw/main/openapi.json').kind).toBe('url');
});
