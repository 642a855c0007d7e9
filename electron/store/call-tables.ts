import type { JsonObject } from '../../shared/json.ts';
import type { Database } from './database.ts';
import { jsonObject, parseStored } from './stored-json.ts';

interface StoredArguments {
  /** JSON text that is safe to show. */
  masked: string;
  /** The exact JSON text, encrypted, where masking changed it. */
  sealed: string | null;
}

/** Arguments can run to megabytes, so they stay out of the approval records in memory. */
export class ApprovalArgumentTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** `shown` is `masked`, parsed. */
  get(approvalId: string): (StoredArguments & { shown: JsonObject }) | undefined {
    const row = this.#database
      .sql<StoredArguments>('SELECT masked, sealed FROM approval_arguments WHERE approval_id = ?')
      .get(approvalId);
    return row && { ...row, shown: this.#database.read(() => parseStored(jsonObject, row.masked)) };
  }

  put(approvalId: string, { masked, sealed }: StoredArguments): void {
    this.#database.sql('INSERT INTO approval_arguments VALUES (?, ?, ?)').run(approvalId, masked, sealed);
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
