import { chmodSync, existsSync, mkdirSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { messageOf } from '../../shared/errors.ts';
import { MiB } from '../../shared/limits.ts';
import { StartError } from '../platform/start-error.ts';
import { databaseFile, listBackups, takeBackup } from './backups.ts';
import { createPrivately, lockFolder } from './folder-lock.ts';
import {
  checkContents,
  checkPages,
  migrate,
  readAllTables,
  versionOf,
  type LoadedRecords,
} from './integrity.ts';
import { restoreBackup, setDamageAside, standingOffer, type Recovery } from './recovery.ts';
import { migrations as releasedMigrations, type Migration } from './migrations/index.ts';
import { isDamage } from './damage.ts';
import { clearSuspicion, isSuspected } from './suspicion.ts';

/** Checking a larger file would delay the start; the daily backup reads all of it instead. */
const ALWAYS_CHECKED_BYTES = 32 * MiB;

export interface OpenOptions {
  dataDir: string;
  now: number;
  /** A backup file to put in the database's place first. */
  restoreFrom?: string | undefined;
  migrations?: readonly Migration[];
}

interface OpenedDatabase {
  sqlite: Sqlite.Database;
  recovery: Recovery | null;
  /** The records that were read to check them, so that they need not be parsed again. */
  records: LoadedRecords;
  close: () => void;
}

export function openDatabase({
  dataDir,
  now,
  restoreFrom,
  migrations = releasedMigrations,
}: OpenOptions): OpenedDatabase {
  let lock: Sqlite.Database | undefined;
  let sqlite: Sqlite.Database | undefined;
  const close = (): void => {
    sqlite?.close();
    lock?.close();
  };
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    chmodSync(dataDir, 0o700);
    lock = lockFolder(dataDir);
    if (restoreFrom) restoreBackup(dataDir, restoreFrom, migrations, now);
    const found = inspect(dataDir, migrations, now);
    const recovery =
      found === 'damaged' ? setDamageAside(dataDir, migrations, now) : standingOffer(dataDir, now);
    clearSuspicion(dataDir);
    sqlite = connect(databaseFile(dataDir));
    migrate(sqlite, migrations);
    return { sqlite, recovery, records: found === 'damaged' ? {} : found, close };
  } catch (error) {
    close();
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

/** Checks the database without changing it, and backs it up if it is about to be migrated. */
function inspect(dataDir: string, migrations: readonly Migration[], now: number): LoadedRecords | 'damaged' {
  const file = databaseFile(dataDir);
  if (!existsSync(file) && listBackups(dataDir).length === 0) return {};
  // A file that has gone counts as an emptied one. Otherwise backups of nothing would soon push out the real ones.
  createPrivately(file);
  const reader = new Sqlite(file, { readonly: true });
  try {
    const version = versionOf(reader);
    if (version > migrations.length) {
      throw new StartError(
        'newer_database',
        `${file} was written by a newer Nova (format ${version}; this one reads up to ${migrations.length}). It has been left untouched. Update Nova, or choose another data folder.`,
      );
    }
    const { size } = statSync(file);
    if (size === 0 && listBackups(dataDir).length > 0) return 'damaged';
    const suspected = isSuspected(dataDir);
    checkPages(reader, suspected || size <= ALWAYS_CHECKED_BYTES ? undefined : 'connections');
    if (version < migrations.length) {
      // Older records do not fit today's schemas yet. Taking the backup checks them, on a migrated copy.
      if (version > 0) takeBackup({ dataDir, now, migrations });
      return {};
    }
    if (suspected) checkContents(reader, dataDir);
    return readAllTables(reader);
  } catch (error) {
    if (isDamage(error)) return 'damaged';
    throw error;
  } finally {
    reader.close();
  }
}

/** On macOS only `fullfsync` gets a flush past the drive's cache. It covers checkpoints as well as commits. */
function connect(file: string): Sqlite.Database {
  createPrivately(file);
  return new Sqlite(file).exec(`
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON;
    PRAGMA cache_size = -2000;
    PRAGMA journal_size_limit = ${4 * MiB};
  `);
}
