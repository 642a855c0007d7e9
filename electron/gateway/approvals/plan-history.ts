import type { AskReason } from '../../../shared/contract/approvals.ts';
import { lifetimes } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { AdmittedCall } from '../call/call.ts';
import type { Approvals } from './approvals.ts';
import { afterStepSent, awaitsPickUp } from './life-cycle.ts';

interface Needs {
  store: Store;
  clock: Clock;
  approvals: Approvals;
}

/** What earlier plans mean for a later call or step. Steps are known by their keys. */
export class PlanHistory {
  readonly #needs: Needs;
  /** The keys of the steps that the person denied or left out, each with the time of that decision. */
  readonly #turnedDown: () => Map<string, number>;
  readonly #uncollected: () => ApprovalRecord[];

  constructor(needs: Needs) {
    const { approvals } = needs.store;
    this.#needs = needs;
    this.#turnedDown = approvals.derive((all) => new Map(all.flatMap(stepsTurnedDown)));
    this.#uncollected = approvals.derive((all) =>
      all.filter(({ steps, run }) => steps && run && !run.isCollected),
    );
  }

  /** Why no rule or setting may let this write go unasked, or null. */
  reasonAgainst({ key, operation }: AdmittedCall): AskReason | null {
    if (operation.readOnly) return null;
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
    const { store, clock } = this.#needs;
    return this.#uncollected().some(
      (approval) =>
        awaitsPickUp(approval, clock.now()) &&
        approval.steps?.some(
          ({ callKey }, at) => callKey === key && store.plans.get(approval.id)?.steps[at] === 'ok',
        ),
    );
  }
}

function stepsTurnedDown({ steps = [], status, skip, decidedAt }: ApprovalRecord): [string, number][] {
  const refused = steps.filter((_step, at) => status === 'denied' || skip?.includes(at + 1));
  return refused.map(({ callKey }) => [callKey, decidedAt ?? 0]);
}
