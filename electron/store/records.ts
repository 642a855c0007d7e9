import type Sqlite from 'better-sqlite3';
import type { z } from 'zod';
import type { Database } from './database.ts';
import { toStored } from './stored-json.ts';

export interface StoredRecord {
  id: string;
  workspaceId?: string | null;
}

interface TableOptions<Item> {
  table: string;
  schema: z.ZodType<Item>;
  /** The table's records, if they have been read already. */
  loaded: Map<string, Item> | undefined;
  read: (sqlite: Sqlite.Database) => Map<string, Item>;
  onChange: (item: StoredRecord) => void;
}

/**
 * A small table of JSON documents, held in memory and written through, in order of creation.
 * Records are never changed in place, so a record's identity tells a cache whether it is still good.
 */
export class Records<Item extends StoredRecord> {
  readonly #database: Database;
  readonly #options: Omit<TableOptions<Item>, 'loaded'>;
  #items: Map<string, Item> | undefined;
  #version = 0;

  constructor(database: Database, { loaded, ...options }: TableOptions<Item>) {
    this.#database = database;
    this.#options = options;
    this.#items = loaded;
  }

  get(id: string): Item | undefined {
    return this.#load().get(id);
  }

  /** Undefined for another workspace's record, just as for one that never existed. */
  getIn(workspaceId: string, id: string): Item | undefined {
    const item = this.get(id);
    return item?.workspaceId === workspaceId ? item : undefined;
  }

  all(): Item[] {
    return [...this.#load().values()];
  }

  in(workspaceId: string): Item[] {
    return this.all().filter((item) => item.workspaceId === workspaceId);
  }

  put(item: Item): Item {
    const { table, schema } = this.#options;
    const upsert = `INSERT INTO ${table} VALUES (?, ?, ?)
      ON CONFLICT (id) DO UPDATE SET workspace_id = excluded.workspace_id, body = excluded.body`;
    this.#change(item, (items) => {
      this.#database.sql(upsert).run(item.id, item.workspaceId ?? null, toStored(schema, item));
      items.set(item.id, item);
    });
    return item;
  }

  delete(id: string): void {
    const item = this.get(id);
    if (!item) return;
    this.#change(item, (items) => {
      this.#database.sql(`DELETE FROM ${this.#options.table} WHERE id = ?`).run(id);
      items.delete(id);
    });
  }

  deleteWhere(matches: (item: Item) => boolean): void {
    const doomed = this.all().filter(matches);
    if (doomed.length > 0) this.#database.write(() => doomed.forEach(({ id }) => this.delete(id)));
  }

  /** A value computed from all records, such as an index. It is cached until they change. */
  derive<Value>(compute: (items: Item[]) => Value): () => Value {
    let latest: { version: number; value: Value } | undefined;
    return () => {
      if (latest?.version !== this.#version) latest = { version: this.#version, value: compute(this.all()) };
      return latest.value;
    };
  }

  /** Forgets the records in memory, after a rollback or a cascading delete has changed the rows. */
  reload(): void {
    this.#items = undefined;
    this.#version++;
  }

  #change(item: Item, apply: (items: Map<string, Item>) => void): void {
    this.#database.write(() => {
      apply(this.#load());
      this.#version++;
      this.#database.afterWrite({
        committed: () => this.#options.onChange(item),
        rolledBack: () => this.reload(),
      });
    });
  }

  #load(): Map<string, Item> {
    return (this.#items ??= this.#database.read(this.#options.read));
  }
}
