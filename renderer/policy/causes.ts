import type { ErrorCode } from '../../shared/errors.ts';
import { humanize } from '../../shared/titles.ts';

const causes: Partial<Record<ErrorCode, string>> = {
  connection_paused: 'Paused',
  operation_not_found: 'No such tool',
  missing_permission: 'Not permitted',
  tool_server_disabled: 'Source is off',
  agent_outside_working_hours: 'Off hours',
  rate_limited: 'Too many calls',
  limit_exceeded: 'Past a limit',
  payload_too_large: 'Too large',
  too_many_pending_approvals: 'Too many waiting',
  skill_required: 'Skill not loaded',
  invalid_arguments: 'Bad details',
  approval_required: 'Needed approval',
  approval_denied: 'Denied',
  denied_by_rule: 'Denied by a rule',
  upstream_unavailable: 'Source unreachable',
  upstream_auth_required: 'Needs sign-in',
  upstream_error: 'Source failed',
  upstream_timeout: 'Timed out',
  call_cancelled: 'Cancelled',
};

/** Why a call was refused or failed, in a few words. */
export function causeOf(errorCode: string): string {
  return causes[errorCode as ErrorCode] ?? humanize(errorCode);
}
