import type { Database } from './database.ts';

export interface StoredRecord {
  id: string;
  workspaceId?: string | null;
}

/**
 * A small table of JSON documents, held in memory and written through, in order of creation.
 * Records are never changed in place, so a record's identity tells a cache whether it is still good.
 */
export class Records<Item extends StoredRecord> {
  readonly #database: Database;
  readonly #table: string;
  readonly #onChange: (item: Item) => void;
  #items: Map<string, Item> | undefined;
  #version = 0;

  constructor(database: Database, table: string, onChange: (item: Item) => void) {
    this.#database = database;
    this.#table = table;
    this.#onChange = onChange;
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
    const upsert = `INSERT INTO ${this.#table} VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body`;
    this.#change(item, (items) => {
      this.#database.sql(upsert).run(item.id, item.workspaceId ?? null, JSON.stringify(item));
      items.set(item.id, item);
    });
    return item;
  }

  delete(id: string): void {
    const item = this.get(id);
    if (!item) return;
    this.#change(item, (items) => {
      this.#database.sql(`DELETE FROM ${this.#table} WHERE id = ?`).run(id);
      items.delete(id);
    });
  }

  deleteWhere(matches: (item: Item) => boolean): void {
    const doomed = this.all().filter(matches);
    if (doomed.length > 0) this.#database.write(() => doomed.forEach(({ id }) => this.delete(id)));
  }

  /** A value computed from all records, such as an index, and again only after they change. */
  derive<Value>(compute: (items: Item[]) => Value): () => Value {
    let latest: { version: number; value: Value } | undefined;
    return () => {
      if (latest?.version !== this.#version) latest = { version: this.#version, value: compute(this.all()) };
      return latest.value;
    };
  }

  /** For when rows have gone behind this object's back. */
  reload(): void {
    this.#items = undefined;
    this.#version++;
  }

  #change(item: Item, apply: (items: Map<string, Item>) => void): void {
    this.#database.write(() => {
      apply(this.#load());
      this.#version++;
      this.#database.afterWrite({ committed: () => this.#onChange(item), rolledBack: () => this.reload() });
    });
  }

  #load(): Map<string, Item> {
    return (this.#items ??= new Map(
      this.#database
        .sql<{ id: string; body: string }>(`SELECT id, body FROM ${this.#table} ORDER BY rowid`)
        .all()
        .map(({ id, body }) => [id, JSON.parse(body) as Item]),
    ));
  }
}
