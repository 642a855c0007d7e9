import { useEffect, useState } from 'react';
import { withDependents } from '../../shared/calls/step-references.ts';
import type { Approval, Edits } from '../../shared/contract/approvals.ts';
import { callRoute } from '../data/bridge.ts';

export interface Skipping {
  /** The steps that will be left out, counted from 1, with those that depend on them. */
  skipped: number[];
  setTicked: (step: number, isTicked: boolean) => void;
}

/** `kept` is what Nova holds for the request, so that a step unticked in one window is unticked in the other. */
export function useSkipping({ id, workspaceId, steps }: Approval, kept: Edits): Skipping {
  const keptKeys = Object.keys(kept).join();
  const [keys, setKeys] = useState(keptKeys);
  useEffect(() => setKeys(keptKeys), [keptKeys]);
  const unticked = keys.split(',').filter(Boolean).map(Number);
  return {
    skipped: withDependents(unticked, steps ?? []),
    setTicked(step, isTicked) {
      const next = isTicked ? unticked.filter((other) => other !== step) : [...unticked, step];
      const edits = Object.fromEntries(next.map((each) => [each, true]));
      setKeys(Object.keys(edits).join());
      // If the request has gone meanwhile, there is nothing to keep them for.
      callRoute('approvals.keepEdits', { id, edits }, workspaceId).catch(() => undefined);
    },
  };
}
