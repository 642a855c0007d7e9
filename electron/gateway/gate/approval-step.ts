import { z } from 'zod';
import type { AskReason } from '../../../shared/contract/approvals.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { hookMayAnswer, isPersonsDecision, ruleMayWaive } from '../../../shared/policy/approval-policy.ts';
import { meetsConditions } from '../../../shared/policy/conditions.ts';
import type { Clock } from '../../platform/clock.ts';
import type { ActivityRecord } from '../../store/activity-table.ts';
import type { ApprovalRecord, RuleRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { Webhooks } from '../../webhooks/webhooks.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { Hold } from '../approvals/hold.ts';
import { statusAt } from '../approvals/life-cycle.ts';
import * as refuse from '../approvals/refusals.ts';
import type { RequestArguments } from '../approvals/request-arguments.ts';
import type { AdmittedCall, AssistantCaller } from '../call/call.ts';
import { originOf } from '../call/described-call.ts';
import { reasonToAsk } from '../catalogue/access.ts';
import type { Approver, Clearance } from './clearance.ts';
import type { LookUps } from './look-ups.ts';

/** One call's progress towards approval, kept between its passes through the gate. */
export interface ApprovalProgress {
  caller: AssistantCaller;
  entry: ActivityRecord;
  /** Set by `wait_for_approval`, whose call may be sent only under this approval. */
  approvalId?: string | undefined;
  /** The approval hook's answer, with the binding of the call that it was asked about. */
  hook?: { binding: string; allowed: boolean };
  hold?: Hold | undefined;
  hasWaited?: boolean;
  /** The call has waited for as long as its connection's `approvalWaitMs` allows. */
  isOutOfTime?: boolean;
}

const hookAnswer = z.object({ decision: z.enum(['allow', 'deny', 'ask']), reason: z.string().nullish() });

interface Needs {
  store: Store;
  clock: Clock;
  vault: Vault;
  approvals: Approvals;
  activity: ActivityLog;
  webhooks: Webhooks;
  requestArguments: RequestArguments;
  lookUps: LookUps;
}

/** The gate's approval step: finds a yes that already covers a call, or asks for one. */
export class ApprovalStep {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** The call with the arguments that the person approved in its place, while that yes stands. Otherwise the call itself. */
  asApproved(
    asked: AdmittedCall,
    progress: ApprovalProgress,
    admit: (args: JsonObject) => AdmittedCall,
  ): AdmittedCall {
    const { approvals, requestArguments } = this.#needs;
    const approval = approvals.openFor(asked);
    if (approval?.changedKey === undefined || approval.callKey !== asked.key) return asked;
    const changed = admit(requestArguments.changed(approval));
    if (!omitsUncertainty(this.#whyAsk(changed, progress), approval)) return changed;
    approvals.noteUncertain(asked.key);
    return asked;
  }

  clear(call: AdmittedCall, progress: ApprovalProgress): Clearance | { ask: AskReason } {
    const { approvals } = this.#needs;
    const why = this.#whyAsk(call, progress);
    const approval = this.#openRequestFor(call, why);
    this.#checkEarlierRequest(progress, approval);
    const hasWaited = progress.hasWaited === true || progress.approvalId !== undefined;
    const request = approval && { approval, hold: this.#join(approval, progress), hasWaited };
    if (approval?.status === 'approved') {
      // This holds even if the disk refused to void a yes that no longer counts.
      if ((approval.changedKey ?? call.key) !== call.key)
        throw refuse.closed({ ...approval, status: 'void' });
      return { request, approvedBy: approval.decidedBy };
    }

    // A denial of this exact call outranks any rule or setting that would let it through.
    const denial = approvals.recentDenialOf(call);
    if (denial) {
      this.#needs.activity.noteApproval(progress.entry, denial.id);
      throw refuse.closed(denial);
    }

    const approver = why && this.#approverInAdvance(call, why, progress);
    if (!why || approver) return { request, approvedBy: null, ...approver };
    if (progress.caller.trial?.answer) throw refuse.unconfirmed(why);
    if (approval && progress.isOutOfTime) throw refuse.stillPending(approval);
    return { ask: why };
  }

  /** Whether a clearance still covers the call after a wait for the network. */
  stillHolds({ request }: Clearance, call: AdmittedCall, progress: ApprovalProgress): boolean {
    if (this.mayGoUnasked(call, progress)) return true;
    if (!request || request.approval.binding !== call.binding) return false;
    return (
      statusAt(request.approval, this.#needs.clock.now()) === 'approved' &&
      !omitsUncertainty(this.#whyAsk(call, progress), request.approval)
    );
  }

  mayGoUnasked(call: AdmittedCall, progress: ApprovalProgress): boolean {
    const why = this.#whyAsk(call, progress);
    return !why || this.#approverInAdvance(call, why, progress) !== undefined;
  }

  /** Asks the hook if it may answer and has not been asked, or else the person. The gate then checks again. */
  async ask(
    call: AdmittedCall,
    why: AskReason,
    progress: ApprovalProgress,
    isReleased: () => boolean,
  ): Promise<void> {
    const { approvals, lookUps } = this.#needs;
    const { approvalHookId, approvalWaitMs } = call.connection;
    if (approvalHookId && hookMayAnswer(why) && !progress.hook && !progress.hold) {
      progress.hook = { binding: call.binding, allowed: await this.#askHook(approvalHookId, call, why) };
      return;
    }
    const approval = await approvals.request({
      call,
      why,
      origin: originOf(call.operation.source, progress.caller),
      lookUp: () => lookUps.start(call, progress.caller),
    });
    const hold = this.#join(approval, progress);
    progress.hasWaited = true;
    if (progress.isOutOfTime || approvals.get(approval.id)?.status !== 'pending' || isReleased()) return;
    const { signal } = progress.caller;
    progress.isOutOfTime = !(await hold.wait({ waitMs: approvalWaitMs, signal, isReleased }));
  }

  /** A `once` source remembers the person's yes for the session. A rule or a hook is consulted each time. */
  noteSent(call: AdmittedCall, { approvedBy }: Clearance): void {
    if (call.operation.source.approval === 'once' && isPersonsDecision(approvedBy))
      call.session.approvedOnce.add(onceKey(call));
  }

  #whyAsk(call: AdmittedCall, progress: ApprovalProgress): AskReason | null {
    return reasonToAsk(call.connection, call.operation, {
      offHours: call.offHours,
      repeatsUncertainWrite:
        this.#needs.activity.repeatsUncertainWrite(call) || this.#awaitsWarning(progress),
    });
  }

  /** A call that waits on a prompt which warns of a double write keeps waiting after the 15 minutes are over. */
  #awaitsWarning({ approvalId, hold, hasWaited }: ApprovalProgress): boolean {
    const id = approvalId ?? (hasWaited ? hold?.approvalId : undefined);
    const approval = id === undefined ? undefined : this.#needs.approvals.get(id);
    return approval?.status === 'pending' && approval.why === 'uncertain_write';
  }

  #openRequestFor(call: AdmittedCall, why: AskReason | null): ApprovalRecord | undefined {
    const { approvals } = this.#needs;
    const approval = approvals.openFor(call);
    if (!approval || !omitsUncertainty(why, approval)) return approval;
    approvals.noteUncertain(call.key);
    return approvals.openFor(call);
  }

  #join(approval: ApprovalRecord, progress: ApprovalProgress): Hold {
    this.#needs.activity.noteApproval(progress.entry, approval.id);
    return (progress.hold = this.#needs.approvals.holdOn(approval));
  }

  /** Refuses a call whose earlier request was denied. If that request was withdrawn, the call may ask again. */
  #checkEarlierRequest(progress: ApprovalProgress, current: ApprovalRecord | undefined): void {
    const earlierId = progress.approvalId ?? progress.hold?.approvalId;
    const earlier =
      earlierId !== undefined && earlierId !== current?.id && this.#needs.approvals.get(earlierId);
    if (!earlier) return;
    if (earlier.status === 'denied' || progress.approvalId) throw refuse.closed(earlier);
    progress.hold = undefined;
    this.#needs.activity.noteApproval(progress.entry, null);
  }

  /** Who has approved the call before any prompt: the person trying it, the session, a rule or the hook. */
  #approverInAdvance(
    call: AdmittedCall,
    why: AskReason,
    { hook, caller }: ApprovalProgress,
  ): Approver | undefined {
    if (caller.trial?.answer?.yesTo === why) return { approvedBy: caller.trial.answer.by };
    if (why === 'once' && call.session.approvedOnce.has(onceKey(call))) return { approvedBy: 'session' };
    const rule = ruleMayWaive(why) && this.#ruleFor(call);
    if (rule) return { approvedBy: 'rule', ruleId: rule.id };
    return hookMayAnswer(why) && hook?.allowed && hook.binding === call.binding
      ? { approvedBy: 'hook' }
      : undefined;
  }

  #ruleFor({ connection, operation, arguments: args }: AdmittedCall): RuleRecord | undefined {
    const now = this.#needs.clock.now();
    return this.#needs.store.rules
      .in(connection.workspaceId)
      .find(
        (rule) =>
          rule.connectionId === connection.id &&
          (rule.expiresAt === null || now < rule.expiresAt) &&
          rule.operations.some(
            ({ sourceId, name }) => sourceId === operation.source.id && name === operation.name,
          ) &&
          meetsConditions(rule.conditions, args),
      );
  }

  /** True if the hook allows the call. Throws if it denies. On any other answer or a failure, the person is asked. */
  async #askHook(hookId: string, call: AdmittedCall, why: AskReason): Promise<boolean> {
    const { webhooks, vault } = this.#needs;
    const { connection, operation } = call;
    const question = {
      workspaceId: connection.workspaceId,
      connectionId: connection.id,
      connectionName: connection.name,
      project: call.project,
      operationId: operation.id,
      readOnly: operation.readOnly,
      arguments: vault.maskJson(connection.workspaceId, call.arguments),
      why,
    };
    const said = await webhooks
      .deliver(hookId, 'approval.requested', question)
      .then((body) => hookAnswer.parse(JSON.parse(body)))
      .catch(() => undefined);
    if (said?.decision === 'deny') throw refuse.deniedByHook(said.reason ?? null);
    return said?.decision === 'allow';
  }
}

function onceKey({ key, binding, project }: AdmittedCall): string {
  return key + binding + (project ?? '');
}

/** True if an identical write may already have run, and the request did not warn the person of that. */
function omitsUncertainty(why: AskReason | null, approval: ApprovalRecord): boolean {
  return why === 'uncertain_write' && approval.why !== why;
}
