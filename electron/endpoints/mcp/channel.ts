import type {
  JSONRPCMessage,
  JSONRPCRequest,
  JSONRPCResponse,
  RequestId,
  Transport,
  TransportSendOptions,
} from '@modelcontextprotocol/server';
import type { NovaError } from '../../../shared/errors.ts';
import type { Challenge, Sender } from './challenges.ts';
import { cutShort } from './errors.ts';

/** A way to reach a client. */
export interface Outlet {
  /** False if the message could not be carried. */
  send(message: JSONRPCMessage): boolean;
}

/** Where the answer to a request goes, and whatever is sent on its behalf before that. */
export interface Reply extends Outlet {
  /** Called once for each request; without an answer if it was cancelled. */
  finish(answer?: JSONRPCResponse, onLost?: () => void): void;
  /** Answers with an HTTP challenge instead, if that is still possible. */
  challenge?(challenge: Challenge): void;
}

interface OpenRequest {
  /** Exactly as the client sent it. */
  request: JSONRPCRequest;
  sender: Sender;
  reply: Reply;
  /** To be called if the answer is cut off on its way. */
  onLost?: () => void;
}

export function isRequest(message: JSONRPCMessage): message is JSONRPCRequest {
  return 'method' in message && 'id' in message;
}

/**
 * The transport between one SDK server and any number of HTTP exchanges. Requests are renumbered on the
 * way in, so two that a client or two clients gave the same id can never be taken for each other.
 */
export class Channel implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  readonly sessionId: string | undefined;
  readonly #standalone: Outlet | undefined;
  readonly #open = new Map<RequestId, OpenRequest>();
  #lastId = 0;

  /** `standalone` carries the messages that belong to no open request. */
  constructor(session?: { id: string; standalone: Outlet }) {
    this.sessionId = session?.id;
    this.#standalone = session?.standalone;
  }

  get isBusy(): boolean {
    return this.#open.size > 0;
  }

  /** Hands messages to the server, and returns the way to cancel the requests among them. */
  receive(messages: JSONRPCMessage[], sender: Sender, reply: Reply): () => void {
    const ids: number[] = [];
    for (const message of messages) {
      if (isRequest(message)) ids.push(this.#ask({ request: message, sender, reply }));
      else this.tell(message);
    }
    return () => ids.forEach((id) => this.#drop(id));
  }

  /** Hands the server a notification, or the answer to a request of its own. */
  tell(message: JSONRPCMessage): void {
    if (!('method' in message) || message.method !== 'notifications/cancelled') this.onmessage?.(message);
    else this.dropWhere(({ request }) => request.id === message.params?.requestId);
  }

  /** What the server's request `id` stands for. */
  requestOf(id: RequestId): OpenRequest {
    const open = this.#open.get(id);
    if (!open) throw new Error('The request is no longer open.');
    return open;
  }

  count(matches: (open: OpenRequest) => boolean): number {
    return this.#open.values().filter(matches).toArray().length;
  }

  /** Cancels open requests, answering them with `error` if one is given. */
  dropWhere(matches: (open: OpenRequest) => boolean, error?: NovaError): void {
    for (const [id, open] of this.#open) if (matches(open)) this.#drop(id, error);
  }

  async start(): Promise<void> {}

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!('method' in message)) {
      const open = this.#take(message.id);
      return open?.reply.finish({ ...message, id: open.request.id }, open.onLost);
    }
    const related = options?.relatedRequestId;
    const reply = related === undefined ? undefined : this.#open.get(related)?.reply;
    // Once its request is over, a progress token may already stand for another one.
    if (!reply && message.method === 'notifications/progress') return;
    const sent = reply?.send(message) || this.#standalone?.send(message);
    if (!sent && 'id' in message) throw new Error('The assistant has no stream open to be asked on.');
  }

  async close(): Promise<void> {
    this.onclose?.();
  }

  #ask(open: OpenRequest): number {
    const id = ++this.#lastId;
    this.#open.set(id, open);
    this.onmessage?.({ ...open.request, id });
    return id;
  }

  #take(id: RequestId | undefined): OpenRequest | undefined {
    if (id === undefined) return undefined;
    const open = this.#open.get(id);
    this.#open.delete(id);
    return open;
  }

  #drop(id: RequestId, error?: NovaError): void {
    const open = this.#take(id);
    if (!open) return;
    this.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    open.reply.finish(error && cutShort(open.request, error, this.sessionId === undefined));
  }
}
