import { rmSync } from 'node:fs';
import Database from 'better-sqlite3';
import { createPrivately } from './open-database.ts';

export const FIELDS = ['name', 'title', 'description', 'parameters', 'source'] as const;
export type Field = (typeof FIELDS)[number];

/** Raise it whenever the tables, or the way that text becomes terms, change. */
const FORMAT = 2;
/** A row's id is its segment's id times this, plus its position in the segment. */
export const SEGMENT_ROWS = 2 ** 17;
/** Offsets within a field are told apart up to here. */
const OFFSETS = 2 ** 8;

const SCHEMA = `
  CREATE TABLE segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, revision TEXT, contents TEXT
  ) STRICT;
  CREATE INDEX segments_by_owner ON segments (owner, revision);
  CREATE VIRTUAL TABLE terms USING fts5(
    ${FIELDS.join(', ')}, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '#'"
  );
  CREATE VIRTUAL TABLE occurrences USING fts5vocab(terms, instance);
  PRAGMA user_version = ${FORMAT};`;

const FIELD_NUMBER = `CASE col ${FIELDS.map((field, at) => `WHEN '${field}' THEN ${at}`).join(' ')} END`;

/** Whether the fault lies with the file or its disk, as opposed to what was being put into it. */
export function isIndexFailure(error: unknown): boolean {
  const fromFileSystem = error instanceof Error && 'syscall' in error;
  return fromFileSystem || error instanceof Database.SqliteError || error instanceof SyntaxError;
}

/**
 * An FTS5 index in a file of its own, holding nothing that cannot be made again. Its unit is the segment:
 * one revision of one owner's documents, which counts only once it is finished.
 */
export class SearchIndex {
  readonly #db: Database.Database;
  readonly #occurrences: Database.Statement<[string], string>;

  /** Throws on a file that is damaged or of another format. With no file, the index lives in memory. */
  constructor(file = ':memory:') {
    if (file !== ':memory:') createPrivately(file);
    this.#db = new Database(file);
    try {
      this.#db.exec(`PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
        PRAGMA cache_size = -2000; PRAGMA journal_size_limit = 1000000`);
      const format = this.#db.pragma('user_version', { simple: true });
      if (format === 0) this.#db.transaction(() => this.#db.exec(SCHEMA))();
      else if (format !== FORMAT)
        throw new Database.SqliteError('The search index is of another format.', 'SQLITE_FORMAT');
      // One JSON text crosses into JavaScript several times faster than a row for each occurrence.
      this.#occurrences = this.#db
        .prepare<[string], string>(
          `SELECT json_group_array(
             (doc * ${FIELDS.length} + ${FIELD_NUMBER}) * ${OFFSETS} + min(offset, ${OFFSETS - 1})
           ) FROM occurrences WHERE term = ?`,
        )
        .pluck();
    } catch (error) {
      this.#db.close();
      throw error;
    }
  }

  static erase(file: string): void {
    try {
      for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
    } catch {
      // What cannot be erased fails again when it is opened.
    }
  }

  /** The owner's segments; an unfinished one has no revision. */
  segmentsOf(owner: string): { id: number; revision: string | null }[] {
    return this.#db
      .prepare<[string], { id: number; revision: string | null }>(
        'SELECT id, revision FROM segments WHERE owner = ?',
      )
      .all(owner);
  }

  contentsOf(segment: number): unknown {
    const json = this.#db.prepare('SELECT contents FROM segments WHERE id = ?').pluck().get(segment);
    return JSON.parse(String(json));
  }

  begin(owner: string): number {
    return Number(this.#db.prepare('INSERT INTO segments (owner) VALUES (?)').run(owner).lastInsertRowid);
  }

  /** A document is its terms in each of FIELDS. */
  add(segment: number, firstPosition: number, documents: string[][][]): void {
    const insert = this.#db.prepare(
      `INSERT INTO terms (rowid, ${FIELDS.join(', ')}) VALUES (?${', ?'.repeat(FIELDS.length)})`,
    );
    this.#db.transaction(() => {
      documents.forEach((fields, at) => {
        const rowid = BigInt(segment * SEGMENT_ROWS + firstPosition + at);
        insert.run(rowid, ...fields.map((terms) => terms.join(' ')));
      });
    })();
  }

  finish(segment: number, revision: string, contents: unknown): void {
    this.#db
      .prepare('UPDATE segments SET revision = ?, contents = ? WHERE id = ?')
      .run(revision, JSON.stringify(contents), segment);
  }

  /** Deletes up to `rows` of a segment, and tells whether it is gone. */
  shrink(segment: number, rows: number): boolean {
    return this.#db.transaction(() => {
      this.#db.prepare('UPDATE segments SET revision = NULL, contents = NULL WHERE id = ?').run(segment);
      const { changes } = this.#db
        .prepare(
          'DELETE FROM terms WHERE rowid IN (SELECT rowid FROM terms WHERE rowid >= ? AND rowid < ? LIMIT ?)',
        )
        .run(BigInt(segment * SEGMENT_ROWS), BigInt((segment + 1) * SEGMENT_ROWS), rows);
      if (changes < rows) this.#db.prepare('DELETE FROM segments WHERE id = ?').run(segment);
      return changes < rows;
    })();
  }

  /** Visits every occurrence of a term, in the order of the documents. `field` counts along FIELDS. */
  forEachOccurrence(
    term: string,
    visit: (segment: number, position: number, field: number, offset: number) => void,
  ): void {
    for (const packed of JSON.parse(this.#occurrences.get(term) ?? '[]') as number[]) {
      const cell = Math.floor(packed / OFFSETS);
      const row = Math.floor(cell / FIELDS.length);
      visit(Math.floor(row / SEGMENT_ROWS), row % SEGMENT_ROWS, cell % FIELDS.length, packed % OFFSETS);
    }
  }

  close(): void {
    this.#db.close();
  }
}
