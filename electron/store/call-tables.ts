import type { JsonObject } from '../../shared/json.ts';
import type { Database } from './database.ts';
import { jsonObject, parseStored } from './stored-json.ts';

export interface StoredArguments {
  /** JSON text that is safe to show. */
  masked: string;
  /** The exact JSON text, encrypted, where masking changed it. */
  sealed: string | null;
}

/** The assistant's arguments, and those that the person approved in their place. */
type ArgumentTableName = 'approval_arguments' | 'changed_arguments';

/** Arguments can run to megabytes, so they stay out of the approval records in memory. */
export class ApprovalArgumentTable {
  readonly #database: Database;
  readonly #table: ArgumentTableName;

  constructor(database: Database, table: ArgumentTableName) {
    this.#database = database;
    this.#table = table;
  }

  /** `shown` is `masked`, parsed. */
  get(approvalId: string): (StoredArguments & { shown: JsonObject }) | undefined {
    const row = this.#database
      .sql<StoredArguments>(`SELECT masked, sealed FROM ${this.#table} WHERE approval_id = ?`)
      .get(approvalId);
    return row && { ...row, shown: this.#database.read(() => parseStored(jsonObject, row.masked)) };
  }

  put(approvalId: string, { masked, sealed }: StoredArguments): void {
    this.#database.sql(`INSERT INTO ${this.#table} VALUES (?, ?, ?)`).run(approvalId, masked, sealed);
  }
}

/** Credits spent, by connection and day. Each day has its own total, so setting the clock back restores no credit. */
export class CreditTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  spent(connectionId: string, day: string): number {
    const query = 'SELECT spent FROM credit_days WHERE connection_id = ? AND day = ?';
    return this.#database.sql<{ spent: number }>(query).get(connectionId, day)?.spent ?? 0;
  }

  add(connectionId: string, day: string, amount: number): void {
    this.#database
      .sql(
        `INSERT INTO credit_days SELECT id, @day, @amount FROM connections WHERE id = @connectionId
         ON CONFLICT DO UPDATE SET spent = round(spent + @amount, 6)`,
      )
      .run({ connectionId, day, amount });
  }
}
