import type { Clock } from '../../electron/platform/clock.ts';

/** Runs like the real clock, and can also be moved. */
export class TestClock implements Clock {
  #offset = 0;
  readonly #timers = new Set<{ dueAt: number; fire: () => void; handle: NodeJS.Timeout }>();

  constructor(start?: string | number) {
    if (start !== undefined) this.set(start);
  }

  now(): number {
    return Date.now() + this.#offset;
  }

  after(delayMs: number, run: () => void): () => void {
    const cancel = () => {
      clearTimeout(timer.handle);
      this.#timers.delete(timer);
    };
    const fire = () => {
      cancel();
      run();
    };
    const delay = Math.min(Math.max(delayMs, 0), 2 ** 31 - 1);
    const timer = { dueAt: performance.now() + delay, fire, handle: setTimeout(fire, delay).unref() };
    this.#timers.add(timer);
    return cancel;
  }

  /** The date changes and timers stand still, as in sleep or when the person sets the clock. */
  set(time: string | number): void {
    this.#offset = new Date(time).getTime() - Date.now();
  }

  jump(ms: number): void {
    this.#offset += ms;
  }

  /** Time passes: the date moves, and the timers that fall due fire. */
  advance(ms: number): void {
    this.jump(ms);
    for (const timer of [...this.#timers].toSorted((a, b) => a.dueAt - b.dueAt)) {
      if (!this.#timers.has(timer)) continue;
      timer.dueAt -= ms;
      clearTimeout(timer.handle);
      const left = timer.dueAt - performance.now();
      if (left <= 0) timer.fire();
      else timer.handle = setTimeout(() => timer.fire(), left).unref();
    }
  }
}
