import { Fragment, useEffect, useRef, useState, type ReactNode } from 'react';
import type { Call } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/marks.tsx';
import { clearToast, toast } from '../ui/overlays.tsx';
import { useUnsavedMark } from '../ui/unsaved.ts';
import { useSubmission } from './submission.ts';
import { useHalfTyped } from './use-half-typed.ts';

export interface Draft<Value> {
  value: Value;
  /** Only what was edited, so that saving does not undo a change made elsewhere meanwhile. */
  changes: Partial<Value>;
  unsaved: boolean;
  set: (patch: Partial<Value>) => void;
  /** Drops the edits that this draft holds. Any made since it was drawn are kept. */
  discard: () => void;
  /** The props of an input for one field. */
  field: <Key extends keyof Value>(
    key: Key,
  ) => { name: string; value: Value[Key]; onChange: (next: Value[Key] | null) => void };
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
    unsaved: differing.length > 0,
    set,
    discard: () =>
      setEdits((now) => {
        const later = Object.entries(now).filter(([key, edit]) => edit !== edits[key as keyof Value]);
        return Object.fromEntries(later) as Partial<Value>;
      }),
    field: (key) => ({ name: String(key), value: value[key], onChange: (next) => set({ [key]: next }) }),
    flag: (key) => ({ checked: Boolean(value[key]), onChange: (next) => set({ [key]: next }) }),
  };
}

interface DraftFormProps {
  draft: { changes: object; discard: () => void };
  onSave: (call: Call) => Promise<unknown>;
  children: ReactNode;
}

/** A form whose save bar appears with the first edit. What is edited during a save stays, unsaved. */
export function DraftForm({ draft, onSave, children }: DraftFormProps): ReactNode {
  const { halfTyped, props } = useHalfTyped();
  const unsaved = halfTyped || Object.keys(draft.changes).length > 0;
  const [discards, setDiscards] = useState(0);
  const justSaved = useRef(false);
  const { onSubmit, busy, error, clearError } = useSubmission(async (call) => {
    if (!unsaved) return;
    await onSave(call);
    draft.discard();
    justSaved.current = true;
  });
  useUnsavedMark(busy ? 'saving' : unsaved && 'edits');
  // An earlier "Saved." is no longer true.
  useEffect(() => {
    if (unsaved) clearToast();
  }, [unsaved]);
  useEffect(() => {
    if (busy || !justSaved.current) return;
    justSaved.current = false;
    if (unsaved) toast('What you changed during the save is not saved yet.', 'warn');
    else toast('Saved.');
  });
  const discard = (): void => {
    draft.discard();
    clearError();
    setDiscards(discards + 1);
  };
  return (
    <form className="sections" onSubmit={onSubmit} {...props}>
      {/* Drawn afresh, so that half-typed values and their faults go too. */}
      <Fragment key={discards}>{children}</Fragment>
      {(unsaved || error) && (
        <div className="save-bar card stack tight">
          <Problem error={error} />
          <div className="cluster">
            <span className="grow" role="status">
              {busy ? 'Saving…' : 'You have unsaved changes.'}
            </span>
            <Button disabled={busy} onClick={discard}>
              Discard
            </Button>
            <Button type="submit" kind="primary" busy={busy}>
              Save changes
            </Button>
          </div>
        </div>
      )}
    </form>
  );
}
