import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Hold } from '../approvals/hold.ts';

/** Who approved a call: the person, a token, `rule`, `hook` or `session`. Null if it needed no yes. */
export interface Approver {
  approvedBy: string | null;
  ruleId?: string | undefined;
}

/** Why a call may be sent. */
export interface Clearance extends Approver {
  /** The open approval request for this exact call, if any. Sending the call closes it. */
  request?: { approval: ApprovalRecord; hold: Hold; hasWaited: boolean } | undefined;
}
