import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList } from '../../data/queries.ts';
import './setting-list.css';

/** Stands in a form for a value that Nova never shows again. */
export function StoredSecret({ id, onReplace }: { id: string; onReplace: () => void }): ReactNode {
  const name = useList('secrets.list')?.find((secret) => secret.id === id)?.name;
  return (
    <span className="input cluster stored-secret">
      <KeyRound className="soft" />
      <span className="grow truncate">{name}</span>
      <button
        type="button"
        className="link"
        aria-label={`Replace ${name ?? 'the secret'}`}
        onClick={onReplace}
      >
        Replace
      </button>
    </span>
  );
}
