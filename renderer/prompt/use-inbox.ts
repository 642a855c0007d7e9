import { useEffect, useState } from 'react';
import type { Approval } from '../../shared/contract/approvals.ts';
import { callRoute } from '../data/bridge.ts';

/** What waits for the person in every workspace, oldest first. */
export function useInbox(): Approval[] | undefined {
  const [inbox, setInbox] = useState<Approval[]>();
  useEffect(() => {
    const load = (): void => void callRoute('approvals.inbox', {}, null).then(({ data }) => setInbox(data));
    load();
    return window.nova.on('changed', (changed) => changed.includes('approvals') && load());
  }, []);
  return inbox;
}
