import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Approval, ApprovalOutline } from '../../shared/contract/approvals.ts';
import { KiB } from '../../shared/limits.ts';
import { ruleMayWaive } from '../../shared/policy/approval-policy.ts';
import { REASONS_TO_ASK } from '../../shared/policy/reasons.ts';
import { callRoute } from '../data/bridge.ts';
import { ArgumentsView } from '../previews/arguments-view.tsx';
import { Changes } from '../previews/changes.tsx';
import { Warnings } from '../previews/warnings.tsx';
import { Button } from '../ui/button.tsx';
import { holdsHidden, revealed } from '../ui/hidden-characters.ts';
import { RowContent } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { rowOf } from './approval-dialog.tsx';
import { PlanSteps } from './plan-steps.tsx';
import { effectOf, effects, titleOf } from './wording.ts';

export function isTooLargeToList({ argumentBytes }: ApprovalOutline): boolean {
  return argumentBytes > 16 * KiB;
}

export function hasEdits({ edits }: ApprovalOutline): boolean {
  return Object.keys(edits).length > 0;
}

/** Read again only when its preview changes. */
function useListed(approval: ApprovalOutline): Approval | undefined {
  const { id, workspaceId, previewVersion } = approval;
  return useQuery({
    queryKey: ['listed', id, previewVersion],
    queryFn: isTooLargeToList(approval) ? skipToken : () => callRoute('approvals.get', { id }, workspaceId),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  }).data;
}

interface WaitingRequestProps {
  approval: ApprovalOutline;
  /** Undefined if there is nothing to select it with. */
  ticked: boolean | undefined;
  onTick: (ticked: boolean) => void;
  onOpen: () => void;
}

export function WaitingRequest({ approval, ticked, onTick, onOpen }: WaitingRequestProps): ReactNode {
  const { operationId, sourceTitle } = approval;
  const whole = useListed(approval);
  const effect = effectOf(approval);
  return (
    <li className="card request">
      <RowContent
        {...rowOf(approval)}
        leading={
          ticked !== undefined && (
            <input
              type="checkbox"
              aria-label={`Select ${revealed(titleOf(approval))}`}
              checked={ticked}
              onChange={(event) => onTick(event.target.checked)}
            />
          )
        }
      >
        {effect !== 'changes' && <Badge {...effects[effect]} />}
        <Button onClick={onOpen}>Decide…</Button>
      </RowContent>
      <div className="request-arguments stack tight">
        <div className="cluster">
          {holdsHidden(whole?.arguments) && <Badge label="Hidden characters" tone="warn" />}
          {hasEdits(approval) && <Badge label="Your changes are under Decide" tone="accent" />}
          {approval.cancelled && <Badge label="Cancelled by the assistant" tone="neutral" />}
          {approval.processGone && <Badge label="Its session has ended" tone="neutral" />}
          {approval.argumentsUnchecked && <Badge label="Not fully checked" tone="warn" />}
        </div>
        {!ruleMayWaive(approval.why) && <p className="soft">{REASONS_TO_ASK[approval.why]}</p>}
        {whole && <Changes title="What changes" preview={whole.preview} sent={whole.arguments} />}
        {whole?.steps ? (
          <PlanSteps steps={whole.steps} project={whole.project} />
        ) : (
          <Warnings warnings={approval.preview.warnings} />
        )}
        {whole && !whole.steps && (
          <ArgumentsView
            operationId={operationId}
            sourceTitle={sourceTitle}
            sent={whole.arguments}
            preview={whole.preview}
          />
        )}
        {isTooLargeToList(approval) && (
          <p className="soft">Its details are too large for this list. Press Decide to read them.</p>
        )}
      </div>
    </li>
  );
}
