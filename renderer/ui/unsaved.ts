import { useEffect } from 'react';
import { ask } from './overlays.tsx';

let unsavedForms = 0;

export function useUnsavedMark(unsaved: boolean): void {
  useEffect(() => {
    if (!unsaved) return undefined;
    unsavedForms++;
    return () => {
      unsavedForms--;
    };
  }, [unsaved]);
}

/** Runs `go` at once, or after a confirmation if a form has unsaved edits. */
export function confirmLeaving(go: () => void): void {
  if (unsavedForms === 0) return go();
  void ask({
    title: 'Discard your changes?',
    body: ['They have not been saved.'],
    confirm: 'Discard',
    destructive: true,
  }).then((yes) => yes && go());
}
