import { CircleHelp, Eye, PenLine, Trash2, type LucideIcon } from 'lucide-react';
import type {
  Approval,
  ApprovalOutline,
  ApprovalStatus,
  AskReason,
} from '../../shared/contract/approvals.ts';
import type { Effect } from '../../shared/contract/previews.ts';
import type { Condition } from '../../shared/contract/rules.ts';
import { humanize, operationTitle } from '../../shared/titles.ts';
import { pointerKeys } from '../../shared/json-pointer.ts';
import { wasOvertaken } from '../../shared/policy/approval-policy.ts';
import { causeOf } from '../policy/causes.ts';
import type { Labelled } from '../ui/marks.tsx';

export const effects: Record<Effect, Labelled & { icon: LucideIcon }> = {
  reads: { label: 'Only reads', tone: 'good', icon: Eye },
  changes: { label: 'Makes a change', tone: 'accent', icon: PenLine },
  destroys: { label: 'Can delete or overwrite', tone: 'danger', icon: Trash2 },
  unknown: { label: 'May change or delete things', tone: 'neutral', icon: CircleHelp },
};

/** What Nova can tell from this call's arguments, or else what the source says of the tool. */
export function effectOf({ effect, preview }: Approval | ApprovalOutline): Effect {
  return preview.effect ?? effect;
}

export const reasons: Record<AskReason, string> = {
  write: 'Nova asks before this assistant changes anything.',
  always: 'You chose to be asked every time this tool is used.',
  once: 'You chose to be asked once for each new use of this tool.',
  outside_hours: 'Nova is asking because it is outside this assistant’s working hours.',
  changed_tool:
    'Nova is asking because this tool has changed since you accepted it. It asks every time until you review and accept the change.',
  uncertain_write:
    'The same request was sent a moment ago, and its answer was lost. It may already have happened: approving could do it twice.',
};

const statuses: Record<ApprovalStatus, Labelled> = {
  pending: { label: 'Waiting for you', tone: 'warn' },
  approved: { label: 'Approved, not sent yet', tone: 'accent' },
  used: { label: 'Approved and sent', tone: 'good' },
  denied: { label: 'Denied', tone: 'danger' },
  expired: { label: 'Expired unanswered', tone: 'neutral' },
  lapsed: { label: 'Approved, never sent', tone: 'neutral' },
  void: { label: 'Withdrawn after a change', tone: 'neutral' },
};

/** What became of a request: why an approved call did not go, or what sent one in the person's place. */
export function statusOf(approval: Approval | ApprovalOutline): Labelled {
  const { status, decidedBy, notSentBecause, takenBack, wasChanged } = approval;
  if (takenBack) return { label: 'Approved, then taken back', tone: 'neutral' };
  if (notSentBecause)
    return { label: `Approved, not sent: ${causeOf(notSentBecause).toLowerCase()}`, tone: 'warn' };
  if (wasOvertaken(approval))
    return { label: decidedBy === 'rule' ? 'Covered by a rule' : 'No longer needed', tone: 'neutral' };
  if (status === 'used' && decidedBy === 'rule') return { label: 'Sent under a rule', tone: 'good' };
  if (status === 'used' && decidedBy === null) return { label: 'Sent under your new settings', tone: 'good' };
  return wasChanged && status === 'used'
    ? { label: 'Changed by you, and sent', tone: 'good' }
    : statuses[status];
}

const deciders = new Map([
  ['person', 'You'],
  ['rule', 'A standing rule'],
  ['hook', 'The approval hook'],
  ['session', 'You, earlier in the session'],
]);

/** Anything else is the name of a management token. */
export function deciderName(by: string | null): string | null {
  return by && (deciders.get(by) ?? by);
}

export function titleOf(approval: Approval | ApprovalOutline): string {
  return operationTitle({ title: approval.title, name: approval.operationName });
}

export function approveLabel(hasRule: boolean, isChanged: boolean): string {
  if (hasRule) return 'Approve and save rule';
  return isChanged ? 'Approve as changed' : 'Approve';
}

export const tests: Record<Condition['test'], string> = {
  equals: 'is exactly',
  under: 'is in the folder',
  below: 'is less than',
};

/** `/body/amount` reads "Body › Amount". */
export function argumentLabel(argument: string): string {
  return (pointerKeys(argument) ?? [argument]).map(humanize).join(' › ');
}

export function describeCondition({ argument, test, value }: Condition): string {
  return `${argumentLabel(argument)} ${tests[test]} ${typeof value === 'string' ? `“${value}”` : JSON.stringify(value)}`;
}
