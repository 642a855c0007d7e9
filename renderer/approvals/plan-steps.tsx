import type { ReactNode } from 'react';
import { asStepReference } from '../../shared/calls/step-references.ts';
import type { PlanStep, StepStatus } from '../../shared/contract/approvals.ts';
import type { JsonObject } from '../../shared/json.ts';
import { REASONS_TO_ASK } from '../../shared/policy/reasons.ts';
import { fieldName, humanize } from '../../shared/titles.ts';
import { ArgumentsView } from '../previews/arguments-view.tsx';
import { Changes } from '../previews/changes.tsx';
import { Warnings } from '../previews/warnings.tsx';
import { shownSubject } from '../previews/wording.ts';
import { Check } from '../ui/fields.tsx';
import { Badge, type Labelled } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import type { Skipping } from './use-skipping.ts';
import { effectOf, effects, titleOf } from './wording.ts';
import './request-view.css';

const STATUSES: Record<StepStatus, Labelled> = {
  ok: { label: 'Done', tone: 'good' },
  error: { label: 'Stopped here', tone: 'danger' },
  skipped: { label: 'Left out', tone: 'neutral' },
  not_run: { label: 'Not done', tone: 'neutral' },
};

interface PlanProps {
  steps: PlanStep[];
  project: string | null;
  /** Given while the person can still leave steps out. */
  skipping?: Skipping | undefined;
  /** Titles and subjects alone. */
  isBrief?: boolean;
}

/** Most steps only pass an id on. Saying that in a few words keeps a whole plan in view. */
function splitArguments(sent: JsonObject): { own: JsonObject; passedOn: string[] } {
  const entries = Object.entries(sent).map(([name, value]) => ({
    name,
    value,
    from: asStepReference(value),
  }));
  return {
    own: Object.fromEntries(entries.filter(({ from }) => !from).map(({ name, value }) => [name, value])),
    passedOn: entries.flatMap(({ name, from }) =>
      from
        ? `${humanize(name)} from step ${from.$step}${from.pointer === '/id' ? '' : `, its ${fieldName(from.pointer) || 'answer'}`}`
        : [],
    ),
  };
}

function Step({
  step,
  number,
  project,
  skipping,
  isBrief,
  namesSource,
}: Omit<PlanProps, 'steps'> & { step: PlanStep; number: number; namesSource: boolean }): ReactNode {
  const { operationId, sourceTitle, arguments: sent, preview, why, status } = step;
  const isLeftOut = skipping?.skipped.includes(number) ?? status === 'skipped';
  const missing = step.needs.find((earlier) => skipping?.skipped.includes(earlier));
  const { own, passedOn } = splitArguments(sent);
  const subject = shownSubject({ subject: preview.subject, project }, titleOf(step));
  const title = (
    <span className="step-title">
      {number}. <Visible text={titleOf(step)} />
    </span>
  );
  const hint = missing ? (
    `Left out, because it needs step ${missing}.`
  ) : (
    <Visible text={[subject, namesSource && sourceTitle, ...passedOn].filter(Boolean).join(' · ')} />
  );
  const effect = effectOf(step);
  return (
    <li className="card stack" data-left-out={isLeftOut}>
      <div className="cluster">
        <div className="grow step-heading">
          {skipping ? (
            <Check
              label={title}
              hint={hint}
              checked={!isLeftOut}
              disabled={missing !== undefined}
              onChange={(isTicked) => skipping.setTicked(number, isTicked)}
            />
          ) : (
            <>
              {title}
              <span className="hint">{hint}</span>
            </>
          )}
        </div>
        {status ? (
          <Badge {...STATUSES[status]} />
        ) : (
          (effect === 'destroys' || effect === 'reads') && <Badge {...effects[effect]} />
        )}
      </div>
      {!isLeftOut && !isBrief && (
        <>
          {why && why !== 'write' && why !== 'already_sent' && <p className="hint">{REASONS_TO_ASK[why]}</p>}
          <Warnings warnings={preview.warnings} />
          <Changes title={status ? 'What it was to change' : 'What changes'} preview={preview} sent={sent} />
          {Object.keys(own).length > 0 && (
            <ArgumentsView
              operationId={operationId}
              sourceTitle={sourceTitle}
              sent={own}
              preview={preview}
              isStep
            />
          )}
        </>
      )}
    </li>
  );
}

export function PlanSteps({ steps, ...shared }: PlanProps): ReactNode {
  const namesSource = new Set(steps.map(({ sourceName }) => sourceName)).size > 1;
  return (
    <ol className="plan-steps" aria-label="Steps of the plan">
      {steps.map((step, index) => (
        <Step key={index} step={step} number={index + 1} namesSource={namesSource} {...shared} />
      ))}
    </ol>
  );
}
