import type { IncomingMessage, ServerResponse } from 'node:http';
import { isJsonContentType, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { BRIDGE_PATH } from '../../../shared/bridge-session.ts';
import { NovaError } from '../../../shared/errors.ts';
import type { Endpoint } from '../http.ts';
import { Intake } from '../intake.ts';
import { SHUTDOWN, TOKEN_REVOKED, type Interruption } from '../interruption.ts';
import type { McpNeeds, ServerNeeds } from './assistant-server.ts';
import { Bridges } from './bridges.ts';
import { authenticate } from './challenges.ts';
import { ClientChannel } from './channel.ts';
import { REFUSED, Rejection } from './errors.ts';
import { ListWatch } from './list-watch.ts';
import { ParkedCalls } from './parked-calls.ts';
import { ruleOutResponsesQuickly } from './quick-sorting.ts';
import { McpSessions } from './sessions.ts';
import { serveSse } from './sse.ts';
import { StatelessServer } from './stateless-server.ts';
import { serveStreamableHttp } from './streamable-http.ts';

ruleOutResponsesQuickly();

async function readBody(request: IncomingMessage, intake: Intake): Promise<unknown> {
  if (!isJsonContentType(request.headers['content-type'])) {
    throw new Rejection(415, REFUSED, 'Send the message with Content-Type: application/json.');
  }
  try {
    return await intake.json();
  } catch (error) {
    if (!(error instanceof NovaError) || error.status !== 400) throw error;
    throw new Rejection(400, ProtocolErrorCode.ParseError, error.message, error.toBody());
  }
}

/** The endpoint for assistants. It routes requests to their transport, and owns the sessions and parked calls. */
export class McpEndpoint implements Omit<Endpoint, 'serves'> {
  readonly #needs: ServerNeeds;
  readonly #sessions: McpSessions;
  readonly #bridges: Bridges;
  /** One server answers every 2026-07-28 client, since building one per request costs more than the call. */
  readonly #stateless = new ClientChannel();

  private constructor(needs: McpNeeds) {
    this.#needs = { ...needs, lists: new ListWatch(needs), parkedCalls: new ParkedCalls(needs.clock) };
    this.#sessions = new McpSessions(this.#needs);
    this.#bridges = new Bridges(needs);
    needs.events.on('credentialRevoked', (connectionId) =>
      this.#endWhere((id) => id === connectionId, TOKEN_REVOKED),
    );
  }

  static async start(needs: McpNeeds): Promise<McpEndpoint> {
    const endpoint = new McpEndpoint(needs);
    await new StatelessServer(endpoint.#needs, endpoint.#stateless).connect(endpoint.#stateless);
    return endpoint;
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const sender = authenticate(this.#needs, request, response);
    if (!sender) return;
    const intake = new Intake(sender.connectionId, response);
    let body: unknown;
    try {
      if (request.url?.startsWith(BRIDGE_PATH))
        return await this.#bridges.open(sender.connectionId, request, response);
      if (request.method === 'POST') body = await readBody(request, intake);
      await intake.turn();
      if (response.destroyed) return;
      // Authenticates again if the token was replaced or deleted while the body was arriving.
      const { tokenVersion } = this.#needs.store.connections.get(sender.connectionId) ?? {};
      if (tokenVersion !== sender.tokenVersion && !authenticate(this.#needs, request, response)) return;
      sender.clientSession = this.#bridges.sessionOf(sender.connectionId, request);
      const backlog = this.#needs.backlogs.of(sender.connectionId);
      backlog.assertRoom();
      const incoming = { request, response, body, sender, intake, backlog, clock: this.#needs.clock };
      if (request.url?.startsWith('/mcp'))
        await serveStreamableHttp(incoming, this.#sessions, this.#stateless);
      else await serveSse(incoming, this.#sessions);
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      error.sendTo(response, body);
    }
  }

  close(): void {
    this.#endWhere(() => true, SHUTDOWN);
  }

  #endWhere(matches: (connectionId: string) => boolean, interruption: Interruption): void {
    this.#sessions.endWhere(matches, interruption);
    this.#stateless.dropWhere(({ sender }) => matches(sender.connectionId), interruption);
    this.#needs.parkedCalls.abandonWhere(matches);
    this.#bridges.endWhere(matches);
  }
}
