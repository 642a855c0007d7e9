import type { InputRequests, InputResponses } from '@modelcontextprotocol/server';
import { NovaError } from '../../../shared/errors.ts';
import type { AssistantCaller } from '../gate/call.ts';

/** A request that may need input from the client on its way. */
export type Work<Result> = (caller: AssistantCaller) => Promise<Result>;

/** One of the requests that together make a call. */
export interface Leg {
  caller: AssistantCaller;
  /** What is being asked for. Every leg of a call must ask for the same. */
  subject: unknown;
  /** Absent from the first leg; each later one brings the ticket that the one before was given. */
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
 * A call that stays alive across several requests. A 2026-07-28 client cannot be asked anything in the
 * middle of a request: it is answered with the questions, and brings the answers in a new one.
 */
export class ParkedCall<Result> {
  /** The latest request, which is where progress and logs go. */
  leg: Leg;
  readonly #controller = new AbortController();
  readonly #questions: Question[] = [];
  readonly #outcome: Promise<Result>;
  /** Answers that came with the first request, before anything was asked. */
  #early: InputResponses;
  #wake: (() => void) | undefined;
  #checkAgain: (() => void) | undefined;
  #onAnswerLost: (() => void) | undefined;
  #settled = false;

  constructor(leg: Leg, work: Work<Result>) {
    this.leg = leg;
    this.#early = leg.responses;
    const { caller } = leg;
    this.#outcome = work({
      ...caller,
      signal: this.#controller.signal,
      onProgress: caller.onProgress && ((progress) => this.leg.caller.onProgress?.(progress)),
      onLog: caller.onLog && ((message) => this.leg.caller.onLog?.(message)),
      requestInput: (requests) => this.#ask(requests),
      onAdmitted: (checkAgain) => (this.#checkAgain = checkAgain),
      ifAnswerIsLost: (react) => (this.#onAnswerLost = react),
    });
    const settle = (): void => {
      this.#settled = true;
      this.#wake?.();
    };
    void this.#outcome.then(settle, settle);
  }

  /** Goes on only if the gate still allows what it allowed when the call began. */
  resume(leg: Leg): void {
    try {
      this.#checkAgain?.();
    } catch (error) {
      this.abandon();
      if (!(error instanceof NovaError)) throw error;
      const message = `The call had begun, and was stopped. ${error.message.replace(', so nothing was run', '')}`;
      throw new NovaError(error.code, message, { ...error.detail, may_have_run: true });
    }
    this.leg = leg;
    this.#answer(leg.responses);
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
    if (this.#onAnswerLost) this.leg.caller.ifAnswerIsLost?.(this.#onAnswerLost);
    return { result: await this.#outcome };
  }

  /** The client has gone, or may not go on. A call that has already answered, as with a job, is left to run. */
  abandon(): void {
    if (this.#settled) this.#onAnswerLost?.();
    else this.#controller.abort();
    this.#dropQuestions();
  }

  #ask(requests: InputRequests): Promise<InputResponses> {
    if (this.#settled || this.#controller.signal.aborted) {
      return Promise.reject(new Error('The assistant is no longer waiting for this call.'));
    }
    return new Promise((resolve, reject) => {
      this.#questions.push({ requests, answers: new Map(), resolve, reject });
      this.#answer(this.#early);
      this.#early = {};
      this.#wake?.();
    });
  }

  /** Takes what answers the oldest question, and ignores the rest. */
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
