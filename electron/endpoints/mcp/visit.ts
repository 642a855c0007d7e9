import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  classifyInboundRequest,
  ProtocolErrorCode,
  type InboundLegacyRoute,
  type InboundModernRoute,
  type JSONRPCMessage,
} from '@modelcontextprotocol/server';
import { KiB, limits } from '../../../shared/limits.ts';
import type { Backlog } from '../backlog.ts';
import type { Sender } from './challenges.ts';
import { Rejection } from './errors.ts';

/** A session keeps what its client said of itself for as long as it lasts. */
const INITIALIZE_BYTES = 256 * KiB;

/** One HTTP request with a good credential, read to its end. */
export interface Visit {
  request: IncomingMessage;
  response: ServerResponse;
  /** The parsed JSON of a POST. */
  body: unknown;
  sender: Sender;
  backlog: Backlog;
}

export function headerOf(request: IncomingMessage, name: string): string | undefined {
  return request.headers[name]?.toString();
}

/** Tells which protocol era a POST belongs to, and rejects one that is not JSON-RPC. */
export function classify({ request, body }: Visit): InboundLegacyRoute | InboundModernRoute {
  if (Array.isArray(body) && body.length > limits.callsInFlight) {
    const message = `A batch holds at most ${limits.callsInFlight} messages.`;
    throw new Rejection(413, ProtocolErrorCode.InvalidRequest, message);
  }
  const outcome = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: headerOf(request, 'mcp-protocol-version'),
    mcpMethodHeader: headerOf(request, 'mcp-method'),
    body,
  });
  if (outcome.kind === 'reject')
    throw new Rejection(outcome.httpStatus, outcome.code, outcome.message, outcome.data);
  if (
    outcome.kind === 'legacy' &&
    outcome.reason === 'initialize' &&
    JSON.stringify(body).length > INITIALIZE_BYTES
  ) {
    const message = `An initialize request can take at most ${INITIALIZE_BYTES / KiB} KiB.`;
    throw new Rejection(413, ProtocolErrorCode.InvalidRequest, message);
  }
  return outcome;
}

/** The messages of a POST that has been classified. */
export function messagesOf({ body }: Visit): JSONRPCMessage[] {
  return (Array.isArray(body) ? body : [body]) as JSONRPCMessage[];
}
