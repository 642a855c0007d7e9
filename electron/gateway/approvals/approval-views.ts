import type { Approval, ApprovalOutline, PlanStep, RunOutcome } from '../../../shared/contract/approvals.ts';
import type { Preview } from '../../../shared/contract/previews.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { ruleMayWaive } from '../../../shared/policy/approval-policy.ts';
import { listed } from '../../../shared/text.ts';
import { sourceTitle } from '../../../shared/titles.ts';
import { isoTime, type Clock } from '../../platform/clock.ts';
import { isOfKind } from '../../sources/kinds/kinds.ts';
import { runsInProjects } from '../../sources/mcp/owner.ts';
import type { AskedCall } from '../../store/approval-records.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { blankPreview } from '../previews/previews.ts';
import { sentenceOf } from '../rules/rule-bodies.ts';
import type { Holds } from './hold.ts';
import { awaitsPickUp, callsOf, isOpen, shownTitle, wasCancelled } from './life-cycle.ts';
import { stepArguments } from './plan-preview.ts';
import type { RequestArguments } from './request-arguments.ts';
import type { RequestPreviews } from './request-previews.ts';
import type { Suggestions } from './suggestions.ts';

interface Needs {
  store: Store;
  catalogue: Catalogue;
  holds: Holds;
  clock: Clock;
  suggestions: Suggestions;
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
    const { requestArguments, requestPreviews, suggestions } = this.#needs;
    const shown = requestArguments.shown(approval);
    const { steps, ...preview } = requestPreviews.whole(approval);
    return {
      ...this.#common(approval),
      ...shown,
      preview,
      steps: this.#stepsOf(approval, stepArguments(shown.arguments), steps),
      suggestions: suggestions.for(approval),
    };
  }

  outline(approval: ApprovalRecord): Omit<ApprovalOutline, 'edits'> {
    return {
      ...this.#common(approval),
      argumentBytes: approval.argumentBytes,
      sourceNames: [...new Set(callsOf(approval).map((call) => this.#namesOf(call).sourceName))],
      preview: this.#needs.requestPreviews.brief(approval),
      previewVersion: approval.preview?.version ?? 0,
    };
  }

  /** The names that the operation has now, or else those that it had. */
  #namesOf({
    operation: ref,
    shown,
    steps,
  }: AskedCall & Pick<ApprovalRecord, 'steps'>): Pick<
    Approval,
    'operationId' | 'operationName' | 'sourceName' | 'sourceTitle'
  > {
    const operation = this.#needs.catalogue.resolve(ref);
    const { operationId, sourceName } = shown;
    const titles = (steps ?? [{ operation: ref, shown }]).map((call) => {
      const source = this.#needs.store.sources.get(call.operation.sourceId);
      return source ? sourceTitle(source) : call.shown.sourceName;
    });
    return {
      operationId: operation?.id ?? operationId,
      sourceName: operation?.source.name ?? sourceName,
      sourceTitle: listed([...new Set(titles)]),
      operationName: ref.name,
    };
  }

  #stepsOf(
    { id, steps, skip }: ApprovalRecord,
    args: JsonObject[],
    previews: Preview[] = [],
  ): PlanStep[] | null {
    const plan = this.#needs.store.plans.get(id);
    const statuses = plan?.steps.map((status) =>
      plan.status === 'running' && status !== 'ok' ? null : status,
    );
    const shown = steps?.map((step, at): PlanStep => ({
      ...this.#namesOf(step),
      title: step.shown.title,
      effect: step.shown.effect,
      arguments: args[at] ?? {},
      preview: previews[at] ?? blankPreview(shownTitle(step)),
      why: step.why,
      needs: step.needs,
      status: statuses?.[at] ?? (skip?.includes(at + 1) ? 'skipped' : null),
    }));
    return shown ?? null;
  }

  #outcomeOf(approval: ApprovalRecord): RunOutcome | null {
    const { store, clock } = this.#needs;
    if (approval.run) {
      const { status, errorCode, startedAt } = approval.run;
      return {
        status,
        errorCode,
        startedAt: isoTime(startedAt),
        awaitsPickUp: awaitsPickUp(approval, clock.now()),
      };
    }
    const plan = store.plans.get(approval.id);
    if (!plan) return null;
    const status = plan.status === 'done' ? 'ok' : plan.status === 'stopped' ? 'error' : plan.status;
    return { status, errorCode: plan.errorCode, startedAt: isoTime(plan.createdAt), awaitsPickUp: false };
  }

  /** A client that has no session has its connection's process, which does not end with it. */
  #hasLostProcess(approval: ApprovalRecord): boolean {
    const { store, holds } = this.#needs;
    if (!isOpen(approval) || holds.sessionOf(approval.id)) return false;
    return callsOf(approval).some(({ operation, origin }) => {
      const source = store.sources.get(operation.sourceId);
      const isPerSession = source && isOfKind(source, 'mcp') && runsInProjects(source);
      return isPerSession && !origin?.owner.startsWith(approval.connectionId);
    });
  }

  #common(
    approval: ApprovalRecord,
  ): Omit<Approval, 'arguments' | 'originalArguments' | 'preview' | 'steps' | 'suggestions'> {
    const { store, holds, requestPreviews } = this.#needs;
    const { id, status, workspaceId, connectionId, shown, why, reason, decidedBy } = approval;
    const rule = store.rules.get(approval.ruleId ?? '');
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
      ...this.#namesOf(approval),
      argumentsUnchecked: approval.argumentsUnchecked ?? false,
      lookingUp: requestPreviews.isLookingUp(approval),
      why,
      askingRule: rule ? sentenceOf(this.#needs, rule) : null,
      callerWaiting: holds.hasWaiters(id),
      cancelled: wasCancelled(approval),
      processGone: this.#hasLostProcess(approval),
      outcome: this.#outcomeOf(approval),
      ruleWouldApply: ruleMayWaive(why) && !approval.steps,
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
