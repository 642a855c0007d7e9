import { useCallback, useEffect, useState, type ReactNode } from 'react';
import type { ActivityRow } from '../../shared/contract/activity.ts';
import type { Approval, ApprovalOutline } from '../../shared/contract/approvals.ts';
import { SECOND } from '../../shared/limits.ts';
import { OutcomeAnswer, OutcomeNote } from '../approvals/outcome.tsx';
import { PlanSteps } from '../approvals/plan-steps.tsx';
import { titleOf } from '../approvals/wording.ts';
import { callRoute, request } from '../data/bridge.ts';
import { useAnswer } from '../data/use-answer.ts';
import { Button } from '../ui/button.tsx';
import { Visible } from '../ui/visible.tsx';

/** Good news goes away by itself. Anything else stays until the person closes it. */
const SUCCESS_SHOWN_MS = 8 * SECOND;

interface Run {
  approval: Approval;
  calls: ActivityRow[];
}

interface LastRun {
  /** The latest request that Nova ran for the person from this prompt. */
  run: Run | undefined;
  approve: (send: () => Promise<Approval | ApprovalOutline>) => Promise<void>;
}

/** `inbox` is another list whenever a request has changed. */
export function useLastRun(inbox: unknown): LastRun {
  const [last, setLast] = useState<Pick<Approval, 'id' | 'workspaceId'>>();
  const read = useCallback(async (): Promise<Run | undefined> => {
    if (!last) return undefined;
    const { id, workspaceId } = last;
    const approval = await callRoute('approvals.get', { id }, workspaceId);
    return { approval, calls: (await callRoute('approvals.calls', { id }, workspaceId)).data };
  }, [last, inbox]);
  const { answer } = useAnswer(last && read);
  const run = last && !(answer instanceof Error) && answer?.approval.id === last.id ? answer : undefined;
  const isDone = run?.approval.outcome?.status === 'ok';
  useEffect(() => {
    if (!isDone) return undefined;
    const timer = setTimeout(() => {
      setLast(undefined);
      void request('keepPromptOpen', false);
    }, SUCCESS_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [isDone]);
  return {
    run,
    async approve(send) {
      // With nothing left waiting, the prompt would close before the outcome is known.
      await request('keepPromptOpen', true);
      const decided = await Promise.try(send).catch(async (error: unknown) => {
        await request('keepPromptOpen', last !== undefined);
        throw error;
      });
      if (decided.outcome?.awaitsPickUp) setLast(decided);
      else await request('keepPromptOpen', last !== undefined);
    },
  };
}

/** Above the next request. */
export function LastRunNote({ run }: { run: Run }): ReactNode {
  return (
    <aside className="last-run" aria-label="The last request">
      <OutcomeNote {...run} lead={`That was “${titleOf(run.approval)}”.`} />
    </aside>
  );
}

/** In place of a request, once none is left. */
export function LastRunPage({ run, onClose }: { run: Run; onClose: () => void }): ReactNode {
  const { steps, project } = run.approval;
  return (
    <main className="prompt">
      <header className="stack">
        <h1>
          <Visible text={titleOf(run.approval)} />
        </h1>
        <OutcomeNote {...run} />
      </header>
      <div className="prompt-body stack" role="region" aria-label="How it went" tabIndex={0}>
        {steps && <PlanSteps steps={steps} project={project} isBrief />}
        <OutcomeAnswer {...run} />
      </div>
      <div className="prompt-actions">
        <Button onClick={onClose}>Close</Button>
      </div>
    </main>
  );
}
