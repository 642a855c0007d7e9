import type { Approval, ApprovalOutline } from '../../../shared/contract/approvals.ts';
import { ruleMayWaive } from '../../../shared/policy/approval-policy.ts';
import { isoTime } from '../../platform/clock.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Approvals } from './approvals.ts';
import type { RequestArguments } from './request-arguments.ts';
import type { RequestPreviews } from './request-previews.ts';

interface Needs {
  store: Store;
  catalogue: Catalogue;
  approvals: Approvals;
  requestArguments: RequestArguments;
  requestPreviews: RequestPreviews;
}

/** Approvals as REST and the window show them. */
export class ApprovalViews {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  whole(approval: ApprovalRecord): Approval {
    const { requestArguments, requestPreviews } = this.#needs;
    return {
      ...this.#common(approval),
      ...requestArguments.shown(approval),
      preview: requestPreviews.whole(approval),
    };
  }

  outline(approval: ApprovalRecord): Omit<ApprovalOutline, 'edits'> {
    return {
      ...this.#common(approval),
      argumentBytes: approval.argumentBytes,
      preview: this.#needs.requestPreviews.brief(approval),
      previewVersion: approval.preview?.version ?? 0,
    };
  }

  #common(approval: ApprovalRecord): Omit<Approval, 'arguments' | 'originalArguments' | 'preview'> {
    const { store, catalogue, approvals, requestPreviews } = this.#needs;
    const { id, status, workspaceId, connectionId, shown, why, reason, decidedBy } = approval;
    const operation = catalogue.resolve(approval.operation);
    const asker = approval.isTrial ? undefined : store.connections.get(connectionId);
    return {
      id,
      object: 'approval',
      status,
      workspaceId,
      workspaceName: store.workspaces.get(workspaceId)?.name ?? '',
      connectionId,
      project: approval.project ?? null,
      ...shown,
      connectionName: asker?.name ?? shown.connectionName,
      ...(operation && { operationId: operation.id, sourceName: operation.source.name }),
      operationName: approval.operation.name,
      argumentsUnchecked: approval.argumentsUnchecked ?? false,
      lookingUp: requestPreviews.isLookingUp(approval),
      why,
      callerWaiting: approvals.hasWaiters(approval),
      ruleWouldApply: ruleMayWaive(why),
      reason,
      notSentBecause: approval.notSentBecause ?? null,
      wasChanged: approval.changedKey !== undefined,
      takenBack: approval.takenBack ?? false,
      decidedBy,
      decidedAt: isoTime(approval.decidedAt),
      expiresAt: isoTime(approval.expiresAt),
      createdAt: isoTime(approval.createdAt),
    };
  }
}
