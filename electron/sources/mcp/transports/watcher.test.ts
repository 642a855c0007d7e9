import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { MiB } from '../../../../shared/limits.ts';
import { isRunning } from '../../../../tests/support/tool-server-processes.ts';
import { startTree } from './process-tree.ts';

/** Stands in for Windows' program: kills the process in its fourth argument, and all below it. */
const TASKKILL = `#!/bin/sh
end() { for child in $(ps -A -o pid= -o ppid= | awk -v up="$1" '$2 == up { print $1 }'); do end "$child"; done; kill -9 "$1"; }
end "$4"`;
/** Never reads its input, and prints its own id and its child's. */
const STUBBORN = `const child = require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], { detached: true });
console.log(JSON.stringify([process.pid, child.pid]))`;

let folder: string;
let own: NodeJS.ProcessEnv;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'nova-watcher-'));
  mkdirSync(join(folder, 'System32'));
  writeFileSync(join(folder, 'System32', 'taskkill.exe'), TASKKILL, { mode: 0o700 });
  own = { SystemRoot: process.env.SystemRoot ?? folder };
});
afterEach(() => rmSync(folder, { recursive: true, maxRetries: 5 }));

const launchOf = (script: string) => ({
  command: process.execPath,
  args: ['-e', script],
  env: { KEY: 'its own' },
  cwd: folder,
});
const start = (script: string) => startTree(launchOf(script), 'win32', own);
const pidsFrom = async (output: NodeJS.ReadableStream): Promise<number[]> =>
  JSON.parse(String(await once(output, 'data')));

describe("Windows' watcher", () => {
  test('passes on all input, output and the exit code, and nothing of its own', async () => {
    const { child } = start(`process.stdin.pipe(process.stdout); process.exitCode = 3;
      console.error(process.env.KEY, process.env.ELECTRON_RUN_AS_NODE, process.send)`);
    const sent = 'é'.repeat(MiB);
    child.stdin.end(sent);
    const [output, log, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ]);
    expect([output === sent, log, code]).toEqual([true, 'its own undefined undefined\n', 3]);
  });

  test('reports a program that is not there', async () => {
    const { child, end } = startTree({ ...launchOf(''), command: 'no-such-program' }, 'win32', own);
    expect(await once(child, 'error')).toEqual([{ code: 'ENOENT' }]);
    await end();
  });

  test('lets a server finish its work once its input has closed', async () => {
    const { child, end } = start(`console.log('[]');
      process.stdin.resume().on('end', () => require('fs').writeFileSync('saved', ''))`);
    await pidsFrom(child.stdout);
    await end();
    expect(existsSync(join(folder, 'saved'))).toBe(true);
  });

  test('kills a server that stays, and its child, although its input is backed up', async () => {
    const { child, end } = start(STUBBORN);
    child.stdin.on('error', () => {}).write('x'.repeat(4 * MiB));
    const pids = await pidsFrom(child.stdout);
    await end();
    expect([child.pid!, ...pids].filter(isRunning)).toEqual([]);
  });

  test('starts nothing that would stay, when it is ended at once', async () => {
    const { child, end } = start(STUBBORN);
    const output = text(child.stdout);
    await end();
    expect(JSON.parse((await output) || '[]').filter(isRunning)).toEqual([]);
  });

  test('ends the server and its child when Nova is killed', async () => {
    const script = `import { startTree } from '${new URL('process-tree.ts', import.meta.url).href}';
      startTree(${JSON.stringify(launchOf(STUBBORN))}, 'win32', ${JSON.stringify(own)}).child.stdout.pipe(process.stdout)`;
    const nova = spawn(process.execPath, ['--input-type=module', '-e', script]);
    const pids = await pidsFrom(nova.stdout);
    expect(pids.filter(isRunning)).toHaveLength(2);
    nova.kill('SIGKILL');
    await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), { timeout: 15_000 });
  });
});
