import type { Place } from '../../shared/contract/events.ts';
import { createStore } from '../ui/store.ts';
import { confirmLeaving } from '../ui/unsaved.ts';

export interface Navigator {
  place: () => Place;
  subscribe: (listener: () => void) => () => void;
  go: (place: Place) => void;
}

const LAST_WORKSPACE = 'workspace';

/** Kept outside React, because the tray may ask for a screen before the first render. */
export function createNavigator(): Navigator {
  const store = createStore<Place>({
    screen: 'approvals',
    workspaceId: localStorage.getItem(LAST_WORKSPACE) ?? undefined,
  });
  const go = ({ screen, id, workspaceId = store.get().workspaceId }: Place): void => {
    const here = store.get();
    if (screen === here.screen && id === here.id && workspaceId === here.workspaceId) return;
    confirmLeaving(() => {
      if (workspaceId) localStorage.setItem(LAST_WORKSPACE, workspaceId);
      store.update({ screen, id, workspaceId });
    });
  };
  window.nova.on('navigate', go);
  return { place: store.get, subscribe: store.subscribe, go };
}
