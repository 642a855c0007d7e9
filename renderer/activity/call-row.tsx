import { Eye, PenLine, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActivityRow } from '../../shared/contract/activity.ts';
import { callerName, splitOperationId } from '../../shared/titles.ts';
import { useSourceTitles } from '../data/lists.ts';
import { CallTitle } from '../previews/subject.tsx';
import { RowContent } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { moment } from '../ui/words.ts';
import { GrantButton } from './grant-button.tsx';
import { UndoButton } from './undo-button.tsx';
import { isUndo, outcomeOf, outcomes, titleOf } from './wording.ts';

export function CallRow({ row, onOpen }: { row: ActivityRow; onOpen: (id: string) => void }): ReactNode {
  const { source } = splitOperationId(row.operationId);
  const sourceTitles = useSourceTitles();
  const details = [
    callerName(row),
    source && sourceTitles(source),
    row.wasChanged && 'changed by you',
  ].filter(Boolean);
  const outcome = outcomeOf(row);
  const Icon = isUndo(row) ? Undo2 : row.write ? PenLine : Eye;
  return (
    <RowContent
      leading={
        <span className="call-kind" data-tone={row.write ? 'accent' : 'neutral'}>
          <Icon role="img" aria-label={row.write ? 'Change' : 'Read'} />
        </span>
      }
      title={<CallTitle title={titleOf(row)} subject={row.subject} project={row.project} />}
      detail={<Visible text={details.join(' · ')} />}
      onOpen={() => onOpen(row.id)}
    >
      {row.missingPermissions.length > 0 && <GrantButton row={row} />}
      <UndoButton row={row} />
      {/* Only what did not simply work stands out. */}
      {outcome === outcomes.ok ? (
        <span className="screen-reader-only">{outcome.label}</span>
      ) : (
        <Badge {...outcome} />
      )}
      <time className="call-time" dateTime={row.createdAt}>
        {moment(row.createdAt)}
      </time>
    </RowContent>
  );
}
