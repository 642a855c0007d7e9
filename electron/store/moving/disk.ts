import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { retryWhileHeldSync } from '../../../shared/held-files.ts';

/** Each change that a move makes. Tests pass one that stops or fails at any of them. */
export interface Disk {
  copy(from: string, to: string): void;
  write(file: string, content: string | Buffer): void;
  rename(from: string, to: string): void;
  remove(path: string): void;
}

export function makeFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
}

export function removeIfEmpty(folder: string): void {
  try {
    fs.rmdirSync(folder);
  } catch {
    // It is gone, or holds something that is not Nova's to remove.
  }
}

/** What it copies or writes is on the disk when it returns, since the originals are deleted next. */
export const systemDisk: Disk = {
  copy(from, to) {
    makeFolder(dirname(to));
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(to, 0o600);
    const { atime, mtime } = fs.statSync(from);
    fs.utimesSync(to, atime, mtime);
    fs.appendFileSync(to, '', { flag: 'r+', flush: true });
  },
  write(file, content) {
    makeFolder(dirname(file));
    fs.writeFileSync(file, content, { mode: 0o600, flush: true });
  },
  rename: (from, to) => retryWhileHeldSync(() => fs.renameSync(from, to)),
  remove: (path) => fs.rmSync(path, { recursive: true, force: true, maxRetries: 3 }),
};
