import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';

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

/**
 * Windows ends Nova's children when Nova exits, but not their children. This finds those by their parent's id, and
 * checks the start time to spare older processes whose parent had the same id.
 */
function windowsWatcher(pid: number): string {
  const script = `Get-CimInstance Win32_Process -Filter 'ParentProcessId=${pid}' |
    Where-Object CreationDate -ge ([datetime]'${new Date(Date.now() - 5000).toISOString()}') |
    ForEach-Object { taskkill /T /F /PID $_.ProcessId }`;
  const encoded = Buffer.from(script, 'utf16le').toString('base64');
  return `set /p _= & powershell -NoProfile -WindowStyle Hidden -EncodedCommand ${encoded}`;
}

async function exited(process: ChildProcess): Promise<void> {
  await once(process, 'close').catch(() => {});
}

function watchOnPosix(child: ChildProcessWithoutNullStreams, pid: number): () => Promise<void> {
  const watcher = spawn('/bin/sh', ['-c', POSIX_WATCHER, 'nova-watcher', String(pid)], {
    detached: true,
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ['pipe', 'ignore', 'ignore', child.stdin],
  });
  const done = exited(watcher);
  return async () => {
    child.stdin.destroy();
    watcher.stdin?.destroy();
    await done;
    child.kill('SIGKILL');
  };
}

function watchOnWindows(child: ChildProcessWithoutNullStreams, pid: number): () => Promise<void> {
  const watcher = spawn(windowsWatcher(pid), {
    shell: true,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const done = exited(watcher);
  return async () => {
    if (child.exitCode === null) {
      await exited(
        spawn('taskkill', ['/T', '/F', '/PID', String(pid)], { windowsHide: true, stdio: 'ignore' }),
      );
      watcher.kill();
    }
    watcher.stdin.destroy();
    await done;
  };
}

/**
 * Starts a watcher process that ends a server's whole process tree, even if Nova is killed. Returns a function that
 * ends the tree on demand. Outside Windows the server must lead its own process group.
 */
export const watchOver = process.platform === 'win32' ? watchOnWindows : watchOnPosix;
