import { creditDay } from '../../../shared/working-hours.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Gateway } from '../gateway.ts';

type Needs = Pick<Gateway, 'store' | 'clock'>;

export interface Balance {
  left: number;
  day: string;
  resetsAt: number;
}

export class Credits {
  readonly #gateway: Needs;

  constructor(gateway: Needs) {
    this.#gateway = gateway;
  }

  /** Undefined where the connection has no daily limit. */
  balance({ id, dailyCredits, workingHours }: ConnectionRecord): Balance | undefined {
    if (dailyCredits === null) return undefined;
    const { day, resetsAt } = creditDay(workingHours?.timeZone, this.#gateway.clock.now());
    const left = Number((dailyCredits - this.#gateway.store.credits.spent(id, day)).toFixed(6));
    return { left: Math.max(left, 0), day, resetsAt };
  }

  /** Part of the write that sends a call. Returns the way to give the credit back. */
  take(connection: ConnectionRecord, cost: number): () => void {
    const { credits, database } = this.#gateway.store;
    const day = this.balance(connection)?.day;
    if (day === undefined) return () => undefined;
    credits.add(connection.id, day, cost);
    return () => void database.tryWrite(() => credits.add(connection.id, day, -cost));
  }
}
