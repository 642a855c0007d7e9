import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Task } from '../platform/background.ts';

const BACKUPS_KEPT = 3;

export interface Backup {
  file: string;
  takenAt: number;
}

export function databaseFile(dataDir: string): string {
  return join(dataDir, 'nova.db');
}

/** Newest first. */
export function listBackups(dataDir: string): Backup[] {
  const folder = join(dataDir, 'backups');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => /^nova-\d+\.db$/.test(name))
    .map((name) => ({ file: join(folder, name), takenAt: Number.parseInt(name.slice('nova-'.length)) }))
    .toSorted((a, b) => b.takenAt - a.takenAt);
}

/** Copies every row, so it fails on a damaged database before a good backup is dropped for it. */
export function takeBackup({ dataDir, now }: { dataDir: string; now: number }): void {
  const folder = join(dataDir, 'backups');
  const partial = join(folder, 'partial');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  rmSync(partial, { force: true });
  const database = new Sqlite(databaseFile(dataDir), { readonly: true });
  try {
    database.prepare('VACUUM INTO ?').run(partial);
    chmodSync(partial, 0o600);
    renameSync(partial, join(folder, `nova-${now}.db`));
  } finally {
    database.close();
    rmSync(partial, { force: true });
  }
  for (const { file } of listBackups(dataDir).slice(BACKUPS_KEPT)) rmSync(file);
}

export const backupTask: Task<Parameters<typeof takeBackup>[0], void> = { name: 'backup', run: takeBackup };
