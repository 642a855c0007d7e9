import type { IncomingMessage } from 'node:http';
import {
  ProtocolErrorCode,
  type InboundModernRoute,
  type JSONRPCRequest,
} from '@modelcontextprotocol/server';
import { Rejection } from './errors.ts';
import { headerOf } from './visit.ts';

export const STATELESS_REVISION = '2026-07-28';

const HEADER_MISMATCH = -32020;
const NAME_FIELDS = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
]);

/** A value that a header cannot carry as it is travels as `=?base64?…?=`. */
function decodeHeader(value: string): string {
  const [, encoded] = /^=\?base64\?(.*)\?=$/.exec(value) ?? [];
  return encoded === undefined ? value : Buffer.from(encoded, 'base64').toString();
}

function checkMirroredHeaders(request: IncomingMessage, { method, params }: JSONRPCRequest): void {
  for (const name of ['mcp-protocol-version', 'mcp-method']) {
    if (!(name in request.headers))
      throw new Rejection(400, HEADER_MISMATCH, `The ${name} header is missing.`);
  }
  const field = NAME_FIELDS.get(method);
  const name = field && params?.[field];
  if (typeof name !== 'string') return;
  const header = headerOf(request, 'mcp-name');
  if (header !== undefined && decodeHeader(header) === name) return;
  throw new Rejection(400, HEADER_MISMATCH, `The mcp-name header must repeat params.${field}.`);
}

/** The rules of 2026-07-28 that the SDK's classifier leaves to the transport. */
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
  if (route.messageKind === 'request') checkMirroredHeaders(request, route.message);
}
