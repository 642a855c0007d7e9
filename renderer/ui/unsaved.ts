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

/** Moves on at once, or after asking if that would lose edits. */
export function leave(go: () => void): void {
  if (unsavedForms === 0) return go();
  void ask({
    title: 'Discard your changes?',
    body: ['They have not been saved.'],
    confirm: 'Discard',
    destructive: true,
  }).then((yes) => yes && go());
}
