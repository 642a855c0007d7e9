import type {
  Approval,
  ApprovalOutline,
  ApprovalStatus,
  PlanStep,
  RunOutcome,
} from '../../shared/contract/approvals.ts';
import type { Effect } from '../../shared/contract/previews.ts';
import { wasOvertaken } from '../../shared/policy/approval-policy.ts';
import { humanize, operationTitle } from '../../shared/titles.ts';
import { causeOf } from '../policy/causes.ts';
import type { Labelled } from '../ui/marks.tsx';
import { count } from '../ui/words.ts';
import { shorten } from '../../shared/text.ts';
import { CircleHelp, Eye, PenLine, Trash2, type LucideIcon } from 'lucide-react';

export const effects: Record<Effect, Labelled & { icon: LucideIcon }> = {
  reads: { label: 'Only reads', tone: 'good', icon: Eye },
  changes: { label: 'Makes a change', tone: 'accent', icon: PenLine },
  destroys: { label: 'Can delete or overwrite', tone: 'danger', icon: Trash2 },
  unknown: { label: 'May change or delete things', tone: 'neutral', icon: CircleHelp },
};

/** What Nova can tell from this call's arguments, or else what the source says of the tool. */
export function effectOf({ effect, preview }: Pick<ApprovalOutline, 'effect' | 'preview'>): Effect {
  return preview.effect ?? effect;
}

/** Being sent is not yet good news, since the source may have refused. */
const statuses: Record<ApprovalStatus, Labelled> = {
  pending: { label: 'Waiting for you', tone: 'warn' },
  approved: { label: 'Approved, not sent yet', tone: 'accent' },
  used: { label: 'Approved and sent', tone: 'neutral' },
  denied: { label: 'Denied', tone: 'danger' },
  expired: { label: 'Expired unanswered', tone: 'neutral' },
  lapsed: { label: 'Approved, never sent', tone: 'neutral' },
  void: { label: 'Withdrawn after a change', tone: 'neutral' },
};

const outcomes: Record<RunOutcome['status'], Labelled> = {
  running: { label: 'Running', tone: 'accent' },
  ok: { label: 'Approved and done', tone: 'good' },
  error: { label: 'Approved, but it failed', tone: 'danger' },
  interrupted: { label: 'Cut off by a restart', tone: 'warn' },
};

/** A call that got no answer has not failed, for all that anyone knows. */
function mayHaveRun({ errorCode }: RunOutcome): boolean {
  return (
    errorCode === 'upstream_timeout' || errorCode === 'upstream_unavailable' || errorCode === 'call_cancelled'
  );
}

/** What became of a request: why an approved call did not go, or what sent one in the person's place. */
export function statusOf(approval: Approval | ApprovalOutline): Labelled {
  const { status, decidedBy, notSentBecause, takenBack, wasChanged, outcome } = approval;
  if (outcome?.status === 'error' && mayHaveRun(outcome))
    return { label: 'Approved, no answer', tone: 'warn' };
  if (outcome) return outcomes[outcome.status];
  if (takenBack) return { label: 'Approved, then taken back', tone: 'neutral' };
  if (notSentBecause)
    return { label: `Approved, not sent: ${causeOf(notSentBecause).toLowerCase()}`, tone: 'warn' };
  if (wasOvertaken(approval))
    return { label: decidedBy === 'rule' ? 'Covered by a rule' : 'No longer needed', tone: 'neutral' };
  if (status === 'used' && decidedBy === 'rule') return { label: 'Sent under a rule', tone: 'neutral' };
  if (status === 'used' && decidedBy === null)
    return { label: 'Sent under your new settings', tone: 'neutral' };
  return wasChanged && status === 'used'
    ? { label: 'Changed by you, and sent', tone: 'neutral' }
    : statuses[status];
}

const deciders = new Map([
  ['person', 'You'],
  ['phone', 'You, on your phone'],
  ['rule', 'A standing rule'],
  ['hook', 'The approval hook'],
  ['session', 'You, earlier in the session'],
]);

/** Anything else is the name of a management token. */
export function deciderName(by: string | null): string | null {
  return by && (deciders.get(by) ?? by);
}

export function titleOf(approval: Pick<Approval, 'title' | 'operationName'>): string {
  return operationTitle({ title: approval.title, name: approval.operationName });
}

export function approveLabel(
  { steps }: Approval,
  yes: { hasRule: boolean; isChanged: boolean; skipped: number },
): string {
  if (steps && yes.skipped > 0) return `Approve ${steps.length - yes.skipped} of ${steps.length} steps`;
  if (yes.hasRule) return 'Approve and save rule';
  return yes.isChanged ? 'Approve as changed' : 'Approve';
}

/** What a yes will do, where that is not simply to let a waiting call go on. */
export function whatYesDoes({
  callerWaiting,
  cancelled,
  processGone,
}: Approval | ApprovalOutline): string | null {
  if (callerWaiting) return null;
  if (cancelled)
    return 'The assistant cancelled this. If you approve, it runs only if the assistant asks again within 15 minutes.';
  const fresh = processGone ? ' Its session has ended, so the server starts afresh in the same project.' : '';
  return `The assistant has stopped waiting. If you approve, Nova runs it now and keeps the result for it.${fresh}`;
}

const TOOLS_NAMED = 6;

/** Such as "4 steps: Edit file (3×) · Move file". */
export function planOutline(steps: PlanStep[]): string {
  const tools = Array.from(
    Map.groupBy(steps, ({ operationName }) => humanize(operationName)),
    ([title, { length }]) => (length > 1 ? `${shorten(title, 40)} (${length}×)` : shorten(title, 40)),
  );
  const more = tools.length > TOOLS_NAMED ? [count(tools.length - TOOLS_NAMED, 'other tool')] : [];
  return `${count(steps.length, 'step')}: ${[...tools.slice(0, TOOLS_NAMED), ...more].join(' · ')}`;
}
