import type { ReactNode } from 'react';
import type { ActivityRow } from '../../shared/contract/activity.ts';
import type { Approval } from '../../shared/contract/approvals.ts';
import { wordsForCode } from '../../shared/plain-codes.ts';
import { explanationOf } from '../policy/explanation.ts';
import { Callout } from '../ui/marks.tsx';
import { TextAsData } from '../ui/result-view.tsx';
import { Visible } from '../ui/visible.tsx';
import { statusOf } from './wording.ts';

const TOOL_ERROR = 'The tool reported an error.';

interface OutcomeProps {
  approval: Approval;
  /** The rows of the log that were sent under its yes. */
  calls: ActivityRow[];
}

function accountOf({
  approval: { outcome, notSentBecause, connectionName, steps },
  calls,
}: OutcomeProps): string {
  const last = calls.at(-1);
  const said = (code: string): string =>
    (last?.errorCode === code && explanationOf(last)) || wordsForCode(code);
  if (notSentBecause) return `${said(notSentBecause)} You can send it from Approvals in Nova’s window.`;
  if (outcome?.status === 'interrupted')
    return 'Nova has not run it again. It may have taken effect, so check before you repeat it.';
  const stoppedAt = (steps?.findIndex(({ status }) => status === 'error') ?? -1) + 1;
  return [
    stoppedAt > 0 && `It stopped at step ${stoppedAt}.`,
    outcome?.errorCode ? said(outcome.errorCode) : outcome?.status === 'error' && TOOL_ERROR,
    outcome?.awaitsPickUp && outcome.status !== 'running' && `Nova keeps the result for ${connectionName}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A call that its assistant waited for has no outcome of its own, so only the log knows that it failed. */
function LaterFailure({ row }: { row: ActivityRow | undefined }): ReactNode {
  if (row?.outcome !== 'error') return null;
  return (
    <Callout tone="danger" role="status" title="It went wrong.">
      <Visible text={explanationOf(row) ?? TOOL_ERROR} />
    </Callout>
  );
}

/** How a plan went, or a call that Nova ran for the person. `lead` says which, where that is not on screen. */
export function OutcomeNote({ lead, ...props }: OutcomeProps & { lead?: string }): ReactNode {
  const { outcome, notSentBecause } = props.approval;
  if (!outcome && !notSentBecause) return <LaterFailure row={props.calls.at(-1)} />;
  const { label, tone } = statusOf(props.approval);
  return (
    <Callout tone={tone} role="status" title={`${label}.`}>
      <Visible text={[lead, accountOf(props)].filter(Boolean).join(' ')} />
    </Callout>
  );
}

/** The source's answer to a single call, or to the step that a plan stopped at. */
export function OutcomeAnswer({ approval: { outcome, steps }, calls }: OutcomeProps): ReactNode {
  const last = calls.at(-1);
  if (!outcome || !last?.result || last.errorCode || (steps && last.outcome !== 'error')) return null;
  return (
    <section className="stack tight">
      <h2 className="part-title">The answer</h2>
      <div className="well" tabIndex={0}>
        <TextAsData text={last.result} />
      </div>
    </section>
  );
}
