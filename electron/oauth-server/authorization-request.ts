import { isManagement, parsePermission } from '../../shared/permissions.ts';
import type { ClientRecord, Clients } from './clients.ts';
import { OAuthError } from './oauth-error.ts';
import { redirectMatches } from './redirects.ts';
import { fromScope } from './scopes.ts';

/** The client that is signing in, and the verified address to redirect its browser to. */
export interface ReturnAddress {
  client: ClientRecord;
  redirectUri: string;
  state: string | null;
  issuer: string;
}

export interface AuthorizationRequest extends ReturnAddress {
  codeChallenge: string;
  scopes: string[];
}

/** Show this function's errors to the person. They must not be sent to an unverified redirect address. */
export function readReturnAddress(params: URLSearchParams, clients: Clients, issuer: string): ReturnAddress {
  const client = clients.get(single(params, 'client_id') ?? '');
  if (!client) {
    throw new OAuthError(
      'invalid_client',
      'Nova does not know this assistant. Remove Nova from its list of servers, then add it again.',
    );
  }
  const [onlyUri] = client.redirectUris.length === 1 ? client.redirectUris : [];
  const redirectUri = single(params, 'redirect_uri') ?? onlyUri;
  if (!redirectUri || !client.redirectUris.some((registered) => redirectMatches(registered, redirectUri))) {
    throw new OAuthError(
      'invalid_redirect_uri',
      'The assistant asked for the answer at an address that it had not registered, so Nova will not go on.',
    );
  }
  return { client, redirectUri, state: params.get('state'), issuer };
}

export function readAuthorizationRequest(
  params: URLSearchParams,
  address: ReturnAddress,
): AuthorizationRequest {
  if (single(params, 'response_type') !== 'code') {
    throw new OAuthError('unsupported_response_type', 'response_type must be code.');
  }
  const codeChallenge = single(params, 'code_challenge') ?? '';
  if (single(params, 'code_challenge_method') !== 'S256' || !/^[\w-]{43}$/.test(codeChallenge)) {
    throw new OAuthError('invalid_request', 'A PKCE code_challenge with the method S256 is required.');
  }
  checkResources(params, address.issuer);
  const scopes = fromScope(single(params, 'scope') ?? '');
  if (scopes.some(isManagement)) {
    throw new OAuthError('invalid_scope', 'Signing in never gives a nova/ permission.');
  }
  // Unknown scopes are ignored, because clients often add ones such as offline_access.
  return { ...address, codeChallenge, scopes: scopes.filter((scope) => parsePermission(scope)) };
}

/** Refuses a `resource` parameter (RFC 8707) that names any server other than this Nova. */
export function checkResources(params: URLSearchParams, issuer: string): void {
  for (const resource of params.getAll('resource').filter(Boolean)) {
    const url = URL.parse(resource);
    if (url?.origin === issuer && /^\/(mcp|sse)?\/?$/.test(url.pathname) && !url.hash) continue;
    throw new OAuthError('invalid_target', `This server issues tokens for ${issuer}/mcp only.`);
  }
}

/** A parameter with no value counts as absent, and none may come twice (RFC 6749, section 3.1). */
export function single(params: URLSearchParams, name: string): string | undefined {
  const [value, second] = params.getAll(name);
  if (second !== undefined) throw new OAuthError('invalid_request', `${name} was sent more than once.`);
  return value || undefined;
}

/** The URL that redirects the browser back to the client with the answer. */
export function answerUrl(
  { redirectUri, state, issuer }: ReturnAddress,
  fields: Record<string, string>,
): string {
  const answer = new URLSearchParams({ ...fields, ...(state !== null && { state }), iss: issuer });
  return `${redirectUri}${redirectUri.includes('?') ? '&' : '?'}${answer.toString()}`;
}
