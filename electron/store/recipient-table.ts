import type { Database } from './database.ts';

const MOST_RECIPIENTS = 100_000;

/** The e-mail addresses and web hosts that each workspace's writes have gone to. */
export class RecipientTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  has(workspaceId: string, address: string): boolean {
    const query = 'SELECT 1 FROM recipients WHERE workspace_id = ? AND address = ?';
    return this.#database.sql(query).get(workspaceId, address) !== undefined;
  }

  add(workspaceId: string, address: string, now: number): void {
    const { lastInsertRowid } = this.#database
      .sql('INSERT OR REPLACE INTO recipients SELECT id, ?, ? FROM workspaces WHERE id = ?')
      .run(address, Math.round(now), workspaceId);
    this.#database
      .sql('DELETE FROM recipients WHERE rowid <= ?')
      .run(Number(lastInsertRowid) - MOST_RECIPIENTS);
  }

  dropOlderThan(time: number): void {
    this.#database.sql('DELETE FROM recipients WHERE sent_at < ?').run(time);
  }
}
