import type { Clock } from '../../platform/clock.ts';

interface Waiter {
  waitMs: number;
  signal: AbortSignal;
  /** Whether a rule or setting that changed during the wait lets the call go without the person. */
  isReleased: () => boolean;
}

/** Where identical calls wait together for one approval. */
export class Hold {
  readonly approvalId: string;
  readonly #clock: Clock;
  readonly #onWaitersChanged: () => void;
  /** Each waiting call, with the function that ends its wait. */
  readonly #waiters = new Map<Waiter, (mayGoOn: boolean) => void>();

  constructor(approvalId: string, clock: Clock, onWaitersChanged: () => void) {
    this.approvalId = approvalId;
    this.#clock = clock;
    this.#onWaitersChanged = onWaitersChanged;
  }

  get hasWaiters(): boolean {
    return this.#waiters.size > 0;
  }

  /** True once the call is released; false if the time ran out or the caller left. */
  wait(waiter: Waiter): Promise<boolean> {
    const { waitMs, signal } = waiter;
    if (waitMs === 0 || signal.aborted) return Promise.resolve(false);
    return new Promise((resolve) => {
      const end = (mayGoOn: boolean): void => {
        cancelTimer();
        signal.removeEventListener('abort', giveUp);
        this.#waiters.delete(waiter);
        this.#onWaitersChanged();
        resolve(mayGoOn);
      };
      const giveUp = (): void => end(false);
      const cancelTimer = this.#clock.after(waitMs, giveUp);
      signal.addEventListener('abort', giveUp);
      this.#waiters.set(waiter, end);
      this.#onWaitersChanged();
    });
  }

  /** Sends the waiting calls back through the gate. */
  release(matches: (waiter: Waiter) => boolean = () => true): void {
    for (const [waiter, end] of this.#waiters) if (matches(waiter)) end(true);
  }
}
