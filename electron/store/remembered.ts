import Sqlite from 'better-sqlite3';
import { Database } from './database.ts';
import { PreviewTable } from './preview-table.ts';
import { SightingTable } from './sighting-table.ts';

/** The tables that hold words from results. */
export interface RememberedTables {
  database: Database;
  sightings: SightingTable;
  previews: PreviewTable;
}

function tablesIn(database: Database): RememberedTables {
  return { database, sightings: new SightingTable(database), previews: new PreviewTable(database) };
}

/** What Nova has learned from results. A workspace with `storeResults: false` has the same tables, but in memory. */
export class Remembered {
  readonly onDisk: RememberedTables;
  readonly #storesResults: (workspaceId: string) => boolean;
  #inMemory: { sqlite: Sqlite.Database; tables: RememberedTables } | undefined;

  constructor(database: Database, storesResults: (workspaceId: string) => boolean) {
    this.onDisk = tablesIn(database);
    this.#storesResults = storesResults;
  }

  in(workspaceId: string): RememberedTables {
    return this.#storesResults(workspaceId) ? this.onDisk : this.#openInMemory();
  }

  get inMemory(): RememberedTables | undefined {
    return this.#inMemory?.tables;
  }

  /** Runs a change in each database that is in use. */
  tryWriteInAll(change: (tables: RememberedTables) => void): void {
    for (const tables of [this.onDisk, this.inMemory]) tables?.database.tryWrite(() => change(tables));
  }

  close(): void {
    this.#inMemory?.sqlite.close();
  }

  #openInMemory(): RememberedTables {
    if (this.#inMemory) return this.#inMemory.tables;
    const sqlite = new Sqlite(':memory:');
    // The rows that these tables refer to are on the disk, and a large sort must not spill there.
    sqlite.exec('PRAGMA foreign_keys = OFF; PRAGMA temp_store = MEMORY');
    const definitions = this.onDisk.database.sql<{ sql: string }>(
      "SELECT sql FROM sqlite_schema WHERE tbl_name IN ('sightings', 'approval_previews') AND sql IS NOT NULL ORDER BY type DESC",
    );
    for (const { sql } of definitions.all()) sqlite.exec(sql);
    this.#inMemory = { sqlite, tables: tablesIn(new Database(sqlite, () => undefined)) };
    return this.#inMemory.tables;
  }
}
