import { createContext, use } from 'react';
import type { Place } from '../../shared/events.ts';

interface Whereabouts extends Place {
  workspaceId: string;
  go: (place: Place) => void;
}

export const PlaceContext = createContext<Whereabouts | null>(null);

/** The screen and workspace on show, and the way to another. */
export function usePlace(): Whereabouts {
  const place = use(PlaceContext);
  if (!place) throw new Error('usePlace is for components inside the frame.');
  return place;
}

/** Null outside the frame, where routes act in the first workspace. */
export function useWorkspaceId(): string | null {
  return use(PlaceContext)?.workspaceId ?? null;
}
