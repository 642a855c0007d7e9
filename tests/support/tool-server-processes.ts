import { spawnSync } from 'node:child_process';

/** A zombie has ended too; in a container nothing may ever collect it. */
export function isRunning(pid: number): boolean {
  if (process.platform !== 'win32') {
    return /^\s*[^Z\s]/.test(
      spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout,
    );
  }
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Every process below this one. Not for Windows. */
export function descendantsOf(root: number): number[] {
  const table = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' }).stdout;
  const rows = table
    .trim()
    .split('\n')
    .map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent: number): number[] =>
    rows.filter((row) => row[1] === parent).flatMap(([pid]) => [pid!, ...below(pid!)]);
  return below(root);
}
