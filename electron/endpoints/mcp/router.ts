import type { IncomingMessage, ServerResponse } from 'node:http';
import { isJsonContentType, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { NovaError } from '../../../shared/errors.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { PassThrough } from '../../gateway/passthrough/pass-through.ts';
import { readJson } from '../http.ts';
import { Backlog } from '../backlog.ts';
import { admit } from './challenges.ts';
import { Channel } from './channel.ts';
import { interruption, REFUSED, Rejection } from './errors.ts';
import { MCP_PATH } from './paths.ts';
import { Sessions } from './sessions.ts';
import { serveSse } from './sse.ts';
import { StatelessServer } from './stateless-server.ts';
import { StreamableHttp } from './streamable-http.ts';

async function readBody(request: IncomingMessage): Promise<unknown> {
  if (!isJsonContentType(request.headers['content-type'])) {
    throw new Rejection(415, REFUSED, 'Send the message with Content-Type: application/json.');
  }
  try {
    return await readJson(request);
  } catch (error) {
    if (!(error instanceof NovaError) || error.status !== 400) throw error;
    throw new Rejection(400, ProtocolErrorCode.ParseError, error.message, error.toBody());
  }
}

/** Reads each request and hands it to its transport. It owns all that stays open between requests. */
export class Router {
  readonly #gateway: Gateway;
  readonly #passThrough: PassThrough;
  readonly #sessions: Sessions;
  /** One server answers every 2026-07-28 client, since building one per request costs more than the call. */
  readonly #stateless = new Channel();
  readonly #streamableHttp: StreamableHttp;
  readonly #backlogs = new Map<string, Backlog>();

  private constructor(gateway: Gateway) {
    this.#gateway = gateway;
    this.#passThrough = new PassThrough(gateway);
    this.#sessions = new Sessions({ gateway, passThrough: this.#passThrough });
    this.#streamableHttp = new StreamableHttp(gateway.clock, this.#sessions, this.#stateless);
    gateway.events.on('credentialRevoked', (connectionId) => this.#revoke(connectionId));
  }

  static async start(gateway: Gateway): Promise<Router> {
    const router = new Router(gateway);
    await new StatelessServer({ gateway, passThrough: router.#passThrough }, router.#stateless).connect(
      router.#stateless,
    );
    return router;
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const sender = admit(this.#gateway, request, response);
    if (!sender) return;
    let body: unknown;
    try {
      if (request.method === 'POST') body = await readBody(request);
      if (response.destroyed) return;
      // The token may have been revoked while the body was on its way. If so, this turns it away.
      const { tokenVersion } = this.#gateway.store.connections.get(sender.connectionId) ?? {};
      if (tokenVersion !== sender.tokenVersion && !admit(this.#gateway, request, response)) return;
      const visit = { request, response, body, sender, backlog: this.#backlogOf(sender.connectionId) };
      if (request.url?.startsWith(MCP_PATH)) await this.#streamableHttp.serve(visit);
      else await serveSse(visit, this.#sessions, this.#gateway.clock);
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      error.sendTo(response, body);
    }
  }

  close(): void {
    this.#endWhere(() => true, interruption('call_cancelled', 'Nova is shutting down.'));
  }

  #backlogOf(connectionId: string): Backlog {
    let backlog = this.#backlogs.get(connectionId);
    if (!backlog) this.#backlogs.set(connectionId, (backlog = new Backlog(this.#gateway.clock)));
    backlog.assertRoom();
    return backlog;
  }

  #revoke(connectionId: string): void {
    const cause = 'The token was replaced or deleted; ask the person to connect the assistant again.';
    this.#endWhere((id) => id === connectionId, interruption('unauthorized', cause));
    this.#backlogs.delete(connectionId);
  }

  #endWhere(matches: (connectionId: string) => boolean, error: NovaError): void {
    this.#sessions.endWhere(matches, error);
    this.#stateless.dropWhere(({ sender }) => matches(sender.connectionId), error);
    this.#passThrough.parkedCalls.abandonWhere(matches);
  }
}
