import type { IncomingMessage, ServerResponse } from 'node:http';
import { NovaError } from '../../../shared/errors.ts';
import { KiB } from '../../../shared/limits.ts';
import { CONNECT } from '../../../shared/permissions.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { holds, permissionsOf } from '../../gateway/grants.ts';
import { SUPPORTED_SCOPES, toScope } from '../../gateway/sign-in/scopes.ts';
import { bearerToken, sendError } from '../http.ts';
import { MCP_PATH, SSE_PATH } from './paths.ts';

/** The scope has to fit in a header, and then in a URL. */
const LONGEST_SCOPE = 4 * KiB;

/** Whose credential a message came with. */
export interface Sender {
  connectionId: string;
  tokenVersion: number;
}

/** A refusal that tells the client how to sign in for more. */
export interface Challenge {
  error: NovaError;
  reason?: 'invalid_token' | 'insufficient_scope';
  scopes: string[];
}

export function sendChallenge(response: ServerResponse, { error, reason, scopes }: Challenge): void {
  const { headers, url } = response.req;
  const resource = url?.startsWith(SSE_PATH) ? SSE_PATH : MCP_PATH;
  // The server has checked that the Host header names Nova.
  const metadata = `http://${headers.host}/.well-known/oauth-protected-resource${resource}`;
  const fields = [
    ...(reason ? [`error="${reason}"`] : []),
    `resource_metadata="${metadata}"`,
    `scope="${toScope(scopes)}"`,
  ];
  sendError(response, error, { 'www-authenticate': `Bearer ${fields.join(', ')}` });
}

/** For a connection that was made by signing in: the scopes that it has, and all that it lacks. */
export function stepUpChallenge(
  { store }: Gateway,
  connectionId: string,
  error: NovaError,
): Challenge | undefined {
  const connection = store.connections.get(connectionId);
  if (error.code !== 'missing_permission' || !connection?.oauthClientId) return undefined;
  const missing = error.detail.missing_permissions as string[];
  const all = [...permissionsOf(connection, store), ...missing];
  // Consenting only ever adds to a connection, so a long list of what it has can be left out.
  const scopes = toScope(all).length <= LONGEST_SCOPE ? all : [...new Set([CONNECT, ...missing])];
  return { error, reason: 'insufficient_scope', scopes };
}

/** The sender of a request, or undefined once it has been turned away. */
export function admit(
  gateway: Gateway,
  request: IncomingMessage,
  response: ServerResponse,
): Sender | undefined {
  const token = bearerToken(request);
  const connection = gateway.connections.authenticate(token);
  if (connection && holds(connection, CONNECT)) {
    return { connectionId: connection.id, tokenVersion: connection.tokenVersion };
  }
  if (connection) {
    const message = `This token lacks ${CONNECT}, so it cannot use MCP. Use an assistant's token, or grant it that.`;
    const error = new NovaError('missing_permission', message, { missing_permissions: [CONNECT] });
    const challenge = stepUpChallenge(gateway, connection.id, error);
    if (challenge) sendChallenge(response, challenge);
    else sendError(response, error);
    return undefined;
  }
  const message =
    "Send a connection's token as 'Authorization: Bearer', or sign in. Tokens are made in Nova, under Assistants.";
  sendChallenge(response, {
    error: new NovaError('unauthorized', token ? `That token is not valid. ${message}` : message),
    reason: token ? 'invalid_token' : undefined,
    scopes: SUPPORTED_SCOPES,
  });
  return undefined;
}
