import type { Stage } from '../../../shared/contract/activity.ts';

/** The life cycle of a call: each stage, with those that may follow it. */
const NEXT: Record<Stage, readonly Stage[]> = {
  /** Being checked, or waiting for its source to connect. A request that Nova answers itself skips to `answered`. */
  checking: ['held', 'sent', 'shared', 'answered', 'not_sent'],
  /** Waiting for the person or their hook. */
  held: ['checking'],
  /** The call has left Nova. It returns to `checking` only if the source's driver throws `TryAgain`. */
  sent: ['answered', 'uncertain', 'checking'],
  /** The source has answered, and the answer is on its way to the assistant. */
  answered: ['delivered', 'uncertain'],
  /** The answer has left Nova. It becomes `uncertain` if a call that shared this send does not get the answer. */
  delivered: ['uncertain'],
  /** The call ended before it left Nova. */
  not_sent: [],
  /** The call may have run, but the assistant got no answer. Repeating such a write needs approval. */
  uncertain: [],
  /** An identical call was sent under the same yes, and this one gets its result. */
  shared: ['checking'],
};

export function mayMove(from: Stage, to: Stage): boolean {
  return NEXT[from].includes(to);
}

export function mayHaveRun(stage: Stage): boolean {
  return stage !== 'checking' && stage !== 'held' && stage !== 'not_sent';
}
