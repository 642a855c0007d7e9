import type { ReactNode } from 'react';
import { operationTitle, splitOperationId } from '../../shared/titles.ts';
import { UncheckedWarning } from '../approvals/request-view.tsx';
import { deciderName } from '../approvals/wording.ts';
import { useRoute } from '../data/queries.ts';
import { InfoDialog } from '../forms/form-dialog.tsx';
import { LongText } from '../ui/data-view.tsx';
import { Facts } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { TextAsData } from '../ui/result-view.tsx';
import { Visible } from '../ui/visible.tsx';
import { duration } from '../ui/words.ts';
import { explanationOf } from './explanation.ts';
import { GrantButton } from './grant-button.tsx';
import { outcomeOf, stages } from './wording.ts';

function Kept({ title, text }: { title: string; text: string | null }): ReactNode {
  return (
    <section className="stack tight" aria-label={title}>
      <h3>{title}</h3>
      {text === null ? (
        <p className="soft">Not kept.</p>
      ) : (
        <div className="well" tabIndex={0}>
          <TextAsData text={text} />
        </div>
      )}
    </section>
  );
}

export function CallDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const row = useRoute('activity.get', { id });
  if (!row) return null;
  const { source, name } = splitOperationId(row.operationId);
  const explanation = explanationOf(row);
  return (
    <InfoDialog
      wide
      title={<Visible text={operationTitle({ title: row.title, name })} />}
      lead={
        source && (
          <code>
            <Visible text={name} />
          </code>
        )
      }
      onClose={onClose}
    >
      <div className="cluster">
        <span className="grow">
          <Badge {...outcomeOf(row)} />
        </span>
        {row.missingPermissions.length > 0 && <GrantButton row={row} />}
      </div>
      {explanation && (
        <section className="stack tight" aria-label="What Nova said at the time">
          <h3>What Nova said at the time</h3>
          <div className="well" tabIndex={0}>
            <LongText text={explanation} />
          </div>
        </section>
      )}
      {row.argumentsUnchecked && <UncheckedWarning />}
      <Facts
        facts={{
          Assistant: <Visible text={row.connectionName} />,
          Project: row.project && <Visible text={row.project} />,
          Source: source && <Visible text={source} />,
          When: new Date(row.createdAt).toLocaleString(undefined, {
            dateStyle: 'medium',
            timeStyle: 'medium',
          }),
          'Sent to the source': source && row.stage && stages[row.stage],
          Took: row.durationMs !== null && duration(row.durationMs),
          'Approved by': deciderName(row.approvedBy),
        }}
      />
      <Kept title="Details of the request" text={row.arguments} />
      {row.outcome !== 'running' && !explanation && <Kept title="Answer" text={row.result} />}
    </InfoDialog>
  );
}
