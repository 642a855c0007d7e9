import { TriangleAlert, Undo2 } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import type { Approval, AskReason } from '../../shared/contract/approvals.ts';
import { REASONS_TO_ASK } from '../../shared/policy/reasons.ts';
import { projectName } from '../../shared/titles.ts';
import { ArgumentsView } from '../previews/arguments-view.tsx';
import { Changes } from '../previews/changes.tsx';
import type { Editing } from '../previews/field-editor.tsx';
import { Subject } from '../previews/subject.tsx';
import { Warnings } from '../previews/warnings.tsx';
import { holdsHidden } from '../ui/hidden-characters.ts';
import { Badge, Callout } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { besidesTitle, count } from '../ui/words.ts';
import { PlanSteps } from './plan-steps.tsx';
import type { Skipping } from './use-skipping.ts';
import { planOutline, effectOf, effects, titleOf } from './wording.ts';
import './request-view.css';

export function UncheckedWarning(): ReactNode {
  return (
    <Callout tone="warn" title="Not fully checked.">
      Nova could not check all of the details against what the tool accepts.
    </Callout>
  );
}

/** With the folder that holds it, since two clients' projects can have the same name. */
export function Project({ approval: { project } }: { approval: Approval }): ReactNode {
  if (project === null) return null;
  const name = projectName(project);
  return (
    <p className="soft project" id="project">
      <span>
        Project:{' '}
        <strong>
          <Visible text={name} />
        </strong>
      </span>
      <span className="hint" title={project}>
        <Visible text={project.slice(0, project.lastIndexOf(name))} />
      </span>
    </p>
  );
}

/** These reasons to ask change what a yes means, so they come before everything else. */
const ALARMING: ReadonlySet<AskReason> = new Set([
  'uncertain_write',
  'changed_tool',
  'already_sent',
  'turned_down',
  'rule',
  'doubt',
]);

export function RequestSubject({ approval }: { approval: Approval }): ReactNode {
  const { preview, sourceTitle, project, steps } = approval;
  // A plan's title is its assistant's own word for it, so the tools are named where they cannot be scrolled away.
  if (steps)
    return (
      <p className="soft" id="subject">
        <Visible text={planOutline(steps)} />
      </p>
    );
  return <Subject preview={preview} title={titleOf(approval)} sourceTitle={sourceTitle} project={project} />;
}

/** What kind of thing a request does, and whatever casts doubt on the rest of it. */
export function Stakes({ approval }: { approval: Approval }): ReactNode {
  const { why, preview, argumentsUnchecked, lookingUp } = approval;
  const hasHidden = useMemo(() => holdsHidden(approval.arguments), [approval.arguments]);
  const warnings = new Set(preview.warnings.map(({ code }) => code)).size;
  return (
    <>
      <div className="cluster wrap">
        <Badge {...effects[effectOf(approval)]} />
        {warnings > 0 && <Badge tone="warn" icon={TriangleAlert} label={count(warnings, 'warning')} />}
        {why === 'outside_hours' && <Badge tone="warn" label="Outside its working hours" />}
        {preview.keepsCopy && <Badge tone="neutral" icon={Undo2} label="Nova will keep a copy" />}
        {lookingUp && <span className="hint">Looking it up…</span>}
      </div>
      {ALARMING.has(why) && (
        <Callout tone="warn">
          {REASONS_TO_ASK[why]}
          {approval.askingRule && (why === 'rule' || why === 'doubt') && (
            <span className="asking-rule">
              <Visible text={approval.askingRule} />
            </span>
          )}
        </Callout>
      )}
      {argumentsUnchecked && <UncheckedWarning />}
      {hasHidden && (
        <Callout tone="warn" title="Contains hidden characters.">
          They can disguise text, so Nova has marked them.
        </Callout>
      )}
    </>
  );
}

/** What would change, the warnings, everything that would be sent, and then what the source says of the tool. */
export function RequestDetails({
  approval,
  editing,
  skipping,
}: {
  approval: Approval;
  editing?: Editing;
  skipping?: Skipping;
}): ReactNode {
  if (approval.steps)
    return <PlanSteps steps={approval.steps} project={approval.project} skipping={skipping} />;
  const { operationId, sourceTitle, arguments: sent, originalArguments, preview, why, status } = approval;
  const summary = besidesTitle(approval.summary, approval.title);
  const isWaiting = status === 'pending';
  const call = { operationId, sourceTitle };
  return (
    <>
      <Changes title={isWaiting ? 'What changes' : 'What it was to change'} preview={preview} sent={sent} />
      <Warnings warnings={preview.warnings} />
      <section className="stack tight">
        <h2 className="part-title">
          {isWaiting ? 'Exactly what is sent' : originalArguments ? 'As you changed it' : 'The request'}
        </h2>
        <div className="card padded">
          <ArgumentsView {...call} sent={sent} preview={preview} editing={editing} />
        </div>
      </section>
      {originalArguments && (
        <section className="stack tight">
          <h2 className="part-title">As the assistant asked</h2>
          <div className="card padded">
            <ArgumentsView {...call} sent={originalArguments} preview={null} />
          </div>
        </section>
      )}
      <details className="hint">
        <summary>{isWaiting && !ALARMING.has(why) ? REASONS_TO_ASK[why] : 'About this tool'}</summary>
        Tool:{' '}
        <code>
          <Visible text={approval.operationName} />
        </code>
        {summary && (
          <>
            , as {sourceTitle} describes it: “<Visible text={summary} shape="block" />”
          </>
        )}
      </details>
    </>
  );
}
