import { MINUTE } from '../../../shared/limits.ts';

/** Limits each connection's calls in a sliding window of one minute. */
export class RateLimiter {
  readonly #windows = new Map<string, { times: number[]; oldest: number }>();

  /** Counts a call and returns 0, or returns how long to wait and counts nothing. */
  take(connectionId: string, callsPerMinute: number, now: number): number {
    const window = this.#windows.get(connectionId) ?? { times: [], oldest: 0 };
    this.#windows.set(connectionId, window);
    // If the clock was turned back, shift the recorded times too, so that no caller waits longer than a minute.
    const ahead = (window.times.at(-1) ?? now) - now;
    if (ahead > 0) window.times = window.times.map((time) => time - ahead);
    while ((window.times[window.oldest] ?? now) <= now - MINUTE) window.oldest++;
    if (window.oldest > window.times.length / 2) {
      window.times = window.times.slice(window.oldest);
      window.oldest = 0;
    }
    if (window.times.length - window.oldest >= callsPerMinute) {
      return Math.ceil((window.times.at(-callsPerMinute) ?? now) + MINUTE - now);
    }
    window.times.push(now);
    return 0;
  }

  forget(connectionId: string): void {
    this.#windows.delete(connectionId);
  }
}
