import { DAY, HOUR, MINUTE } from '../../shared/limits.ts';

export interface Period {
  label: string;
  bucketMs: number;
  buckets: number;
  /** It begins at midnight, and its bars go on past now. */
  isToday?: boolean;
}

export const periods = {
  today: { label: 'Today', bucketMs: HOUR / 2, buckets: 48, isToday: true },
  day: { label: 'Last 24 hours', bucketMs: HOUR / 2, buckets: 48 },
  week: { label: 'Last 7 days', bucketMs: 4 * HOUR, buckets: 42 },
  month: { label: 'Last 30 days', bucketMs: DAY, buckets: 30 },
  years: { label: 'Last 2 years', bucketMs: 14 * DAY, buckets: 53 },
  decade: { label: 'Last 10 years', bucketMs: 70 * DAY, buckets: 53 },
} satisfies Record<string, Period>;

/**
 * When the period starts. It is aligned to the local clock, so it is the same from one render to the next
 * and the last bar includes now.
 */
export function startOf({ bucketMs, buckets, isToday }: Period, now: Date): string {
  if (isToday) return new Date(now.getFullYear(), now.getMonth(), now.getDate()).toISOString();
  const offset = now.getTimezoneOffset() * MINUTE;
  const current = Math.floor((now.getTime() - offset) / bucketMs) * bucketMs + offset;
  return new Date(current - (buckets - 1) * bucketMs).toISOString();
}
