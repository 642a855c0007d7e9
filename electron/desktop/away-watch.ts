import { MINUTE, SECOND } from '../../shared/limits.ts';
import type { CancelTimer, Clock } from '../platform/clock.ts';

const IDLE_MS = 10 * MINUTE;
/** A return should be noticed sooner than a departure. */
const LOOK_EVERY_MS = { present: 20 * SECOND, gone: 3 * SECOND };

interface Needs {
  clock: Clock;
  /** What the system says now. */
  look: () => { idleMs: number; isLocked: boolean };
  setAway: (away: boolean) => void;
}

/**
 * Sets `away` when the person leaves or comes back, and at no other time. So a choice made in the tray stands until
 * they have really left and returned.
 */
export class AwayWatch {
  readonly #needs: Needs;
  readonly #startedAt: number;
  #goneSince: number | undefined;
  #cancelTimer: CancelTimer | undefined;

  constructor(needs: Needs, isAway: boolean) {
    this.#needs = needs;
    this.#startedAt = needs.clock.now();
    this.#goneSince = isAway ? this.#startedAt : undefined;
    this.#lookLater();
  }

  /** The screen was locked, or the computer is going to sleep. */
  left(): void {
    this.#goneSince = this.#needs.clock.now();
    this.#needs.setAway(true);
    this.#lookLater();
  }

  returned(): void {
    this.#goneSince = undefined;
    this.#needs.setAway(false);
    this.#lookLater();
  }

  stop(): void {
    this.#cancelTimer?.();
  }

  #lookLater(): void {
    this.stop();
    this.#cancelTimer = this.#needs.clock.after(
      LOOK_EVERY_MS[this.#goneSince === undefined ? 'present' : 'gone'],
      () => this.#look(),
    );
  }

  #look(): void {
    const now = this.#needs.clock.now();
    const { idleMs, isLocked } = this.#needs.look();
    if (this.#goneSince === undefined) {
      if (isLocked || Math.min(idleMs, now - this.#startedAt) >= IDLE_MS) return this.left();
    } else {
      // The system counts whole seconds.
      const wasUsedSince = idleMs + SECOND < Math.min(Math.abs(now - this.#goneSince), IDLE_MS);
      if (!isLocked && wasUsedSince) return this.returned();
    }
    this.#lookLater();
  }
}
