import type { AskReason } from '../../../shared/contract/approvals.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { lifetimes } from '../../../shared/limits.ts';
import { newId } from '../../platform/ids.ts';
import type { CallOrigin } from '../../sources/types.ts';
import type { AskedCall, StepRecord } from '../../store/approval-records.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { AdmittedCall, Asked } from '../call/call.ts';
import { originOf } from '../call/described-call.ts';

/** What is known of a call or a plan that the person must be asked about. */
export interface Question {
  asked: Asked;
  why: AskReason;
  arguments: JsonObject;
  about: AskedCall & { steps?: StepRecord[] };
  /** Starts reading the records that it names from their source, if any may be read. */
  lookUp: () => Promise<void> | undefined;
}

export function askedCall(call: AdmittedCall, caller: CallOrigin): AskedCall {
  const { id: operationId, source, name, title, summary, effect } = call.operation;
  return {
    operation: { sourceId: source.id, name },
    callKey: call.key,
    binding: call.binding,
    shown: {
      connectionName: call.connection.name,
      sourceName: source.name,
      operationId,
      title,
      summary,
      effect,
    },
    origin: originOf(source, caller),
    argumentsUnchecked: call.argumentsUnchecked,
    ruleId: call.restriction?.ruleId,
  };
}

export function newRequest(
  { asked, why, about }: Question,
  argumentBytes: number,
  now: number,
): ApprovalRecord {
  return {
    id: newId('apr'),
    workspaceId: asked.connection.workspaceId,
    status: 'pending',
    connectionId: asked.connection.id,
    project: asked.project,
    ...about,
    why,
    isTrial: asked.isTrial,
    argumentBytes,
    reason: null,
    decidedBy: null,
    decidedAt: null,
    expiresAt: now + lifetimes.pendingApproval,
    createdAt: now,
  };
}

/** A waiting request with today's reasons to ask. A warning of a double write stays, though its cause may have aged. */
export function askedAgain(earlier: ApprovalRecord, { why, about }: Question): ApprovalRecord {
  const lasting = <Why>(before: Why, now: Why): Why =>
    before === 'uncertain_write' || (before === 'already_sent' && now !== 'uncertain_write') ? before : now;
  const steps = about.steps?.map((step, at) => ({
    ...step,
    why: lasting(earlier.steps?.[at]?.why ?? null, step.why),
    wasSentBefore: step.wasSentBefore || earlier.steps?.[at]?.wasSentBefore === true,
  }));
  return { ...earlier, why: lasting(earlier.why, why), ruleId: about.ruleId, steps, cancelled: undefined };
}
