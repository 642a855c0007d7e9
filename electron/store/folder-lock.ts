import { closeSync, existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { LOCK_FILE } from '../../shared/locations.ts';
import { StartError } from '../platform/start-error.ts';

/** Creates the file for its owner only. SQLite copies that mode to the database's -wal and -shm files. */
export function createPrivately(file: string): void {
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
}

/** SQLite's file lock works on every system, and the OS drops it when a process is killed. */
export function lockFolder(dataDir: string, waitMs = 0): Sqlite.Database {
  const file = join(dataDir, LOCK_FILE);
  createPrivately(file);
  const lock = new Sqlite(file, { timeout: waitMs });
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
