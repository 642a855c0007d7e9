import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { download, type Download, type Route } from '../../../shared/contract/route.ts';
import { invalidField, NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { sha256 } from '../../platform/ids.ts';
import type { Management } from '../../services/management.ts';
import type { Actor } from '../../services/service.ts';
import { bearerToken, readJson, sendJson, type Endpoint } from '../http.ts';
import { Backlog, ifCutOff } from '../backlog.ts';
import { openApiDocument } from './openapi.ts';
import { matchRoute } from './router.ts';

/** `/v1`: the route table over HTTP. */
export function createRestEndpoint(
  gateway: Gateway,
  management: Management,
  adminKey: string | undefined,
): Omit<Endpoint, 'serves'> {
  const digest = (text: string): Buffer => Buffer.from(sha256(text));

  const backlogs = new Map<string | undefined, Backlog>();
  gateway.events.on('credentialRevoked', (connectionId) => backlogs.delete(connectionId));

  function backlogOf({ connection }: Actor): Backlog {
    const backlog = backlogs.get(connection?.id) ?? new Backlog(gateway.clock);
    backlogs.set(connection?.id, backlog);
    return backlog;
  }

  function authenticate(request: IncomingMessage, response: ServerResponse): Actor {
    const token = bearerToken(request);
    if (token && adminKey && timingSafeEqual(digest(token), digest(adminKey)))
      return management.owner('admin key');
    const connection = gateway.connections.authenticate(token);
    if (connection) return management.holderOf(connection);
    response.setHeader('www-authenticate', 'Bearer');
    throw new NovaError(
      'unauthorized',
      'Send a valid token as "Authorization: Bearer <token>". The person makes one in Nova\'s Settings.',
    );
  }

  return {
    async handle(request, response) {
      const actor = authenticate(request, response);
      const url = new URL(request.url ?? '', gateway.url);
      if (request.method === 'GET' && url.pathname === '/v1/openapi.json')
        return sendJson(response, 200, openApiDocument(gateway.url));
      const { name, route, params } = matchRoute(request.method ?? '', url.pathname);
      // Before the body is read, so that only those who may use a route can make Nova hold its largest body.
      management.authorize(route, actor);
      const fields =
        route.method === 'GET' ? Object.fromEntries(url.searchParams) : await readFields(request, route);
      backlogOf(actor).assertRoom();
      const gone = new AbortController();
      response.on('close', () => response.writableFinished || gone.abort());
      const onLost: (() => void)[] = [];
      // Asked again, since the token may have been revoked while the body arrived.
      const output = await management.invoke(
        name,
        { ...fields, ...params },
        {
          ...authenticate(request, response),
          signal: gone.signal,
          ifAnswerIsLost: (react) => onLost.push(react),
        },
      );
      if (route.output === download) await sendDownload(response, output as Download);
      else sendJson(response, 'job_id' in output ? 202 : (route.status ?? 200), output);
      backlogOf(actor).watch(response);
      for (const react of onLost) ifCutOff(response, react);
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
