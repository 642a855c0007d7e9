// Every call from an assistant to an operation goes through here. A call is checked, and checked again after every wait,
// until nothing is left to wait for. Its yes and its credit are then spent with no wait in between, so two calls can never
// spend the same. A driver never repeats a call: it throws `TryAgain`, and the loop restarts.
import type { CallToolResult } from '@modelcontextprotocol/server';
import { NovaError } from '../../../shared/errors.ts';
import { sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { turnIfLarge } from '../../platform/turns.ts';
import type { ActivityRecord } from '../../store/activity-table.ts';
import type { Vault } from '../../vault/vault.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import type { Asking } from '../approvals/asking.ts';
import type { Hold } from '../approvals/hold.ts';
import type { KeptResults, PickUp } from '../approvals/kept-results.ts';
import type { AdmittedCall, CallHandle, CallRequest } from '../call/call.ts';
import { originOf } from '../call/described-call.ts';
import { mayHaveRun } from '../call/life-cycle.ts';
import { correctionNote, restartNote, withNotes } from '../call/notes.ts';
import type { Projects } from '../call/projects.ts';
import * as refuse from '../call/refusals.ts';
import { relayed } from '../call/relay.ts';
import { presentFailure } from '../call/upstream-failure.ts';
import { WaitingCallers } from '../call/waiting-callers.ts';
import type { Operation } from '../catalogue/operation.ts';
import type { CallObserver, ObservedCall } from '../previews/call-observer.ts';
import type { Upstreams } from '../upstreams/upstreams.ts';
import type { ApprovalProgress, ApprovalStep } from './approval-step.ts';
import type { CallsInFlight } from './calls-in-flight.ts';
import type { Attempt, Checker } from './checker.ts';
import type { Clearance } from './clearance.ts';
import { checkMidway, fateOf } from './in-progress.ts';
import type { SourceSender } from './sender.ts';
import { tryTwice } from './try-twice.ts';

interface Needs {
  vault: Vault;
  activity: ActivityLog;
  asking: Asking;
  keptResults: KeptResults;
  observer: CallObserver;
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
  /** What Nova has to tell the assistant beside it. */
  notes: string[];
}

export type KeptCall = Omit<CallResult, 'call'>;

export interface Running<Result> {
  handle: CallHandle;
  /** Rejects if the call is refused or fails. */
  done: Promise<Result>;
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
  /** The server's process is not the one that this client called last. */
  isFromNewProcess: boolean;
  /** The size in memory of what the caller sent. */
  bytes: number;
  isDescribed?: boolean;
  /** Set while it collects the result of an earlier run, and sends nothing. */
  pickUp?: PickUp<KeptCall> | undefined;
}

type SentCall = Omit<CallResult, 'notes'> & { notes?: string[] };

/** The call's approval expired or was withdrawn after the call was committed and before it was sent. */
class ClearanceLost extends Error {}

export class Gate {
  readonly #needs: Needs;
  readonly #sends = new WeakMap<Hold, SharedSend>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** `onSending` is called once the call has passed the gate and is waiting only for its source. */
  run(request: CallRequest, onSending: CallState['onSending']): Running<CallResult> {
    const { vault, activity, checker, sender } = this.#needs;
    const connection = checker.connectionOf(request.caller);
    const entry = activity.open(connection, request.name, request.arguments, request.caller.clientSession);
    const caller = relayed(request.caller, (text) => vault.mask(connection.workspaceId, text));
    const { name, arguments: args, approvalId, rateCounted, isPersonActing, inPlan, hook } = request;
    const state: CallState = {
      name,
      arguments: args,
      approvalId,
      isPersonActing,
      inPlan,
      hook,
      shownApps: request.shownApps,
      rateCounted,
      caller,
      entry,
      onSending,
      isFromNewProcess: false,
      bytes: sizeInMemory([args, caller.meta]),
    };
    caller.onProcessReplaced = () => (state.isFromNewProcess = true);
    const handle: CallHandle = {
      fate: () => fateOf(entry),
      checkAgain: () => checkMidway(entry, () => checker.checkContinuing(state)),
      reportDelivery(delivered) {
        if (state.pickUp) return state.pickUp.reportDelivery(delivered);
        const sent = state.sharedEntry ?? entry;
        if (delivered) activity.moveTo(sent, 'delivered');
        else sender.markUncertain(sent);
      },
    };
    return { handle, done: this.#runLogged(state) };
  }

  async #runLogged(state: CallState): Promise<CallResult> {
    const { vault, activity, asking, observer, inFlight } = this.#needs;
    const { caller, entry } = state;
    try {
      const { call, result, notes } = await inFlight.during(caller.connectionId, state.bytes, () =>
        this.#locateAndTry(state),
      );
      activity.finish(entry, result);
      if (entry.stage === 'shared') this.#describe(state, call.operation);
      else observer.learn(observed(state, call.operation), result);
      return { call, result, notes: notes ?? this.#notesFor(state, call.operation) };
    } catch (error) {
      const { operation } = state;
      if (operation) this.#noteFailed(operation, state);
      activity.fail(entry, error);
      const approvalId = entry.approvalId ?? state.approvalId;
      if (entry.stage === 'not_sent' && approvalId !== undefined) asking.noteRefusal(approvalId, error);
      if (!operation) throw error;
      if (!state.isDescribed) this.#describe(state, operation);
      // A kept failure was made fit for a model when it happened.
      if (state.pickUp) throw error;
      throw withNotes(presentFailure(error, operation.source, vault), this.#notesFor(state, operation));
    }
  }

  #describe(state: CallState, operation: Operation): void {
    state.isDescribed = true;
    this.#needs.observer.describe(observed(state, operation));
  }

  #notesFor({ admitted, isFromNewProcess }: CallState, { source }: Operation): string[] {
    const masked = (call: AdmittedCall): JsonObject =>
      this.#needs.vault.maskJson(source.workspaceId, call.arguments);
    return [
      ...(admitted?.original ? [correctionNote(masked(admitted.original), masked(admitted))] : []),
      ...(isFromNewProcess ? [restartNote(source)] : []),
    ];
  }

  async #locateAndTry(state: CallState): Promise<SentCall> {
    const { projects, checker } = this.#needs;
    const turn = turnIfLarge(state.caller.connectionId, state.bytes);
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

      const collecting = this.#collect(state);
      const collected = collecting && (await collecting);
      if (collected) return collected;
      if (collecting) continue;

      const asked = checker.admit(state);
      const call = approvalStep.asApproved(asked, state, (args) => checker.admitChanged(state, asked, args));
      this.#noteAdmitted(call, state);

      const clearance = approvalStep.clear(call, state);
      if ('ask' in clearance) {
        activity.moveTo(entry, 'held');
        if (!state.isDescribed) this.#describe(state, call.operation);
        await approvalStep
          .ask(call, clearance.ask, state, () =>
            approvalStep.mayGoUnasked(checker.admitAgain(state, call), state),
          )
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

  /** The row holds the arguments that would be sent, which are the person's if they have changed them. */
  #noteAdmitted(call: AdmittedCall, state: CallState): void {
    const { activity } = this.#needs;
    if (call.arguments !== (state.admitted ?? state).arguments)
      activity.replaceArguments(state.entry, call.arguments);
    state.admitted = call;
    activity.identify(state.entry, call.operation);
    state.entry.argumentsUnchecked = call.argumentsUnchecked;
  }

  /** The row of a call that was never admitted also gets the arguments' original names. */
  #noteFailed(operation: Operation, state: CallState): void {
    const { activity, checker } = this.#needs;
    activity.identify(state.entry, operation);
    if (state.admitted) return;
    const named = checker.underOriginalNames(operation, state.arguments).arguments;
    if (named !== state.arguments) activity.replaceArguments(state.entry, (state.arguments = named));
  }

  /** Undefined, at once, unless Nova has run this call for the person. Resolves to nothing if that run did not go. */
  #collect(state: CallState): Promise<SentCall | undefined> | undefined {
    const { activity, checker, keptResults } = this.#needs;
    const { caller, entry } = state;
    if (keptResults.for(caller.connectionId).length === 0) return undefined;
    const call = checker.identify(state);
    const approval = keptResults.find(call, state);
    if (!approval) return undefined;
    activity.moveTo(entry, 'shared');
    activity.noteApproval(entry, approval.id);
    this.#noteAdmitted(call, state);
    state.onSending(call);
    state.pickUp = keptResults.pickUp(approval, caller.signal);
    return state.pickUp.result.then((kept) => {
      if (kept?.wasCutOff) throw new NovaError('upstream_unavailable', kept.note, { may_have_run: true });
      if (kept)
        return {
          call,
          result: kept.value?.result ?? { content: [] },
          notes: [kept.note, ...(kept.value?.notes ?? [])],
        };
      activity.moveTo(entry, 'checking');
      return (state.pickUp = undefined);
    });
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
    if (!call.operation.readOnly) this.#describe(state, call.operation);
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
    this.#noteAdmitted(call, state);
    entry.approvedBy = sent.approvedBy;
    entry.ruleId = sent.ruleId;
    state.sharedEntry = sent;
    callers.add(state.caller);
    state.onSending(call);
    try {
      return { call, result: await result };
    } catch (error) {
      if (!mayHaveRun(sent.stage)) {
        activity.moveTo(entry, 'checking');
        entry.approvedBy = entry.ruleId = null;
        state.sharedEntry = undefined;
      }
      throw error;
    }
  }
}

function observed(
  { entry, admitted, arguments: args, bytes, caller }: CallState,
  operation: Operation,
): ObservedCall {
  const origin = originOf(operation.source, caller);
  return { entry, operation, arguments: admitted?.arguments ?? args, bytes, origin };
}

/** Identical calls that waited for one approval share one send. A call that a hook allowed is sent on its own. */
function holdToShare({ request, approvedBy }: Clearance): Hold | undefined {
  const isReleased = request?.approval.status === 'approved' || (request?.hasWaited && approvedBy !== 'hook');
  return isReleased ? request.hold : undefined;
}
