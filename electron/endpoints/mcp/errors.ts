import type { ServerResponse } from 'node:http';
import {
  ProtocolError,
  ProtocolErrorCode,
  type CallToolResult,
  type JSONRPCRequest,
  type JSONRPCResponse,
} from '@modelcontextprotocol/server';
import type { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { sendJson } from '../http.ts';

/** The first of the codes that JSON-RPC leaves for a server to define. */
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

/** The answer to a request that Nova itself cuts short. */
export function cutShort(
  { id, method }: JSONRPCRequest,
  error: NovaError,
  stateless: boolean,
): JSONRPCResponse {
  if (method === 'tools/call') {
    return {
      jsonrpc: '2.0',
      id,
      result: { ...errorResult(error), ...(stateless && { resultType: 'complete' }) },
    };
  }
  return { jsonrpc: '2.0', id, error: { code: codeOf(error), message: error.message, data: error.toBody() } };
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
