import { DAY, HOUR } from '../../shared/limits.ts';
import type { Database } from './database.ts';

/** A longer step of the date, either way, is a leap: the person was away, or else the clock is wrong. */
const LONGEST_STEP = 7 * DAY;
/** A leap is believed once the clock has gone on from there for this long. */
const DOUBTED_FOR = 3 * DAY;
/** Only a leap up to this long is borne out by another, as when Nova is started once a month. */
const USUAL_ABSENCE = 90 * DAY;

interface Dates {
  /** The latest reading of the clock that was believed. */
  believed: number;
  /** The first reading after a leap that is still in doubt. */
  leaptTo: number | null;
}

function afterReading({ believed, leaptTo }: Dates, now: number): Dates {
  if (Math.abs(now - believed) <= LONGEST_STEP) return { believed: now, leaptTo: null };
  if (leaptTo === null || now < leaptTo) return { believed, leaptTo: now };
  if (now - leaptTo < DOUBTED_FOR) return { believed, leaptTo };
  const isSecondLeap = now - leaptTo > LONGEST_STEP;
  if (isSecondLeap && Math.abs(leaptTo - believed) > USUAL_ABSENCE) return { believed, leaptTo: now };
  // The leap has held. The step from there may be a leap of its own.
  return afterReading({ believed: leaptTo, leaptTo: null }, now);
}

/** Remembers the date across restarts, so that a clock that is wrong for a while makes nothing look old. */
export class Calendar {
  readonly #database: Database;
  #dates: Dates;

  constructor(database: Database, now: number) {
    this.#database = database;
    const stored = database.sql<Dates>('SELECT believed, leapt_to AS leaptTo FROM calendar').get();
    this.#dates = stored ?? { believed: this.#lastKnownDate() ?? now, leaptTo: null };
    this.check(now);
  }

  /** Takes a reading of the clock, and returns it as `withoutDoubt` does. */
  check(now: number): number {
    const earlier = this.#dates;
    this.#dates = afterReading(earlier, now);
    this.#database.tryWrite(() => this.#save(earlier));
    return this.withoutDoubt(now);
  }

  /** The time less a leap forward that was in doubt at the last check. Ages are counted up to this. */
  withoutDoubt(now: number): number {
    const { believed, leaptTo } = this.#dates;
    return now - Math.max((leaptTo ?? believed) - believed, 0);
  }

  /** Whether only a clock that was wrong can have given this time. */
  isFarAhead(time: number): boolean {
    const { believed, leaptTo } = this.#dates;
    return time > Math.max(believed, leaptTo ?? believed) + LONGEST_STEP;
  }

  #save(earlier: Dates): void {
    this.#database
      .sql(
        `INSERT INTO calendar VALUES (1, round(@believed), round(@leaptTo), 0)
         ON CONFLICT DO UPDATE SET believed = excluded.believed, leapt_to = excluded.leapt_to`,
      )
      .run(this.#dates);
    if (this.#dates.leaptTo === null)
      this.#keepFutureRowsFrom(Math.max(this.#dates.believed, earlier.believed));
  }

  /**
   * Rows that were logged while the clock was ahead would otherwise stay until their date comes. Each row is looked at
   * only once, so that a clock that stays behind for days cannot make the whole log old.
   */
  #keepFutureRowsFrom(time: number): void {
    this.#database
      .sql(
        `UPDATE activity INDEXED BY activity_by_time SET kept_from = round(?)
         WHERE created_at > ? AND id > (SELECT last_row FROM calendar)`,
      )
      .run(time, time + HOUR);
    this.#database.sql('UPDATE calendar SET last_row = (SELECT ifnull(max(id), 0) FROM activity)').run();
  }

  /** For a database from before the calendar. */
  #lastKnownDate(): number | null | undefined {
    return this.#database
      .sql<{ time: number | null }>(
        `SELECT coalesce((SELECT created_at FROM activity ORDER BY id DESC LIMIT 1),
           (SELECT max(body ->> 'createdAt') FROM workspaces)) AS time`,
      )
      .get()?.time;
  }
}
