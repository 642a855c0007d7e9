import {
  isInitializeRequest,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
  type InboundModernRoute,
} from '@modelcontextprotocol/server';
import type { Clock } from '../../platform/clock.ts';
import { isRequest, type Channel } from './channel.ts';
import { methodNotAllowed, REFUSED, Rejection } from './errors.ts';
import { EventStream } from './event-stream.ts';
import { HttpReply, type ReplyOptions } from './http-reply.ts';
import type { Session } from './session.ts';
import type { Sessions } from './sessions.ts';
import { checkStatelessRequest } from './stateless-request.ts';
import { classify, headerOf, messagesOf, type Visit } from './visit.ts';

const SESSION_HEADER = 'mcp-session-id';

const STATELESS_ERROR_STATUSES = new Map([
  [ProtocolErrorCode.MethodNotFound, 404],
  [ProtocolErrorCode.MissingRequiredClientCapability, 400],
]);

/** `/mcp`: Streamable HTTP, with sessions up to revision 2025-11-25 and without them from 2026-07-28. */
export class StreamableHttp {
  readonly #clock: Clock;
  readonly #sessions: Sessions;
  readonly #stateless: Channel;

  constructor(clock: Clock, sessions: Sessions, stateless: Channel) {
    this.#clock = clock;
    this.#sessions = sessions;
    this.#stateless = stateless;
  }

  async serve(visit: Visit): Promise<void> {
    const { request, response } = visit;
    if (request.method === 'POST') return this.#post(visit);
    if (!(SESSION_HEADER in request.headers)) throw methodNotAllowed(response, 'POST');
    const session = this.#sessionOf(visit);
    if (request.method === 'GET') {
      session.listenOn(new EventStream(response, this.#clock, visit.backlog), response);
    } else if (request.method === 'DELETE') {
      this.#sessions.end(session);
      response.writeHead(200).end();
    } else throw methodNotAllowed(response, 'GET, POST, DELETE');
  }

  async #post(visit: Visit): Promise<void> {
    const route = classify(visit);
    if (route.kind === 'modern') return this.#postStateless(visit, route);
    if (route.reason === 'initialize') return this.#initialize(visit);
    this.#deliver(visit, this.#sessionOf(visit).channel);
  }

  #postStateless(visit: Visit, route: InboundModernRoute): void {
    checkStatelessRequest(visit.request, route);
    // No notification from a client means anything here: it cancels by closing the request's stream.
    if (route.messageKind === 'notification') visit.response.writeHead(202).end();
    else this.#deliver(visit, this.#stateless, { errorStatuses: STATELESS_ERROR_STATUSES });
  }

  async #initialize(visit: Visit): Promise<void> {
    if (!isInitializeRequest(visit.body)) {
      const message = 'initialize needs params with protocolVersion, capabilities and clientInfo.';
      throw new Rejection(400, ProtocolErrorCode.InvalidParams, message);
    }
    const session = await this.#sessions.open(visit.sender.connectionId);
    this.#deliver(visit, session.channel, { headers: { [SESSION_HEADER]: session.id } });
  }

  #sessionOf({ request, sender }: Visit): Session {
    const id = headerOf(request, SESSION_HEADER);
    if (id === undefined) {
      throw new Rejection(400, REFUSED, 'The Mcp-Session-Id header is missing. Start with initialize.');
    }
    const revision = headerOf(request, 'mcp-protocol-version');
    if (revision !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(revision)) {
      throw new Rejection(400, REFUSED, `A session cannot speak protocol version ${revision}.`);
    }
    return this.#sessions.use(sender.connectionId, id);
  }

  #deliver(visit: Visit, channel: Channel, options?: Pick<ReplyOptions, 'headers' | 'errorStatuses'>): void {
    const { response, sender, backlog } = visit;
    const messages = messagesOf(visit);
    const requestCount = messages.filter(isRequest).length;
    if (requestCount === 0) {
      for (const message of messages) channel.tell(message);
      response.writeHead(202).end();
      return;
    }
    const batchSize = Array.isArray(visit.body) ? requestCount : undefined;
    const reply = new HttpReply(response, { clock: this.#clock, backlog, batchSize, ...options });
    // Answers are not stored for replay, so a client that has gone can never get this one.
    response.once('close', channel.receive(messages, sender, reply));
  }
}
