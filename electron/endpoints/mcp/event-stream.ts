import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { SECOND } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import { isOver, type Backlog } from '../backlog.ts';
import type { Outlet } from './channel.ts';
import { serialize } from './serialize.ts';

const KEEP_ALIVE_MS = 15 * SECOND;

/** Writes a comment at intervals, so that clients and proxies do not close a quiet stream. */
function keepAlive(clock: Clock, response: ServerResponse): void {
  const beat = (): void => {
    if (isOver(response)) return;
    response.write(': keep-alive\n\n');
    cancel = clock.after(KEEP_ALIVE_MS, beat);
  };
  let cancel = clock.after(KEEP_ALIVE_MS, beat);
  response.once('close', () => cancel());
}

interface StreamOptions {
  clock: Clock;
  backlog: Backlog;
  headers?: OutgoingHttpHeaders;
  /** The first event to send. The default is a comment. */
  opening?: string;
}

/** A response that carries messages as server-sent events. */
export class EventStream implements Outlet {
  readonly #response: ServerResponse;
  readonly #backlog: Backlog;

  constructor(response: ServerResponse, { clock, backlog, headers, opening = ': open' }: StreamOptions) {
    this.#response = response;
    this.#backlog = backlog;
    response.writeHead(200, {
      ...headers,
      'content-type': 'text/event-stream',
      'cache-control': 'no-cache, no-transform',
    });
    // Some clients time the first byte of the body, not the headers.
    response.write(`${opening}\n\n`);
    keepAlive(clock, response);
  }

  send(message: JSONRPCMessage): boolean {
    const response = this.#response;
    if (isOver(response) || !this.#hasRoomFor(message)) return false;
    for (const piece of ['event: message\ndata: ', ...serialize(message), '\n\n']) response.write(piece);
    this.#backlog.watch(response);
    return true;
  }

  /** A congested stream drops notifications. An answer is checked by its channel, which can put an error in its place. */
  #hasRoomFor(message: JSONRPCMessage): boolean {
    if (!('method' in message)) return true;
    if (!('id' in message) && this.#backlog.isCongested(this.#response)) return false;
    return this.#backlog.hasRoomFor(message);
  }
}
