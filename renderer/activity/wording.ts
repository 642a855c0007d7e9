import type { ActivityRow, Outcome } from '../../shared/contract/activity.ts';
import type { ErrorCode } from '../../shared/errors.ts';
import { humanize } from '../../shared/titles.ts';
import type { Labelled } from '../ui/marks.tsx';

export const outcomes: Record<Outcome, Labelled> = {
  ok: { label: 'Done', tone: 'good' },
  refused: { label: 'Refused', tone: 'warn' },
  error: { label: 'Failed', tone: 'danger' },
  running: { label: 'In progress', tone: 'accent' },
  cancelled: { label: 'Cancelled', tone: 'neutral' },
  interrupted: { label: 'Interrupted', tone: 'neutral' },
};
export const outcomeOrder = Object.keys(outcomes) as Outcome[];

const causes: Partial<Record<ErrorCode, string>> = {
  connection_paused: 'Paused',
  operation_not_found: 'No such tool',
  missing_permission: 'Not permitted',
  tool_server_disabled: 'Source is off',
  agent_outside_working_hours: 'Off hours',
  rate_limited: 'Too many calls',
  skill_required: 'Skill not loaded',
  invalid_arguments: 'Bad details',
  approval_required: 'Needed approval',
  approval_denied: 'Denied',
  upstream_unavailable: 'Source unreachable',
  upstream_auth_required: 'Needs sign-in',
  upstream_error: 'Source failed',
  upstream_timeout: 'Timed out',
  call_cancelled: 'Cancelled',
};

/** The outcome, named by its cause where there is one. */
export function outcomeOf({ outcome, held, errorCode }: ActivityRow): Labelled {
  if (held) return { label: 'Awaiting approval', tone: outcomes.running.tone };
  if (!errorCode) return outcomes[outcome];
  return { label: causes[errorCode as ErrorCode] ?? humanize(errorCode), tone: outcomes[outcome].tone };
}
