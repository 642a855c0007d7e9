import { createContext, use } from 'react';
import type { Place } from '../../shared/contract/events.ts';

interface CurrentPlace extends Place {
  workspaceId: string;
  go: (place: Place) => void;
}

export const PlaceContext = createContext<CurrentPlace | null>(null);

/** The current screen and workspace, and `go` to change them. */
export function usePlace(): CurrentPlace {
  const place = use(PlaceContext);
  if (!place) throw new Error('usePlace is for components inside the frame.');
  return place;
}

/** Null outside the frame, where routes act in the first workspace. */
export function useWorkspaceId(): string | null {
  return use(PlaceContext)?.workspaceId ?? null;
}
