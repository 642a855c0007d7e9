import { z } from 'zod';
import type { Database } from './database.ts';
import { number, parseStored, text, toStored } from './stored-json.ts';

const changedFile = z.object({
  /** With every link resolved. */
  path: text,
  /** Null if the call made the file. `copy` is a name in the folder of copies. */
  before: z.object({ copy: text, hash: text, mode: number, bytes: number }).nullable(),
  /** A hash of the file as the call left it. Null if the call removed it. */
  after: text.nullable(),
});
export type ChangedFile = z.infer<typeof changedFile>;
const changedFiles = z.array(changedFile);

/** The files that each logged call changed. A row goes when the log drops that call's details. */
export class UndoTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Undefined unless the call can still be undone. */
  filesOf(rowId: number): ChangedFile[] | undefined {
    const row = this.#database
      .sql<{ files: string }>("SELECT files FROM undo WHERE id = ? AND state = 'available'")
      .get(rowId);
    return row && this.#database.read(() => parseStored(changedFiles, row.files));
  }

  add(rowId: number, files: ChangedFile[]): void {
    const bytes = files.reduce((sum, { before }) => sum + (before?.bytes ?? 0), 0);
    this.#database
      .sql("INSERT OR REPLACE INTO undo VALUES (?, 'available', ?, ?)")
      .run(rowId, bytes, toStored(changedFiles, files));
  }

  markDone(rowId: number): void {
    this.#database.sql("UPDATE undo SET state = 'done', bytes = 0, files = '[]' WHERE id = ?").run(rowId);
  }

  bytes(): number {
    return this.#database.sql<{ bytes: number }>('SELECT total(bytes) AS bytes FROM undo').get()?.bytes ?? 0;
  }

  /** Drops the oldest calls until the copies of the others fit. */
  keepWithin(mostBytes: number): void {
    this.#database
      .sql(
        `DELETE FROM undo WHERE id IN (SELECT id FROM (
           SELECT id, bytes, sum(bytes) OVER (ORDER BY id DESC) AS running FROM undo
         ) WHERE running > ? AND bytes > 0)`,
      )
      .run(mostBytes);
  }

  copies(): Set<string> {
    const query =
      "SELECT value ->> '$.before.copy' AS copy FROM undo, json_each(files) WHERE copy IS NOT NULL";
    return new Set(
      this.#database
        .sql<{ copy: string }>(query)
        .all()
        .map(({ copy }) => copy),
    );
  }
}
