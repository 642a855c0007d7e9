import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';

/**
 * Waits for its input to close, which the system does for Nova however Nova ends. It holds the server's input
 * open (descriptor 3) until it has listed the tree, since a server that exits first would orphan the children
 * that made process groups of their own. Then: end of input, SIGTERM, SIGKILL.
 */
const POSIX_WARDEN = `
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
 * Windows ends Nova's direct children with it, but not theirs. Those still name the dead parent; the start
 * time keeps out older processes whose parent once had the same id.
 */
function windowsWarden(pid: number): string {
  const script = `Get-CimInstance Win32_Process -Filter 'ParentProcessId=${pid}' |
    Where-Object CreationDate -ge ([datetime]'${new Date(Date.now() - 5000).toISOString()}') |
    ForEach-Object { taskkill /T /F /PID $_.ProcessId }`;
  const encoded = Buffer.from(script, 'utf16le').toString('base64');
  return `set /p _= & powershell -NoProfile -WindowStyle Hidden -EncodedCommand ${encoded}`;
}

async function exited(process: ChildProcess): Promise<void> {
  await once(process, 'close').catch(() => {});
}

function wardPosix(child: ChildProcessWithoutNullStreams, pid: number): () => Promise<void> {
  const warden = spawn('/bin/sh', ['-c', POSIX_WARDEN, 'nova-warden', String(pid)], {
    detached: true,
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ['pipe', 'ignore', 'ignore', child.stdin],
  });
  const done = exited(warden);
  return async () => {
    child.stdin.destroy();
    warden.stdin?.destroy();
    await done;
    child.kill('SIGKILL');
  };
}

function wardWindows(child: ChildProcessWithoutNullStreams, pid: number): () => Promise<void> {
  const warden = spawn(windowsWarden(pid), {
    shell: true,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const done = exited(warden);
  return async () => {
    if (child.exitCode === null) {
      await exited(
        spawn('taskkill', ['/T', '/F', '/PID', String(pid)], { windowsHide: true, stdio: 'ignore' }),
      );
      warden.kill();
    }
    warden.stdin.destroy();
    await done;
  };
}

/**
 * Sets a small process to watch over a server, so that its whole tree ends even if Nova is killed. Returns
 * the way to end it now. Outside Windows the server must lead its own process group.
 */
export const ward = process.platform === 'win32' ? wardWindows : wardPosix;
