import type { ServerResponse } from 'node:http';
import { NovaError } from '../../shared/errors.ts';
import { KiB, limits, MiB, MINUTE, SECOND } from '../../shared/limits.ts';
import type { Clock } from '../platform/clock.ts';

const NEGLIGIBLE_BYTES = 64 * KiB;
const CONGESTED_BYTES = 4 * MiB;
const STALLED_AFTER_MS = MINUTE;

export function isOver(response: ServerResponse): boolean {
  return response.writableEnded || response.destroyed;
}

/** Notifications are left out of a stream in which much waits unread; requests and answers never are. */
export function canCarry(response: ServerResponse, message: object): boolean {
  return !isOver(response) && ('id' in message || response.writableLength <= CONGESTED_BYTES);
}

/** Calls back if the connection breaks before all that was written to the response so far has left. */
export function ifCutOff({ req: { socket } }: ServerResponse, react: () => void): void {
  if (!socket.writable) react();
  // An empty write takes its place in the queue, and ends when those before it have.
  else if (socket.writableLength > 0) socket.write('', (error) => (error || socket.destroyed) && react());
}

/** What one connection's clients have been sent and have not read. It keeps that memory bounded. */
export class Backlog {
  readonly #clock: Clock;
  readonly #lagging = new Set<ServerResponse>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** To be called after each write. A response that stays unread is cut off. */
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

  assertRoom(): void {
    let unread = 0;
    for (const response of this.#lagging) unread += response.writableLength;
    if (unread <= limits.upstreamResponseBytes) return;
    throw new NovaError(
      'rate_limited',
      'This connection has too many answers waiting unread. Read or close them, then try again.',
      { retry_after_ms: SECOND },
    );
  }
}
