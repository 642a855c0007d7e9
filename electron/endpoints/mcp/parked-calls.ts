import { isDeepStrictEqual } from 'node:util';
import type { InputRequests } from '@modelcontextprotocol/server';
import { NovaError } from '../../../shared/errors.ts';
import { sizeInMemory } from '../../../shared/json.ts';
import { lifetimes } from '../../../shared/limits.ts';
import { CallsInFlight } from '../../gateway/gate/calls-in-flight.ts';
import type { Claim } from '../../platform/allowance.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';
import { newId } from '../../platform/ids.ts';
import { ParkedCall, type Round, type Work } from './parked-call.ts';

type RoundOutcome<Result> = { result: Result } | { ticket: string; inputRequests: InputRequests };

interface Parked {
  call: ParkedCall<unknown>;
  claim: Claim;
  cancelExpiry: CancelTimer;
}

/** Holds calls until their clients return with the requested input. Each ticket resumes its call once. */
export class ParkedCalls {
  readonly #clock: Clock;
  readonly #parked = new Map<string, Parked>();
  /** A call can end while it is parked, and the gate then no longer counts it. */
  readonly #allowance = new CallsInFlight();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Starts or resumes a call, and runs it until it has a result or a question. */
  async advance<Result>(round: Round, work: Work<Result>): Promise<RoundOutcome<Result>> {
    const { signal } = round.caller;
    const call =
      round.ticket === undefined ? new ParkedCall(round, work) : this.#resume<Result>(round.ticket, round);
    if (signal.aborted) call.abandon();
    else signal.addEventListener('abort', () => call.abandon());
    const turn = await call.nextTurn();
    return 'result' in turn ? turn : { ...turn, ticket: this.#park(call) };
  }

  abandonWhere(matches: (connectionId: string) => boolean): void {
    for (const [ticket, { call }] of this.#parked) {
      if (matches(call.round.caller.connectionId)) this.#unpark(ticket)?.abandon();
    }
  }

  #park(call: ParkedCall<unknown>): string {
    const { caller, subject } = call.round;
    try {
      const claim = this.#allowance.claim(caller.connectionId, sizeInMemory([subject, caller.meta]));
      const ticket = newId('input');
      const cancelExpiry = this.#clock.after(lifetimes.upstreamRequest, () =>
        this.#unpark(ticket)?.abandon(),
      );
      this.#parked.set(ticket, { call, claim, cancelExpiry });
      return ticket;
    } catch (refusal) {
      call.abandon();
      throw refusal;
    }
  }

  #unpark(ticket: string): ParkedCall<unknown> | undefined {
    const parked = this.#parked.get(ticket);
    this.#parked.delete(ticket);
    parked?.cancelExpiry();
    parked?.claim.release();
    return parked?.call;
  }

  #resume<Result>(ticket: string, round: Round): ParkedCall<Result> {
    const call = this.#parked.get(ticket)?.call;
    if (
      call?.round.caller.connectionId !== round.caller.connectionId ||
      !isDeepStrictEqual(call.round.subject, round.subject)
    ) {
      throw new UnknownTicket();
    }
    this.#unpark(ticket);
    call.resume(round);
    return call as ParkedCall<Result>;
  }
}

/** The ticket matches no parked call. The client gets this as a protocol error, since the tool did not fail. */
export class UnknownTicket extends NovaError {
  constructor() {
    super(
      'invalid_request_error',
      'No call is waiting under this requestState: it has expired, was used before, or belongs to another request. Start the call again.',
      { field: 'requestState', may_have_run: true },
    );
  }
}
