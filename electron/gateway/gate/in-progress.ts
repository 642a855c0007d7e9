import { NovaError } from '../../../shared/errors.ts';
import type { ActivityRecord } from '../../store/activity-table.ts';
import type { Fate } from '../call/call.ts';
import { mayHaveRun } from '../call/life-cycle.ts';
import * as refuse from '../call/refusals.ts';

export function fateOf({ stage, approvalId }: ActivityRecord): Fate {
  return { may_have_run: mayHaveRun(stage), ...(approvalId !== null && { approval_id: approvalId }) };
}

/** Runs checks on a call in progress. If the call has reached its source, the refusal says so. */
export function checkMidway(entry: ActivityRecord, check: () => void): void {
  try {
    check();
  } catch (error) {
    throw error instanceof NovaError && mayHaveRun(entry.stage) ? refuse.stoppedMidway(error) : error;
  }
}
