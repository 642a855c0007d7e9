import { X } from 'lucide-react';
import { useSyncExternalStore, type ReactNode } from 'react';
import { IconButton } from './button.tsx';
import { Problem } from './marks.tsx';
import { openDialogs } from './open-dialogs.ts';
import { createStore } from './store.ts';

interface State {
  error: Error | null;
  /** The dialogs that were open when it happened. */
  over: string[];
}

const { get, update, subscribe } = createStore<State>({ error: null, over: [] });

/** Shows a failure that has no form to appear in, until it is dismissed or the person does something else. */
export function showFailure(error: Error): void {
  update({ error, over: openDialogs.get().ids });
}

export function clearFailure(): void {
  update({ error: null });
}

/** The screen and each dialog have one. It shows in whichever the person was looking at. */
export function Failure({ dialogId }: { dialogId?: string }): ReactNode {
  const { error, over } = useSyncExternalStore(subscribe, get);
  const { ids } = useSyncExternalStore(openDialogs.subscribe, openDialogs.get);
  if (!error || over.findLast((id) => ids.includes(id)) !== dialogId) return null;
  return (
    <div className="failure">
      <Problem error={error} action={<IconButton label="Dismiss" icon={X} onClick={clearFailure} />} />
    </div>
  );
}
