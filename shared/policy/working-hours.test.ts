import * as fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { weekdays, workingHours, type WorkingHours } from '../contract/working-hours.ts';
import { DAY, HOUR, MINUTE } from '../limits.ts';
import { creditDay, isInsideHours, nextClosing, nextOpening } from './working-hours.ts';

const at = (iso: string) => Date.parse(iso);
const dateOf = (time: number) => new Date(time).toISOString().slice(0, 10);
const hoursIn = (
  timeZone: string,
  days: readonly string[],
  start: string,
  end: string,
  daysOff: string[] = [],
) => workingHours.parse({ timeZone, daysOff, windows: [{ days, start, end }] });

/** What a wall clock and calendar show each minute, from Intl alone: no Temporal, no offsets. */
function readClock(timeZone: string, from: number, minutes: number) {
  const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  const weekdayOf = (date: string) => weekdays[(new Date(date).getUTCDay() + 6) % 7]!;
  return Array.from({ length: minutes }, (_, minute) => {
    const now = from + minute * MINUTE;
    const [date, time] = format.format(now).split(' ') as [string, string];
    const dateBefore = dateOf(at(date) - DAY);
    return { now, date, time, dateBefore, weekday: weekdayOf(date), weekdayBefore: weekdayOf(dateBefore) };
  });
}

function bruteForce({ windows, daysOff }: WorkingHours, clock: ReturnType<typeof readClock>[number]) {
  return windows.some(({ days, start, end }) => {
    const today = days.includes(clock.weekday) && !daysOff.includes(clock.date);
    if (start < end) return today && start <= clock.time && clock.time < end;
    const yesterday = days.includes(clock.weekdayBefore) && !daysOff.includes(clock.dateBefore);
    return (today && start <= clock.time) || (yesterday && clock.time < end);
  });
}

const clockChanges = [
  ['Europe/Berlin', '2026-03-29'],
  ['Europe/Berlin', '2026-10-25'],
  ['America/New_York', '2026-11-01'],
  // Half an hour each way.
  ['Australia/Lord_Howe', '2026-04-05'],
  ['Australia/Lord_Howe', '2026-10-04'],
  // At midnight: one day has two last hours, another no first.
  ['America/Santiago', '2026-04-05'],
  ['America/Santiago', '2026-09-06'],
  ['America/Havana', '2026-11-01'],
  // A quarter-hour offset, and the night it was adopted.
  ['Asia/Kathmandu', '2026-06-01'],
  ['Asia/Kathmandu', '1986-01-01'],
  // Two changes five weeks apart.
  ['Africa/Casablanca', '2025-02-23'],
  ['Africa/Casablanca', '2025-04-06'],
  // A whole day left out.
  ['Pacific/Apia', '2011-12-30'],
] as const;

const timeOfDay = fc.oneof(
  fc.constantFrom(
    '00:00',
    '00:10',
    '00:30',
    '01:30',
    '01:45',
    '02:00',
    '02:15',
    '02:30',
    '03:00',
    '23:00',
    '23:30',
  ),
  fc.nat(1439).map((minute) => new Date(minute * MINUTE).toISOString().slice(11, 16)),
);
const anyWindow = fc
  .record({
    days: fc.oneof(fc.constant([...weekdays]), fc.subarray([...weekdays], { minLength: 1 })),
    start: timeOfDay,
    end: fc.oneof({ arbitrary: timeOfDay, weight: 4 }, fc.constant('24:00')),
  })
  .filter(({ start, end }) => start !== end);

describe.each(clockChanges)('in %s around %s', (timeZone, date) => {
  const clock = readClock(timeZone, at(date) - 3 * DAY, 7 * 24 * 60);

  test('hours agree with a minute-by-minute reading of the wall clock, in any order', async () => {
    const anyHours = fc.record({
      windows: fc.array(anyWindow, { minLength: 1, maxLength: 3 }),
      daysOff: fc.subarray([-2, -1, 0, 1].map((days) => dateOf(at(date) + days * DAY))),
    });
    const anyJumps = fc.array(fc.nat(clock.length - 1), { minLength: 30, maxLength: 30 });
    const agrees = fc.property(anyHours, anyJumps, (fields, jumps) => {
      const hours = workingHours.parse({ timeZone, ...fields });
      const inside = clock.map((reading) => bruteForce(hours, reading));
      expect(clock.filter(({ now }, minute) => isInsideHours(hours, now) !== inside[minute])).toEqual([]);
      for (const minute of jumps) {
        const now = clock[minute]!.now + 59_999;
        const change = clock[inside.indexOf(!inside[minute], minute)]?.now;
        const reported = (inside[minute] ? nextClosing : nextOpening)(hours, now);
        expect(isInsideHours(hours, now)).toBe(inside[minute]);
        if (change) expect(reported).toBe(change);
        else expect(reported ?? Infinity).toBeGreaterThan(clock.at(-1)!.now);
      }
    });
    await fc.assert(agrees, { seed: 6682, numRuns: 25 });
  });

  test('credit returns when the date changes', () => {
    const samples = clock.slice(0, -2 * 24 * 60).filter((_, minute) => minute % 15 === 0);
    for (const { now, date: day } of [...samples, ...samples.toReversed()]) {
      const resetsAt = clock.find((reading) => reading.date > day)!.now;
      expect(creditDay(timeZone, now)).toEqual({ day, resetsAt });
    }
  });
});

test('the start is inside and the end is not', () => {
  const hours = hoursIn('Europe/Berlin', ['mon'], '09:00', '17:30');
  const [start, end] = [at('2026-12-21T08:00Z'), at('2026-12-21T16:30Z')];
  expect([start - 1, start, end - 1, end].map((now) => isInsideHours(hours, now))).toEqual([
    false,
    true,
    true,
    false,
  ]);
  expect(nextOpening(hours, start + 5)).toBe(start + 5);
  expect(nextOpening(hours, end)).toBe(start + 7 * DAY);
});

test('a night belongs to the day it starts, days off included', () => {
  const hours = hoursIn('UTC', ['thu', 'fri'], '22:00', '06:00', ['2026-12-25']);
  expect(isInsideHours(hours, at('2026-12-25T05:59Z'))).toBe(true);
  expect(isInsideHours(hours, at('2026-12-26T01:00Z'))).toBe(false);
});

test('a window that daylight saving skips opens a week later, and a repeated one opens twice', () => {
  const hours = hoursIn('Europe/Berlin', ['sun'], '02:00', '02:30');
  expect(nextOpening(hours, at('2026-03-28T12:00Z'))).toBe(at('2026-04-05T00:00Z'));
  expect(nextOpening(hours, at('2026-10-25T00:45Z'))).toBe(at('2026-10-25T01:00Z'));
});

test('the next opening is found beyond decades of days off', () => {
  const mondays = Array.from({ length: 2000 }, (_, week) => dateOf(at('2026-01-05') + week * 7 * DAY));
  const hours = hoursIn('Asia/Kathmandu', ['mon'], '09:00', '10:00', mondays);
  expect(nextOpening(hours, at('2026-01-01'))).toBe(at('2026-01-05T09:00+05:45') + 2000 * 7 * DAY);
  expect(
    nextOpening(hoursIn('Europe/Berlin', ['mon'], '09:00', '10:00', mondays.slice(0, 30)), at('2026-01-01')),
  ).toBe(at('2026-08-03T09:00+02:00'));
});

test('hours without windows never open, and round-the-clock hours close only for a day off', () => {
  const now = at('2026-03-28T12:00Z');
  const never = workingHours.parse({ timeZone: 'Europe/Berlin', windows: [], daysOff: ['2027-01-01'] });
  expect(nextOpening(never, now)).toBeNull();
  expect(nextClosing(hoursIn('Europe/Berlin', weekdays, '00:00', '24:00'), now)).toBeNull();
  const withDayOff = hoursIn('Europe/Berlin', weekdays, '00:00', '24:00', ['2020-01-01', '9999-01-01']);
  expect(nextClosing(withDayOff, now)).toBe(at('9999-01-01') - HOUR);
});

describe('without a zone of its own', () => {
  afterEach(() => void vi.unstubAllEnvs());

  test("credit follows the computer's zone when it changes", () => {
    const now = at('2026-09-05T20:00Z');
    vi.stubEnv('TZ', 'America/Santiago');
    expect(creditDay(undefined, now)).toEqual({ day: '2026-09-05', resetsAt: at('2026-09-06T01:00-03:00') });
    vi.stubEnv('TZ', 'Asia/Kathmandu');
    expect(creditDay(undefined, now)).toEqual({ day: '2026-09-06', resetsAt: at('2026-09-07T00:00+05:45') });
  });
});
