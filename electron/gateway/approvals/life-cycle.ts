import type { ApprovalStatus, AskReason } from '../../../shared/contract/approvals.ts';
import type { Notice } from '../../../shared/contract/events.ts';
import { HOUR, lifetimes, MINUTE } from '../../../shared/limits.ts';
import { wasOvertaken } from '../../../shared/policy/approval-policy.ts';
import { operationTitle } from '../../../shared/titles.ts';
import type { AskedCall, StepRecord } from '../../store/approval-records.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';

/** The life cycle of an approval: each status, with those that may follow it. */
const NEXT: Record<ApprovalStatus, readonly ApprovalStatus[]> = {
  /** Waiting for the person. It goes straight to `used` if a new rule or setting releases the waiting call. */
  pending: ['approved', 'denied', 'used', 'expired', 'void'],
  /** The person said yes, and the call has not been sent. A plan asks again if another sends one of its steps first. */
  approved: ['used', 'lapsed', 'void', 'pending'],
  /** Its call was committed. The earlier status is restored if the call never left Nova. */
  used: ['approved', 'pending'],
  denied: [],
  /** Nobody decided in time. */
  expired: [],
  /** The call was not sent in time after the yes. */
  lapsed: [],
  /** The operation, source or connection changed, the same call was sent without it, or the person took it back. */
  void: [],
};

export function mayBecome(from: ApprovalStatus, to: ApprovalStatus): boolean {
  return NEXT[from].includes(to);
}

export function isOpen({ status }: ApprovalRecord): boolean {
  return status === 'pending' || status === 'approved';
}

/** A plan's steps, or the one call. */
export function callsOf(approval: ApprovalRecord): AskedCall[] {
  return approval.steps ?? [approval];
}

export function shownTitle({ shown, operation }: AskedCall): string {
  return operationTitle({ title: shown.title, name: operation.name });
}

/** Whether the person denied, or left out, the one of its calls with this index. */
export function wasTurnedDown({ status, skip = [] }: ApprovalRecord, at: number): boolean {
  return status === 'denied' || skip.includes(at + 1);
}

/** Nova ran it for the person, and keeps the result for its assistant. */
export function awaitsPickUp({ run }: ApprovalRecord, now: number): boolean {
  return run !== undefined && !run.isCollected && now - run.startedAt < lifetimes.longestWait;
}

export function wasCancelled({ cancelled, notSentBecause }: ApprovalRecord): boolean {
  return cancelled === true || notSentBecause === 'call_cancelled';
}

/** A pending request's time stands still while the person is away. Returns the same record if nothing changes. */
export function timedFor(approval: ApprovalRecord, isAway: boolean, now: number): ApprovalRecord {
  const { timeLeft, expiresAt, createdAt } = approval;
  if (isAway === (timeLeft !== undefined)) return approval;
  if (timeLeft === undefined)
    return { ...approval, timeLeft: expiresAt - now, expiresAt: createdAt + lifetimes.longestWait };
  return { ...approval, timeLeft: undefined, expiresAt: Math.min(expiresAt, now + Math.max(timeLeft, HOUR)) };
}

/** The request once an identical write has become uncertain: a yes is void, and a question gets the warning. */
export function afterUncertainWrite(approval: ApprovalRecord, callKey: string): ApprovalRecord {
  const isSame = (call: { callKey: string }): boolean => call.callKey === callKey;
  if (approval.changedKey !== callKey && !callsOf(approval).some(isSame)) return approval;
  if (approval.status === 'approved') return { ...approval, status: 'void' };
  const why = 'uncertain_write' as const;
  return { ...approval, why, steps: approval.steps?.map((step) => (isSame(step) ? { ...step, why } : step)) };
}

/** A plan's request once another plan has sent one of its steps. Returns the same record if nothing changes. */
export function afterStepSent(approval: ApprovalRecord, key: string, now: number): ApprovalRecord {
  const { steps, skip, status } = approval;
  const isNews = ({ callKey, wasSentBefore }: StepRecord, at: number): boolean =>
    callKey === key && !wasSentBefore && !skip?.includes(at + 1);
  if (!steps?.some(isNews)) return approval;
  const why = (before: AskReason | null): AskReason =>
    before === 'uncertain_write' ? before : 'already_sent';
  const undecided = {
    status: 'pending' as const,
    skip: undefined,
    decidedBy: null,
    decidedAt: null,
    notSentBecause: null,
    timeLeft: undefined,
    expiresAt: now + lifetimes.pendingApproval,
  };
  return {
    ...approval,
    ...(status === 'approved' && undecided),
    why: why(approval.why),
    steps: steps.map((step, at) =>
      isNews(step, at) ? { ...step, why: why(step.why), wasSentBefore: true } : step,
    ),
  };
}

export function lapseNotice(approval: ApprovalRecord): Notice {
  const { id, workspaceId, shown, notSentBecause } = approval;
  const what = shownTitle(approval);
  return {
    title: 'An approved call was never sent',
    body: notSentBecause
      ? `${what} could not be sent for ${shown.connectionName} in time. Nothing ran.`
      : `${shown.connectionName} did not come back for ${what} in time. Nothing ran.`,
    place: { screen: 'approvals', workspaceId, id },
  };
}

/** The status at `now`, counting an expiry that has not been stored yet. */
export function statusAt({ status, expiresAt, decidedAt }: ApprovalRecord, now: number): ApprovalStatus {
  if (status === 'pending') return now < expiresAt ? status : 'expired';
  if (status !== 'approved') return status;
  // A decision dated in the future means that the clock was turned back. Its age is unknown, so it lapses.
  return now < expiresAt && now > (decidedAt ?? now) - MINUTE ? status : 'lapsed';
}

const SINCE_THEN: Record<ApprovalStatus, string> = {
  pending: 'The request is waiting for a decision.',
  approved: 'The request was approved after the assistant had stopped waiting.',
  used: 'The same call was sent later, and has a row of its own.',
  denied: 'The request was denied.',
  expired: 'The request expired unanswered.',
  lapsed: 'The request was approved, but the call was not sent within 15 minutes.',
  void: 'The request was withdrawn.',
};

/** The log's text for a call whose assistant stopped waiting, after its approval has changed status. */
export function laterAccountOf(approval: ApprovalRecord): string {
  const { reason } = approval;
  return `This call needed approval, and was not sent. ${sinceThen(approval)}${reason ? ` Reason: ${reason}` : ''}`;
}

function sinceThen(approval: ApprovalRecord): string {
  if (wasOvertaken(approval)) return 'The same call was made again later, and has a row of its own.';
  if (approval.steps && approval.status === 'used')
    return 'The plan was run later, and its steps have rows of their own.';
  const wentChanged = approval.status === 'used' && approval.changedKey !== undefined;
  return wentChanged
    ? 'It was sent later with your changes, and has a row of its own.'
    : SINCE_THEN[approval.status];
}

/** What its arguments and its preview take. */
export function bytesOf({ argumentBytes, preview }: ApprovalRecord): number {
  return argumentBytes + (preview?.bytes ?? 0);
}
