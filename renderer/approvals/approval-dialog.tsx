import { useState, type ReactNode } from 'react';
import type { Approval, ApprovalOutline, Edits } from '../../shared/contract/approvals.ts';
import type { Suggestion } from '../../shared/contract/rules.ts';
import { callerName } from '../../shared/titles.ts';
import { useAction } from '../data/actions.ts';
import { useList, useRoute } from '../data/queries.ts';
import { InfoDialog } from '../forms/form-dialog.tsx';
import { CallTitle } from '../previews/subject.tsx';
import { newRule, type RuleDraft } from '../rules/rule-draft.ts';
import { RuleFields } from '../rules/rule-fields.tsx';
import { Button } from '../ui/button.tsx';
import { Check, TextField } from '../ui/fields.tsx';
import { Facts } from '../ui/layout.tsx';
import { Badge, Problem } from '../ui/marks.tsx';
import { Modal } from '../ui/modal.tsx';
import { bringIntoView } from '../ui/scrolling.ts';
import { confirmLosing, useUnsavedMark } from '../ui/unsaved.ts';
import { Visible } from '../ui/visible.tsx';
import { moment } from '../ui/words.ts';
import { OutcomeAnswer, OutcomeNote } from './outcome.tsx';
import { Project, RequestDetails, RequestSubject, Stakes, UncheckedWarning } from './request-view.tsx';
import { RuleOffer } from './rule-offer.tsx';
import { useYes } from './use-yes.ts';
import { deciderName, effectOf, statusOf, titleOf, whatYesDoes } from './wording.ts';

function headingOf(approval: Approval | ApprovalOutline): { title: ReactNode; detail: ReactNode } {
  return {
    title: <Visible text={titleOf(approval)} />,
    detail: (
      <>
        <Visible text={callerName(approval)} /> · {approval.sourceTitle} · {moment(approval.createdAt)}
      </>
    ),
  };
}

export function rowOf(approval: ApprovalOutline): { title: ReactNode; detail: ReactNode } {
  const { preview, project } = approval;
  return {
    ...headingOf(approval),
    title: <CallTitle title={titleOf(approval)} subject={preview.subject} project={project} />,
  };
}

function Pending({
  approval: asked,
  edits,
  onClose,
}: {
  approval: Approval;
  edits: Edits;
  onClose: () => void;
}): ReactNode {
  const [reason, setReason] = useState('');
  const [draft, setRule] = useState<RuleDraft | null>(null);
  const yes = useYes(asked, edits, draft);
  const { shown: approval, editing, skipping, candidates, mayApprove, error } = yes;
  const { id } = approval;
  const { title, detail } = headingOf(approval);
  const rule = yes.ownRule?.draft ?? null;
  const decide = useAction(async (call, answer: boolean | Suggestion) => {
    const decided = answer
      ? await call('approvals.approve', yes.input(answer === true ? undefined : answer))
      : await call('approvals.deny', { id, reason: reason.trim() || null });
    // What Nova runs itself stays in view, to show how it went.
    if (!decided.outcome?.awaitsPickUp) onClose();
  }, 'inline');
  const loss = (reason.trim() !== '' || rule !== null) && 'edits';
  useUnsavedMark(decide.busy ? 'saving' : loss);
  const leave = (): void => {
    if (!decide.busy) confirmLosing(loss, onClose);
  };
  return (
    <Modal
      title={title}
      lead={detail}
      locked={decide.busy}
      onClose={leave}
      footer={
        <>
          {rule && <RuleOffer yes={yes} onAccept={decide.run} />}
          <Problem error={error ?? decide.error} />
          <Button kind="quiet" onClick={leave}>
            Later
          </Button>
          <Button disabled={decide.busy} onClick={() => decide.run(false)}>
            Deny
          </Button>
          <Button
            kind={effectOf(approval) === 'destroys' ? 'danger' : 'primary'}
            disabled={!mayApprove}
            busy={decide.busy}
            onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && decide.run(true)}
          >
            {yes.label}
          </Button>
        </>
      }
    >
      {/* It takes the first focus. A field further down would scroll the request out of view. */}
      <section className="stack" aria-label="Details of the request" tabIndex={0}>
        <RequestSubject approval={approval} />
        <Project approval={approval} />
        <Stakes approval={approval} />
        {whatYesDoes(approval) && <p className="hint">{whatYesDoes(approval)}</p>}
        <RequestDetails approval={approval} editing={editing} skipping={skipping} />
      </section>

      {!rule && <RuleOffer yes={yes} onAccept={decide.run} />}
      <TextField
        label="Reason, if you deny it"
        placeholder="Optional. The assistant is told."
        maxLength={2000}
        value={reason}
        onChange={setReason}
      />
      {approval.ruleWouldApply && (
        <Check
          label="Make a standing rule for this tool and assistant"
          checked={rule !== null}
          onChange={(on) => setRule(on ? newRule : null)}
        />
      )}
      {rule && (
        <div className="stack" ref={bringIntoView}>
          <RuleFields rule={rule} candidates={candidates} onChange={setRule} />
        </div>
      )}
    </Modal>
  );
}

export function ApprovalDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const approval = useRoute('approvals.get', { id });
  const inbox = useList('approvals.inbox');
  const calls = useList('approvals.calls', { id }) ?? [];
  if (!approval || !inbox) return null;
  const edits = inbox.find((it) => it.id === id)?.edits ?? {};
  if (approval.status === 'pending') return <Pending approval={approval} edits={edits} onClose={onClose} />;
  const { title, detail } = headingOf(approval);
  return (
    <InfoDialog title={title} lead={detail} onClose={onClose}>
      <RequestSubject approval={approval} />
      <OutcomeNote approval={approval} calls={calls} />
      <OutcomeAnswer approval={approval} calls={calls} />
      <Facts
        facts={{
          Outcome: !approval.outcome && <Badge {...statusOf(approval)} />,
          Project: approval.project && <Visible text={approval.project} />,
          Decided: approval.decidedAt && moment(approval.decidedAt),
          'Decided by': deciderName(approval.decidedBy),
          Reason: approval.reason && <Visible text={approval.reason} shape="block" />,
        }}
      />
      {approval.argumentsUnchecked && <UncheckedWarning />}
      <RequestDetails approval={approval} />
    </InfoDialog>
  );
}
