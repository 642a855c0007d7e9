import { weekdays, type HoursWindow, type Weekday } from '../../shared/contract/working-hours.ts';

export const DAY_MINUTES = 24 * 60;
const WEEK_MINUTES = 7 * DAY_MINUTES;

/** Minutes of one day, from `start` up to but not including `end`. */
interface Span {
  start: number;
  end: number;
}

/** A rectangle dragged over the grid. Days count from Monday as 0. */
export interface Stroke extends Span {
  firstDay: number;
  lastDay: number;
  on: boolean;
}

function minutesOf(time: string): number {
  return Number(time.slice(0, 2)) * 60 + Number(time.slice(3));
}

function timeOf(minutes: number): string {
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, '0')).join(':');
}

/** One entry for each minute of the week: 1 inside the hours, else 0. */
export function weekOf(windows: HoursWindow[]): Uint8Array {
  const week = new Uint8Array(WEEK_MINUTES);
  for (const window of windows) {
    const start = minutesOf(window.start);
    const end = minutesOf(window.end);
    const length = end < start ? end + DAY_MINUTES - start : end - start;
    for (const day of window.days) {
      const from = weekdays.indexOf(day) * DAY_MINUTES + start;
      week.fill(1, from, from + length);
      // Sunday night runs into Monday.
      week.fill(1, 0, Math.max(0, from + length - WEEK_MINUTES));
    }
  }
  return week;
}

export function spansOf(week: Uint8Array, day: number): Span[] {
  const minutes = week.subarray(day * DAY_MINUTES, (day + 1) * DAY_MINUTES);
  const spans: Span[] = [];
  for (let start = minutes.indexOf(1); start >= 0;) {
    const stop = minutes.indexOf(0, start);
    const end = stop < 0 ? DAY_MINUTES : stop;
    spans.push({ start, end });
    start = minutes.indexOf(1, end);
  }
  return spans;
}

/** An evening that runs on into the next morning becomes one overnight window, so that a day off removes both. */
function windowsOf(week: Uint8Array): HoursWindow[] {
  const days = weekdays.map((_, day) => spansOf(week, day));
  for (const [day, spans] of days.entries()) {
    const evening = spans.at(-1);
    const tomorrow = days[(day + 1) % 7] ?? [];
    const morning = tomorrow[0];
    if (evening?.end !== DAY_MINUTES || morning?.start !== 0 || morning.end >= evening.start) continue;
    evening.end = morning.end;
    tomorrow.shift();
  }
  const byTimes = new Map<string, HoursWindow>();
  for (const [index, day] of weekdays.entries()) {
    for (const span of days[index] ?? []) {
      const [start, end] = [timeOf(span.start), timeOf(span.end)];
      byTimes.set(start + end, { start, end, days: [...(byTimes.get(start + end)?.days ?? []), day] });
    }
  }
  return [...byTimes.values()];
}

export function paint(windows: HoursWindow[], { firstDay, lastDay, start, end, on }: Stroke): HoursWindow[] {
  const week = weekOf(windows);
  for (let day = firstDay; day <= lastDay; day++)
    week.fill(on ? 1 : 0, day * DAY_MINUTES + start, day * DAY_MINUTES + end);
  return windowsOf(week);
}

export const dayNames: Record<Weekday, string> = {
  mon: 'Monday',
  tue: 'Tuesday',
  wed: 'Wednesday',
  thu: 'Thursday',
  fri: 'Friday',
  sat: 'Saturday',
  sun: 'Sunday',
};
