import { creditDay } from '../../../shared/policy/working-hours.ts';
import type { Clock } from '../../platform/clock.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';

interface Needs {
  store: Store;
  clock: Clock;
}

export interface Balance {
  left: number;
  day: string;
  resetsAt: number;
}

export class Credits {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Undefined where the connection has no daily limit. */
  balance({ id, dailyCredits, workingHours }: ConnectionRecord): Balance | undefined {
    if (dailyCredits === null) return undefined;
    const { day, resetsAt } = creditDay(workingHours?.timeZone, this.#needs.clock.now());
    const left = Number((dailyCredits - this.#needs.store.credits.spent(id, day)).toFixed(6));
    return { left: Math.max(left, 0), day, resetsAt };
  }

  /** Spends credit, in the transaction that commits a call. Returns a function that refunds it. */
  take(connection: ConnectionRecord, cost: number): () => void {
    const { credits, database } = this.#needs.store;
    const day = this.balance(connection)?.day;
    if (day === undefined) return () => undefined;
    credits.add(connection.id, day, cost);
    return () => void database.tryWrite(() => credits.add(connection.id, day, -cost));
  }
}
