import { useSyncExternalStore } from 'react';
import type { Approval } from '../../shared/contract/approvals.ts';
import { callRoute } from '../data/bridge.ts';

let inbox: Approval[] | undefined;
const watchers = new Set<() => void>();

async function load(): Promise<void> {
  inbox = (await callRoute('approvals.inbox', {}, null)).data;
  for (const tell of watchers) tell();
}

function watch(tell: () => void): () => void {
  watchers.add(tell);
  return () => watchers.delete(tell);
}

// Asked for as the page loads, so that the answer does not wait for React's first render.
void load();
window.nova.on('changed', (changed) => changed.includes('approvals') && void load());

/** What waits for the person in every workspace, oldest first. */
export function useInbox(): Approval[] | undefined {
  return useSyncExternalStore(watch, () => inbox);
}
