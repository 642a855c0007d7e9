import { hash } from 'node:crypto';
import { MINUTE } from '../../../shared/limits.ts';
import { newToken, sha256 } from '../../platform/ids.ts';
import type { Gateway } from '../gateway.ts';
import { manages, permissionsOf } from '../grants.ts';
import { checkResources, single, type AuthorizationRequest } from './authorization-request.ts';
import { OAuthError } from './oauth-error.ts';
import { toScope } from './scopes.ts';

interface Grant {
  request: AuthorizationRequest;
  connectionId: string;
  /** A token rotated since the consent voids the code. */
  tokenVersion: number | undefined;
  expiresAt: number;
}

export interface TokenAnswer {
  access_token: string;
  token_type: 'Bearer';
  scope: string;
}

export const CODE_LIFETIME = 2 * MINUTE;

/** Authorization codes: each buys its connection's token, once. */
export class Codes {
  readonly #gateway: Pick<Gateway, 'store' | 'clock'>;
  readonly #grants = new Map<string, Grant>();

  constructor(gateway: Pick<Gateway, 'store' | 'clock'>) {
    this.#gateway = gateway;
  }

  issue(request: AuthorizationRequest, connectionId: string): string {
    const { store, clock } = this.#gateway;
    const tokenVersion = store.connections.get(connectionId)?.tokenVersion;
    const code = newToken('code');
    this.#grants.set(code, { request, connectionId, tokenVersion, expiresAt: clock.now() + CODE_LIFETIME });
    clock.after(CODE_LIFETIME, () => this.#grants.delete(code));
    return code;
  }

  /**
   * The access token is the connection's own, so everything the person does to the connection applies to
   * it. The previous one stops working, while open sessions and held calls go on under the new one.
   */
  redeem(params: URLSearchParams): TokenAnswer {
    const { store } = this.#gateway;
    const grant = this.#spend(params);
    const connection = store.connections.get(grant.connectionId);
    if (!connection || connection.tokenVersion !== grant.tokenVersion || manages(connection)) {
      throw new OAuthError('invalid_grant', 'The connection was changed or removed. Sign in again.');
    }
    const token = newToken();
    store.connections.put({ ...connection, tokenHash: sha256(token) });
    return { access_token: token, token_type: 'Bearer', scope: toScope(permissionsOf(connection, store)) };
  }

  /** Even a failed attempt uses the code up. */
  #spend(params: URLSearchParams): Grant {
    if (single(params, 'grant_type') !== 'authorization_code') {
      throw new OAuthError('unsupported_grant_type', 'grant_type must be authorization_code.');
    }
    const code = single(params, 'code') ?? '';
    const grant = this.#grants.get(code);
    this.#grants.delete(code);
    if (!grant || grant.expiresAt <= this.#gateway.clock.now() || !provesRequest(params, grant.request)) {
      throw new OAuthError('invalid_grant', "The code is used, expired or not this client's. Sign in again.");
    }
    checkResources(params, grant.request.issuer);
    return grant;
  }
}

function provesRequest(params: URLSearchParams, request: AuthorizationRequest): boolean {
  return (
    single(params, 'client_id') === request.client.id &&
    (single(params, 'redirect_uri') ?? request.redirectUri) === request.redirectUri &&
    hash('sha256', single(params, 'code_verifier') ?? '', 'base64url') === request.codeChallenge
  );
}
