import type { CancelTimer, Clock } from '../platform/clock.ts';

export interface Pace {
  /** The wait before the first run, in which a burst gathers. */
  afterMs: number;
  /** The shortest time between two runs. */
  everyMs: number;
}

type Work = () => unknown;

/** Keeps work to a pace, however often it is asked for. Of the work that waits under one key, only the latest runs. */
export class Pacer {
  readonly #clock: Clock;
  readonly #pace: Pace;
  readonly #turns = new Map<string, { work: Work | undefined; cancel: CancelTimer }>();

  constructor(clock: Clock, pace: Pace) {
    this.#clock = clock;
    this.#pace = pace;
  }

  run(work: Work, key = ''): void {
    const turn = this.#turns.get(key);
    if (turn) turn.work = work;
    else this.#wait(key, this.#pace.afterMs, work);
  }

  cancel(): void {
    for (const { cancel } of this.#turns.values()) cancel();
    this.#turns.clear();
  }

  #wait(key: string, delayMs: number, work?: Work): void {
    this.#turns.set(key, { work, cancel: this.#clock.after(delayMs, () => this.#takeTurn(key)) });
  }

  #takeTurn(key: string): void {
    const work = this.#turns.get(key)?.work;
    this.#turns.delete(key);
    if (!work) return;
    this.#wait(key, this.#pace.everyMs);
    work();
  }
}
