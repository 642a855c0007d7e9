import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { parse } from 'shell-quote';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { addManagementCommands } from '../../electron/commands/management/management.ts';
import { createClient } from '../../shared/client/client.ts';
import { routeTable } from '../../shared/contract/routes.ts';
import { openApi } from '../support/api-server.ts';
import { runCommand, startServing } from '../support/command.ts';
import { ADMIN_KEY, startTestNova, type TestNova } from '../support/nova.ts';

let test: TestNova;

beforeEach(async () => {
  test = await startTestNova();
});
afterEach(() => test.close());

function nova(line: string, stdin?: string, env?: Record<string, string>) {
  const usual = { NOVA_TOKEN: ADMIN_KEY, NOVA_DATA_DIR: test.dataDir };
  return runCommand(parse(line) as string[], { home: test.root, stdin, env: { ...usual, ...env } });
}

describe('nova serve', () => {
  it.skipIf(process.platform === 'win32' /* Windows has no signals to catch. */)(
    'prints a token only for a new database, has the sample ready, and closes on a signal',
    async () => {
      const args = ['--data-dir', join(test.root, 'own'), '--sample'];
      const first = await startServing(args, { home: test.root });
      const token = /nova_[\w-]+/.exec(first.stdout)?.[0] ?? '';
      const apis = await createClient({ url: first.url, token })
        .apis.list()
        .finally(() => first.stop());
      expect(apis.data).toMatchObject([{ name: 'field', status: 'ready' }]);
      expect(await first.stop()).toEqual({ code: 0, stderr: expect.stringContaining('key file') });
      expect(existsSync(join(test.root, 'own', 'address.json'))).toBe(false);

      const second = await startServing(args, { home: test.root, env: { NOVA_MASTER_KEY: 'a'.repeat(32) } });
      expect(await second.stop('SIGINT')).toEqual({ code: 0, stderr: '' });
      expect(second.stdout).toBe(`Nova listening on ${second.url}\n`);
    },
  );

  it('says plainly why it cannot start', async () => {
    const [port, folder] = await Promise.all([
      nova(`serve --data-dir other --port ${test.nova.port}`),
      nova('serve --port 0'),
    ]);
    expect(port).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(/^.*--port.*\n$/) });
    expect(folder).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(test.dataDir) });
  });
});

describe('the management commands', () => {
  it('cover every REST route', () => {
    const program = new Command();
    addManagementCommands(program, {});
    const commands = program.commands.flatMap((group) =>
      group.commands.map((command) =>
        `${group.name()}.${command.name()}`.replace(/-(.)/g, (_, letter) => letter.toUpperCase()),
      ),
    );
    expect(commands).toEqual(
      [...routeTable].filter(([, { audience }]) => audience !== 'window').map(([name]) => name),
    );
  });

  it("run the manual's example", async () => {
    const manual = readFileSync(new URL('../../docs/command-line.md', import.meta.url), 'utf8');
    for (const line of /^printf[^`]+/m.exec(manual)![0].trim().split('\n')) {
      const [, stdin, rest] = /^(?:printf %s (\S+) \| )?nova (.*)/.exec(line)!;
      expect(await nova(rest!, stdin), line).toMatchObject({ code: 0 });
    }
    const [secret] = (await test.admin.secrets.list()).data;
    expect((await test.admin.toolServers.list()).data).toMatchObject([
      { transport: 'stdio', args: ['notes.js'], env: { NOTES_TOKEN: { secretId: secret!.id } } },
    ]);
    expect((await test.admin.connections.list()).data).toMatchObject([
      { name: 'Editor', permissions: ['mcp:connect', 'notes:read', 'notes:write'], callsPerMinute: null },
    ]);
  }, 90_000);

  it("take a secret's value from standard input only", async () => {
    const [piped, argued] = await Promise.all([
      nova('secrets create key --json', 'two words\r\n'),
      nova('secrets create other --value x'),
    ]);
    expect(test.gateway.vault.reveal({ secretId: JSON.parse(piped.stdout).id })).toBe('two words');
    expect(argued).toMatchObject({ code: 1, stderr: expect.stringContaining('unknown option') });
  });

  it('wait for a document to be read, and keep its text from steering the terminal', async () => {
    const summary = 'Red\u001b[31m\u009b\u202e\nnext';
    writeFileSync(join(test.root, 'pets.json'), openApi({ '/pets': { get: { summary } } }));
    const [good, broken] = await Promise.all([
      nova('apis register pets --document pets.json --base-url https://example.com'),
      nova('apis register broken --document - --base-url https://example.com', '{\n"a" 1}'),
    ]);
    expect(good.stdout).toMatch(/^status +ready$/m);
    expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining('line 2') });
    const [table, json] = await Promise.all([
      nova('apis operations pets'),
      nova('apis operations pets --json'),
    ]);
    expect(table.stdout.split('\n')[1]).toMatch(
      /^get_pets +GET +\/pets .*Red\\u001b\[31m\\u009b\\u202e next$/,
    );
    expect(json.stdout).not.toContain('\u009b');
    expect(JSON.parse(json.stdout).data[0].title).toBe(summary);
  });

  it('add an API as the manual shows', async () => {
    writeFileSync(join(test.root, 'pets.yaml'), 'openapi: 3.1.0\npaths:\n  /pets:\n    get: {}\n');
    const manual = readFileSync(new URL('../../docs/apis.md', import.meta.url), 'utf8');
    let last = '';
    for (const [, line] of manual.matchAll(/^nova ([^<\n]+)/gm)) last = (await nova(line!, 'a-key')).stdout;
    expect(last).toContain('get_pets');
    expect((await test.admin.apis.list()).data).toMatchObject([
      { auth: { type: 'header', name: 'X-Api-Key' } },
    ]);
  });

  it('show and approve a waiting call', async () => {
    await test.admin.apis.addSample();
    const { token } = await test.addConnection({ approvalWaitMs: 60_000, jobAfterMs: 60_000 });
    const held = nova(
      `operations call api__field__send_invoice --arguments '{"invoice_id": "inv_4001"}'`,
      '',
      { NOVA_TOKEN: token },
    );
    const { id } = await test.pendingApproval();
    expect((await nova('status')).stdout).toMatch(
      new RegExp(`^${id} +pending +Assistant +api__field__send_invoice`, 'm'),
    );
    await nova(`approve ${id}`);
    expect(await held).toMatchObject({ code: 0, stdout: expect.stringContaining('"status":"sent"') });
  });

  it('say what is wrong in one line, and exit with 1', async () => {
    await test.addConnection();
    const failures = await Promise.all([
      nova('status', '', { NOVA_TOKEN: '' }),
      nova('status', '', { NOVA_DATA_DIR: test.root }),
      nova('pause Nobody'),
      nova('revoke Assistant github:write'),
      nova('connections update Assistant --daily-credits lots'),
      nova('status --json', '', { NOVA_TOKEN: 'wrong' }),
    ]);
    const causes = [
      'Set NOVA_TOKEN',
      'not running',
      'named "Nobody"',
      'not among its',
      'must be a number',
      '{"error":{"code":"unauthorized"',
    ];
    expect(failures).toEqual(
      causes.map((cause) => ({ code: 1, stdout: '', stderr: expect.stringContaining(cause) })),
    );
    expect(failures.map(({ stderr }) => stderr.trim()).join('')).not.toContain('\n');
  });
});
