import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { workingHours, type HoursWindow } from '../../shared/contract/working-hours.ts';
import { isInsideHours } from '../../shared/policy/working-hours.ts';
import { paint, weekOf } from './week.ts';

const MONDAY = Date.UTC(2026, 0, 5);
const sorted = (max: number) =>
  fc
    .array(fc.nat(max), { minLength: 2, maxLength: 2 })
    .map((pair) => pair.toSorted((a, b) => a - b) as [number, number]);
const stroke = fc.tuple(sorted(6), sorted(11), fc.boolean()).map(([[firstDay, lastDay], [from, to], on]) => ({
  firstDay,
  lastDay,
  start: from * 120,
  end: (to + 1) * 120,
  on,
}));

test('whatever is drawn is valid, and the gate opens at exactly the drawn times', async () => {
  await fc.assert(
    fc.property(fc.array(stroke, { maxLength: 6 }), (strokes) => {
      const hours = workingHours.parse({
        timeZone: 'UTC',
        windows: strokes.reduce<HoursWindow[]>(paint, []),
      });
      const week = weekOf(hours.windows);
      for (let at = 0; at < week.length; at += 120) {
        const [day, minute] = [Math.floor(at / 1440), at % 1440];
        const last = strokes.findLast(
          ({ firstDay, lastDay, start, end }) =>
            day >= firstDay && day <= lastDay && minute >= start && minute < end,
        );
        expect([isInsideHours(hours, MONDAY + at * 60_000), week[at] === 1]).toEqual([
          last?.on ?? false,
          last?.on ?? false,
        ]);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a stroke keeps the exact minutes and the overnight windows that it does not touch', () => {
  const windows: HoursWindow[] = [
    { days: ['mon'], start: '08:47', end: '12:03' },
    { days: ['sun'], start: '22:00', end: '06:00' },
  ];
  const painted = paint(windows, { firstDay: 2, lastDay: 2, start: 0, end: 1440, on: true });
  expect(painted).toEqual([windows[0], { days: ['wed'], start: '00:00', end: '24:00' }, windows[1]]);
});
