import type { Place } from '../../shared/events.ts';
import { createStore } from '../ui/store.ts';
import { leave } from '../ui/unsaved.ts';

export interface Navigator {
  place: () => Place;
  subscribe: (listener: () => void) => () => void;
  go: (place: Place) => void;
}

const LAST_WORKSPACE = 'workspace';

/** Lives outside React so that it hears the tray's first request, which may come before the first render. */
export function createNavigator(): Navigator {
  const store = createStore<Place>({
    screen: 'approvals',
    workspaceId: localStorage.getItem(LAST_WORKSPACE) ?? undefined,
  });
  const go = ({ screen, id, workspaceId = store.get().workspaceId }: Place): void =>
    leave(() => {
      if (workspaceId) localStorage.setItem(LAST_WORKSPACE, workspaceId);
      store.update({ screen, id, workspaceId });
    });
  window.nova.on('navigate', go);
  return { place: store.get, subscribe: store.subscribe, go };
}
