import { skipToken, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { ApprovalOutline } from '../../shared/contract/approvals.ts';
import type { JsonObject } from '../../shared/json.ts';
import { KiB } from '../../shared/limits.ts';
import { callRoute } from '../data/bridge.ts';
import { Button } from '../ui/button.tsx';
import { holdsHidden, revealed } from '../ui/hidden-characters.ts';
import { RowContent } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { rowOf } from './approval-dialog.tsx';
import { Arguments } from './request-view.tsx';
import { effects, reasons, titleOf } from './wording.ts';

export function isTooLargeToList({ argumentBytes }: ApprovalOutline): boolean {
  return argumentBytes > 16 * KiB;
}

/** A request's arguments never change, so they are read only once. */
function useListedArguments(approval: ApprovalOutline): JsonObject | undefined {
  const { id, workspaceId } = approval;
  const read = async (): Promise<JsonObject> =>
    (await callRoute('approvals.get', { id }, workspaceId)).arguments;
  return useQuery({
    queryKey: ['arguments', id],
    queryFn: isTooLargeToList(approval) ? skipToken : read,
    staleTime: Infinity,
  }).data;
}

interface WaitingRequestProps {
  approval: ApprovalOutline;
  ticked: boolean;
  onTick: (ticked: boolean) => void;
  onOpen: () => void;
}

export function WaitingRequest({ approval, ticked, onTick, onOpen }: WaitingRequestProps): ReactNode {
  const sent = useListedArguments(approval);
  return (
    <li className="card request">
      <RowContent
        {...rowOf(approval)}
        leading={
          <input
            type="checkbox"
            aria-label={`Select ${revealed(titleOf(approval))}`}
            checked={ticked}
            onChange={(event) => onTick(event.target.checked)}
          />
        }
      >
        <Badge {...effects[approval.effect]} />
        <Button onClick={onOpen}>Decide…</Button>
      </RowContent>
      <div className="request-arguments stack tight">
        <div className="cluster">
          {holdsHidden(sent) && <Badge label="Hidden characters" tone="warn" />}
          {approval.argumentsUnchecked && <Badge label="Not fully checked" tone="warn" />}
        </div>
        {!approval.ruleWouldApply && <p className="soft">{reasons[approval.why]}</p>}
        {sent && <Arguments operationId={approval.operationId} sent={sent} />}
        {isTooLargeToList(approval) && (
          <p className="soft">Its details are too large for this list. Press Decide to read them.</p>
        )}
      </div>
    </li>
  );
}
