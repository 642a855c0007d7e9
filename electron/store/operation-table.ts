import type { Database } from './database.ts';
import type { OperationDefinition } from './source-records.ts';

/** The little of a definition that stays in memory. */
export interface Brief {
  title: string | null;
  summary: string;
  readOnlyHint: boolean;
  destructiveHint: boolean | null;
  method: string | null;
  path: string | null;
  pathParams: string[];
  permissions: string[];
}

export interface OperationRow {
  name: string;
  /** False while the source no longer lists it; its pin stays. */
  present: boolean;
  accepted: boolean;
  pinnedHash: string;
  latestHash: string;
  brief: Brief;
}

interface RawRow {
  name: string;
  present: number;
  accepted: number;
  pinned_hash: string;
  latest_hash: string;
  brief: string;
}

export interface Pin {
  definition: OperationDefinition;
  hash: string;
  brief: Brief;
  accepted: boolean;
}

/** The stored catalogue: each operation's pinned definition, and the latest one while it differs. */
export class OperationTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  rows(sourceId: string): OperationRow[] {
    return this.#database
      .sql<RawRow>(
        'SELECT name, present, accepted, pinned_hash, latest_hash, brief FROM operations WHERE source_id = ? ORDER BY rowid',
      )
      .all(sourceId)
      .map((row) => ({
        name: row.name,
        present: row.present === 1,
        accepted: row.accepted === 1,
        pinnedHash: row.pinned_hash,
        latestHash: row.latest_hash,
        brief: JSON.parse(row.brief) as Brief,
      }));
  }

  definition(sourceId: string, name: string, which: 'pinned' | 'latest'): OperationDefinition | undefined {
    const row = this.#database
      .sql<{ json: string | null }>(
        `SELECT ${which} AS json FROM operations WHERE source_id = ? AND name = ?`,
      )
      .get(sourceId, name);
    return row?.json ? (JSON.parse(row.json) as OperationDefinition) : undefined;
  }

  /** How many operations the workspace's other sources have. */
  countBeside(source: { id: string; workspaceId: string }): number {
    const query = `SELECT total(operation_count) AS total FROM listings JOIN sources ON id = source_id WHERE workspace_id = ? AND id != ?`;
    return this.#database.sql<{ total: number }>(query).get(source.workspaceId, source.id)?.total ?? 0;
  }

  pin(sourceId: string, { definition, hash, brief, accepted }: Pin): void {
    this.#database
      .sql(
        `INSERT INTO operations VALUES (@sourceId, @name, 1, @accepted, @hash, @hash, @brief, @pinned, NULL)
         ON CONFLICT DO UPDATE SET present = 1, accepted = @accepted, pinned_hash = @hash, latest_hash = @hash,
           brief = @brief, pinned = @pinned, latest = NULL`,
      )
      .run({
        sourceId,
        name: definition.name,
        accepted: Number(accepted),
        hash,
        brief: JSON.stringify(brief),
        pinned: JSON.stringify(definition),
      });
  }

  /** Notes what the source says now, and leaves the pin as it is. */
  observe(sourceId: string, definition: OperationDefinition, hash: string): void {
    this.#database
      .sql(
        `UPDATE operations SET present = 1, latest_hash = @hash, latest = iif(pinned_hash = @hash, NULL, @latest)
         WHERE source_id = @sourceId AND name = @name`,
      )
      .run({ sourceId, name: definition.name, hash, latest: JSON.stringify(definition) });
  }

  markAbsent(sourceId: string, name: string): void {
    this.#database
      .sql('UPDATE operations SET present = 0 WHERE source_id = ? AND name = ?')
      .run(sourceId, name);
  }

  /** Undefined until a first listing has been stored whole. */
  offerings(sourceId: string): string | undefined {
    return this.#database
      .sql<{ offerings: string }>('SELECT offerings FROM listings WHERE source_id = ?')
      .get(sourceId)?.offerings;
  }

  finishListing(sourceId: string, operationCount: number, offerings: string): void {
    this.#database
      .sql('INSERT OR REPLACE INTO listings VALUES (?, ?, ?)')
      .run(sourceId, operationCount, offerings);
  }
}
