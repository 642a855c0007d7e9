export type CancelTimer = () => void;

export interface Clock {
  /** Wall-clock time in milliseconds. It may jump either way, as after sleep or a change of the date. */
  now(): number;
  /** Runs once after a delay. A pending timer does not keep the process alive. */
  after(delayMs: number, run: () => void): CancelTimer;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(delayMs, run) {
    const timer = setTimeout(run, Math.min(Math.max(delayMs, 0), LONGEST_TIMER_MS)).unref();
    return () => clearTimeout(timer);
  },
};

export function isoTime(time: number): string;
export function isoTime(time: number | null): string | null;
export function isoTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}
