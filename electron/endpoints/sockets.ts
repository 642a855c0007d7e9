import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

const MOST_IDLE = 2000;
/** Real clients wait for an answer before they send their next request on a socket. */
const MOST_PIPELINED = 16;

/** Keeps a program that opens sockets and leaves them from using up Nova's. A socket with a request is left alone. */
export class Sockets {
  /** The one idle longest comes first. */
  readonly #idle = new Set<Socket>();
  readonly #openRequests = new WeakMap<Socket, number>();

  add(socket: Socket): void {
    socket.once('close', () => this.#idle.delete(socket));
    this.#noteIdle(socket);
  }

  /** Undefined if the request can be handled at once. Otherwise it waits for earlier ones on its socket. */
  use(response: ServerResponse): Promise<unknown> | undefined {
    const { socket } = response.req;
    this.#idle.delete(socket);
    if (this.#count(socket, 1) > MOST_PIPELINED) socket.destroy();
    response.once('close', () => this.#count(socket, -1) === 0 && this.#noteIdle(socket));
    return response.socket ? undefined : once(response, 'socket');
  }

  #count(socket: Socket, change: number): number {
    const count = (this.#openRequests.get(socket) ?? 0) + change;
    this.#openRequests.set(socket, count);
    return count;
  }

  #noteIdle(socket: Socket): void {
    if (socket.destroyed || this.#idle.add(socket).size <= MOST_IDLE) return;
    const [longest = socket] = this.#idle;
    this.#idle.delete(longest);
    longest.destroy();
  }
}
