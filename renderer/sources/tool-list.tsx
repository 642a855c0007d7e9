import type { SourceOperation } from '../../shared/contract/sources.ts';
import { isKeptToReading } from '../../shared/policy/approval-policy.ts';
import { useState, type ReactNode } from 'react';
import { operationTitle } from '../../shared/titles.ts';
import { routesOf, useAssistantConnections, type Source } from '../data/lists.ts';
import { usePages } from '../data/queries.ts';
import { canAllow, moveSwitch, switchPosition } from '../policy/tool-switch.ts';
import { Segmented } from '../ui/choices.tsx';
import { revealed } from '../ui/hidden-characters.ts';
import { RowContent } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { SearchField } from '../ui/search-field.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { Visible } from '../ui/visible.tsx';
import { besidesTitle } from '../ui/words.ts';
import { ToolDialog } from './tool-dialog.tsx';
import { useToolChange } from './use-tool-change.ts';
import { effectOf } from './wording.ts';

const positions = [
  ['allow', 'Allow'],
  ['ask', 'Ask'],
  ['block', 'Block'],
] as const;
const tones = { allow: 'good', ask: 'warn', block: 'danger' } as const;

function closedPositions(source: Source, tool: SourceOperation): ('allow' | 'ask')[] {
  if (isKeptToReading(source, tool)) return ['allow', 'ask'];
  return canAllow(source, tool) ? [] : ['allow'];
}

function NoTools({ source }: { source: Source }): ReactNode {
  return (
    <p className="nothing-yet">
      {source.health === 'working'
        ? 'It offers no tools.'
        : 'Its tools appear here once Nova has reached it.'}
    </p>
  );
}

export function ToolList({ source }: { source: Source }): ReactNode {
  const [query, setQuery] = useState<string>();
  const [openName, setOpenName] = useState<string | null>(null);
  const { items, loadMore } = usePages(`${routesOf(source)}.operations`, { id: source.id, query });
  const change = useToolChange(source);
  const assistants = useAssistantConnections();
  if (!items?.length && !query && source.toolCount === 0) return <NoTools source={source} />;
  if (!items || !assistants) return null;
  const varies = (tool: SourceOperation): boolean => switchPosition(source, tool, assistants) === null;
  return (
    <div className="fill">
      <div className="cluster">
        <SearchField label="Search tools" onSearch={setQuery} />
        <p className="hint">Open a tool to try it.</p>
      </div>
      {items.some(varies) && (
        <p className="hint">
          “Varies” means that Nova asks only for assistants with “Ask before changes” on. Choose Allow or Ask
          to treat every assistant alike.
        </p>
      )}
      {source.writes === 'blocked' && (
        <p className="hint">
          Assistants may only look things up here, so tools that make changes are blocked. You can change that
          under Settings. If a blocked tool only reads, open it and say so.
        </p>
      )}
      {source.writes === 'ask_if_risky' && !source.approval && (
        <p className="hint">Plain edits go ahead, unless the call would also send, delete or touch a file.</p>
      )}
      {items.length === 0 ? (
        <p className="nothing-yet">No tool matches that.</p>
      ) : (
        <VirtualList label="Tools" items={items} rowHeight={60} onNearEnd={loadMore}>
          {(tool) => (
            <RowContent
              title={<Visible text={operationTitle(tool)} />}
              detail={
                <Visible
                  text={
                    besidesTitle(tool.summary, tool.title) ||
                    (tool.method ? `${tool.method} ${tool.path}` : tool.name)
                  }
                  shape="block"
                />
              }
              onOpen={() => setOpenName(tool.name)}
            >
              {tool.review !== 'accepted' && <Badge label="To review" tone="warn" />}
              {varies(tool) && <Badge label="Varies" tone="warn" />}
              <Badge {...effectOf(tool)} />
              <Segmented
                label={revealed(operationTitle(tool))}
                value={switchPosition(source, tool, assistants)}
                disabled={closedPositions(source, tool)}
                options={positions}
                tones={tones}
                onChange={(position) =>
                  change(tool, (policy) => moveSwitch(policy, tool, position, assistants))
                }
              />
            </RowContent>
          )}
        </VirtualList>
      )}
      {openName !== null && (
        <ToolDialog source={source} name={openName} change={change} onClose={() => setOpenName(null)} />
      )}
    </div>
  );
}
