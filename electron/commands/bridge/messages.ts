import type { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

export type MessageId = string | number;

/** The few parts of a JSON-RPC message that the bridge reads. Judging the rest is up to Nova. */
export interface Message {
  jsonrpc: '2.0';
  id?: MessageId | null;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: { code: number; message: string; data?: unknown };
}
export type Request = Message & { id: MessageId; method: string };
export type Deliver = (message: Message) => void;

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
const INTERNAL_ERROR = -32603;

export function isMessage(value: unknown): value is Message {
  return isJsonObject(value) && value.jsonrpc === '2.0';
}

export function isRequest(message: Message): message is Request {
  return typeof message.method === 'string' && message.id != null;
}

/** From 2026-07-28 on there are no sessions, and each request names its own revision. */
export function revisionOf({ params }: Message): string | undefined {
  const meta = params?._meta;
  const revision = isJsonObject(meta) ? meta['io.modelcontextprotocol/protocolVersion'] : undefined;
  return typeof revision === 'string' ? revision : undefined;
}

function headerText(text: string): string {
  const isPlain = /^[!-~]([ -~]*[!-~])?$/.test(text) && !text.startsWith('=?base64?');
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

/** What HTTP repeats from the body of a request without a session. */
export function routingHeaders(request: Request): Record<string, string> {
  const revision = revisionOf(request);
  if (revision === undefined) return {};
  const name = request.params?.name ?? request.params?.uri;
  return {
    'mcp-protocol-version': headerText(revision),
    'mcp-method': headerText(request.method),
    ...(typeof name === 'string' && { 'mcp-name': headerText(name) }),
  };
}

/** A tool's failure is a result, so that the model reads it and can tell the person. */
export function failureAnswer(request: Request, error: NovaError): Message {
  const { jsonrpc, id } = request;
  if (request.method !== 'tools/call') {
    return { jsonrpc, id, error: { code: INTERNAL_ERROR, message: error.message, data: error.toBody() } };
  }
  const content = [{ type: 'text', text: JSON.stringify(error.toBody()) }];
  const kind = revisionOf(request) === undefined ? {} : { resultType: 'complete' };
  return { jsonrpc, id, result: { ...kind, content, isError: true } };
}

export const LISTS = ['tools', 'prompts', 'resources'] as const;
