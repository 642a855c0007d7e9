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
};

export function stillPending({ id, why }: ApprovalRecord): NovaError {
  return new NovaError(
    'approval_required',
    `${reasons[why]} It has not been sent: Nova is asking the person. Tell them, then call wait_for_approval with this approval_id, or repeat the call once they have said yes.`,
    { approval_id: id, reason: reasons[why], why },
  );
}

const closings: Partial<Record<ApprovalStatus, string>> = {
  used: 'This approval has been used: its call was already sent, and will not be sent again.',
  expired: 'The person did not answer within 12 hours. Make the call again to ask anew.',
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
    throw new NovaError(
      'approval_closed',
      `This request has no unused yes to take back: its status is ${status}.`,
      { status },
    );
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
