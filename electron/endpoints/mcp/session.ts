import type { ServerResponse } from 'node:http';
import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import type { NovaError } from '../../../shared/errors.ts';
import { ifCutOff } from '../backlog.ts';
import type { Services } from './assistant-server.ts';
import { Channel, type Outlet } from './channel.ts';
import { SessionServer } from './session-server.ts';

/** One client of a revision that has sessions: its server, and the stream on which it listens. */
export class Session implements Outlet {
  readonly id: string;
  readonly connectionId: string;
  readonly channel: Channel;
  readonly server: SessionServer;
  #listener: { outlet: Outlet; response: ServerResponse } | undefined;
  /** Changes of lists that happened while the client had no stream open, one of each kind. */
  readonly #missed = new Map<string, JSONRPCMessage>();

  constructor(services: Services, id: string, connectionId: string) {
    this.id = id;
    this.connectionId = connectionId;
    this.channel = new Channel({ id, standalone: this });
    this.server = new SessionServer(services, this.channel, connectionId);
  }

  get isListening(): boolean {
    return this.#listener !== undefined;
  }

  /** Sends an answer on the stream, as the HTTP+SSE transport does. */
  answer(message: JSONRPCMessage, onLost?: () => void): void {
    const stream = this.send(message) && this.#listener?.response;
    if (!stream) onLost?.();
    else if (onLost) ifCutOff(stream, onLost);
  }

  /** A newer stream replaces an older one, which a client that reconnects may never have closed. */
  listenOn(outlet: Outlet, response: ServerResponse): void {
    this.#listener?.response.end();
    this.#listener = { outlet, response };
    response.once('close', () => {
      if (this.#listener?.response === response) this.#listener = undefined;
    });
    for (const message of this.#missed.values()) outlet.send(message);
    this.#missed.clear();
  }

  send(message: JSONRPCMessage): boolean {
    if (this.#listener?.outlet.send(message)) return true;
    if ('method' in message && message.method.endsWith('/list_changed')) {
      this.#missed.set(message.method, message);
    }
    return false;
  }

  close(error: NovaError): void {
    this.channel.dropWhere(() => true, error);
    this.#listener?.response.end();
    void this.server.close();
  }
}
