import { NovaError } from '../../../shared/errors.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Asked, AssistantCaller } from '../call/call.ts';
import { isOutOfReach } from '../connections/absence.ts';
import type { Approvals } from './approvals.ts';
import type { Hold, Holds } from './hold.ts';
import type { Question } from './new-request.ts';
import * as refuse from './refusals.ts';

/** How far a call or a plan has got in asking the person. It is kept between its passes through the checks. */
export interface AskingProgress {
  caller: AssistantCaller;
  /** Set by `wait_for_approval` and by the person's run, which may go only under this approval. */
  approvalId?: string | undefined;
  hold?: Hold | undefined;
  hasWaited?: boolean;
  /** It has waited for as long as its connection's `approvalWaitMs` allows. */
  isOutOfTime?: boolean;
  isPersonActing?: boolean | undefined;
}

interface Needs {
  store: Store;
  approvals: Approvals;
  holds: Holds;
}

interface Waiting {
  /** Checks the call again, and says whether it may now go without the person. It may throw a refusal. */
  mayGoUnasked: () => boolean;
  onAsked?: (approval: ApprovalRecord) => void;
}

/** Asks the person about a call or a plan, and holds it meanwhile. */
export class Asking {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Resolves when it is worth checking again: after a decision, a new rule, or the end of the wait. */
  async ask(question: Question, progress: AskingProgress, { mayGoUnasked, onAsked }: Waiting): Promise<void> {
    const { store, approvals } = this.#needs;
    const { workspaceId, approvalWaitMs } = question.asked.connection;
    const { signal, clientSession, trial } = progress.caller;
    const approval = await approvals.request(question);
    const hold = this.join(approval, progress);
    onAsked?.(approval);
    progress.hasWaited = true;
    const isReleased = (): boolean => isSettledWithoutPerson(mayGoUnasked);
    if (progress.isOutOfTime || approvals.get(approval.id)?.status !== 'pending' || isReleased()) return;
    const waitMs = !trial && isOutOfReach(store, workspaceId) ? 0 : approvalWaitMs;
    progress.isOutOfTime = !(await hold.wait({ waitMs, signal, isReleased }));
    if (hold.isPersonActing) progress.isPersonActing = true;
    // A session that has ended has gone, which is not the same as taking its call back.
    if (signal.aborted && !hold.hasWaiters && !clientSession?.hasEnded)
      approvals.note(approval.id, { cancelled: true });
  }

  join({ id }: ApprovalRecord, progress: AskingProgress): Hold {
    const hold = this.#needs.holds.on(id);
    hold.clientSession = progress.caller.clientSession ?? hold.clientSession;
    return (progress.hold = hold);
  }

  /**
   * Refuses what was asked about before and denied, or may go only under a request that has closed. Returns true if its
   * earlier request was merely withdrawn, so that it may ask again.
   */
  hasLostRequest(progress: AskingProgress, current: ApprovalRecord | undefined): boolean {
    const earlierId = progress.approvalId ?? progress.hold?.approvalId;
    const earlier =
      earlierId !== undefined && earlierId !== current?.id && this.#needs.approvals.get(earlierId);
    if (!earlier) return false;
    if (earlier.status === 'denied' || progress.approvalId) throw refuse.closed(earlier);
    progress.hold = undefined;
    progress.isPersonActing = false;
    return true;
  }

  /** A denial of exactly this outranks any rule or setting that would let it through. */
  assertNotDenied(asked: Asked): void {
    const denial = this.#needs.approvals.recentDenialOf(asked);
    if (denial) throw refuse.closed(denial);
  }

  stillPending(approval: ApprovalRecord): NovaError {
    return refuse.stillPending(approval, this.#needs.store.settings().away);
  }

  /** Tells a request why its call was refused. A rule's denial is final, so the request goes. */
  noteRefusal(approvalId: string, error: unknown): void {
    const { approvals } = this.#needs;
    const code = error instanceof NovaError ? error.code : 'internal_error';
    approvals.noteNotSent(approvalId, code);
    if (code === 'denied_by_rule') approvals.withdraw(({ id }) => id === approvalId);
  }
}

/** Any other refusal leaves a call held, since the person may yet undo its cause. */
function isSettledWithoutPerson(mayGoUnasked: () => boolean): boolean {
  try {
    return mayGoUnasked();
  } catch (error) {
    return error instanceof NovaError && error.code === 'denied_by_rule';
  }
}
