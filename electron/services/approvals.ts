import type { Approval } from '../../shared/contract/approvals.ts';
import { invalidField } from '../../shared/errors.ts';
import { ruleMayWaive } from '../../shared/policy/approval-policy.ts';
import type { Approvals } from '../gateway/approvals/approvals.ts';
import type { ApprovalRecord } from '../store/record-types.ts';
import { addRule, type RulesNeeds } from './rules.ts';
import { assertHolds, notFound, paginate, wholeList, type Actor, type Service } from './service.ts';

interface Needs extends RulesNeeds {
  approvals: Approvals;
}

export function approvalsService(needs: Needs): Service<'approvals'> {
  const { store, approvals } = needs;
  const present = (approval: ApprovalRecord): Approval => approvals.present(approval);

  function find(id: string, { workspaceId }: Actor): ApprovalRecord {
    const approval = approvals.get(id);
    if (approval?.workspaceId !== workspaceId) throw notFound('approval');
    return approval;
  }

  return {
    list({ status, connectionId, ...paging }, { workspaceId }) {
      const matching = approvals
        .in(workspaceId)
        .filter(
          (it) =>
            (status ?? it.status) === it.status && (connectionId ?? it.connectionId) === it.connectionId,
        );
      return paginate(matching.toReversed(), paging, present);
    },

    get: ({ id }, actor) => present(find(id, actor)),

    inbox: () => wholeList(approvals.pending().map(present)),

    approve({ id, rule }, actor) {
      const approval = find(id, actor);
      const { workspaceId, connectionId, operation, why } = approval;
      if (rule) assertHolds(actor, ['nova/rules:write']);
      if (rule && !ruleMayWaive(why))
        throw invalidField('rule', 'no standing rule can waive this kind of prompt');
      return store.database.write(() => {
        const approved = approvals.decide(approval, { approve: true, by: actor.name });
        if (rule) addRule(needs, { workspaceId, connectionId, operations: [operation] }, rule);
        return present(approved);
      });
    },

    deny: ({ id, reason }, actor) =>
      present(approvals.decide(find(id, actor), { approve: false, by: actor.name, reason })),

    decide({ ids, decision, reason }, actor) {
      const chosen = [...new Set(ids)].map((id) => find(id, actor));
      const verdict = { approve: decision === 'approve', by: actor.name, reason };
      const decided = store.database.write(() =>
        chosen.map((it) => (it.status === 'pending' ? approvals.decide(it, verdict) : it)),
      );
      return wholeList(decided.map(present));
    },
  };
}
