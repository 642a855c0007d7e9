import type { ReactNode } from 'react';
import type { Approval } from '../../shared/contract/approvals.ts';
import { DataView } from '../ui/data-view.tsx';
import { holdsHidden } from '../ui/hidden-characters.ts';
import { Callout } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { effects, reasons } from './wording.ts';

/** What a request would do and why Nova asks. */
export function Stakes({ approval }: { approval: Approval }): ReactNode {
  const { label, tone, icon } = effects[approval.effect];
  const alarming = approval.why === 'uncertain_write' || approval.why === 'changed_tool';
  return (
    <>
      <Callout tone={alarming && tone !== 'danger' ? 'warn' : tone} icon={icon} title={`${label}.`}>
        {reasons[approval.why]}
      </Callout>
      {holdsHidden(approval.arguments) && (
        <Callout tone="warn" title="Contains hidden characters.">
          They can disguise text, so Nova has marked them.
        </Callout>
      )}
    </>
  );
}

/** Everything that would be sent, then what the source says of the tool. */
export function RequestDetails({ approval }: { approval: Approval }): ReactNode {
  return (
    <>
      <div className="card padded">
        {Object.keys(approval.arguments).length > 0 ? (
          <DataView value={approval.arguments} />
        ) : (
          <p className="soft">No details are sent with this request.</p>
        )}
      </div>
      <p className="hint">
        <code>
          <Visible text={approval.operationName} />
        </code>
        {approval.summary && (
          <>
            , as {approval.sourceName} describes it: “<Visible text={approval.summary} shape="block" />”
          </>
        )}
      </p>
    </>
  );
}
