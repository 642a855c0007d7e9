import { useCallback, useEffect, useSyncExternalStore } from 'react';
import type { Approval, ApprovalOutline } from '../../shared/contract/approvals.ts';
import { callRoute, request } from '../data/bridge.ts';
import { useAnswer } from '../data/use-answer.ts';
import { createStore } from '../ui/store.ts';

const store = createStore<{ inbox?: ApprovalOutline[] }>({});
/** The request that the prompt opened with. */
let opened: (Approval & Pick<ApprovalOutline, 'previewVersion'>) | undefined;

async function load(): Promise<void> {
  store.update({ inbox: (await callRoute('approvals.inbox', {}, null)).data });
}

/** Resolves once there is enough to draw the prompt whole, and keeps it current from then on. */
export async function followInbox(): Promise<void> {
  window.nova.on('changed', (changed) => changed.includes('approvals') && void load());
  const { inbox, first } = await request('promptContents');
  opened = first && inbox[0] && { ...inbox[0], ...first };
  // A change may have brought a newer one meanwhile.
  if (!store.get().inbox) store.update({ inbox });
}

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
  const isAtHand = opened?.id === id && opened.previewVersion === previewVersion && opened.why === why;
  const { answer: read = opened } = useAnswer(isAtHand ? undefined : get);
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
