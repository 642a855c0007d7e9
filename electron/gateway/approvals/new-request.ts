import type { AskReason } from '../../../shared/contract/approvals.ts';
import { lifetimes } from '../../../shared/limits.ts';
import { newId } from '../../platform/ids.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { AdmittedCall } from '../call/call.ts';
import type { Origin } from '../call/described-call.ts';

/** What the gate knows of a call that it must ask about. */
export interface Question {
  call: AdmittedCall;
  why: AskReason;
  origin: Origin;
  /** Starts reading the records that the call names from its source, if any may be read. */
  lookUp: () => Promise<void> | undefined;
}

export function newRequest(
  { call, why, origin }: Question,
  argumentBytes: number,
  now: number,
): ApprovalRecord {
  const { connection } = call;
  const { id: operationId, source, name, title, summary, effect } = call.operation;
  return {
    id: newId('apr'),
    workspaceId: connection.workspaceId,
    status: 'pending',
    connectionId: connection.id,
    project: call.project,
    operation: { sourceId: source.id, name },
    callKey: call.key,
    binding: call.binding,
    why,
    shown: { connectionName: connection.name, sourceName: source.name, operationId, title, summary, effect },
    origin,
    isTrial: call.isTrial,
    argumentBytes,
    argumentsUnchecked: call.argumentsUnchecked,
    reason: null,
    decidedBy: null,
    decidedAt: null,
    expiresAt: now + lifetimes.pendingApproval,
    createdAt: now,
  };
}
