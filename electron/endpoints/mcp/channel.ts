import type {
  JSONRPCMessage,
  JSONRPCRequest,
  JSONRPCResponse,
  RequestId,
  Transport,
  TransportSendOptions,
} from '@modelcontextprotocol/server';
import type { CallHandle } from '../../gateway/call/call.ts';
import type { Clock } from '../../platform/clock.ts';
import { InFlightMap } from '../../platform/in-flight-map.ts';
import { takeTurn } from '../../platform/turns.ts';
import type { Backlog, ReportDelivery } from '../backlog.ts';
import { droppedAnswer, interruptedError, type Interruption } from '../interruption.ts';
import type { Challenge, Sender } from './challenges.ts';
import { cutShort } from './errors.ts';
import { RecentAnswers } from './recent-answers.ts';

/** A way to reach a client. */
export interface Outlet {
  /** False if the message could not be sent. */
  send(message: JSONRPCMessage): boolean;
}

/** Carries a request's answer, and any related messages that come before it, such as progress. */
export interface Reply extends Outlet {
  readonly backlog: Backlog;
  /** Called once for each request; without an answer if it was cancelled. */
  finish(answer?: JSONRPCResponse, report?: ReportDelivery): void;
  /** Answers with an HTTP challenge instead, if that is still possible. */
  challenge?(challenge: Challenge): void;
}

interface OpenRequest {
  /** Exactly as the client sent it. */
  request: JSONRPCRequest;
  sender: Sender;
  reply: Reply;
  /** Set once the request has reached the gate. */
  call?: CallHandle;
}

export function isRequest(message: JSONRPCMessage): message is JSONRPCRequest {
  return 'method' in message && 'id' in message;
}

/**
 * The transport between one SDK server and any number of HTTP requests. Each incoming request gets a new id, because
 * the ids that clients choose can collide.
 */
export class ClientChannel implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  readonly sessionId: string | undefined;
  readonly #standalone: Outlet | undefined;
  readonly #open = new InFlightMap<RequestId, OpenRequest>();
  readonly #recentAnswers: RecentAnswers | undefined;
  #lastId = 0;

  /** `standalone` carries the messages that belong to no open request. */
  constructor(session?: { id: string; standalone: Outlet; clock: Clock }) {
    this.sessionId = session?.id;
    this.#standalone = session?.standalone;
    this.#recentAnswers = session && new RecentAnswers(session.clock);
  }

  get isBusy(): boolean {
    return this.#open.size > 0;
  }

  /** Hands messages to the server, and returns the way to cancel the requests among them. */
  receive(messages: JSONRPCMessage[], sender: Sender, reply: Reply): () => void {
    const ids = messages.map(
      (message) => isRequest(message) && this.#openRequest({ request: message, sender, reply }),
    );
    const handOver = (message: JSONRPCMessage, id: number | false | undefined): void => {
      if (!id) this.tell(message);
      else if (this.#open.get(id)) this.onmessage?.({ ...message, id });
    };
    // A batch takes a turn for each further message, as if they had been sent one by one.
    for (const [at, message] of messages.entries()) {
      if (at === 0) handOver(message, ids[at]);
      else void takeTurn(sender.connectionId).then(() => handOver(message, ids[at]));
    }
    return () => ids.forEach((id) => id && this.#drop(id));
  }

  /** Hands the server a notification, or the answer to a request of its own. */
  tell(message: JSONRPCMessage): void {
    if (!('method' in message) || message.method !== 'notifications/cancelled')
      return this.onmessage?.(message);
    const id = message.params?.requestId;
    const isCancelled = ({ request }: OpenRequest): boolean => request.id === id;
    if (this.count(isCancelled) > 0) this.dropWhere(isCancelled);
    else this.#recentAnswers?.cancelled(id);
  }

  /** Looks up an open request by the new id that the SDK server sees. */
  requestOf(id: RequestId): OpenRequest {
    const open = this.#open.get(id);
    if (!open) throw new Error('The request is no longer open.');
    return open;
  }

  count(matches: (open: OpenRequest) => boolean): number {
    return this.#open.values().filter(matches).length;
  }

  /** Cancels the matching requests. With an `interruption`, each is answered with an error that explains it. */
  dropWhere(matches: (open: OpenRequest) => boolean, interruption?: Interruption): void {
    for (const [id, open] of this.#open.entries()) if (matches(open)) this.#drop(id, interruption);
  }

  async start(): Promise<void> {}

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!('method' in message)) {
      const open = message.id === undefined ? undefined : this.#open.delete(message.id);
      return open && this.#answer(open, message);
    }
    const related = options?.relatedRequestId;
    const reply = related === undefined ? undefined : this.#open.get(related)?.reply;
    // Late progress is dropped, because the client may have reused the progress token for another request.
    if (!reply && message.method === 'notifications/progress') return;
    const sent = reply?.send(message) || this.#standalone?.send(message);
    if (!sent && 'id' in message) throw new Error('The assistant has no stream open to be asked on.');
  }

  async close(): Promise<void> {
    this.onclose?.();
  }

  #openRequest(open: OpenRequest): number {
    this.#open.set(++this.#lastId, open);
    return this.#lastId;
  }

  #answer({ request, reply, call }: OpenRequest, answer: JSONRPCResponse): void {
    if (!reply.backlog.hasRoomFor(answer))
      return reply.finish(cutShort(request, droppedAnswer(call), this.sessionId === undefined));
    if (call) this.#recentAnswers?.add(request.id, call.reportDelivery);
    reply.finish({ ...answer, id: request.id }, call?.reportDelivery);
  }

  #drop(id: RequestId, interruption?: Interruption): void {
    const open = this.#open.delete(id);
    if (!open) return;
    const error = interruption && interruptedError(interruption, open.call);
    this.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    open.reply.finish(error && cutShort(open.request, error, this.sessionId === undefined));
  }
}
