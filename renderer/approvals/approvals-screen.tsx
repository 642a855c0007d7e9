import { History as HistoryIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { usePlace } from '../data/place.ts';
import { usePages } from '../data/queries.ts';
import { Tabs } from '../ui/choices.tsx';
import { Empty, RowContent, Screen } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { ApprovalDialog, rowOf } from './approval-dialog.tsx';
import { Rules } from './rules.tsx';
import { Waiting } from './waiting.tsx';
import { statusOf } from './wording.ts';

function History({ onOpen }: { onOpen: (id: string) => void }): ReactNode {
  const { items, loadMore } = usePages('approvals.history', {});
  if (!items) return null;
  if (items.length === 0) {
    return (
      <Empty icon={HistoryIcon} title="No requests yet">
        Each request is listed here with what you decided and what became of it.
      </Empty>
    );
  }
  return (
    <div className="fill">
      <VirtualList label="Requests" items={items} rowHeight={60} onNearEnd={loadMore}>
        {(approval) => (
          <RowContent {...rowOf(approval)} onOpen={() => onOpen(approval.id)}>
            <Badge {...statusOf(approval)} />
          </RowContent>
        )}
      </VirtualList>
    </div>
  );
}

export function ApprovalsScreen(): ReactNode {
  const [openId, setOpenId] = useState(usePlace().id);
  return (
    <Screen title="Approvals" lead="Requests that need your yes before they run.">
      <Tabs
        label="Approvals"
        panels={{
          Waiting: <Waiting onOpen={setOpenId} />,
          'Standing rules': <Rules />,
          History: <History onOpen={setOpenId} />,
        }}
      />
      {openId && <ApprovalDialog id={openId} onClose={() => setOpenId(undefined)} />}
    </Screen>
  );
}
