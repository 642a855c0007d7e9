import { History as HistoryIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { ApprovalDialog, rowOf } from '../approvals/approval-dialog.tsx';
import { statusOf } from '../approvals/wording.ts';
import { usePlace } from '../data/place.ts';
import { usePages } from '../data/queries.ts';
import { Rules } from '../rules/rules.tsx';
import { Tabs } from '../ui/choices.tsx';
import { Empty, RowContent, Screen } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { Overview } from './overview.tsx';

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
    <Screen title="Approvals" lead="What waits for your yes, and what happened meanwhile.">
      <Tabs
        label="Approvals"
        panels={{
          Overview: <Overview onOpen={setOpenId} />,
          'Standing rules': <Rules />,
          History: <History onOpen={setOpenId} />,
        }}
      />
      {openId && <ApprovalDialog id={openId} onClose={() => setOpenId(undefined)} />}
    </Screen>
  );
}
