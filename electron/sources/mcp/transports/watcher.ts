// A program of its own, which runs one server for Nova on Windows and passes its input and output through. Nova sends
// it the launch, and ends the server by disconnecting, which also happens however Nova exits.
import { execFile, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { spawn } from 'cross-spawn';
import { windowsProgram } from '../../../platform/windows-program.ts';
import type { Launch } from './launch.ts';

const TIME_TO_LEAVE_MS = 1500;
/** The server's own child may keep the pipes open after it has exited. */
const LAST_OUTPUT_MS = 200;

function killTree(server: ChildProcessWithoutNullStreams): void {
  // Its id may be another program's by now.
  if (server.exitCode !== null || server.signalCode !== null) return;
  const args = ['/T', '/F', '/PID', String(server.pid)];
  execFile(windowsProgram('taskkill', process.env), args, { windowsHide: true }, () =>
    server.kill('SIGKILL'),
  );
}

function exitAfterOutput(code: number | null): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(code ?? 1)));
}

function reportFailure({ code }: NodeJS.ErrnoException): void {
  process.send?.({ code }, () => process.exit(1));
}

function watch({ command, args, env, cwd }: Launch): void {
  // Without a hidden console of its own, each program that the server starts would open a window.
  const server = spawn(command, args, { env, cwd, windowsHide: true }) as ChildProcessWithoutNullStreams;
  server.on('error', reportFailure);
  if (server.pid === undefined) return;
  const stop = (): void => {
    server.stdin.destroy();
    setTimeout(() => killTree(server), TIME_TO_LEAVE_MS);
  };
  process.once('disconnect', stop);
  process.stdin.pipe(server.stdin).on('error', stop);
  server.stdout.once('end', stop);
  for (const stream of ['stdout', 'stderr'] as const)
    server[stream].pipe(process[stream]).on('error', () => server[stream].resume());
  server.once('close', exitAfterOutput);
  server.once('exit', (code) => setTimeout(() => exitAfterOutput(code), LAST_OUTPUT_MS));
}

process.once('message', (launch: Launch) => {
  try {
    if (process.connected) watch(launch);
  } catch (error) {
    reportFailure(error as NodeJS.ErrnoException);
  }
});
