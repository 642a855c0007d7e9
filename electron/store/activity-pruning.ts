import { limits } from '../../shared/limits.ts';
import type { ActivityTable } from './activity-table.ts';
import type { Database } from './database.ts';

const PRUNED_AT_ONCE = 500;

export interface Cutoffs {
  detailsBefore: number;
  writesBefore: number;
}

/** Removes rows from the log. Each step of a generator is one short transaction, so that calls can run between. */
export class ActivityPruning {
  readonly #database: Database;
  readonly #table: ActivityTable;

  constructor(database: Database, table: ActivityTable) {
    this.#database = database;
    this.#table = table;
  }

  hasOlderThan(cutoffs: Cutoffs): boolean {
    const query = `SELECT 1 FROM activity
      WHERE (created_at < @detailsBefore AND kept_as = 'whole') OR (created_at < @writesBefore AND write)`;
    return this.#database.sql(query).get(cutoffs) !== undefined;
  }

  /** Goes through the whole log, since a wrong clock can leave its rows out of the order of their dates. */
  *byAge(cutoffs: Cutoffs): Generator<void> {
    const isOld = (cutoff: keyof Cutoffs): string =>
      `id BETWEEN @first AND @last AND outcome != 'running' AND coalesce(kept_from, created_at) < @${cutoff}`;
    for (let range = this.#rowsAfter(0); range; range = this.#rowsAfter(range.last)) {
      const values = { ...range, ...cutoffs };
      yield this.#write(() => {
        this.#database.sql(`DELETE FROM activity WHERE ${isOld('writesBefore')} AND write`).run(values);
        this.#dropDetails(isOld('detailsBefore'), values);
      });
    }
  }

  /** Takes the oldest details of the connection with the busiest day, so that a flood crowds out only its own. */
  *bySize(mostBytes: number): Generator<void> {
    while (this.#table.detailBytes() > mostBytes) {
      const batch = this.#oldestOfBusiest(this.#table.detailBytes() - mostBytes);
      if (batch.length === 0) return;
      yield this.#write(() =>
        this.#dropDetails('id IN (SELECT value FROM json_each(@ids))', { ids: JSON.stringify(batch) }),
      );
    }
  }

  /** Writes that were never sent are counted apart, so that refusals cannot push out the record of real changes. */
  *byCount(): Generator<void> {
    const overLimit = this.#database.sql<{ connectionId: string; keptAs: string; surplus: number }>(
      `SELECT connection_id AS connectionId, kept_as AS keptAs, count - iif(kept_as = 'unsent', ?, ?) AS surplus
       FROM activity_counts WHERE surplus > 0`,
    );
    const { unsentChangesPerConnection, changesPerConnection } = limits;
    for (let over; (over = overLimit.get(unsentChangesPerConnection, changesPerConnection));) {
      const oldest = 'connection_id = @connectionId AND kept_as = @keptAs ORDER BY id';
      if (this.#deleteSome(oldest, over, over.surplus) === 0) return;
      yield;
    }
  }

  *ofWorkspace(workspaceId: string): Generator<void> {
    while (this.#deleteSome('workspace_id = @workspaceId', { workspaceId }) > 0) yield;
  }

  #rowsAfter(id: number): { first: number; last: number } | undefined {
    return this.#database
      .sql<{ first: number; last: number }>(
        `SELECT min(id) AS first, max(id) AS last
         FROM (SELECT id FROM activity WHERE id > ? ORDER BY id LIMIT ${PRUNED_AT_ONCE}) HAVING count(*) > 0`,
      )
      .get(id);
  }

  #oldestOfBusiest(excess: number): number[] {
    const busiest = this.#database
      .sql<{ id: string; bytes: number }>(
        'SELECT connection_id AS id, bytes FROM activity_days ORDER BY bytes DESC LIMIT 1',
      )
      .get();
    if (!busiest) return [];
    // Only a small part at a time, since another connection may be the busiest after that.
    let wanted = Math.min(excess, busiest.bytes / 10);
    const ids: number[] = [];
    const oldest = this.#database.sql<{ id: number; bytes: number }>(
      `SELECT id, bytes FROM activity CROSS JOIN activity_details USING (id)
       WHERE connection_id = ? AND kept_as = 'whole' AND outcome != 'running' ORDER BY activity.id LIMIT ${PRUNED_AT_ONCE}`,
    );
    for (const { id, bytes } of oldest.iterate(busiest.id)) {
      if (wanted <= 0) break;
      ids.push(id);
      wanted -= bytes;
    }
    return ids;
  }

  /** A read goes altogether. A write stays as a compact row. */
  #dropDetails(condition: string, values: object): void {
    const rows = `${condition} AND kept_as = 'whole'`;
    for (const statement of [
      `DELETE FROM activity WHERE ${rows} AND NOT write`,
      `DELETE FROM activity_details WHERE id IN (SELECT id FROM activity WHERE ${rows})`,
      `UPDATE activity SET kept_as = iif(stage = 'not_sent' OR outcome = 'refused', 'unsent', 'change') WHERE ${rows}`,
    ]) {
      this.#database.sql(statement).run(values);
    }
  }

  #deleteSome(selection: string, values: object, most = PRUNED_AT_ONCE): number {
    const statement = `DELETE FROM activity WHERE id IN (SELECT id FROM activity WHERE ${selection} LIMIT @limit)`;
    const limit = Math.min(most, PRUNED_AT_ONCE);
    return this.#write(() => this.#database.sql(statement).run({ ...values, limit }).changes);
  }

  #write<Result>(work: () => Result): Result {
    const writeAndTidy = (): Result => {
      const result = work();
      this.#database.sql('DELETE FROM activity_days WHERE bytes = 0').run();
      return result;
    };
    return this.#database.write(writeAndTidy, { durable: false });
  }
}
