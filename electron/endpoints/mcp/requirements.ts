import {
  isSpecType,
  ProtocolErrorCode,
  type ClientCapabilities,
  type ElicitRequestURLParams,
} from '@modelcontextprotocol/server';
import type { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

/** The `data` of a tool server's error with this code, which says what the client must do before it retries. */

function upstreamData(error: NovaError, code: ProtocolErrorCode): JsonObject {
  return error.detail.upstream_code === code && isJsonObject(error.cause) ? error.cause : {};
}

/** The pages that the person must visit first, if the client can show them. */
export function requiredUrlElicitations(
  error: NovaError,
  { elicitation }: ClientCapabilities = {},
): ElicitRequestURLParams[] {
  const { elicitations } = upstreamData(error, ProtocolErrorCode.UrlElicitationRequired);
  return elicitation?.url && Array.isArray(elicitations)
    ? elicitations.filter(isSpecType.ElicitRequestURLParams)
    : [];
}

/** The capabilities that the tool server requires. Undefined if the client has them all and Nova withheld one. */
export function requiredCapabilities(
  error: NovaError,
  declared: ClientCapabilities = {},
): JsonObject | undefined {
  const required = upstreamData(
    error,
    ProtocolErrorCode.MissingRequiredClientCapability,
  ).requiredCapabilities;
  if (!isJsonObject(required)) return undefined;
  return Object.keys(required).some((name) => !Object.hasOwn(declared, name)) ? required : undefined;
}
