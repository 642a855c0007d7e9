import { execFile } from 'node:child_process';
import { open, readlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { MiB, SECOND } from '../../shared/limits.ts';
import { knownAssistant } from './known-assistants.ts';

interface System {
  platform: NodeJS.Platform;
  /** On macOS, the path of each program that the person is running, one to a line. */
  listPrograms: () => Promise<string>;
}

const thisSystem: System = {
  platform: process.platform,
  async listPrograms() {
    const bounds = { timeout: 5 * SECOND, maxBuffer: 16 * MiB };
    return (await promisify(execFile)('/bin/ps', ['-xww', '-o', 'comm='], bounds)).stdout;
  },
};

/**
 * Looks at the lock that an Electron app keeps in its folder, which a crash may leave behind. A program's name would
 * not do: Claude Code has the same one as Claude Desktop.
 */
async function isLocked(folder: string, platform: NodeJS.Platform): Promise<boolean> {
  if (platform === 'win32') {
    return open(join(folder, 'lockfile'), 'r+').then(
      (file) => file.close().then(() => false),
      (error: NodeJS.ErrnoException) => error.code === 'EBUSY',
    );
  }
  const [, pid] = /-([1-9]\d*)$/.exec(await readlink(join(folder, 'SingletonLock'))) ?? [];
  // Signal 0 only asks whether the process is there.
  return pid !== undefined && process.kill(Number(pid), 0);
}

/** Whether the assistant is running, and would write over an edit of its config. False if that cannot be told. */
export async function wouldUndoEdits(
  { id, configPath }: { id: string; configPath: string },
  { platform, listPrograms }: System = thisSystem,
): Promise<boolean> {
  const { rewritesConfig } = knownAssistant(id);
  if (!rewritesConfig) return false;
  try {
    if (platform !== 'darwin') return await isLocked(dirname(configPath), platform);
    return (await listPrograms()).split('\n').some((path) => path.endsWith(`/${rewritesConfig.macProgram}`));
  } catch {
    return false;
  }
}
