import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Task } from '../platform/background.ts';
import { checkBackup, readTable, useSmallCache } from './integrity.ts';
import { migrations as releasedMigrations, type Migration } from './migrations/index.ts';
import type { VaultKeyRecord } from './record-types.ts';
import { damageError, isDamage } from './damage.ts';

const BACKUPS_KEPT = 3;

export interface Backup {
  file: string;
  takenAt: number;
}

interface BackupOptions {
  dataDir: string;
  now: number;
  migrations?: readonly Migration[];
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

/** The vault keys from every backup that can be read. */
export function backedUpKeys(dataDir: string): VaultKeyRecord[] {
  return listBackups(dataDir).flatMap(({ file }) => {
    let sqlite: Sqlite.Database | undefined;
    try {
      sqlite = new Sqlite(file, { readonly: true });
      return [...readTable(sqlite, 'vault_keys').values()];
    } catch {
      return [];
    } finally {
      sqlite?.close();
    }
  });
}

/** The copy is checked before it counts as a backup, so a damaged database never pushes out a good one. */
export function takeBackup({ dataDir, now, migrations = releasedMigrations }: BackupOptions): void {
  const folder = join(dataDir, 'backups');
  const partial = join(folder, 'partial');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  rmSync(partial, { force: true });
  const database = new Sqlite(databaseFile(dataDir), { readonly: true });
  try {
    useSmallCache(database);
    database.prepare('VACUUM INTO ?').run(partial);
    chmodSync(partial, 0o600);
    checkBackup(partial, dataDir, migrations);
    renameSync(partial, join(folder, `nova-${now}.db`));
  } catch (error) {
    throw isDamage(error) ? damageError() : error;
  } finally {
    database.close();
    rmSync(partial, { force: true });
  }
  for (const { file } of listBackups(dataDir).slice(BACKUPS_KEPT)) rmSync(file);
}

export const backupTask: Task<BackupOptions, void> = { name: 'backup', run: takeBackup };
