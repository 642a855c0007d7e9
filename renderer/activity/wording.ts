import {
  OWN_CONNECTIONS,
  UNDO_OPERATION,
  type ActivityBucket,
  type ActivityRow,
  type Outcome,
  type Stage,
} from '../../shared/contract/activity.ts';
import { PLAN_OPERATION } from '../../shared/contract/approvals.ts';
import { operationTitle, splitOperationId } from '../../shared/titles.ts';
import { causeOf } from '../policy/causes.ts';
import type { Labelled } from '../ui/marks.tsx';

export const outcomes: Record<Outcome, Labelled> = {
  ok: { label: 'Done', tone: 'good' },
  refused: { label: 'Held or refused', tone: 'warn' },
  error: { label: 'Failed', tone: 'danger' },
  running: { label: 'In progress', tone: 'accent' },
  cancelled: { label: 'Cancelled', tone: 'neutral' },
  interrupted: { label: 'Interrupted', tone: 'neutral' },
};
const outcomeOrder = Object.keys(outcomes) as Outcome[];

/** The log counts a write that got no answer as an error, so that choice names both. */
export const outcomeChoices = outcomeOrder.map(
  (outcome) => [outcome, outcome === 'error' ? 'Failed or no answer' : outcomes[outcome].label] as const,
);

const MAY_HAVE_RUN = 'May have run';

/** A bucket's calls by outcome. A write that may have run has neither failed nor been stopped, so it counts apart. */
export function tallyOf(buckets: ActivityBucket[]): (Labelled & { calls: number })[] {
  const total = (part: 'counts' | 'uncertain', outcome: Outcome): number =>
    buckets.reduce((calls, bucket) => calls + (bucket[part][outcome] ?? 0), 0);
  const unknown = (outcome: Outcome): number => (outcome === 'ok' ? 0 : total('uncertain', outcome));
  return [
    ...outcomeOrder.map((outcome) => ({
      ...outcomes[outcome],
      calls: total('counts', outcome) - unknown(outcome),
    })),
    {
      label: MAY_HAVE_RUN,
      tone: 'neutral',
      calls: outcomeOrder.reduce((calls, each) => calls + unknown(each), 0),
    },
  ];
}

export function isUndo({ connectionId, operationId }: ActivityRow): boolean {
  return connectionId === OWN_CONNECTIONS.person && operationId === UNDO_OPERATION;
}

/** A request that is no tool call is logged as its method and what it asked for, which is its subject. */
const methods = new Map([
  ['resources/read', 'Read a resource'],
  ['resources/subscribe', 'Watch a resource'],
  ['prompts/get', 'Get a prompt'],
  ['completion/complete', 'Suggest a value'],
]);

export function titleOf({ title, operationId, subject }: ActivityRow): string {
  if (operationId === PLAN_OPERATION) return 'Plan';
  const method = subject !== null && methods.get(operationId.split(' ', 1)[0] ?? '');
  return method || operationTitle({ title, name: splitOperationId(operationId).name });
}

/** The outcome, named by how far the call got or by its cause, where either says more. */
export function outcomeOf({ outcome, stage, write, errorCode, undo }: ActivityRow): Labelled {
  if (undo === 'done') return { label: 'Undone', tone: 'neutral' };
  if (stage === 'held') return { label: 'Awaiting approval', tone: outcomes.running.tone };
  if (stage === 'uncertain' && write)
    return { label: outcome === 'ok' ? 'Done, answer lost' : MAY_HAVE_RUN, tone: 'warn' };
  if (errorCode) return { label: causeOf(errorCode), tone: outcomes[outcome].tone };
  if (stage === 'shared') return { label: 'Repeat, not sent again', tone: 'neutral' };
  return outcomes[outcome];
}

/** The answer to "Sent?" at each stage. */
export const stages: Record<Stage, string> = {
  checking: 'Not yet',
  held: 'Not yet',
  not_sent: 'No',
  sent: 'Yes, and Nova is waiting for the answer',
  answered: 'Yes',
  delivered: 'Yes',
  uncertain: 'Yes, but the assistant never got an answer',
  shared: 'No. An identical call was sent, and this one got the same answer.',
};
