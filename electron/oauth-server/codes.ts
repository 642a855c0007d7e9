import { hash } from 'node:crypto';
import { MINUTE } from '../../shared/limits.ts';
import { manages, permissionsOf } from '../gateway/connections/grants.ts';
import type { Clock } from '../platform/clock.ts';
import { newToken, sha256 } from '../platform/ids.ts';
import type { Store } from '../store/store.ts';
import { checkResources, single, type AuthorizationRequest } from './authorization-request.ts';
import { OAuthError } from './oauth-error.ts';
import { toScope } from './scopes.ts';

interface Grant {
  request: AuthorizationRequest;
  connectionId: string;
  /** The code is refused if the connection's token was rotated after the person consented. */
  tokenVersion: number | undefined;
  expiresAt: number;
}

export interface TokenAnswer {
  access_token: string;
  token_type: 'Bearer';
  scope: string;
}

export const CODE_LIFETIME = 2 * MINUTE;

interface Needs {
  store: Store;
  clock: Clock;
}

/** Authorization codes. Each can be exchanged once for its connection's token. */
export class Codes {
  readonly #needs: Needs;
  readonly #grants = new Map<string, Grant>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  issue(request: AuthorizationRequest, connectionId: string): string {
    const { store, clock } = this.#needs;
    const tokenVersion = store.connections.get(connectionId)?.tokenVersion;
    const code = newToken('code');
    this.#grants.set(code, { request, connectionId, tokenVersion, expiresAt: clock.now() + CODE_LIFETIME });
    clock.after(CODE_LIFETIME, () => this.#grants.delete(code));
    return code;
  }

  /**
   * Issues a new token for the connection, so pausing or deleting the connection also affects the client. The
   * previous token stops working, but open sessions and held calls continue under the new one.
   */
  redeem(params: URLSearchParams): TokenAnswer {
    const { store } = this.#needs;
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
    if (!grant || grant.expiresAt <= this.#needs.clock.now() || !provesRequest(params, grant.request)) {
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
