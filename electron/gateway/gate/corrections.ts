import type { Preview } from '../../../shared/contract/previews.ts';
import { invalidField, NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { SECOND } from '../../../shared/limits.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import type { Approvals, Correction } from '../approvals/approvals.ts';
import { assertStatus } from '../approvals/refusals.ts';
import type { RequestArguments } from '../approvals/request-arguments.ts';
import type { RequestPreviews } from '../approvals/request-previews.ts';
import type { CheckedArguments } from '../arguments/argument-checker.ts';
import { keyOf } from '../call/call.ts';
import * as refuse from '../call/refusals.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Operation } from '../catalogue/operation.ts';
import type { Checker } from './checker.ts';
import type { LookUps } from './look-ups.ts';

const LOOK_UP_MS = 2 * SECOND;

interface Needs {
  store: Store;
  lookUps: LookUps;
  requestPreviews: RequestPreviews;
  catalogue: Catalogue;
  activity: ActivityLog;
  approvals: Approvals;
  requestArguments: RequestArguments;
  checker: Checker;
}

/** Checks the arguments that the person wants to approve in place of the assistant's. The gate checks them again. */
export class Corrections {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Throws if they do not pass. */
  #check(approval: ApprovalRecord, edited: JsonObject): CheckedArguments & { operation: Operation } {
    const { catalogue, requestArguments, checker } = this.#needs;
    assertStatus(approval, 'pending');
    if (approval.steps)
      throw invalidField('arguments', 'cannot be changed for a plan. Leave steps out instead.');
    const operation = catalogue.resolve(approval.operation);
    if (!operation) throw refuse.notFound(approval.shown.operationId, []);
    const checked = checker.checkArguments({
      connection: { id: approval.connectionId },
      project: approval.project ?? null,
      operation,
      arguments: requestArguments.unmasked(approval, edited),
    });
    return { ...checked, operation };
  }

  /** The preview that the request would have with these arguments. It waits only briefly for a look-up. */
  async preview(approval: ApprovalRecord, edited: JsonObject): Promise<Preview> {
    const { store, lookUps, requestPreviews } = this.#needs;
    const { operation, arguments: args } = this.#check(approval, edited);
    const { connectionId, project = null } = approval;
    const tokenVersion = store.connections.get(connectionId)?.tokenVersion ?? -1;
    const reading = lookUps.start({ operation, arguments: args }, { connectionId, tokenVersion, project });
    await waitAtMost(LOOK_UP_MS, reading);
    return requestPreviews.withArguments(approval, args);
  }

  /** Undefined if they come to the same as the assistant's. */
  async prepare(approval: ApprovalRecord, edited: JsonObject): Promise<Correction | undefined> {
    const { activity, approvals, requestArguments } = this.#needs;
    const checked = this.#check(approval, edited);
    const key = keyOf(approval.connectionId, checked.operation, checked.arguments);
    if (key === approval.callKey) return undefined;
    if (activity.isUncertain(key) && approval.why !== 'uncertain_write') {
      approvals.noteUncertain(approval.callKey);
      throw new NovaError(
        'invalid_request_error',
        'A call with exactly these details was sent a moment ago, and may have run. Approve again to send it all the same.',
      );
    }
    const prepared = await requestArguments.prepare(approval.workspaceId, checked.arguments);
    return { key, prepared, unchecked: checked.unchecked, arguments: checked.arguments };
  }
}
