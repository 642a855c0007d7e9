import { NovaError } from '../../../shared/errors.ts';
import { MINUTE, SECOND } from '../../../shared/limits.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 5 * MINUTE;

/** Doubles with each try. Random jitter keeps servers that failed together from being retried together. */
function backOff(tries: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** tries, LONGEST_DELAY_MS) * (0.8 + 0.2 * Math.random());
}

/** Runs a task on request, with a growing delay while requests keep coming soon after each run. */
export class Repeater {
  readonly #clock: Clock;
  readonly #run: () => void;
  readonly #calmMs: number;
  readonly #freeRuns: number;
  #streak = 0;
  #ranAt = -Infinity;
  #cancel: CancelTimer | undefined;

  /** The first `freeRuns` runs in a row have no delay. The count restarts after `calmMs` without a run. */
  constructor(clock: Clock, { calmMs, freeRuns }: { calmMs: number; freeRuns: number }, run: () => void) {
    this.#clock = clock;
    this.#run = run;
    this.#calmMs = calmMs;
    this.#freeRuns = freeRuns;
  }

  request(): void {
    if (this.#cancel) return;
    if (this.#clock.now() - this.#ranAt > this.#calmMs) this.#streak = 0;
    const waits = this.#streak++ - this.#freeRuns;
    if (waits < 0) this.#fire();
    else this.#cancel = this.#clock.after(backOff(waits), () => this.#fire());
  }

  reset(): void {
    this.#cancel?.();
    this.#cancel = undefined;
    this.#streak = 0;
  }

  #fire(): void {
    this.#cancel = undefined;
    this.#ranAt = this.#clock.now();
    this.#run();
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
