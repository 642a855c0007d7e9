import type { InputRequests, InputResponses } from '@modelcontextprotocol/server';
import type { AssistantCaller, CallHandle } from '../../gateway/call/call.ts';

/** The work behind a request. It may ask the client for input while it runs. */
export type Work<Result> = (caller: AssistantCaller) => Promise<Result>;

/** One of the requests that together make a call. */
export interface Round {
  caller: AssistantCaller;
  /** The method, name and arguments. They must be the same in every round of a call. */
  subject: unknown;
  /** The ticket that Nova returned in the previous round. Undefined in the first round. */
  ticket: string | undefined;
  responses: InputResponses;
}

interface Question {
  requests: InputRequests;
  answers: Map<string, InputResponses[string]>;
  resolve: (responses: InputResponses) => void;
  reject: (reason: Error) => void;
}

/** Where a call has got to: its result, or the input that it waits for. */
type Turn<Result> = { result: Result } | { inputRequests: InputRequests };

/**
 * A call that spans several requests. Nova cannot send requests to a 2026-07-28 client, so it returns its questions
 * as the result, and the client repeats the request with the answers.
 */
export class ParkedCall<Result> {
  /** The latest request, which is where progress and logs go. */
  round: Round;
  readonly #controller = new AbortController();
  readonly #questions: Question[] = [];
  readonly #outcome: Promise<Result>;
  /** Answers that came with the first request, before anything was asked. */
  #earlyResponses: InputResponses;
  #wake: (() => void) | undefined;
  #handle: CallHandle | undefined;
  #settled = false;
  /** The result has been handed to the latest round. Earlier rounds carry only questions. */
  #isAnswered = false;

  constructor(round: Round, work: Work<Result>) {
    this.round = round;
    this.#earlyResponses = round.responses;
    const { caller } = round;
    this.#outcome = work({
      ...caller,
      signal: this.#controller.signal,
      onProgress: caller.onProgress && ((progress) => this.round.caller.onProgress?.(progress)),
      onLog: caller.onLog && ((message) => this.round.caller.onLog?.(message)),
      requestInput: (requests) => this.#ask(requests),
      follow: (handle) => {
        this.#handle = handle;
        this.#reportCallToRound();
      },
    });
    const settle = (): void => {
      this.#settled = true;
      this.#wake?.();
    };
    void this.#outcome.then(settle, settle);
  }

  /** Continues the call with the client's answers, if it still passes the gate's checks. */
  resume(round: Round): void {
    try {
      this.#handle?.checkAgain();
    } catch (error) {
      this.abandon(error);
      throw error;
    }
    this.round = round;
    this.#reportCallToRound();
    this.#answer(round.responses);
  }

  async nextTurn(): Promise<Turn<Result>> {
    while (!this.#settled) {
      const [question] = this.#questions;
      if (question) {
        const open = Object.entries(question.requests).filter(([key]) => !question.answers.has(key));
        return { inputRequests: Object.fromEntries(open) };
      }
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    this.#dropQuestions();
    this.#isAnswered = true;
    return { result: await this.#outcome };
  }

  /** Cancels the call. One that has already returned, perhaps with a running job, is only reported as undelivered. */
  abandon(refusal?: unknown): void {
    if (this.#settled) this.#handle?.reportDelivery(false);
    else this.#controller.abort(refusal);
    this.#dropQuestions();
  }

  #reportCallToRound(): void {
    const { round } = this;
    const handle = this.#handle;
    if (!handle) return;
    const reportDelivery = (delivered: boolean): void => {
      if (this.#isAnswered && round === this.round) handle.reportDelivery(delivered);
    };
    round.caller.follow?.({ ...handle, reportDelivery });
  }

  #ask(requests: InputRequests): Promise<InputResponses> {
    if (this.#settled || this.#controller.signal.aborted) {
      return Promise.reject(new Error('The assistant is no longer waiting for this call.'));
    }
    return new Promise((resolve, reject) => {
      this.#questions.push({ requests, answers: new Map(), resolve, reject });
      this.#answer(this.#earlyResponses);
      this.#earlyResponses = {};
      this.#wake?.();
    });
  }

  /** Applies the responses that belong to the oldest open question, and ignores the others. */
  #answer(responses: InputResponses): void {
    const [question] = this.#questions;
    if (!question) return;
    for (const [key, response] of Object.entries(responses)) {
      if (Object.hasOwn(question.requests, key)) question.answers.set(key, response);
    }
    if (question.answers.size < Object.keys(question.requests).length) return;
    this.#questions.shift();
    question.resolve(Object.fromEntries(question.answers));
  }

  #dropQuestions(): void {
    for (const { reject } of this.#questions.splice(0)) reject(new Error('The assistant did not answer.'));
  }
}
