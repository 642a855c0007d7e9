import { limits } from '../../../shared/limits.ts';
import * as refuse from '../call/refusals.ts';

/** Limits how many calls each connection runs at once. */
export class CallsInFlight {
  readonly #counts = new Map<string, number>();

  async during<Result>(connectionId: string, work: () => Promise<Result>): Promise<Result> {
    const count = this.#counts.get(connectionId) ?? 0;
    if (count >= limits.callsInFlight) throw refuse.tooManyAtOnce();
    this.#counts.set(connectionId, count + 1);
    try {
      return await work();
    } finally {
      this.#counts.set(connectionId, (this.#counts.get(connectionId) ?? 1) - 1);
    }
  }
}
