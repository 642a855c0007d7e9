import { Temporal } from 'temporal-polyfill';
import { weekdays, type WorkingHours } from '../contract/working-hours.ts';
import { DAY, HOUR, MINUTE } from '../limits.ts';

// An instant is inside the hours when a clock on the wall in that zone shows a time inside a window.
// So a time that daylight saving skips never counts, and one that it repeats counts twice.
// A "wall" time below is such a reading, as milliseconds since that clock showed 1970-01-01 00:00.

interface Span {
  from: number;
  until: number;
}

interface Schedule {
  timeZone: string;
  /** For each weekday from Monday, its windows as times since its midnight. */
  windows: Span[][];
  /** Days since 1970. */
  daysOff: Set<number>;
  /** The last answer, cached with the span of time for which it holds. */
  known?: Span & { open: boolean };
}

export interface CreditDay {
  day: string;
  resetsAt: number;
}

/** No zone has ever moved its clocks by more. */
const LARGEST_SHIFT = 2 * DAY;

const schedules = new WeakMap<WorkingHours, Schedule>();
const creditDays = new Map<string, CreditDay & { startsAt: number }>();

/** Answers are cached for each `hours` object, so replace the object instead of changing it. */
export function isInsideHours(hours: WorkingHours, now: number): boolean {
  return spanAt(hours, now).open;
}

/** The first instant from `now` on that is inside the hours, or null when there is none. */
export function nextOpening(hours: WorkingHours, now: number): number | null {
  return firstInstant(hours, now, true);
}

/** The first instant from `now` on that is outside the hours, or null when there is none. */
export function nextClosing(hours: WorkingHours, now: number): number | null {
  return firstInstant(hours, now, false);
}

/** The date that credit is counted under, and the midnight that ends it. Without a zone, the computer's. */
export function creditDay(timeZone: string | undefined, now: number): CreditDay {
  if (timeZone === undefined) return computerDay(now);
  let known = creditDays.get(timeZone);
  if (!known || now < known.startsAt || now >= known.resetsAt) {
    const date = zoned(timeZone, now).toPlainDate();
    known = {
      day: date.toString(),
      startsAt: date.toZonedDateTime(timeZone).epochMilliseconds,
      resetsAt: date.add({ days: 1 }).toZonedDateTime(timeZone).epochMilliseconds,
    };
    creditDays.set(timeZone, known);
  }
  return { day: known.day, resetsAt: known.resetsAt };
}

/** Never cached, because the computer's zone changes when the person travels. */
function computerDay(now: number): CreditDay {
  const date = new Date(now);
  const day = new Date(now - date.getTimezoneOffset() * MINUTE).toISOString().slice(0, 10);
  return { day, resetsAt: new Date(date.getFullYear(), date.getMonth(), date.getDate() + 1).getTime() };
}

function firstInstant(hours: WorkingHours, now: number, open: boolean): number | null {
  const span = spanAt(hours, now);
  if (span.open === open) return now;
  return span.until === Infinity ? null : span.until;
}

function spanAt(hours: WorkingHours, now: number): Span & { open: boolean } {
  const schedule = schedules.get(hours) ?? scheduleOf(hours);
  const { known } = schedule;
  if (known && known.from <= now && now < known.until) return known;
  const open = isOpenAt(schedule, now + offsetOf(zoned(schedule.timeZone, now)));
  schedule.known = { open, from: now, until: endOfState(schedule, now, open) };
  return schedule.known;
}

function scheduleOf(hours: WorkingHours): Schedule {
  const windows = weekdays.map((weekday) =>
    hours.windows
      .filter(({ days }) => days.includes(weekday))
      .map(({ start, end }) => ({
        from: sinceMidnight(start),
        until: sinceMidnight(end) + (end < start ? DAY : 0),
      })),
  );
  const daysOff = new Set(hours.daysOff.map((date) => Date.parse(date) / DAY));
  const schedule = { timeZone: hours.timeZone, windows, daysOff };
  schedules.set(hours, schedule);
  return schedule;
}

/** Finds when the hours next open or close, allowing for changes in the zone's offset on the way. */
function endOfState(schedule: Schedule, start: number, open: boolean): number {
  for (let now = start; ;) {
    const here = zoned(schedule.timeZone, now);
    const offset = offsetOf(here);
    if (isOpenAt(schedule, now + offset) !== open) return now;
    const change = nextWallChange(schedule, now + offset, open) - offset;
    const transition = here.getTimeZoneTransition('next')?.epochMilliseconds ?? Infinity;
    if (change < transition) return change;
    // An offset change far from both ends of the span cannot affect the answer, so it is skipped.
    now = transition - start > LARGEST_SHIFT ? Math.max(transition, change - LARGEST_SHIFT) : transition;
    if (now === Infinity) return now;
  }
}

function nextWallChange(schedule: Schedule, wall: number, open: boolean): number {
  let quietDays = 0;
  for (let day = Math.floor(wall / DAY); day < Infinity;) {
    const changes = windowsTouching(schedule, day)
      .flatMap(({ from, until }) => [from, until])
      .filter((edge) => edge > wall && edge < (day + 1) * DAY && isOpenAt(schedule, edge) !== open);
    if (changes.length > 0) return Math.min(...changes);
    quietDays = schedule.daysOff.has(day) ? 0 : quietDays + 1;
    // After a whole week with no opening or closing, only a day off can cause one.
    day = quietDays > weekdays.length + 1 ? nextDayOff(schedule, day) : day + 1;
  }
  return Infinity;
}

function nextDayOff({ daysOff, windows }: Schedule, day: number): number {
  if (windows.every((spans) => spans.length === 0)) return Infinity;
  return Math.min(...[...daysOff].filter((dayOff) => dayOff > day));
}

function isOpenAt(schedule: Schedule, wall: number): boolean {
  return windowsTouching(schedule, Math.floor(wall / DAY)).some(
    ({ from, until }) => from <= wall && wall < until,
  );
}

/** The day's own windows and those of the day before, which may run past midnight. */
function windowsTouching({ windows, daysOff }: Schedule, day: number): Span[] {
  return [day - 1, day]
    .filter((startDay) => !daysOff.has(startDay))
    .flatMap((startDay) => {
      const midnight = startDay * DAY;
      const spans = windows.at(new Date(midnight).getUTCDay() - 1) ?? [];
      return spans.map(({ from, until }) => ({ from: midnight + from, until: midnight + until }));
    });
}

function sinceMidnight(time: string): number {
  return Number(time.slice(0, 2)) * HOUR + Number(time.slice(3)) * MINUTE;
}

function zoned(timeZone: string, time: number): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(Math.floor(time)).toZonedDateTimeISO(timeZone);
}

function offsetOf(time: Temporal.ZonedDateTime): number {
  return time.offsetNanoseconds / 1e6;
}
