import { z } from 'zod';
import { meetsConditions } from '../../../shared/conditions.ts';
import type { AskReason } from '../../../shared/contract/approvals.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { AdmittedCall } from '../gate/call.ts';
import type { SentCall } from '../gate/dispatcher.ts';
import type { Gateway } from '../gateway.ts';
import { mapStrings } from '../results/strings.ts';
import * as answer from './answers.ts';
import type { Hold } from './hold.ts';
import { hookMayAnswer, ruleMayWaive, whyAsk } from './policy.ts';

/** What the hook said about one definition. Identical calls that waited for it together share it. */
interface HookVerdict {
  binding: string;
  allowed: boolean;
  sent?: SentCall;
}

/** Where one call stands with the person, from each pass through the gate to the next. */
export interface Standing {
  hook?: HookVerdict;
  /** For `wait_for_approval`, which must not end up under any other. */
  onlyApproval?: string | undefined;
  hold?: Hold;
  waitedOut?: boolean;
}

export interface Clearance {
  /** An open approval for this very call, which sending it closes. */
  approval: ApprovalRecord | undefined;
  approvedBy: string | null;
}

const hookAnswer = z.object({ decision: z.enum(['allow', 'deny', 'ask']), reason: z.string().nullish() });

type Needs = Pick<Gateway, 'store' | 'clock' | 'vault' | 'approvals' | 'activity' | 'webhooks'>;

/** The gate's approval step: finds a yes that already covers a call, or goes and asks for one. */
export class Desk {
  readonly #gateway: Needs;
  readonly #hookQuestions = new Map<string, Promise<HookVerdict>>();

  constructor(gateway: Needs) {
    this.#gateway = gateway;
  }

  clear(call: AdmittedCall, standing: Standing): Clearance | { ask: AskReason } {
    const { approvals, activity } = this.#gateway;
    const approval = approvals.openFor(call);
    this.#checkEarlierRequest(standing, approval);
    if (approval) standing.hold = approvals.holdOn(approval);
    if (approval?.status === 'approved') return { approval, approvedBy: approval.decidedBy };

    const why = whyAsk(call, activity.repeatsUncertainWrite(call));
    const approvedBy = why && this.#standIn(call, why, standing);
    if (!why || approvedBy) return { approval, approvedBy };

    const denial = approvals.recentDenialOf(call);
    if (denial) throw answer.closed(denial);
    if (approval && standing.waitedOut) throw answer.stillPending(approval);
    return { ask: why };
  }

  /** Takes one step towards a yes: the hook if it has not spoken, else the person. The gate then checks again. */
  async ask(call: AdmittedCall, why: AskReason, standing: Standing, signal: AbortSignal): Promise<void> {
    const { approvals, clock } = this.#gateway;
    const { approvalHookId, approvalWaitMs } = call.connection;
    if (approvalHookId && hookMayAnswer(why) && !standing.hook && !standing.hold) {
      const key = call.key + call.binding;
      const question =
        this.#hookQuestions.get(key) ??
        this.#askHook(approvalHookId, call, why).finally(() => this.#hookQuestions.delete(key));
      this.#hookQuestions.set(key, question);
      standing.hook = await question;
      return;
    }
    standing.hold = await approvals.request(call, why);
    if (!standing.waitedOut) standing.waitedOut = !(await standing.hold.wait(clock, approvalWaitMs, signal));
  }

  noteSent(sent: SentCall, standing: Standing): void {
    const { call, approvedBy } = sent;
    if (standing.hold) standing.hold.sent = sent;
    if (standing.hook?.allowed) standing.hook.sent = sent;
    const askedOnce =
      call.operation.source.approval === 'once' && approvedBy !== null && approvedBy !== 'rule';
    if (askedOnce) call.session.approvedOnce.add(call.key + call.binding);
  }

  /** A call that was turned down stays down. One whose request was withdrawn meanwhile starts afresh. */
  #checkEarlierRequest(standing: Standing, current: ApprovalRecord | undefined): void {
    const earlierId = standing.onlyApproval ?? standing.hold?.approvalId;
    const earlier =
      earlierId !== undefined && earlierId !== current?.id && this.#gateway.approvals.get(earlierId);
    if (!earlier) return;
    if (earlier.status === 'denied' || standing.onlyApproval) throw answer.closed(earlier);
    standing.hold = undefined;
  }

  /** Who has already said yes in the person's place, if anyone may. */
  #standIn(call: AdmittedCall, why: AskReason, { hook }: Standing): string | null {
    if (why === 'once' && call.session.approvedOnce.has(call.key + call.binding)) return 'session';
    if (ruleMayWaive(why) && this.#ruleCovers(call)) return 'rule';
    return hookMayAnswer(why) && hook?.allowed && hook.binding === call.binding ? 'hook' : null;
  }

  #ruleCovers({ connection, operation, arguments: args }: AdmittedCall): boolean {
    const now = this.#gateway.clock.now();
    return this.#gateway.store.rules
      .in(connection.workspaceId)
      .some(
        (rule) =>
          rule.connectionId === connection.id &&
          (rule.expiresAt === null || now < rule.expiresAt) &&
          rule.operations.some(
            ({ sourceId, name }) => sourceId === operation.source.id && name === operation.name,
          ) &&
          meetsConditions(rule.conditions, args),
      );
  }

  /** A denial is thrown. Anything but allow, a failure included, leaves it to the person. */
  async #askHook(hookId: string, call: AdmittedCall, why: AskReason): Promise<HookVerdict> {
    const { webhooks, vault } = this.#gateway;
    const { connection, operation } = call;
    const question = {
      workspaceId: connection.workspaceId,
      connectionId: connection.id,
      connectionName: connection.name,
      operationId: operation.id,
      readOnly: operation.readOnly,
      arguments: mapStrings(call.arguments, (text) => vault.mask(connection.workspaceId, text)),
      why,
    };
    const said = await webhooks
      .deliver(hookId, 'approval.requested', question)
      .then((body) => hookAnswer.parse(JSON.parse(body)))
      .catch(() => undefined);
    if (said?.decision === 'deny') throw answer.deniedByHook(said.reason ?? null);
    return { binding: call.binding, allowed: said?.decision === 'allow' };
  }
}
