import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { MiB } from '../../../../shared/limits.ts';
import { createTestPool, failureOf, type TestPool } from '../../../../tests/support/tool-server-pool.ts';
import { isRunning } from '../../../../tests/support/tool-server-processes.ts';

const FIXTURE = fileURLToPath(new URL('../../../../tests/support/tool-server-stdio.ts', import.meta.url));
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 15_000 });

let home: string;
let nova: TestPool;
beforeEach(() => {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'nova-home-')));
  const { PATH, SystemRoot } = process.env;
  nova = createTestPool({
    env: { PATH, SystemRoot, HOME: home, NOVA_ADMIN_KEY: 'for-nova-alone' },
  });
});
afterEach(async () => {
  await nova.close();
  rmSync(home, { recursive: true });
});

const local = (fields = {}, ...habits: string[]) =>
  nova.record({ transport: 'stdio', command: process.execPath, args: [FIXTURE, ...habits], ...fields });
const ask = async (...call: Parameters<TestPool['call']>) =>
  JSON.parse((await nova.call(...call)).content[0].text);

describe('starting', () => {
  test("passes on the server's own settings and none of Nova's", async () => {
    nova.secrets.set('sec', 'a key with spaces');
    const env = { API_KEY: { secretId: 'sec' }, MODE: 'fast' };
    const about = await ask(local({ env, cwd: '~' }, '$HOME; "quoted"'), 'about');
    expect(about).toMatchObject({
      env: { API_KEY: 'a key with spaces', MODE: 'fast' },
      cwd: home,
      args: ['$HOME; "quoted"'],
    });
    expect(about.env).not.toHaveProperty('NOVA_ADMIN_KEY');
  });

  test.skipIf(process.platform === 'win32')(
    "finds a command on the login shell's PATH (Windows has no login shell)",
    async () => {
      mkdirSync(join(home, 'tools'));
      symlinkSync(process.execPath, join(home, 'tools', 'only-at-login'));
      writeFileSync(join(home, '.profile'), 'echo Welcome back\nexport PATH="$HOME/tools:$PATH"\n');
      expect((await ask(local({ command: 'only-at-login' }), 'about')).env.PATH).toContain(
        join(home, 'tools'),
      );
    },
  );

  test.skipIf(process.platform === 'win32')(
    "passes on the login shell's SSH agent and proxy, and none of its keys (Windows has no login shell)",
    async () => {
      const profile =
        'export SSH_AUTH_SOCK=/agent ftp_key=one all_proxy=socks5://localhost OPENAI_API_KEY=two';
      writeFileSync(join(home, '.profile'), profile);
      const { env } = await ask(local(), 'about');
      expect(env).toMatchObject({ SSH_AUTH_SOCK: '/agent', all_proxy: 'socks5://localhost' });
      expect(Object.keys(env).join(' ')).not.toMatch(/key/i);
    },
  );

  test('names a missing command or folder', async () => {
    expect((await failureOf(nova.pool.probe(local({ command: 'no-such-program' })))).message).toContain(
      '"no-such-program" was not found',
    );
    expect((await failureOf(nova.pool.probe(local({ cwd: join(home, 'gone') })))).message).toContain(
      'does not exist',
    );
  });

  test('quotes a crash with its secret masked, and then stops restarting it for a while', async () => {
    nova.secrets.set('sec', 'planted-key');
    const server = local({ env: { API_KEY: { secretId: 'sec' } } }, 'crash');
    const errors = [];
    for (let count = 0; count < 10; count++) errors.push(await failureOf(nova.call(server, 'about')));
    expect(errors[0]).toMatchObject({
      message: "The server's process exited with code 2.",
      detail: { may_have_run: false },
    });
    expect(nova.health.get(server.id)!.problem).toContain('The key [secret] is not valid.');
    expect(nova.pool.stderr(server.id).match(/Started as/g)).toHaveLength(2);
  });

  test('reaches a server that speaks only 2026-07-28', async () => {
    const script = `import { Server } from '@modelcontextprotocol/server';
      import { serveStdio } from '@modelcontextprotocol/server/stdio';
      serveStdio(() => {
        const server = new Server({ name: 'new', version: '1' }, { capabilities: { tools: {} } });
        server.setRequestHandler('tools/list', () => ({ tools: [{ name: 'era', inputSchema: { type: 'object' } }] }));
        server.setRequestHandler('tools/call', () => ({ content: [{ type: 'text', text: '2026' }] }));
        return server;
      }, { legacy: 'reject' });`;
    expect(await ask(local({ args: ['--input-type=module', '-e', script] }), 'era')).toBe(2026);
  });
});

describe('running', () => {
  test('one process serves every assistant and every call', async () => {
    const server = local();
    const calls = Array.from({ length: 20 }, (_, index) =>
      ask(server, 'wait', { ms: 0 }, { connectionId: `conn_${index}` }),
    );
    expect(new Set(await Promise.all(calls)).size).toBe(1);
  });

  test('with isolation each assistant has its own, which ends with its connection', async () => {
    const server = local({ isolation: 'connection' });
    const pidOf = (connectionId: string) => ask(server, 'wait', { ms: 0 }, { connectionId });
    const [first, second] = [await pidOf('conn_a'), await pidOf('conn_b')];
    expect(first).not.toBe(second);
    nova.pool.forgetConnection('conn_a');
    await eventually(() => expect(isRunning(first)).toBe(false));
    expect(await pidOf('conn_b')).toBe(second);
  });

  test("past the limit, the session's process that has been idle longest stops, and a busy one never does", async () => {
    await nova.close();
    nova = createTestPool({ env: { ...process.env, HOME: home, SHELL: '/bin/sh' }, sessionProcesses: 3 });
    const server = local({ isolation: 'session' });
    const told: string[] = [];
    const pidOf = (id: string, ms = 0) => {
      const clientSession = { id, ended: new Promise<void>(() => {}), isResumed: false };
      return ask(server, 'wait', { ms }, { clientSession, onProcessReplaced: () => told.push(id) });
    };
    const busy = await pidOf('busy');
    pidOf('busy', 60_000).catch(() => {});
    const [older, idlest] = [await pidOf('older'), await pidOf('idlest')];
    await sleep(5);
    await pidOf('older');
    await pidOf('newcomer');
    await eventually(() => expect(isRunning(idlest)).toBe(false));
    expect([busy, older].map(isRunning)).toEqual([true, true]);
    expect(await pidOf('idlest')).not.toBe(idlest);
    expect(told).toEqual(['idlest']);
  });

  test("at the limit, an assistant with many processes loses its own, and not another's older one", async () => {
    await nova.close();
    nova = createTestPool({ env: { ...process.env, HOME: home, SHELL: '/bin/sh' }, sessionProcesses: 3 });
    const server = local({ isolation: 'session' });
    const pidOf = (connectionId: string, id: string) => {
      const clientSession = { id, ended: new Promise<void>(() => {}), isResumed: false };
      return ask(server, 'wait', { ms: 0 }, { connectionId, clientSession });
    };
    const quiet = await pidOf('conn_quiet', 'only');
    const first = await pidOf('conn_busy', '1');
    for (const id of ['2', '3']) await pidOf('conn_busy', id);
    await eventually(() => expect(isRunning(first)).toBe(false));
    expect(await pidOf('conn_quiet', 'only')).toBe(quiet);
  });

  test('a process that dies fails its call at once with its last words, and the next call gets a new one', async () => {
    const server = local();
    const error = await failureOf(nova.call(server, 'die'));
    expect(error).toMatchObject({ code: 'upstream_unavailable', detail: { may_have_run: true } });
    expect(error.detail.upstream_message).toContain('Out of cheese.');
    expect(nova.pool.stderr(server.id).match(/Started as/g)).toHaveLength(1);
    expect(isRunning((await ask(server, 'about')).pid)).toBe(true);
  });

  test('a rotated secret reaches the next call, while a running call finishes in the old process', async () => {
    nova.secrets.set('sec', 'old-key');
    const server = local({ env: { API_KEY: { secretId: 'sec' } } });
    await nova.call(server, 'complain', { text: 'Using old-key.' });
    const running = ask(server, 'wait', { ms: 500 });
    await nova.call(server, 'about');
    nova.secrets.set('sec', 'new-key');
    expect((await ask(server, 'about')).env.API_KEY).toBe('new-key');
    const old = await running;
    await eventually(() => expect(isRunning(old)).toBe(false));
    expect(nova.pool.stderr(server.id)).toContain('Using [secret].');
  });

  test('a process that has stopped answering is replaced', async () => {
    const server = local({ requestTimeoutMs: 1000 });
    const { pid } = await ask(server, 'about');
    expect(await failureOf(nova.call(server, 'jam'))).toMatchObject({
      code: 'upstream_timeout',
      detail: { may_have_run: true },
    });
    expect(await failureOf(nova.call(server, 'about'))).toMatchObject({
      code: 'upstream_timeout',
      detail: { may_have_run: false },
    });
    expect((await ask(server, 'about')).pid).not.toBe(pid);
  });

  test('a change of policy leaves the process alone, and a change of command line replaces it', async () => {
    const server = local();
    const { pid } = await ask(server, 'about');
    expect((await ask({ ...server, configVersion: 2, blockedTools: ['die'] }, 'about')).pid).toBe(pid);
    expect((await ask({ ...server, configVersion: 3, args: [FIXTURE, 'new'] }, 'about')).args).toEqual([
      'new',
    ]);
    expect((await failureOf(nova.call(server, 'about'))).detail).toEqual({ may_have_run: false });
  });

  test('only the end of its error output is kept', async () => {
    const server = local();
    await nova.call(server, 'complain', { text: `${'noise\n'.repeat(100_000)}\u001b[31mThe end.` });
    await eventually(() => expect(nova.pool.stderr(server.id)).toMatch(/noise\nThe end\.$/));
    expect(nova.pool.stderr(server.id).length).toBeLessThanOrEqual(65_536);
  });

  test('an answer past the size limit is refused', async () => {
    const error = await failureOf(nova.call(local(), 'dump', { bytes: 65 * MiB }));
    expect(error).toMatchObject({ code: 'upstream_error', message: expect.stringContaining('64 MiB') });
  });
});

test.skipIf(process.platform === 'win32')(
  'a program that the server runs is found once it has been installed',
  async () => {
    const server = local({ command: 'sh', args: ['-c', 'exec installed-later "$0"', FIXTURE] });
    expect((await failureOf(nova.pool.probe(server))).code).toBe('upstream_unavailable');
    symlinkSync(process.execPath, join(home, 'installed-later'));
    writeFileSync(join(home, '.profile'), 'export PATH="$HOME:$PATH"');
    await nova.pool.probe(server);
    expect((await ask(server, 'about')).env.PATH).toContain(home);
  },
);

describe('ending', () => {
  test('an idle process stops, but never in the middle of a call', async () => {
    const server = local({ idleStopMs: 100 });
    const pid = await ask(server, 'wait', { ms: 400 });
    await eventually(() => expect(isRunning(pid)).toBe(false));
    expect(await ask(server, 'wait', { ms: 0 })).not.toBe(pid);
  });

  // Windows cannot trace the children of a server that has left by itself.
  test.each(process.platform === 'win32' ? [[['stubborn']]] : [[['polite']], [['stubborn']]])(
    'closing leaves nothing of a %s server, nor of its children',
    async (habits) => {
      const pids: number[] = await ask(local({}, ...habits), 'breed');
      expect(pids.filter(isRunning)).toHaveLength(3);
      await nova.pool.close();
      expect(pids.filter(isRunning)).toEqual([]);
    },
  );

  test.each(['close', 'forget'] as const)(
    '%s ends a server that still hangs at its handshake',
    async (way) => {
      const server = local({}, 'hang', 'stubborn');
      const waiting = failureOf(nova.pool.probe(server));
      await eventually(() => expect(nova.pool.stderr(server.id)).toContain('Started as'));
      const pid = Number(/Started as (\d+)/.exec(nova.pool.stderr(server.id))![1]);
      await nova.pool[way](server.id);
      await eventually(() => expect(isRunning(pid)).toBe(false));
      expect((await waiting).code).toBe('upstream_unavailable');
    },
  );
});
