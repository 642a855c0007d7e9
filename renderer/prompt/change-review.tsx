import type { ReactNode } from 'react';
import type { OutputOf } from '../../shared/contract/routes.ts';
import { ChangedTools } from '../sources/changed-tools.tsx';
import { bringIntoView } from '../ui/scrolling.ts';
import { count } from '../ui/words.ts';

/** It is read once, so that the person accepts exactly what they saw even if the source changes again. */
export type Changes = OutputOf<'operations.changes'>;

export function ChangeReview({ changes: { tools, total } }: { changes: Changes }): ReactNode {
  return (
    <section className="stack tight" ref={bringIntoView}>
      <h2>What changed</h2>
      <p className="hint">
        Be wary of new wording that tells an assistant to do something else, or to keep something from you.
        {total > tools.length &&
          ` Under Sources, ${count(total - tools.length, 'more tool is', 'more tools are')} left to review.`}
      </p>
      <ChangedTools tools={tools} />
    </section>
  );
}
