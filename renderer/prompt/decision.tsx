import { ArrowDown, Bot } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { Approval, ApprovalOutline, Edits } from '../../shared/contract/approvals.ts';
import type { Suggestion } from '../../shared/contract/rules.ts';
import { Project, RequestDetails, RequestSubject, Stakes } from '../approvals/request-view.tsx';
import { RuleOffer } from '../approvals/rule-offer.tsx';
import { useYes } from '../approvals/use-yes.ts';
import { effectOf, titleOf, whatYesDoes } from '../approvals/wording.ts';
import { callRoute } from '../data/bridge.ts';
import { newRule, type RuleDraft } from '../rules/rule-draft.ts';
import { RuleFields } from '../rules/rule-fields.tsx';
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
            asks to use{' '}
            <strong>
              <Visible text={approval.sourceTitle} />
            </strong>{' '}
            in <Visible text={approval.workspaceName} />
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
  /** Sends a yes, and shows how it went if Nova runs the call itself. */
  onApprove: (send: () => Promise<Approval | ApprovalOutline>) => Promise<void>;
  children: ReactNode;
}

/** One request. It is mounted afresh for each, so that a click meant for one cannot decide the next. */
export function Decision({
  approval: asked,
  edits,
  notes,
  onNotes,
  onApprove,
  children,
}: DecisionProps): ReactNode {
  const yes = useYes(asked, edits, notes.rule);
  const approval = yes.shown;
  const { id, workspaceId } = approval;
  const { reason } = notes;
  const rule = yes.ownRule?.draft;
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

  const send = (decide: () => Promise<unknown>): void => {
    setSending(true);
    Promise.try(decide).catch((failure: Error) => {
      setError(failure);
      setSending(false);
    });
  };
  const deny = (): void =>
    send(() => callRoute('approvals.deny', { id, reason: reason?.trim() || null }, workspaceId));
  const approve = (suggestion?: Suggestion): void =>
    send(() =>
      onApprove(() =>
        changes
          ? callRoute(
              'approvals.approveAndAccept',
              { id, run: true, ...yes.changed, seen: seenOf(changes.tools) },
              workspaceId,
            )
          : callRoute('approvals.approve', yes.input(suggestion), workspaceId),
      ),
    );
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
                candidates={yes.candidates}
                onChange={(changed) => onNotes({ ...notes, rule: changed })}
              />
            </section>
          )}
          <RequestDetails approval={approval} editing={yes.editing} skipping={yes.skipping} />
          {changes && <ChangeReview changes={changes} />}
          <span className="badge more-below" data-tone="accent" aria-hidden>
            <ArrowDown /> More below
          </span>
        </div>
        <fieldset className="prompt-actions" disabled={!settled || sending}>
          <Problem error={yes.error ?? error} />
          {whatYesDoes(approval) && <p className="hint">{whatYesDoes(approval)}</p>}
          <RuleOffer yes={yes} onAccept={approve} />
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
              disabled={!yes.mayApprove}
              onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && approve()}
            >
              {changes?.tools.length
                ? `Approve and accept ${count(changes.tools.length, 'tool')}`
                : yes.label}
            </Button>
          </div>
          <div className="columns">
            {reveal('reason', '', 'Deny with a reason…')}
            {approval.ruleWouldApply && reveal('rule', newRule, 'Make a standing rule…')}
            {approval.why === 'changed_tool' && !approval.steps && (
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
