import { useEffect, useState, useSyncExternalStore } from 'react';
import type { Approval, ApprovalOutline } from '../../shared/contract/approvals.ts';
import { callRoute } from '../data/bridge.ts';
import { createStore } from '../ui/store.ts';

const store = createStore<{ inbox?: ApprovalOutline[] }>({});

async function load(): Promise<void> {
  store.update({ inbox: (await callRoute('approvals.inbox', {}, null)).data });
}

// Asked for as the page loads, so that the answer does not wait for React's first render.
void load();
window.nova.on('changed', (changed) => changed.includes('approvals') && void load());

/** What waits for the person in every workspace, oldest first. */
export function useInbox(): ApprovalOutline[] | undefined {
  return useSyncExternalStore(store.subscribe, store.get).inbox;
}

/** Adds a request's arguments to its outline. They never change and may be large, so they are read only once. */
export function useWholeRequest(outline: ApprovalOutline): Approval | Error | undefined {
  const { id, workspaceId } = outline;
  const [read, setRead] = useState<Approval | Error>();
  useEffect(
    () => void callRoute('approvals.get', { id }, workspaceId).then(setRead, setRead),
    [id, workspaceId],
  );
  if (read instanceof Error) return read;
  return read?.id === id ? { ...outline, arguments: read.arguments } : undefined;
}
