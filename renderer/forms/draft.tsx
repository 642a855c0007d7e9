import { useState, type ReactNode } from 'react';
import { useAction, type Call } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/marks.tsx';
import { toast } from '../ui/overlays.tsx';
import { useUnsavedMark } from '../ui/unsaved.ts';

export interface Draft<Value> {
  value: Value;
  /** Only what was edited, so that saving does not undo a change made elsewhere meanwhile. */
  changes: Partial<Value>;
  set: (patch: Partial<Value>) => void;
  discard: () => void;
  /** The props of an input for one field. */
  field: <Key extends keyof Value>(
    key: Key,
  ) => { value: Value[Key]; onChange: (next: Value[Key] | null) => void };
  flag: (key: keyof Value) => { checked: boolean; onChange: (next: boolean) => void };
}

/** Unsaved edits on top of a value that may itself change. */
export function useDraft<Value extends object>(saved: Value): Draft<Value> {
  const [edits, setEdits] = useState<Partial<Value>>({});
  const value = { ...saved, ...edits };
  const differing = Object.entries(edits).filter(
    ([key, edit]) => JSON.stringify(edit) !== JSON.stringify(saved[key as keyof Value]),
  );
  const set = (patch: object): void => setEdits((before) => ({ ...before, ...patch }));
  return {
    value,
    changes: Object.fromEntries(differing) as Partial<Value>,
    set,
    discard: () => setEdits({}),
    field: (key) => ({ value: value[key], onChange: (next) => set({ [key]: next }) }),
    flag: (key) => ({ checked: Boolean(value[key]), onChange: (next) => set({ [key]: next }) }),
  };
}

interface DraftFormProps {
  draft: { changes: object; discard: () => void };
  onSave: (call: Call) => Promise<unknown>;
  children: ReactNode;
}

/** A form whose save bar appears with the first edit. */
export function DraftForm({ draft, onSave, children }: DraftFormProps): ReactNode {
  const unsaved = Object.keys(draft.changes).length > 0;
  useUnsavedMark(unsaved);
  const save = useAction(async (call) => {
    await onSave(call);
    draft.discard();
    toast('Saved.');
  }, 'inline');
  return (
    <form
      className="sections"
      onSubmit={(event) => {
        event.preventDefault();
        save.run();
      }}
    >
      {children}
      {unsaved && (
        <div className="save-bar card stack tight">
          <Problem error={save.error} />
          <div className="cluster">
            <span className="grow" role="status">
              You have unsaved changes.
            </span>
            <Button onClick={draft.discard}>Discard</Button>
            <Button type="submit" kind="primary" busy={save.busy}>
              Save changes
            </Button>
          </div>
        </div>
      )}
    </form>
  );
}
