import { useMemo, type ReactNode } from 'react';
import { isJsonObject, type JsonObject } from '../../shared/json.ts';
import { parseIfJson } from '../../shared/json-text.ts';
import { quoteIn } from '../../shared/plain-words.ts';
import { splitOperationId } from '../../shared/titles.ts';
import { UncheckedWarning } from '../approvals/request-view.tsx';
import { deciderName } from '../approvals/wording.ts';
import { useSourceTitles } from '../data/lists.ts';
import { useRoute } from '../data/queries.ts';
import { InfoDialog } from '../forms/form-dialog.tsx';
import { explanationOf } from '../policy/explanation.ts';
import { ArgumentsView } from '../previews/arguments-view.tsx';
import { Changes } from '../previews/changes.tsx';
import { Subject } from '../previews/subject.tsx';
import { Warnings } from '../previews/warnings.tsx';
import { Advanced } from '../ui/advanced.tsx';
import { LongText } from '../ui/data-view.tsx';
import { Facts } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { TextAsData } from '../ui/result-view.tsx';
import { Visible } from '../ui/visible.tsx';
import { duration } from '../ui/words.ts';
import { GrantButton } from './grant-button.tsx';
import { UndoButton } from './undo-button.tsx';
import { isUndo, outcomeOf, outcomes, stages, titleOf } from './wording.ts';

/** Earlier releases cut the JSON of long arguments anywhere. */
function parsed(text: string | null | undefined): JsonObject | undefined {
  const value = parseIfJson(text ?? '');
  return isJsonObject(value) ? value : undefined;
}

function Kept({
  title,
  text,
  children,
}: {
  title: string;
  text: string | null;
  children?: ReactNode;
}): ReactNode {
  return (
    <section className="stack tight" aria-label={title}>
      <h3>{title}</h3>
      {text === null ? (
        <p className="soft">Not kept.</p>
      ) : (
        <div className="well" tabIndex={0}>
          {children ?? <TextAsData text={text} />}
        </div>
      )}
    </section>
  );
}

export function CallDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const row = useRoute('activity.get', { id });
  const sent = useMemo(() => parsed(row?.arguments), [row?.arguments]);
  // The log keeps no file's text, but the request does for as long as it is kept.
  const request = useRoute(
    'approvals.get',
    row?.write && row.approvalId ? { id: row.approvalId } : undefined,
  );
  const sourceTitles = useSourceTitles();
  if (!row) return null;
  const { subject, project } = row;
  const hasFiles =
    request?.id === row.approvalId && request.preview.changes.some(({ file }) => file !== undefined);
  const preview = hasFiles && request.wasChanged === row.wasChanged ? request.preview : row.preview;
  const { source, name } = splitOperationId(row.operationId);
  const sourceTitle = source ? sourceTitles(source) : 'its source';
  const outcome = outcomeOf(row);
  const explanation = explanationOf(row);
  const quote = explanation && quoteIn(row.result ?? '');
  const when = new Date(row.createdAt).toLocaleString(undefined, {
    dateStyle: 'medium',
    timeStyle: 'medium',
  });
  return (
    <InfoDialog
      wide
      title={<Visible text={titleOf(row)} />}
      lead={<Visible text={[row.connectionName, source && sourceTitle, when].filter(Boolean).join(' · ')} />}
      onClose={onClose}
    >
      <Subject
        preview={{ labels: [], code: [], ...preview, subject: subject ?? '' }}
        title={titleOf(row)}
        sourceTitle={sourceTitle}
        project={project}
      />
      <div className="cluster">
        <span className="grow">
          <Badge {...outcome} />
        </span>
        {row.missingPermissions.length > 0 && <GrantButton row={row} />}
        <UndoButton row={row} />
      </div>
      {explanation && (
        <section className="stack tight" aria-label="What Nova said at the time">
          <h3>What Nova said at the time</h3>
          <div className="well" tabIndex={0}>
            <LongText text={explanation} />
          </div>
        </section>
      )}
      {sent && row.write && (
        <Changes
          title={row.outcome === 'ok' ? 'What it changed' : 'What it was to change'}
          preview={preview}
          sent={sent}
        />
      )}
      <Warnings warnings={preview?.warnings ?? []} />
      {row.argumentsUnchecked && <UncheckedWarning />}
      <Facts
        facts={{
          Project: row.project && <Visible text={row.project} />,
          'Sent to the source': source && row.stage && outcome !== outcomes.ok && stages[row.stage],
          'Approved by': !isUndo(row) && deciderName(row.approvedBy),
          Changed: row.wasChanged && 'Yes, before it was approved. These are not the assistant’s details.',
        }}
      />
      <Kept title="Details of the request" text={row.arguments}>
        {sent && (
          <ArgumentsView
            operationId={row.operationId}
            sourceTitle={sourceTitle}
            sent={isUndo(row) ? { files: sent.files } : sent}
            preview={preview}
          />
        )}
      </Kept>
      {row.arguments?.includes('…"') && <p className="hint">The log keeps only the start of a long value.</p>}
      {row.outcome !== 'running' && !explanation && !isUndo(row) && <Kept title="Answer" text={row.result} />}
      {source && (
        <Advanced>
          <Facts
            facts={{
              Tool: (
                <code>
                  <Visible text={name} />
                </code>
              ),
              Took: row.durationMs !== null && duration(row.durationMs),
            }}
          />
          {quote && <Kept title="The whole answer" text={quote} />}
        </Advanced>
      )}
    </InfoDialog>
  );
}
