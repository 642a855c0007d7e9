import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { CLI_FROM_SOURCE } from './from-source.ts';

export interface CommandOptions {
  /** Stands in for the home folder and is the working folder. */
  home: string;
  env?: Record<string, string>;
  stdin?: string;
  /** What runs the command's file: Node, with any wrapper before it and flags after it. */
  node?: string[];
}

export function launchCommand(
  args: string[],
  { home, env, stdin = '', node = [process.execPath] }: CommandOptions,
) {
  const { PATH, SystemRoot } = process.env;
  const child = spawn(node[0]!, [...node.slice(1), ...CLI_FROM_SOURCE, ...args], {
    cwd: home,
    env: { PATH, SystemRoot, HOME: home, USERPROFILE: home, ...env },
  });
  child.stdin.on('error', () => {}).end(stdin);
  return child;
}

/** Runs the real `nova` command to its end. */
export async function runCommand(args: string[], options: CommandOptions) {
  const child = launchCommand(args, options);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { stdout, stderr, code: code as number };
}

/** Resolves once `nova serve` says where it listens. `ended` gives its error output. */
export function whenListening(
  child: ChildProcessWithoutNullStreams,
  ended: Promise<{ stderr: string; code: number }>,
) {
  let stdout = '';
  return new Promise<{ url: string; stdout: string }>((resolve, reject) => {
    child.stdout.on('data', (chunk) => {
      const url = /^Nova listening on (\S+)\n/m.exec((stdout += chunk))?.[1];
      if (url) resolve({ url, stdout });
    });
    ended.then(({ stderr, code }) => reject(new Error(`nova serve ended with ${code}: ${stderr}`)), reject);
  });
}

/** Starts `nova serve` on a free port. */
export async function startServing(args: string[], options: CommandOptions) {
  const child = launchCommand(['serve', '--port', '0', ...args], options);
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(([[code], stderr]) => ({
    code: code as number | null,
    stderr,
  }));
  return {
    ...(await whenListening(child, ended)),
    pid: child.pid!,
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}
