import type { ServerResponse } from 'node:http';
import { NovaError, type Explain } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { MiB, SECOND } from '../../../shared/limits.ts';
import type { Consents } from '../../oauth-server/consents.ts';
import { OAuthError } from '../../oauth-server/oauth-error.ts';
import type { Clock } from '../../platform/clock.ts';
import { sendJson, type Endpoint } from '../http.ts';
import { Intake } from '../intake.ts';
import { authorize, wait } from './browser.ts';
import { clientTerms, paths, resourceMetadata, serverMetadata } from './metadata.ts';

interface Needs {
  consents: Consents;
  clock: Clock;
  explain: Explain;
}

interface OAuthRequest {
  needs: Needs;
  url: URL;
  intake: Intake;
  response: ServerResponse;
}

type Route = [method: 'GET' | 'POST', handle: (request: OAuthRequest) => void | Promise<void>];

const BODY_BYTES = MiB;
/** These requests have no token, so all of them share one sender's limits. */
const ANYONE = 'anyone';

const routes = new Map<string, Route>([
  ['/.well-known/oauth-protected-resource', document((issuer) => resourceMetadata(issuer, '/mcp'))],
  ['/.well-known/oauth-protected-resource/mcp', document((issuer) => resourceMetadata(issuer, '/mcp'))],
  ['/.well-known/oauth-protected-resource/sse', document((issuer) => resourceMetadata(issuer, '/sse'))],
  ['/.well-known/oauth-authorization-server', document(serverMetadata)],
  // Some clients use the MCP endpoint's URL as the issuer.
  ['/.well-known/oauth-authorization-server/mcp', document(serverMetadata)],
  [paths.register, ['POST', register]],
  [paths.authorize, ['GET', ({ needs, url, response }) => authorize(needs, url, response)]],
  [paths.wait, ['GET', ({ needs, url, response }) => wait(needs, url, response)]],
  [paths.token, ['POST', exchangeCode]],
]);

/** Nova's own authorization server, for assistants that were given only its URL. */
export function createOAuthEndpoint(needs: Needs): Endpoint {
  return {
    serves: (pathname) => pathname.startsWith('/oauth/') || pathname.startsWith('/.well-known/oauth-'),
    async handle(request, response) {
      // The issuer uses the host name that the client used. `LoopbackServer` has checked that it names Nova.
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
        const intake = new Intake(ANYONE, response);
        if (method === 'GET') await intake.turn();
        await handle({ needs, url, intake, response });
      } catch (error) {
        if (error instanceof OAuthError) return sendJson(response, 400, error.toFields());
        const { status, message } = needs.explain(error);
        const refusal = new OAuthError(status < 500 ? 'invalid_request' : 'temporarily_unavailable', message);
        sendJson(response, status, refusal.toFields());
      }
    },
  };
}

function document(describe: (issuer: string) => JsonObject): Route {
  return ['GET', ({ url, response }) => sendJson(response, 200, describe(url.origin))];
}

async function register({ needs, intake, response }: OAuthRequest): Promise<void> {
  const client = needs.consents.clients.register(await intake.json(BODY_BYTES));
  sendJson(response, 201, {
    client_id: client.id,
    client_id_issued_at: Math.floor(client.createdAt / SECOND),
    client_name: client.name,
    redirect_uris: client.redirectUris,
    ...clientTerms,
  });
}

async function exchangeCode({ needs, intake, response }: OAuthRequest): Promise<void> {
  const form = new URLSearchParams(await intake.text(BODY_BYTES));
  sendJson(response, 200, needs.consents.codes.redeem(form));
}
