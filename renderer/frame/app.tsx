import { useQueryClient } from '@tanstack/react-query';
import { useEffect, useSyncExternalStore, type ReactNode } from 'react';
import type { Place } from '../../shared/contract/events.ts';
import { DAY } from '../../shared/limits.ts';
import { ActivityScreen } from '../activity/activity-screen.tsx';
import { AssistantsScreen } from '../assistants/assistants-screen.tsx';
import { refresh } from '../data/cache.ts';
import { PlaceContext } from '../data/place.ts';
import { useList, useRoute } from '../data/queries.ts';
import { FirstRun } from '../first-run/first-run.tsx';
import { ApprovalsScreen } from '../home/approvals-screen.tsx';
import { HoursScreen } from '../hours/hours-screen.tsx';
import { SettingsScreen } from '../settings/settings-screen.tsx';
import { SourcesScreen } from '../sources/sources-screen.tsx';
import { Failure } from '../ui/failure.tsx';
import { Banners } from './banners.tsx';
import { ConsentDialog } from './consent-dialog.tsx';
import type { Navigator } from './navigator.ts';
import { ScreenBoundary } from './screen-boundary.tsx';
import { Sidebar } from './sidebar.tsx';
import './frame.css';

const screens: Record<Place['screen'], () => ReactNode> = {
  approvals: ApprovalsScreen,
  assistants: AssistantsScreen,
  sources: SourcesScreen,
  hours: HoursScreen,
  activity: ActivityScreen,
  settings: SettingsScreen,
};

/** Refreshes the window when working hours start or end, since no change event is sent for that. */
function useHoursChange(at: string | null | undefined): void {
  const cache = useQueryClient();
  useEffect(() => {
    if (!at) return undefined;
    const wait = Math.min(Date.parse(at) - Date.now(), 24 * DAY);
    const timer = setTimeout(() => void refresh(cache, ['connections']), wait + 100);
    return () => clearTimeout(timer);
  }, [at, cache]);
}

export function App({ navigator }: { navigator: Navigator }): ReactNode {
  const place = useSyncExternalStore(navigator.subscribe, navigator.place);
  const workspaces = useList('workspaces.list');
  const overview = useRoute('settings.overview', {});
  const settings = useRoute('settings.get', {});
  const [consent] = useList('consents.list') ?? [];
  useHoursChange(overview?.hoursChangeAt);

  const workspace = workspaces?.find(({ id }) => id === place.workspaceId) ?? workspaces?.[0];
  if (!workspaces || !workspace || !overview || !settings) return null;
  const Current = screens[place.screen];
  return (
    <PlaceContext value={{ ...place, workspaceId: workspace.id, go: navigator.go }}>
      <div className="frame">
        {settings.firstRunDone && (
          <Sidebar overview={overview} workspaces={workspaces} workspace={workspace} />
        )}
        <main>
          <Banners overview={overview} />
          <ScreenBoundary key={`${workspace.id} ${place.screen} ${place.id}`}>
            {settings.firstRunDone ? <Current /> : <FirstRun />}
          </ScreenBoundary>
          <Failure />
        </main>
      </div>
      {consent && <ConsentDialog key={consent.id} consent={consent} workspaces={workspaces} />}
    </PlaceContext>
  );
}
