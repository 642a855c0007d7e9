import { z } from 'zod';

export const weekdays = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
export type Weekday = (typeof weekdays)[number];

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const hoursWindow = z
  .strictObject({
    days: z.array(z.enum(weekdays)).min(1).max(7),
    start: z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'must be a time from 00:00 to 23:59'),
    end: z.string().regex(/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/, 'must be a time from 00:00 to 24:00'),
  })
  .refine(({ start, end }) => start !== end, {
    path: ['end'],
    message: 'must differ from start; a whole day is 00:00 to 24:00',
  });
export type HoursWindow = z.infer<typeof hoursWindow>;

export const workingHours = z.strictObject({
  timeZone: z.string().refine(isTimeZone, 'must be an IANA time zone, such as Europe/Berlin'),
  outside: z.enum(['refuse', 'reads-only', 'ask']).default('refuse'),
  daysOff: z.array(z.iso.date()).max(2000).default([]),
  windows: z.array(hoursWindow).max(200),
});
export type WorkingHours = z.infer<typeof workingHours>;
