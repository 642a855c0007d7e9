import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { download, type Download, type Route } from '../../../shared/contract/route.ts';
import type { RouteName } from '../../../shared/contract/routes.ts';
import { invalidField, NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import type { CallHandle } from '../../gateway/call/call.ts';
import type { Connections } from '../../gateway/connections/connections.ts';
import type { Events } from '../../platform/events.ts';
import { firstOf } from '../../platform/first-of.ts';
import { sha256 } from '../../platform/ids.ts';
import type { Management } from '../../services/management.ts';
import type { Actor } from '../../services/service.ts';
import { whenFlushed, type Backlogs } from '../backlog.ts';
import { bearerToken, sendJson, type Endpoint } from '../http.ts';
import { Intake } from '../intake.ts';
import {
  droppedAnswer,
  SHUTDOWN,
  TOKEN_REVOKED,
  interruptedError,
  type Interruption,
} from '../interruption.ts';
import { openApiDocument } from './openapi.ts';
import { matchRoute } from './router.ts';

interface Needs {
  url: string;
  events: Events;
  connections: Connections;
  backlogs: Backlogs;
}

/** A request whose call has reached the gate. */
interface OpenCall {
  connectionId: string | undefined;
  call: CallHandle;
  cutShort(interruption: Interruption): void;
}

/** `/v1`: the route table over HTTP. */
export function createRestEndpoint(
  needs: Needs,
  management: Management,
  adminKey: string | undefined,
): Omit<Endpoint, 'serves'> {
  const digest = (text: string): Buffer => Buffer.from(sha256(text));

  const openCalls = new Set<OpenCall>();
  needs.events.on('credentialRevoked', (connectionId) => {
    for (const call of openCalls) if (call.connectionId === connectionId) call.cutShort(TOKEN_REVOKED);
  });

  function authenticate(request: IncomingMessage, response: ServerResponse): Actor {
    const token = bearerToken(request);
    if (token && adminKey && timingSafeEqual(digest(token), digest(adminKey)))
      return management.owner('admin key');
    const connection = needs.connections.authenticate(token);
    if (connection) return management.holderOf(connection);
    response.setHeader('www-authenticate', 'Bearer');
    throw new NovaError(
      'unauthorized',
      'Send a valid token as "Authorization: Bearer <token>". The person makes one in Nova\'s Settings.',
    );
  }

  /** Runs a route and sends its output. If it makes a call, the gate hears of the delivery, and Nova can interrupt it. */
  async function respond(
    name: RouteName,
    route: Route,
    input: JsonObject,
    actor: Actor,
    response: ServerResponse,
  ): Promise<void> {
    const gone = new AbortController();
    const interrupted = Promise.withResolvers<never>();
    let open: OpenCall | undefined;
    response.on('close', () => response.writableFinished || gone.abort());
    const follow = (call: CallHandle): void => {
      const cutShort = (interruption: Interruption): void => {
        interrupted.reject(interruptedError(interruption, call));
        gone.abort();
      };
      openCalls.add((open = { connectionId: actor.connection?.id, call, cutShort }));
      response.once('prefinish', () => gone.signal.aborted || whenFlushed(response, call.reportDelivery));
    };
    const running = management.invoke(name, input, { ...actor, signal: gone.signal, follow });
    const output = await firstOf(running, interrupted).finally(() => open && openCalls.delete(open));
    if (route.output === download) return sendDownload(response, output as Download);
    if (!needs.backlogs.of(actor.connection?.id).hasRoomFor(output)) throw droppedAnswer(open?.call);
    sendJson(response, 'job_id' in output ? 202 : (route.status ?? 200), output);
  }

  return {
    async handle(request, response) {
      const actor = authenticate(request, response);
      const intake = new Intake(actor.connection?.id ?? actor.name, response);
      const url = new URL(request.url ?? '', needs.url);
      if (request.method === 'GET' && url.pathname === '/v1/openapi.json')
        return intake.turn().then(() => sendJson(response, 200, openApiDocument(needs.url)));
      const { name, route, params } = matchRoute(request.method ?? '', url.pathname);
      // Checked before the body is read, so that a token without permission cannot make Nova buffer a large body.
      management.authorize(route, actor);
      const fields =
        route.method === 'GET' ? Object.fromEntries(url.searchParams) : await readFields(intake, route);
      await intake.turn();
      if (response.destroyed) return;
      const backlog = needs.backlogs.of(actor.connection?.id);
      backlog.assertRoom();
      // Authenticated again, since the token may have been revoked while the body arrived.
      await respond(name, route, { ...fields, ...params }, authenticate(request, response), response);
      backlog.watch(response);
    },

    async close() {
      for (const call of openCalls) call.cutShort(SHUTDOWN);
      // Lets those answers be written before the sockets are closed.
      await nextTurn();
    },
  };
}

async function readFields(intake: Intake, { maxBodyBytes }: Route): Promise<JsonObject> {
  const body = await intake.json(maxBodyBytes);
  if (body === undefined || isJsonObject(body)) return body ?? {};
  throw invalidField('body', 'must be a JSON object');
}

function sendDownload(response: ServerResponse, { contentType, filename, chunks }: Download): Promise<void> {
  response.writeHead(200, {
    'content-type': contentType,
    'content-disposition': `attachment; filename="${filename}"`,
    'cache-control': 'no-store',
  });
  return pipeline(chunks, response);
}
