import { useState, type ReactNode } from 'react';
import { operationTitle } from '../../shared/titles.ts';
import { routesOf, type Source } from '../data/lists.ts';
import { usePages } from '../data/queries.ts';
import { Segmented } from '../ui/choices.tsx';
import { revealed } from '../ui/hidden-characters.ts';
import { RowContent } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { SearchField } from '../ui/search-field.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { Visible } from '../ui/visible.tsx';
import { besidesTitle } from '../ui/words.ts';
import { ToolDialog } from './tool-dialog.tsx';
import { stanceOf, takeStance } from './tool-policy.ts';
import { useToolChange } from './use-tool-change.ts';
import { effectOf } from './wording.ts';

const stances = [
  ['allow', 'Allow'],
  ['ask', 'Ask'],
  ['block', 'Block'],
] as const;
const tones = { allow: 'good', ask: 'warn', block: 'danger' } as const;

export function ToolList({ source }: { source: Source }): ReactNode {
  const [query, setQuery] = useState<string>();
  const [openName, setOpenName] = useState<string | null>(null);
  const { items, loadMore } = usePages(`${routesOf(source)}.operations`, { id: source.id, query });
  const change = useToolChange(source);
  if (!items) return null;
  if (items.length === 0 && !query && source.toolCount === 0)
    return <p className="nothing-yet">Its tools appear here once Nova has reached it.</p>;
  return (
    <div className="fill">
      <div className="cluster">
        <SearchField label="Search tools" onSearch={setQuery} />
        <p className="hint">Open a tool to try it.</p>
      </div>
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
              <Badge {...effectOf(tool)} />
              <Segmented
                label={revealed(operationTitle(tool))}
                value={stanceOf(source, tool)}
                options={stances}
                tones={tones}
                onChange={(stance) => change(tool, (policy) => takeStance(policy, tool, stance))}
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
