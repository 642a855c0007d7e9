import type { ServerResponse } from 'node:http';
import {
  ProtocolError,
  ProtocolErrorCode,
  type CallToolResult,
  type ClientCapabilities,
  type JSONRPCErrorResponse,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { sendJson } from '../http.ts';

export type WireError = JSONRPCErrorResponse['error'];

/** JSON-RPC's range for errors of the server's own. */
export const REFUSED = -32000;

export function errorResult(error: NovaError): CallToolResult {
  return { isError: true, content: [{ type: 'text', text: JSON.stringify(error.toBody()) }] };
}

function codeOf({ status }: NovaError): number {
  if (status === 400 || status === 404) return ProtocolErrorCode.InvalidParams;
  return status >= 500 ? ProtocolErrorCode.InternalError : REFUSED;
}

/** A protocol error whose `data` is Nova's error body, next to the fields that MCP expects there. */
export function protocolError(error: NovaError, code = codeOf(error), fields?: JsonObject): ProtocolError {
  const { uri } = error.detail;
  return new ProtocolError(code, error.message, { ...error.toBody(), ...(uri ? { uri } : {}), ...fields });
}

export function wireError(error: NovaError, code?: number): WireError {
  const made = protocolError(error, code);
  return { code: made.code, message: made.message, data: made.data };
}

/**
 * Two errors of an upstream tell a client what to do before it tries again: declare a capability, or have
 * the person visit a URL. Each keeps its code, where the client's era has it and the client can act on it.
 */
export function unmetRequirement(
  error: NovaError,
  capabilities: ClientCapabilities = {},
  { sessionId }: ServerContext,
): ProtocolError | undefined {
  const { upstream_code: code, upstream_data: data } = error.detail;
  if (!isJsonObject(data)) return undefined;
  const { requiredCapabilities, elicitations } = data;
  if (sessionId !== undefined) {
    const asksForVisit = code === ProtocolErrorCode.UrlElicitationRequired && capabilities.elicitation?.url;
    return asksForVisit ? protocolError(error, code, { elicitations }) : undefined;
  }
  const lacksCapability =
    code === ProtocolErrorCode.MissingRequiredClientCapability &&
    isJsonObject(requiredCapabilities) &&
    Object.keys(requiredCapabilities).some((name) => !Object.hasOwn(capabilities, name));
  return lacksCapability ? protocolError(error, code, { requiredCapabilities }) : undefined;
}

/** An HTTP request that breaks the transport's rules, and so reaches no handler. */
export class Rejection extends Error {
  readonly status: number;
  readonly code: number;
  readonly data: unknown;

  constructor(status: number, code: number, message: string, data?: unknown) {
    super(message);
    this.status = status;
    this.code = code;
    this.data = data;
  }

  sendTo(response: ServerResponse, body: unknown): void {
    const { status, code, message, data } = this;
    const id = isJsonObject(body) && 'method' in body ? body.id : null;
    const novaBody = { error: { code: 'invalid_request_error', status, message, detail: {} } };
    sendJson(response, status, {
      jsonrpc: '2.0',
      id: typeof id === 'string' || typeof id === 'number' ? id : null,
      error: { code, message, data: data ?? novaBody },
    });
  }
}

export function unknownSession(): Rejection {
  return new Rejection(404, -32001, 'Session not found. Start a new session with an initialize request.');
}

export function methodNotAllowed(response: ServerResponse, allowed: string): Rejection {
  response.setHeader('allow', allowed);
  return new Rejection(405, REFUSED, `This request can only be made with ${allowed}.`);
}
