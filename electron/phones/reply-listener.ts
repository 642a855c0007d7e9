import type { NovaError } from '../../shared/errors.ts';
import { MINUTE, SECOND } from '../../shared/limits.ts';
import type { CancelTimer, Clock } from '../platform/clock.ts';
import type { TopicListener } from './ntfy.ts';

/** ntfy sends a sign of life every 45 seconds. */
const SILENCE_MS = 2 * MINUTE;
const RETRY_MS = { first: SECOND, longest: MINUTE };

interface Needs {
  clock: Clock;
  connect: (listener: TopicListener) => () => void;
  onReply: (text: string) => void;
  /** Null once the server is heard again. */
  onProblem: (problem: NovaError | null) => void;
}

/** Stays subscribed to a reply topic. Each connection starts from the oldest kept reply, so none is missed. */
export class ReplyListener {
  readonly #needs: Needs;
  #disconnect: (() => void) | undefined;
  #cancelTimer: CancelTimer | undefined;
  #retryMs = RETRY_MS.first;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.reconnect();
  }

  reconnect(): void {
    const { clock, connect, onReply, onProblem } = this.#needs;
    const since = clock.now();
    this.stop();
    this.#reconnectAfter(SILENCE_MS);
    this.#disconnect = connect({
      onHeard: (text) => {
        this.#reconnectAfter(SILENCE_MS);
        onProblem(null);
        if (text !== undefined) onReply(text);
      },
      onEnd: (problem) => {
        onProblem(problem);
        if (clock.now() - since > RETRY_MS.longest) this.#retryMs = RETRY_MS.first;
        this.#reconnectAfter(this.#retryMs);
        this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.longest);
      },
    });
  }

  stop(): void {
    this.#cancelTimer?.();
    this.#disconnect?.();
  }

  #reconnectAfter(ms: number): void {
    this.#cancelTimer?.();
    this.#cancelTimer = this.#needs.clock.after(ms, () => this.reconnect());
  }
}
