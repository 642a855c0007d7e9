import { Activity, Download, ListFilter } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { OWN_CONNECTIONS, type ActivityFilter, type Grouping } from '../../shared/contract/activity.ts';
import { sourceTitle } from '../../shared/titles.ts';
import { useAction } from '../data/actions.ts';
import { request } from '../data/bridge.ts';
import { useAssistantConnections, useSources } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { useList, useRoute } from '../data/queries.ts';
import { useDraft, type Draft } from '../forms/draft.tsx';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choices.tsx';
import { Select } from '../ui/fields.tsx';
import { Empty, Screen } from '../ui/layout.tsx';
import { toast } from '../ui/overlays.tsx';
import { SearchField } from '../ui/search-field.tsx';
import { CallDialog } from './call-dialog.tsx';
import { Calls, GroupedCalls } from './calls.tsx';
import { Chart } from './chart.tsx';
import { periods, startOf, type Period } from './periods.ts';
import { outcomeChoices } from './wording.ts';
import './activity.css';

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
        <Menu.Item onSelect={() => save.run('csv')}>For a spreadsheet (CSV)…</Menu.Item>
        <Menu.Item onSelect={() => save.run('jsonl')}>For a program (JSON Lines)…</Menu.Item>
      </Menu.Content>
    </Menu.Root>
  );
}

type MoreFilters = Pick<ActivityFilter, 'connectionId' | 'source' | 'outcome'> & { grouping?: Grouping };

function Filters({ field }: Pick<Draft<MoreFilters>, 'field'>): ReactNode {
  const connections = useAssistantConnections() ?? [];
  const deleted = useList('activity.deletedAssistants') ?? [];
  const sources = useSources() ?? [];
  return (
    <div className="columns">
      <Select
        bare
        label="Assistant"
        options={[
          [undefined, 'All assistants'],
          ...connections.map(({ id, name }) => [id, name] as const),
          ...deleted.map(({ id, name }) => [id, `${name} (deleted)`] as const),
          [OWN_CONNECTIONS.nova, 'Nova’s own look-ups'],
        ]}
        {...field('connectionId')}
      />
      <Select
        bare
        label="Source"
        options={[
          [undefined, 'All sources'],
          ...sources.map((source) => [source.name, sourceTitle(source)] as const),
        ]}
        {...field('source')}
      />
      <Select
        bare
        label="Outcome"
        options={[[undefined, 'All outcomes'], ...outcomeChoices]}
        {...field('outcome')}
      />
      <Select
        bare
        label="Grouping"
        options={[
          [undefined, 'Latest first'],
          ['session', 'By session'],
          ['project', 'By project'],
        ]}
        {...field('grouping')}
      />
    </div>
  );
}

export function ActivityScreen(): ReactNode {
  const [openId, setOpenId] = useState(usePlace().id);
  const [query, setQuery] = useState<string>();
  const [period, setPeriod] = useState<Period>(periods.today);
  const [kind, setKind] = useState<'all' | 'changes'>('all');
  const [isFiltering, setFiltering] = useState(false);
  const more = useDraft<MoreFilters>({});
  const latest = useRoute('activity.list', { limit: 1 });
  if (!latest) return null;
  const since = startOf(period, new Date());
  const { grouping, ...chosen } = more.value;
  const filter = { ...chosen, query, since, write: kind === 'changes' || undefined };
  // No filter may go on applying out of sight.
  const toggleFilters = (): void => {
    more.discard();
    setFiltering(!isFiltering);
  };
  const listKey = JSON.stringify([chosen, query, period, kind, grouping]);
  const any = latest.data.length > 0;
  return (
    <Screen
      title="Activity"
      lead="What your assistants changed, read and were refused."
      actions={any && <ExportMenu filter={filter} />}
    >
      {any ? (
        <div className="fill">
          <search className="cluster wrap">
            <SearchField label="Search calls" onSearch={setQuery} />
            <Segmented
              label="Kind of call"
              value={kind}
              options={[
                ['all', 'All'],
                ['changes', 'Changes'],
              ]}
              onChange={setKind}
            />
            <Select
              bare
              className="fit"
              label="Period"
              value={period}
              options={Object.values<Period>(periods).map((each) => [each, each.label])}
              onChange={setPeriod}
            />
            <Button icon={ListFilter} aria-expanded={isFiltering} onClick={toggleFilters}>
              {isFiltering ? 'Clear' : 'Filter'}
            </Button>
          </search>
          {isFiltering && <Filters field={more.field} />}
          {grouping ? (
            <GroupedCalls key={listKey} by={grouping} filter={filter} onOpen={setOpenId} />
          ) : (
            <>
              <Chart filter={filter} since={since} period={period} />
              <Calls key={listKey} filter={filter} onOpen={setOpenId} />
            </>
          )}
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
