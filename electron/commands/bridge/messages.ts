import type { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { encodeHeaderValue, routingHeaders } from '../../../shared/mcp-headers.ts';

export type MessageId = string | number;

/** The parts of a JSON-RPC message that the bridge reads. Nova validates the rest. */
export interface BridgeMessage {
  jsonrpc: '2.0';
  id?: MessageId | null;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: { code: number; message: string; data?: unknown };
}
export type Request = BridgeMessage & { id: MessageId; method: string };
export type Deliver = (message: BridgeMessage) => void;

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
const INTERNAL_ERROR = -32603;

export function isMessage(value: unknown): value is BridgeMessage {
  return isJsonObject(value) && value.jsonrpc === '2.0';
}

export function isRequest(message: BridgeMessage): message is Request {
  return typeof message.method === 'string' && message.id != null;
}

/** From 2026-07-28 on there are no sessions, and each request names its own revision. */
export function revisionOf({ params }: BridgeMessage): string | undefined {
  const meta = params?._meta;
  const revision = isJsonObject(meta) ? meta['io.modelcontextprotocol/protocolVersion'] : undefined;
  return typeof revision === 'string' ? revision : undefined;
}

/** The headers that a request without a session needs. */
export function statelessHeaders(request: Request): Record<string, string> {
  const revision = revisionOf(request);
  if (revision === undefined) return {};
  return {
    'mcp-protocol-version': encodeHeaderValue(revision),
    ...routingHeaders(request.method, request.params),
  };
}

/** A tool's failure is a result, so that the model reads it and can tell the person. */
export function failureAnswer(request: Request, error: NovaError): BridgeMessage {
  const { jsonrpc, id } = request;
  if (request.method !== 'tools/call') {
    return { jsonrpc, id, error: { code: INTERNAL_ERROR, message: error.message, data: error.toBody() } };
  }
  const content = [{ type: 'text', text: JSON.stringify(error.toBody()) }];
  const kind = revisionOf(request) === undefined ? {} : { resultType: 'complete' };
  return { jsonrpc, id, result: { ...kind, content, isError: true } };
}

export const LISTS = ['tools', 'prompts', 'resources'] as const;
