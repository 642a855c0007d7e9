import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SECOND } from '../../../../shared/limits.ts';
import type { Environment } from '../../../../shared/locations.ts';
import { waitAtMost } from '../../../platform/wait-at-most.ts';
import type { Launch } from './launch.ts';

/** A server with a watcher, which ends it and its descendants even if Nova is killed. */
export interface ProcessTree {
  /** Has the server's input, output and exit code, and emits `error` if it cannot be started. */
  child: ChildProcessWithoutNullStreams;
  /** Closes the server's input, gives it a moment to leave, and then kills what is left. */
  end: () => Promise<void>;
}

const LONGEST_END_MS = 5 * SECOND;

/**
 * A script that ends the server's process tree when its own stdin closes, which happens however Nova exits. It keeps
 * the server's stdin open (descriptor 3) until it has listed the tree, because children in other process groups
 * cannot be traced once the server exits. Then it closes that stdin, sends SIGTERM, and sends SIGKILL.
 */
const POSIX_WATCHER = `
read -r _
groups="$1 $(ps -A -o pid= -o ppid= -o pgid= | awk -v root="$1" '
  { parent[$1] = $2; group[$1] = $3 }
  END {
    for (pid in parent) {
      for (up = pid + 0; (up in parent) && up > 1 && group[up] != root; up = parent[up]);
      if (group[up] == root && group[pid] != root) print group[pid]
    }
  }')"
exec 3>&-
signal() { hit=1; for group in $groups; do kill -s "$1" -- "-$group" && hit=0; done; return $hit; }
linger() { n=$1; while [ "$n" -gt 0 ]; do signal 0 || exit 0; sleep 0.05; n=$((n - 1)); done; }
linger 10
signal TERM
linger 20
signal KILL
linger 10
`;

function startBesideWatcher({ command, args, env, cwd }: Launch, own: Environment): ProcessTree {
  const child = spawn(command, args, { env, cwd, detached: true });
  if (child.pid === undefined) return { child, end: async () => {} };
  const watcher = spawn('/bin/sh', ['-c', POSIX_WATCHER, 'nova-watcher', String(child.pid)], {
    detached: true,
    env: { PATH: `/usr/bin:/bin:${own.PATH}` },
    stdio: ['pipe', 'ignore', 'ignore', child.stdin],
  });
  const done = once(watcher, 'close').catch(() => {});
  return {
    child,
    async end() {
      child.stdin.destroy();
      watcher.stdin?.destroy();
      await done;
      child.kill('SIGKILL');
    },
  };
}

/**
 * Windows kills Nova's children along with Nova, after which their own children cannot be traced. So there the server
 * is the child of `watcher.ts`, which is detached and runs on Nova's own binary.
 */
function startUnderWatcher(launch: Launch, { SystemRoot, ComSpec, PATHEXT }: Environment): ProcessTree {
  const program = fileURLToPath(new URL(`watcher${extname(import.meta.url)}`, import.meta.url));
  const child = spawn(process.execPath, [program], {
    detached: true,
    windowsHide: true,
    env: { ELECTRON_RUN_AS_NODE: '1', SystemRoot, ComSpec, PATHEXT },
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
  }) as ChildProcessWithoutNullStreams;
  if (child.pid === undefined) return { child, end: async () => {} };
  const done = new Promise((resolve) => child.once('exit', resolve));
  child.on('message', (failure) => child.emit('error', failure)).send(launch);
  return {
    child,
    async end() {
      if (child.connected) child.disconnect();
      await waitAtMost(LONGEST_END_MS, done);
      child.kill('SIGKILL');
    },
  };
}

/** `own` is Nova's environment, of which the watcher gets what it needs to find the system's programs. */
export function startTree(launch: Launch, platform: NodeJS.Platform, own: Environment): ProcessTree {
  return platform === 'win32' ? startUnderWatcher(launch, own) : startBesideWatcher(launch, own);
}
