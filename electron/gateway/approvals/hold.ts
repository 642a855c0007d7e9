import type { Clock } from '../../platform/clock.ts';
import type { SentCall } from '../gate/dispatcher.ts';

/** Where identical calls wait together for one approval. */
export class Hold {
  readonly approvalId: string;
  /** Set by the first of them to go; the others share it. */
  sent: SentCall | undefined;
  readonly #sleepers = new Set<(decided: boolean) => void>();
  readonly #onWaitersChanged: () => void;
  #decided = false;

  constructor(approvalId: string, onWaitersChanged: () => void) {
    this.approvalId = approvalId;
    this.#onWaitersChanged = onWaitersChanged;
  }

  get hasWaiters(): boolean {
    return this.#sleepers.size > 0;
  }

  /** True if the request was decided or closed; false if the time ran out or the caller left. */
  wait(clock: Clock, waitMs: number, signal: AbortSignal): Promise<boolean> {
    if (this.#decided || waitMs === 0 || signal.aborted) return Promise.resolve(this.#decided);
    return new Promise((resolve) => {
      const wake = (decided: boolean): void => {
        cancelTimer();
        signal.removeEventListener('abort', giveUp);
        this.#sleepers.delete(wake);
        this.#onWaitersChanged();
        resolve(decided);
      };
      const giveUp = (): void => wake(false);
      const cancelTimer = clock.after(waitMs, giveUp);
      signal.addEventListener('abort', giveUp);
      this.#sleepers.add(wake);
      this.#onWaitersChanged();
    });
  }

  release(): void {
    this.#decided = true;
    for (const wake of this.#sleepers) wake(true);
  }
}
