import type { ActivityRow } from '../../shared/contract/activity.ts';
import type { Approval, ApprovalOutline } from '../../shared/contract/approvals.ts';
import type { InputOf } from '../../shared/contract/routes.ts';
import { limits, MiB } from '../../shared/limits.ts';
import { readActivity, type ActivityReaderNeeds } from '../gateway/activity/activity-reader.ts';
import type { ApprovalViews } from '../gateway/approvals/approval-views.ts';
import type { BegunEdits } from '../gateway/approvals/begun-edits.ts';
import { bytesOf } from '../gateway/approvals/life-cycle.ts';
import type { RequestPreviews } from '../gateway/approvals/request-previews.ts';
import type { CallObserver } from '../gateway/previews/call-observer.ts';
import type { Events } from '../platform/events.ts';
import type { ApprovalRecord } from '../store/record-types.ts';
import { Decisions, type DecisionNeeds } from './decisions.ts';
import { paginate, wholeList, type Actor, type Service } from './service.ts';

interface Needs extends DecisionNeeds, ActivityReaderNeeds {
  observer: CallObserver;
  events: Events;
  approvalViews: ApprovalViews;
  begunEdits: BegunEdits;
  requestPreviews: RequestPreviews;
}

/** A page ends before its arguments and previews pass this size, but always holds one request. */
const PAGE_BYTES = 64 * MiB;

function withinBudget(approvals: ApprovalRecord[]): ApprovalRecord[] {
  let bytes = 0;
  return approvals.filter((approval, index) => (bytes += bytesOf(approval)) <= PAGE_BYTES || index === 0);
}

export function approvalsService(needs: Needs): Service<'approvals'> {
  const { store, catalogue, approvals, approvalViews, requestPreviews, corrections } = needs;
  const present = (approval: ApprovalRecord): Approval => approvalViews.whole(approval);
  const outline = (approval: ApprovalRecord): ApprovalOutline => ({
    ...approvalViews.outline(approval),
    edits: needs.begunEdits.of(approval.id),
  });

  const decisions = new Decisions(needs);
  const find = (id: string, actor: Actor): ApprovalRecord => decisions.find(id, actor);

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

    approve: async (yes, actor) => present(await decisions.approve(yes, actor)),

    run: async ({ id }, actor) => present(await decisions.run(id, actor)),

    async approveAndAccept({ seen, ...yes }, actor) {
      const source = store.sources.get(find(yes.id, actor).operation.sourceId);
      return outline(
        await decisions.approve(yes, actor, source && (() => needs.catalogue.acceptChanges(source, seen))),
      );
    },

    async calls({ id }, actor) {
      const { workspaceId, decidedAt } = find(id, actor);
      await needs.observer.caughtUp();
      const rows = await readActivity(needs, { workspaceId, approvalId: id }, 2 * limits.planSteps);
      const isOfRun = ({ stage, createdAt }: ActivityRow): boolean =>
        stage !== 'shared' && (stage !== 'not_sent' || Date.parse(createdAt) >= (decidedAt ?? Infinity));
      return wholeList(rows.filter(isOfRun).toReversed());
    },

    keepEdits({ id, edits }, actor) {
      const approval = find(id, actor);
      needs.begunEdits.keep(id, edits);
      needs.events.emit('changed', 'approvals');
      return outline(approval);
    },

    previewChanged: ({ id, arguments: edited }, actor) => corrections.preview(find(id, actor), edited),

    inputSchema({ id }, actor) {
      const operation = catalogue.resolve(find(id, actor).operation);
      return operation ? catalogue.definition(operation).inputSchema : {};
    },

    withdraw: ({ id }, actor) => present(approvals.takeBack(find(id, actor))),

    deny: ({ id, reason }, actor) =>
      present(approvals.decide(find(id, actor), { approve: false, by: actor.name, reason })),

    async decide({ ids, decision, ...rest }, actor) {
      const decided = await decisions.decideAll(ids, { approve: decision === 'approve', ...rest }, actor);
      const shown = withinBudget(decided);
      return { ...wholeList(shown.map(present)), hasMore: shown.length < decided.length };
    },
  };
}
