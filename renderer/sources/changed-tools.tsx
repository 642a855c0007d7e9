import { diffWordsWithSpace } from 'diff';
import type { ReactNode } from 'react';
import type { SourceOperationDetail } from '../../shared/contract/sources.ts';
import { operationTitle } from '../../shared/titles.ts';
import { Badge } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { definitionChanges, type DefinitionChange } from './definition-changes.ts';

function Difference({ before, after }: DefinitionChange): ReactNode {
  const words = diffWordsWithSpace(before, after, { maxEditLength: 200 }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const version = (label: string, Changed: 'del' | 'ins', leftOut: 'added' | 'removed'): ReactNode => (
    <p className="version">
      <span className="soft">{label}</span>
      <span>
        {words.map((word, index) => {
          const Tag = word.added || word.removed ? Changed : 'span';
          return (
            !word[leftOut] && (
              <Tag key={index}>
                <Visible text={word.value} shape="block" />
              </Tag>
            )
          );
        })}
      </span>
    </p>
  );
  return (
    <>
      {before && version(after ? 'Was' : 'Gone', 'del', 'added')}
      {after && version(before ? 'Now' : 'New', 'ins', 'removed')}
    </>
  );
}

function ToolChanges({ tool }: { tool: SourceOperationDetail }): ReactNode {
  const isNew = tool.review === 'added';
  const changes = definitionChanges(isNew ? undefined : tool.definition, tool.latest ?? tool.definition);
  return (
    <section className="card padded stack">
      <div className="cluster">
        <h3>
          <Visible text={operationTitle(tool)} />
        </h3>
        <Badge label={isNew ? 'New' : 'Changed'} tone="warn" />
      </div>
      {changes.length === 0 && (
        <p className="soft">Its wording is the same; its name, its route or its permissions changed.</p>
      )}
      <dl className="data diff">
        {changes.map((change, index) => (
          <div key={index} data-beside>
            <dt>
              <Visible text={change.where} />
            </dt>
            <dd className="data-text">
              <Difference {...change} />
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

/** How each tool differs from what the person accepted. */
export function ChangedTools({ tools }: { tools: SourceOperationDetail[] }): ReactNode {
  return tools.map((tool) => <ToolChanges key={tool.id} tool={tool} />);
}

/** What to send so that exactly these definitions are accepted, even if the source has changed again. */
export function seenOf(tools: SourceOperationDetail[]): Record<string, string> {
  return Object.fromEntries(tools.map(({ name, latestHash }) => [name, latestHash]));
}
