import type { IncomingMessage } from 'node:http';
import {
  ProtocolErrorCode,
  type InboundModernRoute,
  type JSONRPCRequest,
} from '@modelcontextprotocol/server';
import { decodeHeaderValue, NAME_PARAMETERS } from '../../../shared/mcp-headers.ts';
import { Rejection } from './errors.ts';
import { headerOf } from './http-request.ts';

export const STATELESS_REVISION = '2026-07-28';

const HEADER_MISMATCH = -32020;

function checkRoutingHeaders(request: IncomingMessage, { method, params }: JSONRPCRequest): void {
  for (const name of ['mcp-protocol-version', 'mcp-method']) {
    if (!(name in request.headers))
      throw new Rejection(400, HEADER_MISMATCH, `The ${name} header is missing.`);
  }
  const field = NAME_PARAMETERS.get(method);
  const name = field && params?.[field];
  if (typeof name !== 'string') return;
  const header = headerOf(request, 'mcp-name');
  if (header !== undefined && decodeHeaderValue(header) === name) return;
  throw new Rejection(400, HEADER_MISMATCH, `The mcp-name header must repeat params.${field}.`);
}

/** Checks the rules of revision 2026-07-28 that the SDK's classifier does not check. */
export function checkStatelessRequest(request: IncomingMessage, route: InboundModernRoute): void {
  const requested = route.classification.revision;
  if (requested !== STATELESS_REVISION) {
    throw new Rejection(
      400,
      ProtocolErrorCode.UnsupportedProtocolVersion,
      `Unsupported protocol version: ${requested}`,
      { supported: [STATELESS_REVISION], requested },
    );
  }
  if (route.messageKind === 'request') checkRoutingHeaders(request, route.message);
}
