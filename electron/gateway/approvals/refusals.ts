import type { ApprovalStatus, AskReason } from '../../../shared/contract/approvals.ts';
import { NovaError } from '../../../shared/errors.ts';
import { limits, MiB } from '../../../shared/limits.ts';
import { shorten } from '../../../shared/text.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';

/** What an assistant is told about an approval. */

const reasons: Record<AskReason, string> = {
  outside_hours: "It is outside this assistant's working hours.",
  changed_tool: "This tool's definition has changed since the person accepted it.",
  uncertain_write:
    'An identical call was sent a moment ago and may have run, so this one could do the same thing twice.',
  always: 'The person wants to be asked each time this tool is used.',
  once: 'The person wants to be asked the first time this tool is used with these arguments.',
  write: 'This call can make changes.',
  rule: 'The person has a standing rule to be asked about calls like this one.',
  doubt:
    "Nova cannot tell whether one of the person's standing rules applies. A relative path is a common cause; give absolute ones.",
  already_sent:
    'An earlier plan has already sent this, or a part of it, so it could be done twice. whoami lists the results that you have not collected.',
  turned_down: 'The person has just turned this down as a step of a plan.',
};

export function stillPending({ id, why, steps }: ApprovalRecord, isAway: boolean): NovaError {
  const reason = steps && why === 'write' ? 'This plan can make changes.' : reasons[why];
  const advice = isAway
    ? 'It has not been sent: the person is away, and Nova keeps the request for them. Do not wait. Carry on with what does not depend on it, and gather further changes in one propose_plan. On their yes Nova runs it; whoami then lists it, and wait_for_approval collects the result.'
    : 'It has not been sent: Nova is asking the person. Tell them, then call wait_for_approval with this approval_id, or repeat the call once they have said yes.';
  const detail = { approval_id: id, reason, why, ...(isAway && { person_away: true }) };
  return new NovaError('approval_required', `${reason} ${advice}`, detail);
}

/** For a step of a running plan. */
export function notCovered(why: AskReason): NovaError {
  return new NovaError(
    'approval_required',
    `${reasons[why]} That was not so when the plan began, so this step was not sent. Propose the rest as a new plan.`,
    { reason: reasons[why], why },
  );
}

const closings: Partial<Record<ApprovalStatus, string>> = {
  used: 'This approval has been used: its call was already sent, and will not be sent again.',
  expired: 'The person did not answer in time. Make the call again to ask anew.',
  lapsed:
    'The person said yes, but the call was not made within 15 minutes. Make the call again to ask anew.',
};

export function closed({ id, status, reason, takenBack }: ApprovalRecord): NovaError {
  if (status === 'denied') return denied('The person', id, reason);
  const withdrawn = takenBack
    ? 'The person took back their yes, so the call was not sent. Ask them how to go on.'
    : 'This request was withdrawn, because the tool or its source changed, or an identical call was sent and may have run. Check before you make the call again.';
  return new NovaError('approval_closed', closings[status] ?? withdrawn, { approval_id: id, status });
}

export function deniedByHook(reason: string | null): NovaError {
  return denied("The person's approval hook", null, reason && shorten(reason, 2000));
}

function denied(who: string, approvalId: string | null, reason: string | null): NovaError {
  return new NovaError(
    'approval_denied',
    `${who} denied this call${reason ? `, saying: "${reason}"` : ''}. It was not sent. Do not repeat it; ask the person how to go on.`,
    { approval_id: approvalId, reason },
  );
}

/** For whoever decides. */
export function assertStatus({ status }: ApprovalRecord, expected: 'pending' | 'approved'): void {
  if (status === expected) return;
  if (expected === 'approved')
    throw new NovaError('approval_closed', `This request has no unused yes: its status is ${status}.`, {
      status,
    });
  throw new NovaError(
    'approval_already_decided',
    `This request is no longer pending: its status is ${status}.`,
    { status },
  );
}

export function tooManyPending(): NovaError {
  return new NovaError(
    'too_many_pending_approvals',
    `This assistant has too many requests waiting (the limit is ${limits.pendingApprovals}, or ${limits.pendingApprovalBytes / MiB} MiB of arguments). Ask the person to decide those in Nova first.`,
  );
}

/** For the person's own try of a tool, which opens no request. */
export function unconfirmed(why: AskReason): NovaError {
  return new NovaError('approval_required', 'It needed your yes, so nothing was run.', { why });
}
