import type { JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import type { SourceRecord } from '../../sources/types.ts';
import type { ActivityEntry } from '../activity/activity-log.ts';
import { Desk, type Standing } from '../approvals/desk.ts';
import type { Gateway } from '../gateway.ts';
import { Admission, type Attempt, type CallRequest } from './admission.ts';
import type { Answer, AssistantCaller } from './call.ts';
import { Dispatcher, type SentCall } from './dispatcher.ts';
import * as refuse from './refusals.ts';
import { presentFailure } from './upstream-failure.ts';

/** The one way from an assistant to a source. */
export class Gate {
  readonly admission: Admission;
  readonly #gateway: Gateway;
  readonly #desk: Desk;
  readonly #dispatcher: Dispatcher;
  readonly #inFlight = new Map<string, number>();

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
    this.admission = new Admission(gateway);
    this.#desk = new Desk(gateway);
    this.#dispatcher = new Dispatcher(gateway);
  }

  async call(request: CallRequest): Promise<Answer> {
    const { activity, clock } = this.#gateway;
    const { caller } = request;
    const attempt: Attempt = { ...request };
    caller.onAdmitted?.(() => this.admission.admitAgain(attempt));
    const entry = activity.open(this.admission.connectionOf(caller), request.name, request.arguments);
    let boarded: SentCall;
    try {
      this.#enter(caller);
      boarded = await this.#pass(attempt, entry);
    } catch (error) {
      this.#leave(caller);
      activity.fail(activity.identify(entry, attempt.operation), error, 'refused');
      throw attempt.operation ? this.#present(error, attempt.operation.source) : error;
    }
    const { flight, call, doubt } = boarded;
    const leave = (): void => this.#leave(caller);
    flight.result.then(leave, leave);
    const elapsed = Math.max(clock.now() - entry.createdAt, 0);
    const answer = call.operation.source.asyncTools?.includes(call.operation.name)
      ? flight.leaveAsJob(caller)
      : await flight.wait(caller, clock, call.connection.jobAfterMs - elapsed);
    if (!call.operation.readOnly) caller.ifAnswerIsLost?.(doubt);
    return answer;
  }

  /** Reads a resource or a prompt under the same pause, permission, hours and rate. A null source is Nova itself. */
  async passThrough<Result>(
    caller: AssistantCaller,
    source: SourceRecord | null,
    { label, params = {}, anyHour = false }: { label: string; params?: JsonObject; anyHour?: boolean },
    run: () => Result | Promise<Result>,
  ): Promise<Result> {
    const { activity } = this.#gateway;
    const entry = activity.open(this.admission.connectionOf(caller), label, params);
    entry.sourceId = source?.id ?? null;
    let stage: 'refused' | 'error' = 'refused';
    try {
      this.#enter(caller);
      this.admission.countCall(this.admission.admitRead(caller, source, anyHour));
      caller.onAdmitted?.(() => this.admission.admitRead(caller, source, anyHour));
      stage = 'error';
      const result = await run();
      activity.finish(entry);
      return result;
    } catch (error) {
      activity.fail(entry, error, stage);
      throw source ? this.#present(error, source) : error;
    } finally {
      this.#leave(caller);
    }
  }

  /** Checks, and after every wait checks again, until the call can be sent with nothing left to wait for. */
  async #pass(attempt: Attempt, entry: ActivityEntry): Promise<SentCall> {
    const { activity, upstreams } = this.#gateway;
    const { caller } = attempt;
    const standing: Standing = { onlyApproval: attempt.approvalId };
    let connected = false;
    await this.admission.prepare();
    for (;;) {
      if (caller.signal.aborted) throw refuse.cancelled(false);
      const shared = standing.hold?.sent ?? standing.hook?.sent;
      if (shared) return this.#join(shared, attempt, entry);

      const call = this.admission.admit(attempt);
      activity.identify(entry, call.operation);
      const clearance = this.#desk.clear(call, standing);
      if ('ask' in clearance) {
        await activity.showAsHeld(entry, this.#desk.ask(call, clearance.ask, standing, caller.signal));
        connected = false;
        continue;
      }
      // Connecting lists the tools afresh, so a definition that has changed is caught before the call goes.
      const connecting = connected ? undefined : upstreams.ready(call.operation.source, caller);
      if (connecting) {
        await connecting;
        connected = true;
        continue;
      }
      const sent = this.#dispatcher.dispatch(call, clearance, caller, entry);
      this.#desk.noteSent(sent, standing);
      return sent;
    }
  }

  /** An identical call that waited for the same yes has gone; this one shares its result. */
  #join(sent: SentCall, attempt: Attempt, entry: ActivityEntry): SentCall {
    const { activity } = this.#gateway;
    this.admission.admitAgain(attempt);
    entry.approvedBy = sent.approvedBy;
    sent.flight.result.then(
      (result) => activity.finish(entry, result),
      (error: unknown) => activity.fail(entry, error, 'error'),
    );
    return sent;
  }

  #present(error: unknown, source: SourceRecord): unknown {
    return presentFailure(error, source, this.#gateway.vault);
  }

  #enter({ connectionId }: AssistantCaller): void {
    const count = (this.#inFlight.get(connectionId) ?? 0) + 1;
    this.#inFlight.set(connectionId, count);
    if (count > limits.callsInFlight) throw refuse.tooManyAtOnce();
  }

  #leave({ connectionId }: AssistantCaller): void {
    this.#inFlight.set(connectionId, (this.#inFlight.get(connectionId) ?? 1) - 1);
  }
}
