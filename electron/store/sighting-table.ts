import type { Database } from './database.ts';

/** Roughly what a row and its index entry take besides their texts. */
const ROW_BYTES = 90;
/** How much is added between two checks of the table's size. */
const CHECK_EVERY_BYTES = 1_000_000;
/** Of the things that share an id such as 1, only the latest are kept. */
const MOST_NAMESAKES = 50;
const TRIMMED_TO = 0.95;
const REMOVED_AT_ONCE = 2000;

/** Where an id means one thing: one source at one address, and for some servers one process. */
export interface SightingScope {
  sourceId: string;
  /** A hash, short enough to repeat in every row. */
  key: number;
}

export interface StoredSighting {
  id: string;
  /** Tells apart the things that have the same id. */
  variant: string;
  seenAt: number;
  body: string;
}

const COLUMNS = 'id, variant, seen_at AS seenAt, body';

/** What results have shown, by id. The order of the rows is the order in which they were last seen. */
export class SightingTable {
  readonly #database: Database;
  #addedBytes = CHECK_EVERY_BYTES;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Newest first. SQLite takes longer to set up a sort than to find these few rows. */
  find({ key }: SightingScope, id: string): StoredSighting[] {
    return this.#database
      .sql<StoredSighting & { place: number }>(
        `SELECT rowid AS place, ${COLUMNS} FROM sightings WHERE scope = ? AND id = ?`,
      )
      .all(key, id)
      .toSorted((one, other) => other.place - one.place);
  }

  get({ key }: SightingScope, id: string, variant: string): StoredSighting | undefined {
    return this.#database
      .sql<StoredSighting>(`SELECT ${COLUMNS} FROM sightings WHERE scope = ? AND id = ? AND variant = ?`)
      .get(key, id, variant);
  }

  put({ sourceId, key }: SightingScope, { id, variant, seenAt, body }: StoredSighting): void {
    const bytes = ROW_BYTES + 2 * (id.length + variant.length) + Buffer.byteLength(body);
    this.#addedBytes += bytes;
    this.#database
      .sql('INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?)')
      .run(sourceId, key, id, variant, Math.round(seenAt), bytes, body);
    const namesakes = 'FROM sightings WHERE scope = ? AND id = ?';
    const { count = 0, oldest } =
      this.#database
        .sql<{ count: number; oldest: number }>(`SELECT count(*) AS count, min(rowid) AS oldest ${namesakes}`)
        .get(key, id) ?? {};
    if (count > MOST_NAMESAKES) this.#database.sql('DELETE FROM sightings WHERE rowid = ?').run(oldest);
  }

  drop({ key }: SightingScope, id: string, variant: string): void {
    this.#database
      .sql('DELETE FROM sightings WHERE scope = ? AND id = ? AND variant = ?')
      .run(key, id, variant);
  }

  dropVariant({ key }: SightingScope, variant: string): void {
    this.#database.sql('DELETE FROM sightings WHERE scope = ? AND variant = ?').run(key, variant);
  }

  dropSource(sourceId: string): void {
    this.#database.sql('DELETE FROM sightings WHERE source_id = ?').run(sourceId);
  }

  dropOlderThan(time: number): void {
    this.#database.sql('DELETE FROM sightings WHERE seen_at < ?').run(time);
  }

  /** The source that holds the most loses its oldest, so that a flood crowds out only its own. */
  *keepWithin(mostBytes: number): Generator<void> {
    if (this.#addedBytes < CHECK_EVERY_BYTES) return;
    this.#addedBytes = 0;
    // Rows of some sizes leave much of each page empty, so it is the pages that count.
    const pages = "SELECT total(pgsize) AS bytes FROM dbstat('main', 1) WHERE name = ?";
    const bytesOf = (name: string): number =>
      this.#database.sql<{ bytes: number }>(pages).get(name)?.bytes ?? 0;
    const keptShare = mostBytes / (bytesOf('sightings') + bytesOf('sightings_by_id'));
    if (keptShare >= 1) return;
    yield;
    const sizes = this.#database
      .sql<{ sourceId: string; bytes: number }>(
        'SELECT source_id AS sourceId, sum(bytes) AS bytes FROM sightings GROUP BY source_id',
      )
      .all();
    const dropOldest = this.#database.sql<{ bytes: number }>(
      `DELETE FROM sightings WHERE rowid IN (SELECT rowid FROM (
         SELECT rowid, sum(bytes) OVER (ORDER BY rowid) - bytes AS earlier
         FROM (SELECT rowid, bytes FROM sightings WHERE source_id = ? ORDER BY rowid LIMIT ${REMOVED_AT_ONCE})
       ) WHERE earlier < ?) RETURNING bytes`,
    );
    const total = (rows: { bytes: number }[]): number => rows.reduce((sum, { bytes }) => sum + bytes, 0);
    const target = total(sizes) * keptShare * TRIMMED_TO;
    for (let excess; (excess = total(sizes) - target) > 0;) {
      const largest = sizes.reduce((one, other) => (other.bytes > one.bytes ? other : one));
      largest.bytes -= total(dropOldest.all(largest.sourceId, excess)) || largest.bytes;
      yield;
    }
  }
}
