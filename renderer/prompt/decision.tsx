import { ArrowDown, Bot } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import type { Approval, Edits } from '../../shared/contract/approvals.ts';
import { Project, RequestDetails, RequestSubject, Stakes } from '../approvals/request-view.tsx';
import { candidatesInArguments, newRule, toTerms, type RuleDraft } from '../approvals/rule-draft.ts';
import { RuleFields } from '../approvals/rule-fields.tsx';
import { useCorrection } from '../approvals/use-correction.ts';
import { approveLabel, effectOf, titleOf } from '../approvals/wording.ts';
import { callRoute } from '../data/bridge.ts';
import { seenOf } from '../sources/changed-tools.tsx';
import { Button } from '../ui/button.tsx';
import { TextField } from '../ui/fields.tsx';
import { Avatar, Problem } from '../ui/marks.tsx';
import { useSettled } from '../ui/use-settled.ts';
import { Visible } from '../ui/visible.tsx';
import { count } from '../ui/words.ts';
import { ChangeReview, type Changes } from './change-review.tsx';

function Heading({ approval, children }: { approval: Approval; children: ReactNode }): ReactNode {
  return (
    <header className="stack">
      <div className="cluster">
        <Avatar of={Bot} />
        <p className="grow asker">
          <strong>
            <Visible text={approval.connectionName} />
          </strong>
          <span className="soft" id="where">
            asks to use <strong>{approval.sourceName}</strong> in <Visible text={approval.workspaceName} />
          </span>
        </p>
        {children}
      </div>
      <div className="stack tight">
        <h1 id="request">
          <Visible text={titleOf(approval)} />
        </h1>
        <RequestSubject approval={approval} />
        <Project approval={approval} />
      </div>
      <div className="stack tight" id="stakes">
        <Stakes approval={approval} />
      </div>
    </header>
  );
}

/** What the person has begun for one request. Null is a part that they have not opened. */
export interface Notes {
  reason: string | null;
  rule: RuleDraft | null;
}

interface DecisionProps {
  approval: Approval;
  edits: Edits;
  notes: Notes;
  onNotes: (notes: Notes) => void;
  children: ReactNode;
}

/** One request. It is mounted afresh for each, so that a click meant for one cannot decide the next. */
export function Decision({ approval: asked, edits, notes, onNotes, children }: DecisionProps): ReactNode {
  const correction = useCorrection(asked, edits);
  const approval = correction.shown;
  const { id, workspaceId } = approval;
  const { reason } = notes;
  const rule = approval.ruleWouldApply ? notes.rule : null;
  // A warning that a look-up adds must be seen before a click that was already on its way can count.
  const settled = useSettled(asked.preview.warnings.length);
  const [review, setChanges] = useState<Changes | null>(null);
  const changes = approval.why === 'changed_tool' ? review : null;
  const [sending, setSending] = useState(false);
  const [error, setError] = useState<Error | null>(null);
  const denyButton = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (settled && document.activeElement === document.body) denyButton.current?.focus();
  }, [settled]);

  const hasRule = rule !== null;
  const candidates = useMemo(
    () => (hasRule ? candidatesInArguments(approval.arguments) : []),
    [hasRule, approval.arguments],
  );
  const send = (decide: () => Promise<unknown>): void => {
    setSending(true);
    Promise.try(decide).catch((failure: Error) => {
      setError(failure);
      setSending(false);
    });
  };
  const deny = (): void =>
    send(() => callRoute('approvals.deny', { id, reason: reason?.trim() || null }, workspaceId));
  const approve = (): void =>
    send(() => {
      const yes = { id, ...correction.changed };
      if (changes)
        return callRoute('approvals.approveAndAccept', { ...yes, seen: seenOf(changes.tools) }, workspaceId);
      const terms = rule && { rule: toTerms(rule, candidates, Date.now()) };
      return callRoute('approvals.approve', { ...yes, ...terms }, workspaceId);
    });
  const toggleReview = (): void => {
    if (changes) setChanges(null);
    else
      callRoute('operations.changes', { id: approval.operationId }, workspaceId).then(setChanges, setError);
  };
  const reveal = <Part extends keyof Notes>(part: Part, fresh: Notes[Part], label: string): ReactNode => {
    const isOpen = notes[part] !== null;
    return (
      <button
        type="button"
        className="link"
        aria-expanded={isOpen}
        onClick={() => onNotes({ ...notes, [part]: isOpen ? null : fresh })}
      >
        {isOpen ? `Cancel the ${part}` : label}
      </button>
    );
  };

  return (
    <main className="prompt">
      <Heading approval={approval}>{children}</Heading>
      {/* Enter in a field decides nothing by itself: there is no submit button. */}
      <form onSubmit={(event) => event.preventDefault()}>
        <div className="prompt-body stack" role="region" aria-label="Details of the request" tabIndex={0}>
          {rule && (
            <section className="card padded stack" ref={focusFirstChoice}>
              <h2>Allow this tool for this assistant</h2>
              <RuleFields
                rule={rule}
                candidates={candidates}
                onChange={(changed) => onNotes({ ...notes, rule: changed })}
              />
            </section>
          )}
          <RequestDetails approval={approval} editing={correction.editing} />
          {changes && <ChangeReview changes={changes} />}
          <span className="badge more-below" data-tone="accent" aria-hidden>
            <ArrowDown /> More below
          </span>
        </div>
        <fieldset className="prompt-actions" disabled={!settled || sending}>
          <Problem error={correction.error ?? error} />
          {!approval.callerWaiting && (
            <p className="hint">
              The assistant has stopped waiting. If you approve, it has 15 minutes to try again.
            </p>
          )}
          {reason !== null && (
            <TextField
              autoFocus
              label="Reason, for the assistant"
              hint="Sent only if you deny."
              maxLength={2000}
              value={reason}
              onChange={(changed) => onNotes({ ...notes, reason: changed })}
              onKeyDown={(event) => event.key === 'Enter' && !event.nativeEvent.isComposing && deny()}
            />
          )}
          <div className="columns">
            <Button ref={denyButton} aria-describedby="request subject where project stakes" onClick={deny}>
              Deny
            </Button>
            <Button
              kind={effectOf(approval) === 'destroys' ? 'danger' : 'primary'}
              disabled={!correction.mayApprove}
              onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && approve()}
            >
              {changes?.tools.length
                ? `Approve and accept ${count(changes.tools.length, 'tool')}`
                : approveLabel(rule !== null, correction.changed !== undefined)}
            </Button>
          </div>
          <div className="columns">
            {reveal('reason', '', 'Deny with a reason…')}
            {approval.ruleWouldApply && reveal('rule', newRule, 'Make a standing rule…')}
            {approval.why === 'changed_tool' && (
              <button type="button" className="link" aria-expanded={changes !== null} onClick={toggleReview}>
                {changes ? 'Cancel the review' : 'Review what changed…'}
              </button>
            )}
          </div>
        </fieldset>
      </form>
    </main>
  );
}

function focusFirstChoice(element: HTMLElement | null): void {
  element?.querySelector('select')?.focus();
}
