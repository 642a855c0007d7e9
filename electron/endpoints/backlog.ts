import type { ServerResponse } from 'node:http';
import { NovaError } from '../../shared/errors.ts';
import { sizeInMemory } from '../../shared/json.ts';
import { KiB, limits, MiB, MINUTE, SECOND } from '../../shared/limits.ts';
import type { CallHandle } from '../gateway/call/call.ts';
import { isCrowdedOut } from '../platform/allowance.ts';
import type { Clock } from '../platform/clock.ts';
import type { Events } from '../platform/events.ts';

const NEGLIGIBLE_BYTES = 64 * KiB;
const CONGESTED_BYTES = 4 * MiB;
/** Twice the limit for new requests, so that the answers to calls that were let in nearly always fit. */
const DROPPING_BYTES = 2 * limits.heldBytes;
const STALLED_AFTER_MS = MINUTE;

export type ReportDelivery = CallHandle['reportDelivery'];

export function isOver(response: ServerResponse): boolean {
  return response.writableEnded || response.destroyed;
}

/** Reports true once everything written so far has left Nova, or false if the socket breaks first. */
export function whenFlushed({ req: { socket } }: ServerResponse, report: ReportDelivery): void {
  if (!socket.writable || socket.writableLength === 0) report(socket.writable);
  // Writes finish in order, so an empty write's callback runs when all the earlier ones are done.
  else socket.write('', (error) => report(!error && !socket.destroyed));
}

/** Limits the memory taken by responses that one connection's clients have not read yet. */
export class Backlog {
  readonly #clock: Clock;
  readonly #lagging = new Set<ServerResponse>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get #unreadBytes(): number {
    return this.#lagging.values().reduce((sum, { writableLength }) => sum + writableLength, 0);
  }

  /** Call this after each write. It destroys a response that stays unread for too long. */
  watch(response: ServerResponse): void {
    if (response.writableLength <= NEGLIGIBLE_BYTES || this.#lagging.has(response)) return;
    this.#lagging.add(response);
    const cancelCut = this.#clock.after(STALLED_AFTER_MS, () => {
      release();
      response.destroy();
    });
    const release = (): void => {
      cancelCut();
      this.#lagging.delete(response);
      response.off('drain', release).off('close', release);
    };
    response.on('drain', release).on('close', release);
  }

  /** Whether an answer may be written. Calls that were let in together can all end with large ones. */
  hasRoomFor(answer: object): boolean {
    const unread = this.#unreadBytes;
    return unread === 0 || !isCrowdedOut(sizeInMemory(answer), unread, DROPPING_BYTES);
  }

  /** Whether a client is so far behind that the stream should carry only what it has asked for. */
  isCongested(response: ServerResponse): boolean {
    const unread = response.writableLength;
    return unread > CONGESTED_BYTES || (unread > NEGLIGIBLE_BYTES && this.#unreadBytes > limits.heldBytes);
  }

  assertRoom(): void {
    if (this.#unreadBytes <= limits.heldBytes) return;
    throw new NovaError(
      'rate_limited',
      'This connection has too many answers waiting unread. Read or close them, then try again.',
      { retry_after_ms: SECOND },
    );
  }
}

/** One backlog for each connection, whichever endpoints its clients use. The admin key has one too. */
export class Backlogs {
  readonly #clock: Clock;
  readonly #byConnection = new Map<string | undefined, Backlog>();

  constructor({ clock, events }: { clock: Clock; events: Events }) {
    this.#clock = clock;
    events.on('credentialRevoked', (connectionId) => this.#byConnection.delete(connectionId));
  }

  of(connectionId: string | undefined): Backlog {
    const backlog = this.#byConnection.get(connectionId) ?? new Backlog(this.#clock);
    this.#byConnection.set(connectionId, backlog);
    return backlog;
  }
}
