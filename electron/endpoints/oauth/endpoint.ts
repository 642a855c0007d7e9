import type { IncomingMessage, ServerResponse } from 'node:http';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { MiB, SECOND } from '../../../shared/limits.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { OAuthError } from '../../gateway/sign-in/oauth-error.ts';
import { readBody, readJson, sendJson, type Endpoint } from '../http.ts';
import { authorize, wait } from './browser.ts';
import { clientTerms, paths, resourceMetadata, serverMetadata } from './metadata.ts';

interface Exchange {
  gateway: Gateway;
  url: URL;
  request: IncomingMessage;
  response: ServerResponse;
}

type Route = [method: 'GET' | 'POST', handle: (exchange: Exchange) => void | Promise<void>];

const BODY_BYTES = MiB;

const routes = new Map<string, Route>([
  ['/.well-known/oauth-protected-resource', document((issuer) => resourceMetadata(issuer, '/mcp'))],
  ['/.well-known/oauth-protected-resource/mcp', document((issuer) => resourceMetadata(issuer, '/mcp'))],
  ['/.well-known/oauth-protected-resource/sse', document((issuer) => resourceMetadata(issuer, '/sse'))],
  ['/.well-known/oauth-authorization-server', document(serverMetadata)],
  // Some clients take the resource's address for the issuer's.
  ['/.well-known/oauth-authorization-server/mcp', document(serverMetadata)],
  [paths.register, ['POST', register]],
  [paths.authorize, ['GET', ({ gateway, url, response }) => authorize(gateway, url, response)]],
  [paths.wait, ['GET', ({ gateway, url, response }) => wait(gateway, url, response)]],
  [paths.token, ['POST', exchangeCode]],
]);

/** Nova's own authorization server, for assistants that were given only its URL. */
export function createOAuthEndpoint(gateway: Gateway): Omit<Endpoint, 'serves'> {
  return {
    async handle(request, response) {
      // The issuer is whichever of Nova's own names the client used; the server has checked that it is one.
      const url = new URL(request.url ?? '', `http://${request.headers.host}`);
      const route = routes.get(url.pathname);
      if (!route)
        throw new NovaError(
          'route_not_found',
          'Nothing is here. See /.well-known/oauth-authorization-server.',
        );
      const [method, handle] = route;
      response.setHeader('cache-control', 'no-store').setHeader('referrer-policy', 'no-referrer');
      if (request.method !== method) {
        const refusal = new OAuthError('invalid_request', `This address takes ${method} only.`);
        return sendJson(response, 405, refusal.toFields(), { allow: method });
      }
      try {
        await handle({ gateway, url, request, response });
      } catch (error) {
        if (error instanceof OAuthError) return sendJson(response, 400, error.toFields());
        const { status, message } = gateway.explain(error);
        const refusal = new OAuthError(status < 500 ? 'invalid_request' : 'temporarily_unavailable', message);
        sendJson(response, status, refusal.toFields());
      }
    },
  };
}

function document(describe: (issuer: string) => JsonObject): Route {
  return ['GET', ({ url, response }) => sendJson(response, 200, describe(url.origin))];
}

async function register({ gateway, request, response }: Exchange): Promise<void> {
  const client = gateway.consents.clients.register(await readJson(request, BODY_BYTES));
  sendJson(response, 201, {
    client_id: client.id,
    client_id_issued_at: Math.floor(client.createdAt / SECOND),
    client_name: client.name,
    redirect_uris: client.redirectUris,
    ...clientTerms,
  });
}

async function exchangeCode({ gateway, request, response }: Exchange): Promise<void> {
  const form = new URLSearchParams((await readBody(request, BODY_BYTES)).toString());
  sendJson(response, 200, gateway.consents.codes.redeem(form));
}
