import { limits } from '../../shared/limits.ts';
import { Slots } from '../platform/slots.ts';

const slots = new Slots(limits.largeAnswersAtOnce);

/** Names the peer behind a source's answers. Each assistant's share is apart, so that one cannot delay another's. */
export function peerOf(source: { id: string }, caller?: { connectionId: string }): string {
  return caller ? `${source.id} ${caller.connectionId}` : source.id;
}

/** A response's place among the few large answers that Nova reads from one peer at once. The others wait unread. */
export class LargeAnswer {
  readonly #peer: string;
  #leave: (() => void) | undefined;

  constructor(peer: string) {
    this.#peer = peer;
  }

  /** Call this as the answer grows. If it returns a promise, read no more until that resolves. */
  roomFor(bytes: number): Promise<void> | undefined {
    if (bytes <= limits.largeAnswerBytes || this.#leave) return undefined;
    const { ready, leave } = slots.enter(this.#peer);
    this.#leave = leave;
    return ready;
  }

  release(): void {
    this.#leave?.();
    this.#leave = undefined;
  }
}
