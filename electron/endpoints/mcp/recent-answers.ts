import type { RequestId } from '@modelcontextprotocol/server';
import { SECOND } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import type { ReportDelivery } from '../backlog.ts';

const KEPT = 8;
const KEPT_FOR_MS = 2 * SECOND;

/**
 * A session's latest answers. A client's cancellation can cross an answer on the way. The client then drops that
 * answer, so it counts as undelivered.
 */
export class RecentAnswers {
  readonly #clock: Clock;
  #answers: { id: RequestId; at: number; report: ReportDelivery }[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add(id: RequestId, report: ReportDelivery): void {
    if (this.#answers.length === 0) this.#forgetLater();
    if (this.#answers.push({ id, at: this.#clock.now(), report }) > KEPT) this.#answers.shift();
  }

  cancelled(id: unknown): void {
    const answer = this.#answers.findLast((it) => it.id === id);
    if (answer && this.#isFresh(answer.at)) answer.report(false);
  }

  #isFresh(at: number): boolean {
    return Math.abs(this.#clock.now() - at) < KEPT_FOR_MS;
  }

  /** A report holds on to its call's arguments. */
  #forgetLater(): void {
    this.#clock.after(KEPT_FOR_MS, () => {
      this.#answers = this.#answers.filter(({ at }) => this.#isFresh(at));
      if (this.#answers.length > 0) this.#forgetLater();
    });
  }
}
