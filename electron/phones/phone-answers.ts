import type { Approval } from '../../shared/contract/approvals.ts';
import type { Explain } from '../../shared/errors.ts';
import { SECOND } from '../../shared/limits.ts';
import { wordsForCode } from '../../shared/plain-codes.ts';
import type { Approvals } from '../gateway/approvals/approvals.ts';
import type { Runs } from '../gateway/runs/runs.ts';
import { waitAtMost } from '../platform/wait-at-most.ts';
import type { ApprovalRecord } from '../store/record-types.ts';

const BY = 'phone';
const OUTCOME_MS = 30 * SECOND;
const CHANGED = 'Nothing was run, because things have changed since this was sent to you. Look at it again.';

export interface AnswerNeeds {
  approvals: Approvals;
  runs: Runs;
  explain: Explain;
}

/** A button that was pressed, with a token that was good. */
export interface Tap {
  approvalId: string;
  approves: boolean;
  /** Whether the request still reads as it did on the phone. */
  isAsShown: () => boolean;
}

/** Never a source's own words, which are not the ntfy server's to read. */
export function outcomeWords({ status, outcome, notSentBecause, steps }: Approval): string {
  if (notSentBecause) return `Approved, but not sent. ${wordsForCode(notSentBecause)}`;
  if (status === 'pending') return CHANGED;
  if (status === 'void') return 'Approved, but not sent, since the request was withdrawn.';
  if (!outcome || (outcome.status === 'running' && !outcome.awaitsPickUp))
    return 'Approved. The assistant was still waiting, and gets the answer.';
  if (outcome.status === 'ok') return 'Approved, and done.';
  if (outcome.status !== 'error') return 'Approved. It is still running.';
  const failed = steps
    ? `stopped at step ${steps.findIndex((step) => step.status === 'error') + 1}`
    : 'failed';
  return `Approved, but it ${failed}. ${outcome.errorCode ? wordsForCode(outcome.errorCode) : 'Nova’s Activity says why.'}`;
}

/** Acts on taps, and gives the words for each that approved nothing. Those approved together run oldest first. */
export async function actOn(
  needs: AnswerNeeds,
  taps: Tap[],
  onDecided: () => void,
): Promise<Map<string, string>> {
  const { approvals, runs, explain } = needs;
  const said = new Map<string, string>();
  const pending = (id: string): ApprovalRecord | undefined => approvals.pending().find((it) => it.id === id);
  const approved: ApprovalRecord[] = [];
  for (const { approvalId: id, approves, isAsShown } of taps) {
    try {
      const asked = pending(id);
      if (asked && approves) await runs.check(asked);
      const approval = pending(id);
      if (!approval) said.set(id, wordsForCode('approval_already_decided'));
      else if (approves && !isAsShown()) said.set(id, CHANGED);
      else if (approves) approved.push(approvals.decide(approval, { approve: true, by: BY, run: true }));
      else said.set(approvals.decide(approval, { approve: false, by: BY }).id, 'Denied.');
    } catch (error) {
      const { code } = explain(error);
      said.set(id, code === 'changed_since' ? CHANGED : `Nothing was run. ${wordsForCode(code)}`);
    }
  }
  const ended = runs.start(approved);
  onDecided();
  await waitAtMost(OUTCOME_MS, ended);
  return said;
}
