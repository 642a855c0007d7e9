import { useEffect, useId } from 'react';
import { clearFailure } from './failure.tsx';
import { ask, clearToast, type Question } from './overlays.tsx';

/** The gravest first. */
const questions = {
  shownOnce: {
    title: 'Close without copying it?',
    body: ['Nova cannot show it again. You would have to replace it with a new one.'],
    confirm: 'Close anyway',
  },
  edits: {
    title: 'Discard your changes?',
    body: ['They have not been saved.'],
    confirm: 'Discard',
    decline: 'Keep editing',
  },
  report: {
    title: 'Leave this report?',
    body: ['Part of what you asked for did not work, and Nova does not show why again.'],
    confirm: 'Leave',
  },
} satisfies Record<string, Question>;

export type Loss = keyof typeof questions;

/** What leaving would lose, for each form that has something to lose. */
const atStake = new Map<string, Loss | 'saving'>();
let watcher: ((unsaved: boolean) => void) | undefined;
let afterSaving: (() => void) | undefined;

export function hasUnsaved(): boolean {
  return atStake.size > 0;
}

/** Calls `watch` whenever `hasUnsaved` may have changed. */
export function watchUnsaved(watch: (unsaved: boolean) => void): void {
  watcher = watch;
}

function settle(): void {
  watcher?.(hasUnsaved());
  const go = afterSaving;
  afterSaving = undefined;
  if (go) leave(go);
}

/** Makes `confirmLeaving` ask first, or wait for a save to end. */
export function useUnsavedMark(mark: Loss | 'saving' | false): void {
  const id = useId();
  useEffect(() => {
    if (!mark) return undefined;
    atStake.set(id, mark);
    watcher?.(true);
    return () => {
      atStake.delete(id);
      // By then the marks that replace this one have been set.
      queueMicrotask(settle);
    };
  }, [id, mark]);
}

/** Runs `go` at once if nothing would be lost, and otherwise after a yes. */
export function confirmLosing(loss: Loss | false, go: () => void): void {
  if (loss) void ask({ ...questions[loss], destructive: true }).then((yes) => yes && go());
  else go();
}

function leave(go: () => void): void {
  const marks = new Set(atStake.values());
  if (marks.has('saving')) afterSaving = go;
  else confirmLosing((Object.keys(questions) as Loss[]).find((loss) => marks.has(loss)) ?? false, go);
}

/** For leaving a screen or a tab. A save that is under way ends first, since it may fail. */
export function confirmLeaving(go: () => void): void {
  clearFailure();
  clearToast();
  leave(go);
}
