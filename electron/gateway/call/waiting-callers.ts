import type { AssistantCaller } from './call.ts';

/** The callers that wait for the result of one call. The call is cancelled once all of them have cancelled. */
export class WaitingCallers {
  /** The caller to give to the source. Progress and logs go to all callers, questions to the first that can answer. */
  readonly asOne: AssistantCaller;
  /** Each caller, with the listener for its cancellation. */
  readonly #callers = new Map<AssistantCaller, () => void>();
  readonly #cancellation = new AbortController();

  constructor(first: AssistantCaller) {
    const callers = this.#callers;
    this.asOne = {
      ...first,
      signal: this.#cancellation.signal,
      onProgress:
        first.onProgress && ((progress) => callers.keys().forEach((it) => it.onProgress?.(progress))),
      onLog: first.onLog && ((message) => callers.keys().forEach((it) => it.onLog?.(message))),
      requestInput:
        first.requestInput &&
        ((requests) =>
          callers
            .keys()
            .find((it) => it.requestInput)
            ?.requestInput?.(requests) ??
          Promise.reject(new Error('No client is waiting on this call any more.'))),
    };
    this.add(first);
  }

  add(caller: AssistantCaller): void {
    const leave = (): void => {
      if (this.#callers.delete(caller) && this.#callers.size === 0)
        this.#cancellation.abort(caller.signal.reason);
    };
    this.#callers.set(caller, leave);
    if (caller.signal.aborted) leave();
    else caller.signal.addEventListener('abort', leave);
  }

  /** Removes a caller without cancelling the call. */
  release(caller: AssistantCaller): void {
    const leave = this.#callers.get(caller);
    if (leave) caller.signal.removeEventListener('abort', leave);
    this.#callers.delete(caller);
  }
}
