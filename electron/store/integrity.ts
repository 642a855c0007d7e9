import Sqlite from 'better-sqlite3';
import type { z } from 'zod';
import { sha256 } from '../platform/ids.ts';
import { damageError } from './damage.ts';
import type { Migration } from './migrations/index.ts';
import { recordSchemas, recordTables, type RecordIn, type RecordTable } from './record-types.ts';
import { storedBrief, storedDefinition, storedOfferings } from './source-records.ts';
import { jsonObject, parseStored, texts } from './stored-json.ts';
import { damagedHashes } from './suspicion.ts';

/** Reads and checks what is stored. Damage is thrown as an error that `isDamage` recognises. */

export type LoadedRecords = { [Table in RecordTable]?: Map<string, RecordIn[Table]> };

/** Too large to read at every start. They are checked when used, before a backup and once damage is suspected. */
const largeColumns: [table: string, column: string, schema: z.ZodType][] = [
  ['operations', 'brief', storedBrief],
  ['operations', 'pinned', storedDefinition],
  ['operations', 'latest', storedDefinition],
  ['listings', 'offerings', storedOfferings],
  ['approval_arguments', 'masked', jsonObject],
  ['changed_arguments', 'masked', jsonObject],
  ['approval_previews', 'whole', jsonObject],
  ['activity_details', 'preview', jsonObject],
  ['activity', 'missing_permissions', texts],
];

export function readTable<Table extends RecordTable>(
  sqlite: Sqlite.Database,
  table: Table,
): Map<string, RecordIn[Table]> {
  const rows = sqlite.prepare<[], { id: string; workspace_id: string | null; body: string }>(
    `SELECT id, workspace_id, body FROM ${table} ORDER BY rowid`,
  );
  return new Map(
    rows.all().map((row) => {
      const record = parseStored(recordSchemas[table], row.body);
      const workspaceId = 'workspaceId' in record ? record.workspaceId : null;
      // `toWellFormed` is needed because an id can be a path with a lone surrogate, which a text column cannot hold.
      if (record.id.toWellFormed() !== row.id || workspaceId !== row.workspace_id) throw damageError();
      return [record.id, record];
    }),
  );
}

export function readAllTables(sqlite: Sqlite.Database): LoadedRecords {
  return Object.fromEntries(recordTables.map((table) => [table, readTable(sqlite, table)]));
}

/** Checks every record and JSON column, and that none holds an encrypted value known to be damaged. */
export function checkContents(sqlite: Sqlite.Database, dataDir: string): void {
  const damaged = damagedHashes(dataDir);
  const check = (ciphertext: string): void => {
    if (damaged.has(sha256(ciphertext))) throw damageError();
  };
  for (const table of recordTables) {
    for (const record of readTable(sqlite, table).values()) {
      if ('sealed' in record) check(record.sealed);
      if ('wrapped' in record) check(record.wrapped);
    }
  }
  for (const table of ['approval_arguments', 'changed_arguments'])
    for (const sealed of valuesIn(sqlite, table, 'sealed')) check(sealed);
  for (const [table, column, schema] of largeColumns) {
    for (const json of valuesIn(sqlite, table, column)) parseStored(schema, json);
  }
}

function valuesIn(sqlite: Sqlite.Database, table: string, column: string): Iterable<string> {
  return sqlite
    .prepare<[], string>(`SELECT ${column} FROM ${table} WHERE ${column} IS NOT NULL`)
    .pluck()
    .iterate();
}

/** SQLite's own check of the file, or of one table. */
export function checkPages(sqlite: Sqlite.Database, table?: RecordTable): void {
  if (sqlite.pragma(`quick_check(${table ?? 1})`, { simple: true }) !== 'ok') throw damageError();
}

/** For a connection that reads each page once. The default cache would cost 16 MB that the process keeps. */
export function useSmallCache(sqlite: Sqlite.Database): void {
  sqlite.pragma('cache_size = -512');
}

export function versionOf(sqlite: Sqlite.Database): number {
  return Number(sqlite.pragma('user_version', { simple: true }));
}

/** Runs the migrations that the database has not had, each in a transaction. */
export function migrate(sqlite: Sqlite.Database, migrations: readonly Migration[]): void {
  const run = sqlite.transaction((migration: Migration) => {
    if (typeof migration === 'string') sqlite.exec(migration);
    else migration(sqlite);
    sqlite.pragma(`user_version = ${versionOf(sqlite) + 1}`);
  });
  try {
    for (const migration of migrations.slice(versionOf(sqlite))) run(migration);
  } catch (error) {
    // A JSON parser's message can quote the record, so it must not reach the error output.
    const isBrokenJson =
      error instanceof SyntaxError ||
      (error instanceof Sqlite.SqliteError && error.message === 'malformed JSON');
    throw isBrokenJson ? damageError() : error;
  }
}

/**
 * Checks everything in a backup, and leaves it as it was. The schemas describe only the latest format,
 * so an older file is migrated for the check, in a transaction that is never committed.
 */
export function checkBackup(file: string, dataDir: string, migrations: readonly Migration[]): void {
  const sqlite = new Sqlite(file);
  try {
    if (versionOf(sqlite) === 0) throw damageError();
    if (versionOf(sqlite) > migrations.length) throw new Error(`${file} was written by a newer Nova`);
    useSmallCache(sqlite);
    checkPages(sqlite);
    sqlite.exec('BEGIN');
    migrate(sqlite, migrations);
    checkContents(sqlite, dataDir);
  } finally {
    sqlite.close();
  }
}
