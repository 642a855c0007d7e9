import type { Approval, ApprovalOutline, Edits } from '../../shared/contract/approvals.ts';
import type { InputOf } from '../../shared/contract/routes.ts';
import { invalidField } from '../../shared/errors.ts';
import { MiB } from '../../shared/limits.ts';
import { ruleMayWaive } from '../../shared/policy/approval-policy.ts';
import { meetsConditions } from '../../shared/policy/conditions.ts';
import type { ApprovalViews } from '../gateway/approvals/approval-views.ts';
import type { Approvals } from '../gateway/approvals/approvals.ts';
import { bytesOf } from '../gateway/approvals/life-cycle.ts';
import type { RequestPreviews } from '../gateway/approvals/request-previews.ts';
import type { Corrections } from '../gateway/gate/corrections.ts';
import type { Events } from '../platform/events.ts';
import type { ApprovalRecord } from '../store/record-types.ts';
import { addRule, type RulesNeeds } from './rules.ts';
import { assertHolds, notFound, paginate, wholeList, type Actor, type Service } from './service.ts';

interface Needs extends RulesNeeds {
  events: Events;
  approvals: Approvals;
  approvalViews: ApprovalViews;
  requestPreviews: RequestPreviews;
  corrections: Corrections;
}

/** A page ends before its arguments and previews pass this size, but always holds one request. */
const PAGE_BYTES = 64 * MiB;

function withinBudget(approvals: ApprovalRecord[]): ApprovalRecord[] {
  let bytes = 0;
  return approvals.filter((approval, index) => (bytes += bytesOf(approval)) <= PAGE_BYTES || index === 0);
}

export function approvalsService(needs: Needs): Service<'approvals'> {
  const { store, approvals, approvalViews, requestPreviews, corrections } = needs;
  const present = (approval: ApprovalRecord): Approval => approvalViews.whole(approval);
  const begunEdits = new Map<string, Edits>();
  const outline = (approval: ApprovalRecord): ApprovalOutline => ({
    ...approvalViews.outline(approval),
    edits: begunEdits.get(approval.id) ?? {},
  });

  function find(id: string, { workspaceId }: Actor): ApprovalRecord {
    const approval = approvals.get(id);
    if (approval?.workspaceId !== workspaceId) throw notFound('approval');
    return approval;
  }

  function matching({ status, connectionId }: InputOf<'approvals.list'>, actor: Actor): ApprovalRecord[] {
    return approvals
      .in(actor.workspaceId)
      .filter(
        (it) => (status ?? it.status) === it.status && (connectionId ?? it.connectionId) === it.connectionId,
      )
      .toReversed();
  }

  return {
    list(input, actor) {
      const all = matching(input, actor);
      const fitting = withinBudget(paginate(all, input, (it) => it).data);
      return paginate(all, { ...input, limit: fitting.length }, present);
    },

    history: (input, actor) => paginate(matching(input, actor), input, outline),

    get({ id }, actor) {
      const approval = find(id, actor);
      requestPreviews.refresh(approval);
      return present(approval);
    },

    inbox: () => wholeList(approvals.pending().map(outline)),

    async approve({ id, rule, arguments: edited }, actor) {
      const correction = edited && (await corrections.prepare(find(id, actor), edited));
      const approval = find(id, actor);
      const { workspaceId, connectionId, operation, why } = approval;
      if (rule) assertHolds(actor, ['nova/rules:write']);
      if (rule && !ruleMayWaive(why))
        throw invalidField('rule', 'no standing rule can waive this kind of prompt');
      // Otherwise the rule would let through just the value that the person has turned down.
      if (rule && correction && !meetsConditions(rule.conditions, correction.prepared.shown))
        throw invalidField(
          'rule',
          'has a condition that the call no longer meets, now that you have changed it',
        );
      return store.database.write(() => {
        const approved = approvals.decide(approval, { approve: true, by: actor.name, correction });
        if (rule) addRule(needs, { workspaceId, connectionId, operations: [operation] }, rule);
        return present(approved);
      });
    },

    async approveAndAccept({ id, seen, arguments: edited }, actor) {
      const correction = edited && (await corrections.prepare(find(id, actor), edited));
      const approved = approvals.decide(find(id, actor), { approve: true, by: actor.name, correction });
      const source = store.sources.get(approved.operation.sourceId);
      if (source) await needs.catalogue.acceptChanges(source, seen);
      return outline(approved);
    },

    keepEdits({ id, edits }, actor) {
      const approval = find(id, actor);
      begunEdits.set(id, edits);
      for (const other of begunEdits.keys())
        if (approvals.get(other)?.status !== 'pending') begunEdits.delete(other);
      needs.events.emit('changed', 'approvals');
      return outline(approval);
    },

    previewChanged: ({ id, arguments: edited }, actor) => corrections.preview(find(id, actor), edited),

    withdraw: ({ id }, actor) => present(approvals.takeBack(find(id, actor))),

    deny: ({ id, reason }, actor) =>
      present(approvals.decide(find(id, actor), { approve: false, by: actor.name, reason })),

    decide({ ids, decision, reason }, actor) {
      const chosen = [...new Set(ids)].map((id) => find(id, actor));
      const verdict = { approve: decision === 'approve', by: actor.name, reason };
      const decided = store.database.write(() =>
        chosen.map((it) => (it.status === 'pending' ? approvals.decide(it, verdict) : it)),
      );
      const shown = withinBudget(decided);
      return { ...wholeList(shown.map(present)), hasMore: shown.length < decided.length };
    },
  };
}
