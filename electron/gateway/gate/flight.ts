import type { CallToolResult } from '@modelcontextprotocol/server';
import type { JobStarted } from '../../../shared/contract/operations.ts';
import type { Clock } from '../../platform/clock.ts';
import type { Caller } from '../../sources/types.ts';
import type { Answer } from './call.ts';
import * as refuse from './refusals.ts';

export interface FlightPlan {
  /** Makes the one upstream call. */
  send(caller: Caller): Promise<CallToolResult>;
  startJob(result: Promise<CallToolResult>): JobStarted;
}

/**
 * One upstream call and everyone who waits for it. It is cancelled when the last of them has gone,
 * unless it has become a job, which goes on with nobody waiting.
 */
export class Flight {
  readonly result: Promise<CallToolResult>;
  readonly #plan: FlightPlan;
  readonly #waiting: Set<Caller>;
  readonly #cancellation = new AbortController();
  #job: JobStarted | undefined;

  constructor(first: Caller, plan: FlightPlan) {
    this.#plan = plan;
    this.#waiting = new Set([first]);
    this.result = plan.send(this.#speakFor(first));
  }

  /** Waits for the result, and answers with a job once `jobInMs` has passed. */
  wait(caller: Caller, clock: Clock, jobInMs: number): Promise<Answer> {
    this.#waiting.add(caller);
    return new Promise<Answer>((resolve, reject) => {
      const leave = (): void => {
        cancelTimer();
        caller.signal.removeEventListener('abort', onAbort);
        this.#waiting.delete(caller);
      };
      const onAbort = (): void => {
        leave();
        if (this.#waiting.size === 0 && !this.#job) this.#cancellation.abort();
        reject(refuse.cancelled(true));
      };
      const cancelTimer = clock.after(jobInMs, () => {
        leave();
        resolve(this.#becomeJob());
      });
      if (caller.signal.aborted) onAbort();
      else caller.signal.addEventListener('abort', onAbort);
      void this.result.then(resolve, reject).then(leave);
    });
  }

  /** Stops waiting on the caller's behalf at once. */
  leaveAsJob(caller: Caller): JobStarted {
    this.#waiting.delete(caller);
    return this.#becomeJob();
  }

  #becomeJob(): JobStarted {
    return (this.#job ??= this.#plan.startJob(this.result));
  }

  #speakFor(first: Caller): Caller {
    const { connectionId, capabilities, meta, logLevel, onVisitComplete } = first;
    return {
      connectionId,
      capabilities,
      meta,
      logLevel,
      onVisitComplete,
      signal: this.#cancellation.signal,
      onProgress:
        first.onProgress && ((progress) => this.#waiting.forEach((it) => it.onProgress?.(progress))),
      onLog: first.onLog && ((message) => this.#waiting.forEach((it) => it.onLog?.(message))),
      requestInput:
        first.requestInput &&
        ((requests) => {
          const ask = [...this.#waiting].find((it) => it.requestInput)?.requestInput;
          return ask
            ? ask(requests)
            : Promise.reject(new Error('No client is waiting on this call any more.'));
        }),
    };
  }
}
