import { Activity, Blocks, Bot, Clock, Inbox, Pause, Play, Settings, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Overview } from '../../shared/contract/settings.ts';
import type { Workspace } from '../../shared/contract/workspaces.ts';
import type { Place } from '../../shared/contract/events.ts';
import { useAction } from '../data/actions.ts';
import { usePlace } from '../data/place.ts';
import { Button } from '../ui/button.tsx';
import { Badge, Status, type Labelled } from '../ui/marks.tsx';
import { WorkspaceMenu } from './workspace-menu.tsx';

const entries: [Place['screen'], string, LucideIcon][] = [
  ['approvals', 'Approvals', Inbox],
  ['assistants', 'Assistants', Bot],
  ['sources', 'Sources', Blocks],
  ['hours', 'Working hours', Clock],
  ['activity', 'Activity', Activity],
  ['settings', 'Settings', Settings],
];

interface SidebarProps {
  overview: Overview;
  workspaces: Workspace[];
  workspace: Workspace;
}

export function Sidebar({ overview, workspaces, workspace }: SidebarProps): ReactNode {
  const { screen, go } = usePlace();
  const { paused, pendingApprovals } = overview;
  const pause = useAction((call) => call('settings.update', { paused: !paused }));
  const troubled = overview.troubledSources.filter(({ workspaceId }) => workspaceId === workspace.id).length;
  const counts: Partial<Record<Place['screen'], Labelled & { meaning: string }>> = {
    ...(pendingApprovals > 0 && {
      approvals: { label: String(pendingApprovals), tone: 'warn', meaning: 'waiting' },
    }),
    ...(troubled > 0 && { sources: { label: String(troubled), tone: 'danger', meaning: 'in trouble' } }),
  };
  return (
    <aside className="sidebar">
      <WorkspaceMenu workspaces={workspaces} current={workspace} />
      <nav aria-label="Screens">
        {entries.map(([target, label, Icon]) => (
          <button
            key={target}
            type="button"
            aria-current={target === screen ? 'page' : undefined}
            onClick={() => go({ screen: target })}
          >
            <Icon />
            <span className="grow">{label}</span>
            {counts[target] && (
              <>
                <Badge {...counts[target]} />
                <span className="screen-reader-only">{counts[target].meaning}</span>
              </>
            )}
          </button>
        ))}
      </nav>
      <div className="sidebar-state stack">
        <span role="status">
          <Status label={paused ? 'Nova is paused' : 'Nova is running'} tone={paused ? 'warn' : 'good'} />
        </span>
        <Button icon={paused ? Play : Pause} onClick={() => pause.run()}>
          {paused ? 'Resume all' : 'Pause all'}
        </Button>
      </div>
    </aside>
  );
}
