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
import type { Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { sha256 } from '../../platform/ids.ts';
import type { Management } from '../../services/management.ts';
import type { Actor } from '../../services/service.ts';
import { Backlog, whenFlushed } from '../backlog.ts';
import { bearerToken, readJson, sendJson, type Endpoint } from '../http.ts';
import { SHUTDOWN, TOKEN_REVOKED, interruptedError, type Interruption } from '../interruption.ts';
import { openApiDocument } from './openapi.ts';
import { matchRoute } from './router.ts';

interface Needs {
  url: string;
  clock: Clock;
  events: Events;
  connections: Connections;
}

/** A request whose call has reached the gate. */
interface OpenCall {
  connectionId: string | undefined;
  cutShort(interruption: Interruption): void;
}

/** `/v1`: the route table over HTTP. */
export function createRestEndpoint(
  needs: Needs,
  management: Management,
  adminKey: string | undefined,
): Omit<Endpoint, 'serves'> {
  const digest = (text: string): Buffer => Buffer.from(sha256(text));

  const backlogs = new Map<string | undefined, Backlog>();
  const openCalls = new Set<OpenCall>();
  needs.events.on('credentialRevoked', (connectionId) => {
    backlogs.delete(connectionId);
    for (const call of openCalls) if (call.connectionId === connectionId) call.cutShort(TOKEN_REVOKED);
  });

  function backlogOf({ connection }: Actor): Backlog {
    const backlog = backlogs.get(connection?.id) ?? new Backlog(needs.clock);
    backlogs.set(connection?.id, backlog);
    return backlog;
  }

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

  /** Runs a route. If the route makes a call, reports its delivery to the gate and lets Nova interrupt it. */
  async function invoke(
    name: RouteName,
    input: JsonObject,
    actor: Actor,
    response: ServerResponse,
  ): Promise<object> {
    const gone = new AbortController();
    const interrupted = Promise.withResolvers<never>();
    let open: OpenCall | undefined;
    response.on('close', () => response.writableFinished || gone.abort());
    const follow = (call: CallHandle): void => {
      const cutShort = (interruption: Interruption): void => {
        interrupted.reject(interruptedError(interruption, call));
        gone.abort();
      };
      openCalls.add((open = { connectionId: actor.connection?.id, cutShort }));
      response.once('prefinish', () => gone.signal.aborted || whenFlushed(response, call.reportDelivery));
    };
    try {
      const output = management.invoke(name, input, { ...actor, signal: gone.signal, follow });
      return await Promise.race([interrupted.promise, output]);
    } finally {
      if (open) openCalls.delete(open);
    }
  }

  return {
    async handle(request, response) {
      const actor = authenticate(request, response);
      const url = new URL(request.url ?? '', needs.url);
      if (request.method === 'GET' && url.pathname === '/v1/openapi.json')
        return sendJson(response, 200, openApiDocument(needs.url));
      const { name, route, params } = matchRoute(request.method ?? '', url.pathname);
      // Checked before the body is read, so that a token without permission cannot make Nova buffer a large body.
      management.authorize(route, actor);
      const fields =
        route.method === 'GET' ? Object.fromEntries(url.searchParams) : await readFields(request, route);
      backlogOf(actor).assertRoom();
      // Authenticated again, since the token may have been revoked while the body arrived.
      const output = await invoke(name, { ...fields, ...params }, authenticate(request, response), response);
      if (route.output === download) await sendDownload(response, output as Download);
      else sendJson(response, 'job_id' in output ? 202 : (route.status ?? 200), output);
      backlogOf(actor).watch(response);
    },

    async close() {
      for (const call of openCalls) call.cutShort(SHUTDOWN);
      // Lets those answers be written before the sockets are closed.
      await nextTurn();
    },
  };
}

async function readFields(request: IncomingMessage, { maxBodyBytes }: Route): Promise<JsonObject> {
  const body = await readJson(request, maxBodyBytes);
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
