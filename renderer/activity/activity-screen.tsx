import { Activity, Download } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import type { ActivityFilter, ActivityRow } from '../../shared/contract/activity.ts';
import { callerName, operationTitle, splitOperationId } from '../../shared/titles.ts';
import { useAction } from '../data/actions.ts';
import { request } from '../data/bridge.ts';
import { useAssistantConnections, useSources } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { usePages, useRoute } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { useDraft } from '../forms/draft.tsx';
import { Select } from '../ui/fields.tsx';
import { Empty, RowContent, Screen } from '../ui/layout.tsx';
import { Badge } from '../ui/marks.tsx';
import { toast } from '../ui/overlays.tsx';
import { SearchField } from '../ui/search-field.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { Visible } from '../ui/visible.tsx';
import { moment } from '../ui/words.ts';
import { CallDialog } from './call-dialog.tsx';
import { Chart } from './chart.tsx';
import { GrantButton } from './grant-button.tsx';
import { periods, startOf, type Period } from './periods.ts';
import { outcomeChoices, outcomeOf } from './wording.ts';
import './activity.css';

function CallRow({ row, onOpen }: { row: ActivityRow; onOpen: () => void }): ReactNode {
  const { source, name } = splitOperationId(row.operationId);
  return (
    <RowContent
      title={<Visible text={operationTitle({ title: row.title, name })} />}
      detail={<Visible text={source ? `${callerName(row)} · ${source}` : callerName(row)} />}
      onOpen={onOpen}
    >
      {row.missingPermissions.length > 0 && <GrantButton row={row} />}
      <Badge {...outcomeOf(row)} />
      <time className="call-time" dateTime={row.createdAt}>
        {moment(row.createdAt)}
      </time>
    </RowContent>
  );
}

function Calls({ filter, onOpen }: { filter: ActivityFilter; onOpen: (id: string) => void }): ReactNode {
  // The filter's start time moves with the clock, so it is frozen along with the list while scrolled down.
  const [held, setHeld] = useState<ActivityFilter | null>(null);
  const { items, loadMore, rewind } = usePages('activity.list', held ?? filter, held === null);
  const onScrolledAway = (away: boolean): void => {
    if (!away) rewind();
    setHeld(away ? (held ?? filter) : null);
  };
  if (!items) return null;
  if (items.length === 0)
    return <p className="nothing-yet">No calls match. Try a longer period or fewer filters.</p>;
  return (
    <VirtualList
      label="Calls"
      items={items}
      rowHeight={52}
      onNearEnd={loadMore}
      onScrolledAway={onScrolledAway}
    >
      {(row) => <CallRow row={row} onOpen={() => onOpen(row.id)} />}
    </VirtualList>
  );
}

function ExportMenu({ filter }: { filter: ActivityFilter }): ReactNode {
  const { workspaceId } = usePlace();
  const save = useAction(async (_call, format: 'csv' | 'jsonl') => {
    const path = await request('exportActivity', { workspaceId, input: { ...filter, format } });
    if (path) toast(`Saved to ${path}`);
  });
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger asChild>
        <Button icon={Download} busy={save.busy}>
          Export
        </Button>
      </Menu.Trigger>
      <Menu.Content className="menu card" align="end" sideOffset={4}>
        <Menu.Item onSelect={() => save.run('csv')}>These calls as CSV…</Menu.Item>
        <Menu.Item onSelect={() => save.run('jsonl')}>These calls as JSON Lines…</Menu.Item>
      </Menu.Content>
    </Menu.Root>
  );
}

export function ActivityScreen(): ReactNode {
  const [openId, setOpenId] = useState(usePlace().id);
  const [query, setQuery] = useState<string>();
  const [period, setPeriod] = useState<Period>(periods.day);
  const { value: chosen, field } = useDraft<ActivityFilter>({});
  const connections = useAssistantConnections() ?? [];
  const sources = useSources() ?? [];
  const latest = useRoute('activity.list', { limit: 1 });
  if (!latest) return null;
  const since = startOf(period, new Date());
  const filter = { ...chosen, query, since };
  const any = latest.data.length > 0;
  return (
    <Screen
      title="Activity"
      lead="Every call and every refusal, as it happens."
      actions={any && <ExportMenu filter={filter} />}
    >
      {any ? (
        <div className="fill">
          <search className="cluster wrap activity-filters">
            <SearchField label="Search calls" onSearch={setQuery} />
            <Select
              bare
              className="fit"
              label="Assistant"
              options={[
                [undefined, 'All assistants'],
                ...connections.map(({ id, name }) => [id, name] as const),
              ]}
              {...field('connectionId')}
            />
            <Select
              bare
              className="fit"
              label="Source"
              options={[[undefined, 'All sources'], ...sources.map(({ name }) => [name, name] as const)]}
              {...field('source')}
            />
            <Select
              bare
              className="fit"
              label="Outcome"
              options={[[undefined, 'All outcomes'], ...outcomeChoices]}
              {...field('outcome')}
            />
            <Select
              bare
              className="fit"
              label="Period"
              value={period}
              options={Object.values(periods).map((each) => [each, each.label])}
              onChange={setPeriod}
            />
          </search>
          <Chart filter={filter} since={since} period={period} />
          <Calls key={JSON.stringify([chosen, query, period])} filter={filter} onOpen={setOpenId} />
        </div>
      ) : (
        <Empty icon={Activity} title="Nothing has happened yet">
          Each time an assistant uses a tool, or is refused, you see here what it sent, what came back and who
          approved it.
        </Empty>
      )}
      {openId && <CallDialog id={openId} onClose={() => setOpenId(undefined)} />}
    </Screen>
  );
}
