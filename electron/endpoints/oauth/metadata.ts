import type { JsonObject } from '../../../shared/json.ts';
import { SUPPORTED_SCOPES } from '../../oauth-server/scopes.ts';

export const paths = {
  authorize: '/oauth/authorize',
  wait: '/oauth/wait',
  token: '/oauth/token',
  register: '/oauth/register',
} as const;

/** Clients get no secret. Any local program can register, so a secret would prove nothing. */
export const clientTerms = {
  grant_types: ['authorization_code'],
  response_types: ['code'],
  token_endpoint_auth_method: 'none',
};

/** RFC 9728. */
export function resourceMetadata(issuer: string, path: '/mcp' | '/sse'): JsonObject {
  return {
    resource: issuer + path,
    resource_name: 'Nova',
    authorization_servers: [issuer],
    scopes_supported: SUPPORTED_SCOPES,
    bearer_methods_supported: ['header'],
  };
}

/** RFC 8414. */
export function serverMetadata(issuer: string): JsonObject {
  return {
    issuer,
    authorization_endpoint: issuer + paths.authorize,
    token_endpoint: issuer + paths.token,
    registration_endpoint: issuer + paths.register,
    scopes_supported: SUPPORTED_SCOPES,
    response_types_supported: clientTerms.response_types,
    response_modes_supported: ['query'],
    grant_types_supported: clientTerms.grant_types,
    token_endpoint_auth_methods_supported: [clientTerms.token_endpoint_auth_method],
    code_challenge_methods_supported: ['S256'],
    authorization_response_iss_parameter_supported: true,
  };
}
