import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { retryWhileHeldSync } from '../../shared/held-files.ts';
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
  replacing?: Backup | undefined;
}

export function databaseFile(dataDir: string): string {
  return join(dataDir, 'nova.db');
}

/** Names the backups, newest first. Their dates cannot say which that is, since the clock may have been wrong. */
function orderFile(dataDir: string): string {
  return join(dataDir, 'backup-order');
}

/** Newest first. Any that the order does not name come last, by their dates. */
export function listBackups(dataDir: string): Backup[] {
  const folder = join(dataDir, 'backups');
  const order = existsSync(orderFile(dataDir)) ? readFileSync(orderFile(dataDir), 'utf8').split('\n') : [];
  const rank = ({ file }: Backup): number => order.toReversed().indexOf(basename(file));
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => /^nova-\d+\.db$/.test(name))
    .map((name) => ({ file: join(folder, name), takenAt: Number.parseInt(name.slice('nova-'.length)) }))
    .toSorted((a, b) => rank(b) - rank(a) || b.takenAt - a.takenAt);
}

/** Moves a checked copy into the folder of backups, as the latest. */
export function keepAsLatest(dataDir: string, { file: copy, takenAt }: Backup, replacing?: Backup): Backup {
  const latest = { file: join(dataDir, 'backups', `nova-${takenAt}.db`), takenAt };
  const earlier = listBackups(dataDir).filter(({ file }) => file !== latest.file);
  const kept = [latest, ...earlier.filter(({ file }) => file !== replacing?.file)].slice(0, BACKUPS_KEPT);
  const order = kept.map(({ file }) => basename(file)).join('\n');
  writeFileSync(orderFile(dataDir), order, { mode: 0o600, flush: true });
  mkdirSync(join(dataDir, 'backups'), { recursive: true, mode: 0o700 });
  retryWhileHeldSync(() => renameSync(copy, latest.file));
  for (const { file } of earlier.filter((backup) => !kept.includes(backup))) rmSync(file);
  return latest;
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
export function takeBackup({
  dataDir,
  now,
  migrations = releasedMigrations,
  replacing,
}: BackupOptions): Backup {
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
    return keepAsLatest(dataDir, { file: partial, takenAt: now }, replacing);
  } catch (error) {
    throw isDamage(error) ? damageError() : error;
  } finally {
    database.close();
    rmSync(partial, { force: true });
  }
}

export const backupTask: Task<BackupOptions, Backup> = { name: 'backup', run: takeBackup };
