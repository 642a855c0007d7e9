import { useCallback, useEffect, useSyncExternalStore } from 'react';
import type { Approval, ApprovalOutline } from '../../shared/contract/approvals.ts';
import { callRoute } from '../data/bridge.ts';
import { useAnswer } from '../data/use-answer.ts';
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

/** Adds a request's arguments and whole preview to its outline. They may be large, so they are read only when they change. */
export function useWholeRequest(outline: ApprovalOutline): Approval | Error | undefined {
  const { id, workspaceId, previewVersion, why } = outline;
  const get = useCallback(
    () => callRoute('approvals.get', { id }, workspaceId),
    [id, workspaceId, previewVersion, why],
  );
  const { answer: read } = useAnswer(get);
  useEffect(() => {
    // Reading it also has Nova look at its files again, which may have been edited while another window was in front.
    const lookAgain = (): void => void get().catch(() => undefined);
    addEventListener('focus', lookAgain);
    return () => removeEventListener('focus', lookAgain);
  }, [get]);
  if (read instanceof Error) return read;
  if (read?.id !== id) return undefined;
  const { arguments: sent, preview, steps, suggestions } = read;
  return { ...outline, arguments: sent, originalArguments: null, preview, steps, suggestions };
}
