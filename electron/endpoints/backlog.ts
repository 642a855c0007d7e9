import type { ServerResponse } from 'node:http';
import { NovaError } from '../../shared/errors.ts';
import { KiB, limits, MiB, MINUTE, SECOND } from '../../shared/limits.ts';
import type { CallHandle } from '../gateway/call/call.ts';
import type { Clock } from '../platform/clock.ts';

const NEGLIGIBLE_BYTES = 64 * KiB;
const CONGESTED_BYTES = 4 * MiB;
const STALLED_AFTER_MS = MINUTE;

export type ReportDelivery = CallHandle['reportDelivery'];

export function isOver(response: ServerResponse): boolean {
  return response.writableEnded || response.destroyed;
}

/** Whether to write this message. A congested stream drops notifications, but never requests or answers. */
export function canCarry(response: ServerResponse, message: object): boolean {
  return !isOver(response) && ('id' in message || response.writableLength <= CONGESTED_BYTES);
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
