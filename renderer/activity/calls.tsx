import { ChevronDown, ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ActivityFilter, ActivityGroup, Grouping } from '../../shared/contract/activity.ts';
import { callerName, projectName } from '../../shared/titles.ts';
import { usePages, useRoute } from '../data/queries.ts';
import { withShortPaths } from '../previews/wording.ts';
import { VirtualList } from '../ui/virtual-list.tsx';
import { Visible } from '../ui/visible.tsx';
import { moment, tally } from '../ui/words.ts';
import { CallRow } from './call-row.tsx';

interface CallsProps {
  filter: ActivityFilter;
  onOpen: (id: string) => void;
}

const noMatch = <p className="nothing-yet">No calls match. Try a longer period or fewer filters.</p>;

export function Calls({ filter, onOpen }: CallsProps): ReactNode {
  // The filter's start time moves with the clock, so it is frozen along with the list while scrolled down.
  const [held, setHeld] = useState<ActivityFilter | null>(null);
  const { items, loadMore, rewind } = usePages('activity.list', held ?? filter, held === null);
  const onScrolledAway = (away: boolean): void => {
    if (!away) rewind();
    setHeld(away ? (held ?? filter) : null);
  };
  if (!items) return null;
  if (items.length === 0) return noMatch;
  return (
    <VirtualList
      label="Calls"
      items={items}
      rowHeight={52}
      onNearEnd={loadMore}
      onScrolledAway={onScrolledAway}
    >
      {(row) => <CallRow row={row} onOpen={onOpen} />}
    </VirtualList>
  );
}

function filterFor({ connectionId, sessionId, project }: ActivityGroup, by: Grouping): ActivityFilter {
  return { project: project ?? '', ...(by === 'session' && { connectionId, sessionId: sessionId ?? '' }) };
}

function nameOf(group: ActivityGroup, by: Grouping): string {
  if (by === 'session') return callerName(group);
  return group.project === null ? 'No project' : projectName(group.project);
}

function accountOf({ changes, failed, reads, calls, firstAt, lastAt }: ActivityGroup): string {
  const times = new Set([moment(firstAt), moment(lastAt)]);
  const parts = tally([
    [changes - failed, 'change'],
    [failed, 'went wrong', 'went wrong'],
    [reads, 'read'],
    [calls - changes - reads, 'not sent', 'not sent'],
  ]);
  return `${parts.join(', ')} · ${[...times].join(' to ')}`;
}

/** One group is open at a time, at first the latest. */
export function GroupedCalls({ by, filter, onOpen }: CallsProps & { by: Grouping }): ReactNode {
  const groups = useRoute('activity.groups', { ...filter, by })?.groups;
  const [chosen, setChosen] = useState<string | null>();
  if (!groups) return null;
  const keyOf = (group: ActivityGroup): string => JSON.stringify(filterFor(group, by));
  if (!groups[0]) return noMatch;
  // The first choice is kept, so that a call in another session does not close what is being read.
  if (chosen === undefined) setChosen(keyOf(groups[0]));
  return (
    <ul className="call-groups" aria-label={by === 'session' ? 'Sessions' : 'Projects'}>
      {groups.map((group) => {
        const key = keyOf(group);
        const isOpen = key === chosen;
        return (
          <li key={key}>
            <button
              type="button"
              className="cluster"
              aria-expanded={isOpen}
              onClick={() => setChosen(isOpen ? null : key)}
            >
              {isOpen ? <ChevronDown /> : <ChevronRight />}
              <span className="grow truncate" title={group.project ?? undefined}>
                <strong>
                  <Visible text={nameOf(group, by)} />
                </strong>{' '}
                {group.project !== null && (
                  <span className="hint">
                    <Visible text={withShortPaths(group.project)} />
                  </span>
                )}
              </span>
              <span className="soft">{accountOf(group)}</span>
            </button>
            {isOpen && <Calls filter={{ ...filter, ...filterFor(group, by) }} onOpen={onOpen} />}
          </li>
        );
      })}
    </ul>
  );
}
