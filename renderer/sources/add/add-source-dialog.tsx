import { useState, type ReactNode } from 'react';
import type { App } from '../../../shared/contract/apps.ts';
import { usePlace } from '../../data/place.ts';
import { AppDialog } from './app-dialog.tsx';
import { ChooseDialog } from './choose-dialog.tsx';
import { FinishDialog } from './finish-dialog.tsx';
import type { NewSource } from './new-source.ts';

/** Asks for an app or for something to paste, then sets up that app or each source that was found. */
export function AddSourceDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { go } = usePlace();
  const [app, setApp] = useState<App | null>(null);
  const [sources, setSources] = useState<NewSource[]>([]);
  const [done, setDone] = useState(0);
  // Kept here, so that Back finds them as they were.
  const [search, setSearch] = useState<string>();
  const [text, setText] = useState('');
  const open = (id: string): void => go({ screen: 'sources', id });
  const next = (): void => (done + 1 < sources.length ? setDone(done + 1) : onClose());
  const source = sources[done];
  if (app) return <AppDialog app={app} onAdded={open} onBack={() => setApp(null)} />;
  if (!source)
    return (
      <ChooseDialog
        {...{ search, text }}
        onSearch={setSearch}
        onText={setText}
        onApp={setApp}
        onFound={setSources}
        onClose={onClose}
      />
    );
  return (
    <FinishDialog
      key={done}
      source={source}
      position={sources.length > 1 ? `${done + 1} of ${sources.length}` : null}
      onAdded={(id) => (sources.length === 1 ? open(id) : next())}
      onSkip={sources.length > 1 ? next : undefined}
      onClose={sources.length === 1 ? () => setSources([]) : onClose}
    />
  );
}
