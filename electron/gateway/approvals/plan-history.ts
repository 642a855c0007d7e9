import type { AskReason } from '../../../shared/contract/approvals.ts';
import { lifetimes } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { AdmittedCall } from '../call/call.ts';
import type { Approvals } from './approvals.ts';
import type { KeptResults } from './kept-results.ts';
import { afterStepSent, wasTurnedDown } from './life-cycle.ts';

interface Needs {
  store: Store;
  clock: Clock;
  approvals: Approvals;
  keptResults: KeptResults;
}

/** What earlier plans mean for a later call or step. Steps are known by their keys. */
export class PlanHistory {
  readonly #needs: Needs;
  /** The keys of the steps that the person denied or left out, each with the time of that decision. */
  readonly #turnedDown: () => Map<string, number>;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#turnedDown = needs.store.approvals.derive((all) => new Map(all.flatMap(stepsTurnedDown)));
  }

  /** Why no rule or setting may let this write go unasked, or null. */
  reasonAgainst(call: AdmittedCall): AskReason | null {
    if (call.operation.readOnly) return null;
    // The key is a hash of the arguments, made on first use, and a read needs none.
    const { key } = call;
    if (this.#isUncollected(key)) return 'already_sent';
    const decidedAt = this.#turnedDown().get(key) ?? -Infinity;
    return Math.abs(this.#needs.clock.now() - decidedAt) < lifetimes.denial ? 'turned_down' : null;
  }

  /** Whether a plan has sent this step, and then stopped or has not been collected. */
  wasSent({ operation }: AdmittedCall, key: string): boolean {
    const plans = this.#needs.store.plans.in(operation.source.workspaceId);
    return !operation.readOnly && (plans.some(({ sent }) => sent.includes(key)) || this.#isUncollected(key));
  }

  /** Warns of it in the other open plans that have this step. One that was approved without the warning asks again. */
  noteSent(key: string): void {
    const { store, clock, approvals } = this.#needs;
    for (const approval of approvals.open()) {
      const warned = afterStepSent(approval, key, clock.now());
      if (warned !== approval) store.database.tryWrite(() => approvals.revise(approval, warned));
    }
  }

  #isUncollected(key: string): boolean {
    const { store, keptResults } = this.#needs;
    return keptResults
      .all()
      .some(({ id, steps }) =>
        steps?.some(({ callKey }, at) => callKey === key && store.plans.get(id)?.steps[at] === 'ok'),
      );
  }
}

function stepsTurnedDown(approval: ApprovalRecord): [string, number][] {
  const { steps = [], decidedAt } = approval;
  return steps
    .filter((_step, at) => wasTurnedDown(approval, at))
    .map(({ callKey }) => [callKey, decidedAt ?? 0]);
}
