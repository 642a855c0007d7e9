import { NovaError } from '../../../shared/errors.ts';
import { MINUTE, SECOND } from '../../../shared/limits.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 5 * MINUTE;

/** Doubles with each try. Random jitter keeps servers that failed together from being retried together. */
function backOff(tries: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** tries, LONGEST_DELAY_MS) * (0.8 + 0.2 * Math.random());
}

/** Runs a task on request, when its pace allows. Requests that come while one waits are merged with it. */
export class Repeater {
  readonly #clock: Clock;
  readonly #pace: Pace;
  readonly #run: () => void;
  #cancel: CancelTimer | undefined;

  constructor(clock: Clock, pace: Pace, run: () => void) {
    this.#clock = clock;
    this.#pace = pace;
    this.#run = run;
  }

  request(): void {
    if (this.#cancel) return;
    const delayMs = this.#pace.nextDelayMs();
    if (delayMs <= 0) return this.#run();
    this.#cancel = this.#clock.after(delayMs, () => {
      this.#cancel = undefined;
      this.#run();
    });
  }

  cancel(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}

interface Pace {
  /** Books the next run, and says how long it has to wait. */
  nextDelayMs(): number;
}

/** A delay that grows with each run, and starts again after a minute without one. */
export class BackOff implements Pace {
  readonly #clock: Clock;
  #streak = 0;
  #runsAt = -Infinity;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  nextDelayMs(): number {
    const now = this.#clock.now();
    if (now - this.#runsAt > MINUTE) this.reset();
    const delayMs = backOff(this.#streak++);
    this.#runsAt = now + delayMs;
    return delayMs;
  }

  reset(): void {
    this.#streak = 0;
  }
}

const BURST_RUNS = 10;
const LEAST_GAP_MS = 2 * SECOND;
const SHARE_OF_TIME = 0.1;

/** Allows a burst of quick runs, then one every two seconds. Slow ones get a tenth of the time. */
export class TimeBudget implements Pace {
  readonly #clock: Clock;
  /** When everything that was booked will have been paid for. */
  #paidAt = -Infinity;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  nextDelayMs(): number {
    return this.#book(LEAST_GAP_MS) - BURST_RUNS * LEAST_GAP_MS;
  }

  /** Charges for a run that took longer than its booking covers. */
  noteWork(durationMs: number): void {
    this.#book(Math.max(durationMs / SHARE_OF_TIME - LEAST_GAP_MS, 0));
  }

  /** Returns the debt. It is capped, so that a clock that was set back does not stop the runs for good. */
  #book(costMs: number): number {
    const now = this.#clock.now();
    const debtMs = Math.min(Math.max(this.#paidAt - now, 0) + costMs, LONGEST_DELAY_MS);
    this.#paidAt = now + debtMs;
    return debtMs;
  }
}

/** A circuit breaker. After repeated failures, calls get the latest error for a while without a new attempt. */
export class Breaker {
  readonly #clock: Clock;
  #failures = 0;
  #open: { error: NovaError; since: number; forMs: number } | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get error(): NovaError | undefined {
    if (!this.#open) return undefined;
    const { error, since, forMs } = this.#open;
    const waitMs = Math.ceil(forMs - Math.abs(this.#clock.now() - since));
    return waitMs > 0
      ? new NovaError(error.code, error.message, { ...error.detail, retry_after_ms: waitMs })
      : undefined;
  }

  /** Records a failure. Calls are blocked only from the second one, since a single failure may be chance. */
  trip(error: NovaError): void {
    if (++this.#failures < 2) return;
    const forMs =
      error.code === 'upstream_auth_required'
        ? LONGEST_DELAY_MS
        : Math.min(backOff(this.#failures), 30 * SECOND);
    this.#open = { error, since: this.#clock.now(), forMs };
  }

  reset(): void {
    this.#failures = 0;
    this.#open = undefined;
  }
}

const STAGGER_MS = 25;

/** Spreads background work out, so that a hundred servers connecting at once do not crowd out a call. */
export class Stagger {
  readonly #waiting: (() => void)[] = [];
  #isRunning = false;

  add(task: () => void): void {
    this.#waiting.push(task);
    if (!this.#isRunning) this.#nextAfter(0);
  }

  clear(): void {
    this.#waiting.length = 0;
  }

  #nextAfter(delayMs: number): void {
    this.#isRunning = true;
    setTimeout(() => {
      const task = this.#waiting.shift();
      if (task) this.#nextAfter(STAGGER_MS);
      else this.#isRunning = false;
      task?.();
    }, delayMs).unref();
  }
}
