import {
  isSpecType,
  ProtocolErrorCode,
  type ClientCapabilities,
  type ElicitRequestURLParams,
} from '@modelcontextprotocol/server';
import type { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

/** Two errors of a tool server say what the client should do before it tries again. */

function upstreamData(error: NovaError, code: ProtocolErrorCode): JsonObject {
  return error.detail.upstream_code === code && isJsonObject(error.cause) ? error.cause : {};
}

/** The pages that the person must visit first, if the client can show them. */
export function requiredVisits(
  error: NovaError,
  { elicitation }: ClientCapabilities = {},
): ElicitRequestURLParams[] {
  const { elicitations } = upstreamData(error, ProtocolErrorCode.UrlElicitationRequired);
  return elicitation?.url && Array.isArray(elicitations)
    ? elicitations.filter(isSpecType.ElicitRequestURLParams)
    : [];
}

/** What the server needs of the client, unless the client has it and it was Nova that held it back. */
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
