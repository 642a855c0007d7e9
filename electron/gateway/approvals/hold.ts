import type { Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import type { ClientSession } from '../call/client-session.ts';

interface Waiter {
  waitMs: number;
  signal: AbortSignal;
  /** Whether a rule or setting that changed during the wait lets the call go without the person. */
  isReleased: () => boolean;
}

/** Where identical calls wait together for one approval. */
export class Hold {
  readonly approvalId: string;
  /** The session that asked last. Its process gets the call if the person runs it. */
  clientSession: ClientSession | undefined;
  /** The person chose to send the call now, so closed hours do not stop the calls that were waiting here. */
  isPersonActing = false;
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

/** The hold of each open approval that a call has come for since Nova started. */
export class Holds {
  readonly #clock: Clock;
  readonly #events: Events;
  readonly #holds = new Map<string, Hold>();

  constructor({ clock, events }: { clock: Clock; events: Events }) {
    this.#clock = clock;
    this.#events = events;
  }

  find(approvalId: string): Hold | undefined {
    return this.#holds.get(approvalId);
  }

  on(approvalId: string): Hold {
    const announce = (): void => void this.#events.emit('changed', 'approvals');
    return this.keep(this.find(approvalId) ?? new Hold(approvalId, this.#clock, announce));
  }

  keep(hold: Hold): Hold {
    this.#holds.set(hold.approvalId, hold);
    return hold;
  }

  drop(approvalId: string): void {
    this.#holds.delete(approvalId);
  }

  hasWaiters(approvalId: string): boolean {
    return this.find(approvalId)?.hasWaiters ?? false;
  }

  /** The session that asked, while it lasts. */
  sessionOf(approvalId: string): ClientSession | undefined {
    const session = this.find(approvalId)?.clientSession;
    return session?.hasEnded ? undefined : session;
  }

  /** Sends on the held calls that no longer need the person's yes. */
  releaseAllowed(): void {
    for (const hold of this.#holds.values()) hold.release(({ isReleased }) => isReleased());
  }
}
