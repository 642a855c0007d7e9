// Peers take turns on the main thread. The work that each message causes is timed, and a peer that has kept the thread
// for a whole turn waits as long again before its next message. So a flood slows down its sender, and nobody else.
import { MiB, SECOND } from '../../shared/limits.ts';

/** Whoever sends the messages: an assistant, or a server. Only its identity matters. */
export type Peer = string | object;

const TURN_MS = 25;
/** Keeps a long pause of the whole process, such as sleep, from being charged to one peer. */
const LONGEST_REST_MS = 2 * SECOND;

class Queue {
  readonly #peer: Peer;
  /** Two stacks, because `shift` takes as long as a list is, and a flood makes it long. */
  readonly #arrivals: (() => void)[] = [];
  #nextUp: (() => void)[] = [];
  #usedMs = 0;
  #isBusy = false;
  #isInTurn = false;

  constructor(peer: Peer) {
    this.#peer = peer;
  }

  add(start: () => void): void {
    this.#arrivals.push(start);
    if (!this.#isBusy) this.#advance();
  }

  #advance(): void {
    if (this.#nextUp.length === 0) this.#nextUp = this.#arrivals.splice(0).toReversed();
    this.#isBusy = this.#nextUp.length > 0;
    if (this.#isBusy && this.#usedMs >= TURN_MS) return this.#rest();
    if (!this.#isInTurn) setImmediate(() => this.#endTurn());
    this.#isInTurn = true;
    if (!this.#isBusy) return;
    const startedAt = performance.now();
    this.#nextUp.pop()?.();
    // A tick that is queued from a microtask runs after all microtasks, and so after all that the message set off.
    queueMicrotask(() =>
      process.nextTick(() => {
        this.#usedMs += performance.now() - startedAt;
        this.#advance();
      }),
    );
  }

  #rest(): void {
    setTimeout(() => this.#advance(), Math.min(this.#usedMs, LONGEST_REST_MS));
    this.#usedMs = 0;
  }

  #endTurn(): void {
    this.#isInTurn = false;
    this.#usedMs = 0;
    if (!this.#isBusy) queues.delete(this.#peer);
  }
}

const queues = new Map<Peer, Queue>();

/** Resolves when the peer's next piece of work may start. A peer's pieces start in order, one at a time. */
export function takeTurn(peer: Peer): Promise<void> {
  const queue = queues.get(peer) ?? new Queue(peer);
  queues.set(peer, queue);
  return new Promise((start) => queue.add(start));
}

/** Splits the work on a large value, each step of which takes long. Undefined for a small one, which need not wait. */
export function turnIfLarge(peer: Peer, bytes: number): Promise<void> | undefined {
  return bytes > MiB ? takeTurn(peer) : undefined;
}
