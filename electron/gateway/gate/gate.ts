// Every call from an assistant to an operation goes through here. A call is checked, and checked again after every wait,
// until nothing is left to wait for. It is then committed and sent with no wait in between, so two calls can never spend
// the same yes or the last credit. A driver never repeats a call: it throws `TryAgain`, and the loop restarts.
import type { CallToolResult } from '@modelcontextprotocol/server';
import { NovaError } from '../../../shared/errors.ts';
import { sizeInMemory } from '../../../shared/json.ts';
import { turnIfLarge } from '../../platform/turns.ts';
import type { ActivityRecord } from '../../store/activity-table.ts';
import type { Vault } from '../../vault/vault.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { Hold } from '../approvals/hold.ts';
import type { AdmittedCall, CallHandle, CallRequest } from '../call/call.ts';
import { mayHaveRun } from '../call/life-cycle.ts';
import type { Projects } from '../call/projects.ts';
import * as refuse from '../call/refusals.ts';
import { relayed } from '../call/relay.ts';
import { withRestartNotice } from '../call/restart-notice.ts';
import { presentFailure } from '../call/upstream-failure.ts';
import { WaitingCallers } from '../call/waiting-callers.ts';
import type { Upstreams } from '../upstreams/upstreams.ts';
import type { ApprovalProgress, Clearance, ApprovalStep } from './approval-step.ts';
import type { CallsInFlight } from './calls-in-flight.ts';
import type { Attempt, Checker } from './checker.ts';
import { checkMidway, fateOf } from './in-progress.ts';
import type { SourceSender } from './sender.ts';
import { tryTwice } from './try-twice.ts';

interface Needs {
  vault: Vault;
  activity: ActivityLog;
  approvals: Approvals;
  projects: Projects;
  upstreams: Upstreams;
  checker: Checker;
  approvalStep: ApprovalStep;
  sender: SourceSender;
  inFlight: CallsInFlight;
}

/** What a source answered: masked, but not yet capped or enveloped for a model. */
export interface CallResult {
  call: AdmittedCall;
  result: CallToolResult;
  /** The server's process is not the one that this client called last. */
  isFromNewProcess: boolean;
}

export interface RunningCall {
  handle: CallHandle;
  /** Rejects if the call is refused or fails. */
  done: Promise<CallResult>;
}

/** One request to a source, shared by the identical calls that waited for the same approval. */
interface SharedSend {
  call: AdmittedCall;
  entry: ActivityRecord;
  callers: WaitingCallers;
  result: Promise<CallToolResult>;
}

interface CallState extends Attempt, ApprovalProgress {
  onSending: (call: AdmittedCall) => void;
  /** The row of the call whose send this one shares. */
  sharedEntry?: ActivityRecord | undefined;
  isFromNewProcess: boolean;
}

type SentCall = Omit<CallResult, 'isFromNewProcess'>;

/** The call's approval expired or was withdrawn after the call was committed and before it was sent. */
class ClearanceLost extends Error {}

export class Gate {
  readonly #needs: Needs;
  readonly #sends = new WeakMap<Hold, SharedSend>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** `onSending` is called once the call has passed the gate and is waiting only for its source. */
  run(request: CallRequest, onSending: CallState['onSending']): RunningCall {
    const { vault, activity, checker, sender } = this.#needs;
    const connection = checker.connectionOf(request.caller);
    const entry = activity.open(connection, request.name, request.arguments, request.caller.clientSession);
    const caller = relayed(request.caller, (text) => vault.mask(connection.workspaceId, text));
    const { name, arguments: args, approvalId } = request;
    const state: CallState = {
      name,
      arguments: args,
      approvalId,
      caller,
      entry,
      onSending,
      isFromNewProcess: false,
    };
    caller.onProcessReplaced = () => (state.isFromNewProcess = true);
    const handle: CallHandle = {
      fate: () => fateOf(entry),
      checkAgain: () => checkMidway(entry, () => checker.checkContinuing(state)),
      reportDelivery(delivered) {
        const sent = state.sharedEntry ?? entry;
        if (delivered) activity.moveTo(sent, 'delivered');
        else sender.markUncertain(sent);
      },
    };
    return { handle, done: this.#runLogged(state) };
  }

  async #runLogged(state: CallState): Promise<CallResult> {
    const { vault, activity, approvals, inFlight } = this.#needs;
    const { caller, entry } = state;
    try {
      const bytes = sizeInMemory([state.arguments, caller.meta]);
      const done = await inFlight.during(caller.connectionId, bytes, () => this.#locateAndTry(state, bytes));
      activity.finish(entry, done.result);
      return { ...done, isFromNewProcess: state.isFromNewProcess };
    } catch (error) {
      if (state.operation) activity.identify(entry, state.operation);
      activity.fail(entry, error);
      if (entry.stage === 'not_sent' && entry.approvalId !== null)
        approvals.noteNotSent(entry.approvalId, error instanceof NovaError ? error.code : 'internal_error');
      if (!state.operation) throw error;
      const failure = presentFailure(error, state.operation.source, vault);
      throw state.isFromNewProcess ? withRestartNotice(failure, state.operation.source) : failure;
    }
  }

  async #locateAndTry(state: CallState, bytes: number): Promise<SentCall> {
    const { projects, checker } = this.#needs;
    const turn = turnIfLarge(state.caller.connectionId, bytes);
    if (turn) await turn;
    const located = projects.locate(state.caller, checker.needOf(state));
    state.caller = located instanceof Promise ? await located : located;
    state.entry.project = state.caller.project ?? null;
    return tryTwice((isLastTry) => this.#try(state, isLastTry));
  }

  /** If a call loses its approval while it waits for the network, it asks again. That does not count as a try. */
  #try(state: CallState, isLastTry: boolean): Promise<SentCall> {
    return this.#checkAndSend(state, isLastTry).catch((error: unknown) => {
      if (error instanceof ClearanceLost) return this.#try(state, isLastTry);
      throw error;
    });
  }

  async #checkAndSend(state: CallState, isLastTry: boolean): Promise<SentCall> {
    const { activity, upstreams, checker, approvalStep } = this.#needs;
    const { caller, entry } = state;
    let isConnected = false;
    for (;;) {
      if (caller.signal.aborted) throw refuse.cancelled(false);
      const shared = state.hold && this.#sends.get(state.hold);
      if (shared) return this.#share(shared, state);

      const call = checker.admit(state);
      activity.identify(entry, call.operation);
      entry.argumentsUnchecked = call.argumentsUnchecked;

      const clearance = approvalStep.clear(call, state);
      if ('ask' in clearance) {
        activity.moveTo(entry, 'held');
        await approvalStep
          .ask(call, clearance.ask, state, () => this.#isReleased(call, state))
          .finally(() => activity.moveTo(entry, 'checking'));
        isConnected = false;
        continue;
      }

      // Connecting lists the source's tools again, so the next pass notices a changed definition.
      const connecting = isConnected ? undefined : upstreams.ready(call.operation.source, caller);
      if (!connecting) return { call, result: await this.#send(call, clearance, state, isLastTry) };
      // Connecting may have failed because the person switched the source off. If so, report that refusal instead.
      await connecting.catch((error: unknown) => {
        checker.checkContinuing(state);
        throw error;
      });
      isConnected = true;
    }
  }

  /** Whether a new rule or setting lets a held call go without the person. */
  #isReleased(call: AdmittedCall, state: CallState): boolean {
    const { checker, approvalStep } = this.#needs;
    try {
      return approvalStep.mayGoUnasked(checker.admitAgain(state, call), state);
    } catch {
      // A call that the checks would refuse stays held, since the person may yet undo the cause.
      return false;
    }
  }

  #send(
    call: AdmittedCall,
    clearance: Clearance,
    state: CallState,
    isLastTry: boolean,
  ): Promise<CallToolResult> {
    const { checker, approvalStep, sender } = this.#needs;
    const { entry } = state;
    const hold = holdToShare(clearance);
    const callers = hold && new WaitingCallers(state.caller);
    const checkAgain = (): void => {
      const current = checker.admitAgain(state, call);
      if (entry.stage !== 'checking') return;
      if (!approvalStep.stillHolds(clearance, current, state)) throw new ClearanceLost();
      // A yes to the person's own try is no yes to the assistant whose terms it borrowed.
      if (!call.isTrial) approvalStep.noteSent(call, clearance);
    };
    const result = sender.sendCall(call, clearance, {
      caller: callers?.asOne ?? state.caller,
      isLastTry,
      entry,
      checkAgain: () => checkMidway(entry, checkAgain),
    });
    if (hold && callers) {
      this.#sends.set(hold, { call, entry, callers, result });
      result.catch(() => entry.stage === 'checking' && this.#sends.delete(hold));
    }
    state.onSending(call);
    return result;
  }

  async #share({ call, entry: sent, callers, result }: SharedSend, state: CallState): Promise<SentCall> {
    const { activity, checker } = this.#needs;
    const { entry } = state;
    checker.checkContinuing(state);
    activity.moveTo(entry, 'shared');
    activity.identify(entry, call.operation);
    entry.approvedBy = sent.approvedBy;
    state.sharedEntry = sent;
    callers.add(state.caller);
    state.onSending(call);
    try {
      return { call, result: await result };
    } catch (error) {
      if (!mayHaveRun(sent.stage)) {
        activity.moveTo(entry, 'checking');
        entry.approvedBy = null;
        state.sharedEntry = undefined;
      }
      throw error;
    }
  }
}

/** Identical calls that waited for one approval share one send. A call that a hook allowed is sent on its own. */
function holdToShare({ request, approvedBy }: Clearance): Hold | undefined {
  const isReleased = request?.approval.status === 'approved' || (request?.hasWaited && approvedBy !== 'hook');
  return isReleased ? request.hold : undefined;
}
