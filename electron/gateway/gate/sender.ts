import type { CallToolResult } from '@modelcontextprotocol/server';
import { NovaError } from '../../../shared/errors.ts';
import { TryAgain, withMayHaveRun } from '../../sources/failures.ts';
import type { Caller } from '../../sources/types.ts';
import { keysOfWrite, type ActivityRecord } from '../../store/activity-table.ts';
import { SharedCommit } from '../../store/shared-commit.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { AdmittedCall } from '../call/call.ts';
import { describedCall, originOf } from '../call/described-call.ts';
import * as refuse from '../call/refusals.ts';
import type { Credits } from '../connections/credits.ts';
import type { FileCopies } from '../files/file-copies.ts';
import { isLocalServer } from '../files/local-files.ts';
import { masked } from '../results/content.ts';
import type { Upstreams } from '../upstreams/upstreams.ts';
import type { Clearance } from './clearance.ts';

interface Needs {
  store: Store;
  vault: Vault;
  approvals: Approvals;
  credits: Credits;
  activity: ActivityLog;
  upstreams: Upstreams;
  fileCopies: FileCopies;
}

/** One try at sending a request that has passed the gate. */
export interface Sending {
  caller: Caller;
  isLastTry: boolean;
  entry: ActivityRecord;
  /** Throws if the call is no longer allowed. It runs just before sending, because connecting may have taken a while. */
  checkAgain: () => void;
}

interface Commit {
  /** Set if the commit is still to come. */
  done: Promise<void> | undefined;
  takeBack: () => void;
  refund: () => void;
}

/** Sends a request that has passed the gate, once, and records the stage that it reached. */
export class SourceSender {
  readonly #needs: Needs;
  readonly #sharedCommit: SharedCommit;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#sharedCommit = new SharedCommit(needs.store.database);
  }

  /** Commits the call, sends it if that worked, and resolves to the masked result. */
  sendCall(call: AdmittedCall, clearance: Clearance, sending: Sending): Promise<CallToolResult> {
    const { vault } = this.#needs;
    const { entry, caller } = sending;
    const commit = this.#commit(call, clearance, entry);
    // Mark a cancelled write as uncertain at once, because the assistant may repeat it straight away.
    if (!call.operation.readOnly) caller.signal.addEventListener('abort', () => this.markUncertain(entry));
    return this.send(sending, (guarded) => {
      const send = (): Promise<CallToolResult> => this.#sendKeepingCopies(call, guarded, entry);
      return commit.done ? commit.done.then(send) : send();
    }).then(
      (result) => masked(result, (text) => vault.mask(call.connection.workspaceId, text)),
      (error: unknown) => {
        if (entry.stage === 'checking') commit.takeBack();
        else if (provesNotRun(error)) commit.refund();
        throw error;
      },
    );
  }

  /** After a failure, the row's stage is `checking` only if the request had no effect at the source. */
  async send<Result>(
    { caller, isLastTry, entry, checkAgain }: Sending,
    request: (caller: Caller) => Promise<Result>,
  ): Promise<Result> {
    const { activity } = this.#needs;
    const { signal, requestInput } = caller;
    let refusal: unknown;
    let isOver = false;
    const maySend = (): boolean => {
      if (isOver || signal.aborted) return false;
      try {
        checkAgain();
      } catch (error) {
        refusal = error;
        return false;
      }
      activity.moveTo(entry, 'sent');
      return true;
    };
    try {
      const result = await request({
        ...caller,
        isLastTry,
        maySend,
        // Answering a server's question lets the server continue the call, so it is checked like a send.
        requestInput:
          requestInput &&
          (async (requests) => {
            const answers = await requestInput(requests);
            if (!maySend()) throw refuse.cancelled(true);
            return answers;
          }),
      });
      if (signal.aborted) throw refuse.cancelled(true);
      activity.moveTo(entry, 'answered');
      return result;
    } catch (error) {
      // A call that was stopped by a check is logged with that refusal, and not as cancelled by its assistant.
      if (signal.reason instanceof NovaError) refusal ??= signal.reason;
      throw this.#recordFailure(entry, refusal ?? error);
    } finally {
      isOver = true;
    }
  }

  markUncertain(entry: ActivityRecord): void {
    const { activity, approvals } = this.#needs;
    if (activity.moveTo(entry, 'uncertain'))
      for (const key of keysOfWrite(entry)) approvals.noteUncertain(key);
  }

  /** Copying files is a wait like connecting, so `maySend` checks the call again after it. */
  #sendKeepingCopies(call: AdmittedCall, caller: Caller, entry: ActivityRecord): Promise<CallToolResult> {
    const { upstreams, fileCopies } = this.#needs;
    const { source, readOnly } = call.operation;
    const send = (): Promise<CallToolResult> => upstreams.send(call, caller);
    if (readOnly || !isLocalServer(source)) return send();
    return fileCopies.around(describedCall(call, call.arguments, originOf(source, caller)), entry, send);
  }

  /** Moves the call to the stage that the failure implies, and returns an error whose `may_have_run` matches it. */
  #recordFailure(entry: ActivityRecord, error: unknown): unknown {
    const { activity } = this.#needs;
    const mayRepeat = error instanceof TryAgain && (!entry.write || provesNotRun(error));
    if (mayRepeat) activity.moveTo(entry, 'checking');
    else if (entry.stage === 'sent' && (provesNotRun(error) || wasAnswered(error)))
      activity.moveTo(entry, 'answered');
    else this.markUncertain(entry);

    if (!(error instanceof NovaError) || entry.stage === 'answered') return error;
    if (entry.stage !== 'checking') return withMayHaveRun(error, true);
    if (mayRepeat) return error;
    return error.code === 'call_cancelled' ? refuse.cancelled(false) : withMayHaveRun(error, false);
  }

  /**
   * The approval, the credit and the log row go in one transaction, at once, so that no other call can spend the same.
   * A write that spends neither waits a moment to share its commit, and `maySend` checks it again afterwards.
   */
  #commit(call: AdmittedCall, { request, approvedBy, ruleId }: Clearance, entry: ActivityRecord): Commit {
    const { store, approvals, credits, activity } = this.#needs;
    const { connection, operation } = call;
    const { readOnly, source } = operation;
    const hasCost = !readOnly && connection.dailyCredits !== null;
    const approver = { approvedBy, ruleId: ruleId ?? null };
    let refund: (() => void) | undefined;
    const spend = (): void => {
      if (request) approvals.spend(request.approval, approvedBy, request.hasWaited);
      const originalKey = request?.approval.changedKey === undefined ? null : request.approval.callKey;
      activity.saveNow(entry, { sentKey: readOnly ? null : call.key, originalKey, ...approver });
      if (hasCost) refund = credits.take(connection, source.writeCost);
    };
    let done: Commit['done'];
    if (request || hasCost) store.database.write(spend, { durable: request !== undefined });
    else if (readOnly) Object.assign(entry, approver);
    else done = this.#sharedCommit.add(spend);
    return {
      done,
      refund: () => refund?.(),
      takeBack: () =>
        store.database.tryWrite(() => {
          if (request) approvals.giveBack(request.approval, request.hold);
          activity.saveNow(entry, { sentKey: null, originalKey: null, approvedBy: null, ruleId: null });
          refund?.();
        }),
    };
  }
}

function provesNotRun(error: unknown): boolean {
  return error instanceof NovaError && error.detail.may_have_run === false;
}

/** Whether the error came from the source itself, rather than from a proxy or a redirect's target. */
function wasAnswered(error: unknown): boolean {
  if (!(error instanceof NovaError) || error.code !== 'upstream_error') return false;
  const { upstream_code: code, upstream_status: status } = error.detail;
  return typeof status === 'number' ? status === 500 || status === 501 : code !== undefined;
}
