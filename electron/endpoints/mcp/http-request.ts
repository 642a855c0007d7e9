import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  classifyInboundRequest,
  ProtocolErrorCode,
  type InboundLegacyRoute,
  type InboundModernRoute,
  type JSONRPCMessage,
} from '@modelcontextprotocol/server';
import { sizeInMemory } from '../../../shared/json.ts';
import { KiB, limits } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import type { Backlog } from '../backlog.ts';
import type { Intake } from '../intake.ts';
import type { Sender } from './challenges.ts';
import { Rejection } from './errors.ts';

/** Limited because a session keeps the client's `initialize` parameters in memory until it ends. */
const INITIALIZE_BYTES = 256 * KiB;

/** An authenticated HTTP request whose body has been read. */
export interface McpHttpRequest {
  request: IncomingMessage;
  response: ServerResponse;
  /** The parsed JSON of a POST. */
  body: unknown;
  sender: Sender;
  intake: Intake;
  backlog: Backlog;
  clock: Clock;
}

export function headerOf(request: IncomingMessage, name: string): string | undefined {
  return request.headers[name]?.toString();
}

/** Tells which protocol era a POST belongs to, and rejects one that is not JSON-RPC. */
export function classify({ request, body }: McpHttpRequest): InboundLegacyRoute | InboundModernRoute {
  if (Array.isArray(body) && body.length > limits.batchMessages) {
    const message = `A batch holds at most ${limits.batchMessages} messages.`;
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
  if (outcome.kind === 'legacy' && outcome.reason === 'initialize' && sizeInMemory(body) > INITIALIZE_BYTES) {
    const message = `An initialize request can take at most ${INITIALIZE_BYTES / KiB} KiB.`;
    throw new Rejection(413, ProtocolErrorCode.InvalidRequest, message);
  }
  return outcome;
}

/** The messages of a POST that has been classified. */
export function messagesOf({ body }: McpHttpRequest): JSONRPCMessage[] {
  return (Array.isArray(body) ? body : [body]) as JSONRPCMessage[];
}
