import { useState, type ReactNode } from 'react';
import type { Label } from '../../shared/contract/previews.ts';
import { DataView } from '../ui/data-view.tsx';
import { Visible } from '../ui/visible.tsx';
import { moment } from '../ui/words.ts';

export function attribution({ seenAt }: Label, sourceTitle: string): string {
  return `according to ${sourceTitle}, ${moment(seenAt)}`;
}

interface SourceWordProps {
  label: Label;
  sourceTitle: string;
  /** Its words head the request already. */
  isSubject: boolean;
}

/** What a source said an id stands for. It unfolds into the whole record, where that is kept. */
export function SourceWord({ label, sourceTitle, isSubject }: SourceWordProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const words = (
    <q title={attribution(label, sourceTitle)}>
      <Visible text={label.text} />
    </q>
  );
  if (label.record === undefined) return <p className="source-word">{words}</p>;
  return (
    <details className="source-word" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{isSubject ? 'Show the record' : words}</summary>
      {isOpen && (
        <div className="stack tight">
          <p className="hint">The whole record, {attribution(label, sourceTitle)}:</p>
          <DataView value={label.record} />
        </div>
      )}
    </details>
  );
}
