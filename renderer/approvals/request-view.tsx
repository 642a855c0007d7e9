import { useMemo, type ReactNode } from 'react';
import type { Approval } from '../../shared/contract/approvals.ts';
import type { JsonObject } from '../../shared/json.ts';
import { projectName } from '../../shared/titles.ts';
import { DataView } from '../ui/data-view.tsx';
import { holdsHidden } from '../ui/hidden-characters.ts';
import { Callout } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { besidesTitle } from '../ui/words.ts';
import { effects, reasons } from './wording.ts';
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

/** What a request would do and why Nova asks. */
export function Stakes({ approval }: { approval: Approval }): ReactNode {
  const { label, tone, icon } = effects[approval.effect];
  const hasHidden = useMemo(() => holdsHidden(approval.arguments), [approval.arguments]);
  const alarming = approval.why === 'uncertain_write' || approval.why === 'changed_tool';
  return (
    <>
      <Callout tone={alarming && tone !== 'danger' ? 'warn' : tone} icon={icon} title={`${label}.`}>
        {reasons[approval.why]}
      </Callout>
      {approval.argumentsUnchecked && <UncheckedWarning />}
      {hasHidden && (
        <Callout tone="warn" title="Contains hidden characters.">
          They can disguise text, so Nova has marked them.
        </Callout>
      )}
    </>
  );
}

/** Where an API's payload is all that is sent, the word "Body" above it says nothing. */
export function Arguments({ operationId, sent }: { operationId: string; sent: JsonObject }): ReactNode {
  // Drawn once, so that typing beside a large request stays quick.
  return useMemo(() => {
    const keys = Object.keys(sent);
    if (keys.length === 0) return <p className="soft">No details are sent with this request.</p>;
    const onlyPayload = operationId.startsWith('api__') && keys.length === 1 && keys[0] === 'body';
    return <DataView value={onlyPayload ? sent.body : sent} />;
  }, [operationId, sent]);
}

/** Everything that would be sent, then what the source says of the tool. */
export function RequestDetails({ approval }: { approval: Approval }): ReactNode {
  const summary = besidesTitle(approval.summary, approval.title);
  return (
    <>
      <div className="card padded">
        <Arguments operationId={approval.operationId} sent={approval.arguments} />
      </div>
      <p className="hint">
        Tool:{' '}
        <code>
          <Visible text={approval.operationName} />
        </code>
        {summary && (
          <>
            , as {approval.sourceName} describes it: “<Visible text={summary} shape="block" />”
          </>
        )}
      </p>
    </>
  );
}
