import { chmodSync, closeSync, existsSync, mkdirSync, openSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { messageOf } from '../../shared/errors.ts';
import { MiB } from '../../shared/limits.ts';
import { StartError } from '../platform/start-error.ts';
import { databaseFile, listBackups, takeBackup } from './backups.ts';
import { restoreBackup, setDamageAside, standingOffer, type Recovery } from './recovery.ts';
import { migrations as releasedMigrations } from './migrations/index.ts';

/** Checking a larger file would delay the start; the daily backup reads all of it instead. */
const ALWAYS_CHECKED_BYTES = 32 * MiB;

export class NewerDatabaseError extends StartError {
  override readonly name: string = 'NewerDatabaseError';

  constructor(file: string, found: number, known: number) {
    super(
      'newer_database',
      `${file} was written by a newer Nova (format ${found}; this one reads up to ${known}). ` +
        'It has been left untouched. Update Nova, or choose another data folder.',
    );
  }
}

export interface OpenOptions {
  dataDir: string;
  now: number;
  /** A backup file to put in the database's place first. */
  restoreFrom?: string | undefined;
  migrations?: readonly string[];
}

export interface OpenedDatabase {
  sqlite: Sqlite.Database;
  recovery: Recovery | null;
  close(): void;
}

export function openDatabase({
  dataDir,
  now,
  restoreFrom,
  migrations = releasedMigrations,
}: OpenOptions): OpenedDatabase {
  let lock: Sqlite.Database | undefined;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    chmodSync(dataDir, 0o700);
    lock = lockFolder(dataDir);
    if (restoreFrom) restoreBackup(dataDir, restoreFrom, migrations.length, now);
    const found = inspect(dataDir, migrations.length);
    const recovery = found === 'damaged' ? setDamageAside(dataDir, now) : standingOffer(dataDir, now);
    const version = found === 'damaged' ? 0 : found;
    rmSync(suspicionFile(dataDir), { force: true });
    if (version > 0 && version < migrations.length) takeBackup({ dataDir, now });
    const sqlite = connect(databaseFile(dataDir));
    migrate(sqlite, migrations, version);
    const close = (): void => {
      sqlite.close();
      lock?.close();
    };
    return { sqlite, recovery, close };
  } catch (error) {
    lock?.close();
    if (error instanceof StartError) throw error;
    const advice = 'Check that it can be written to and that its disk has room.';
    throw new StartError(
      'storage',
      `Nova cannot use its data folder ${dataDir}: ${messageOf(error)}. ${advice}`,
      {
        cause: error,
      },
    );
  }
}

/** Has the next start check the whole database, however large. */
export function suspectDamage(dataDir: string): Promise<void> {
  return writeFile(suspicionFile(dataDir), '', { mode: 0o600 });
}

export function isDamage(error: unknown): boolean {
  return error instanceof Error && 'code' in error && /^SQLITE_(CORRUPT|NOTADB)/.test(String(error.code));
}

function suspicionFile(dataDir: string): string {
  return join(dataDir, 'check-database');
}

/** SQLite gives the files that it adds beside a database that database's mode. */
export function createPrivately(file: string): void {
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
}

/** SQLite's file lock works on every system, and the OS drops it when a process is killed. */
function lockFolder(dataDir: string): Sqlite.Database {
  const file = join(dataDir, 'nova.lock');
  createPrivately(file);
  const lock = new Sqlite(file, { timeout: 0 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    if (!(error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY')) throw error;
    throw new StartError(
      'data_dir_in_use',
      `Another Nova is already using the data folder ${dataDir}. Quit it, or choose another folder with --data-dir or NOVA_DATA_DIR.`,
    );
  }
}

/** Finds the format version without writing a byte. */
function inspect(dataDir: string, knownVersion: number): number | 'damaged' {
  const file = databaseFile(dataDir);
  if (!existsSync(file)) return 0;
  const reader = new Sqlite(file, { readonly: true });
  try {
    const version = Number(reader.pragma('user_version', { simple: true }));
    if (version > knownVersion) throw new NewerDatabaseError(file, version, knownVersion);
    const { size } = statSync(file);
    if (size === 0 && listBackups(dataDir).length > 0) return 'damaged';
    const checkAll = size <= ALWAYS_CHECKED_BYTES || existsSync(suspicionFile(dataDir));
    const verdict = reader.pragma(checkAll ? 'quick_check(1)' : 'quick_check(connections)', { simple: true });
    return verdict === 'ok' ? version : 'damaged';
  } catch (error) {
    if (isDamage(error)) return 'damaged';
    throw error;
  } finally {
    reader.close();
  }
}

function connect(file: string): Sqlite.Database {
  createPrivately(file);
  return new Sqlite(file).exec(`
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    PRAGMA cache_size = -4000;
    PRAGMA journal_size_limit = ${4 * MiB};
  `);
}

function migrate(sqlite: Sqlite.Database, migrations: readonly string[], from: number): void {
  try {
    for (const [index, script] of migrations.entries()) {
      if (index >= from)
        sqlite.transaction(() => sqlite.exec(script).pragma(`user_version = ${index + 1}`))();
    }
  } catch (error) {
    sqlite.close();
    throw error;
  }
}
