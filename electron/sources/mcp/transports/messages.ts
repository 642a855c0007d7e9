// Reads a server's messages from their text, within the limits.
import {
  INTERNAL_ERROR,
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  type RequestId,
} from '@modelcontextprotocol/client';
import type { NovaError } from '../../../../shared/errors.ts';
import { excessOf, inexactInteger, parseKeepingDigits } from '../../../../shared/json-text.ts';
import { isJsonObject, nestsTooDeep, type JsonObject } from '../../../../shared/json.ts';
import { limits } from '../../../../shared/limits.ts';
import { failure } from '../../failures.ts';

/** The depth is far above the usual limit, which is applied later so that one deep tool does not fail a whole list. */
const MOST_PARSED = { depth: 100_000, values: limits.answerValues };

const EXCESSES = {
  depth: `is nested more than ${limits.jsonDepth} levels deep`,
  values: `has more than ${limits.answerValues.toLocaleString('en')} keys and values. Ask for less at a time`,
  parts: `has more than ${limits.resultParts.toLocaleString('en')} parts. Ask for less at a time`,
  batch: `is a batch of more than ${limits.batchMessages} messages`,
};

export function pastLimit(excess: keyof typeof EXCESSES): NovaError {
  return failure('upstream_error', `The server's answer ${EXCESSES[excess]}.`, { may_have_run: true });
}

/** Ruling out a log line by its first characters is many times cheaper than failing to parse it. */
export function mayBeJson(text: string): boolean {
  return /^\s*(\{\s*"|\[\s*\{)/.test(text);
}

/** One message or a batch, or the reason to refuse them. Undefined if the text is not JSON. */
export function parseMessages(text: string): JsonObject[] | NovaError | undefined {
  if (!mayBeJson(text)) return undefined;
  const excess = excessOf(text, MOST_PARSED);
  if (excess) return pastLimit(excess);
  try {
    const messages = [parse(text.trimStart())].flat();
    return messages.length > limits.batchMessages ? pastLimit('batch') : messages.filter(isJsonObject);
  } catch {
    return undefined;
  }
}

function parse(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  // Large integers keep their exact digits only in structured results. In a schema they must stay numbers.
  const hasData = isJsonObject(parsed) && isJsonObject(parsed.result) && 'structuredContent' in parsed.result;
  return hasData && inexactInteger(text) ? parseKeepingDigits(text) : parsed;
}

/** How much of each end of a message `outlineOf` reads. */
export const EDGE_CHARS = 256;

/** What can be told of a message that is not parsed: servers write `id` and `method` before or after all else. */
export function outlineOf(text: string): { id: number | undefined; isResponse: boolean } {
  const before = /^\s*\{([^{[]*)/.exec(text.slice(0, EDGE_CHARS))?.[1] ?? '';
  const after = /([^{}[\]]*)\}\s*$/.exec(text.slice(-EDGE_CHARS))?.[1] ?? '';
  const id = /"id"\s*:\s*"?(\d+)/.exec(before + after)?.[1];
  return { id: id === undefined ? undefined : Number(id), isResponse: !/"method"\s*:/.test(before + after) };
}

/** Repairs a response where possible, because the SDK ignores a malformed one and leaves its call waiting. */
export function wellFormed({ result, error }: JsonObject, id: RequestId): JSONRPCMessage | undefined {
  if (isJsonObject(result)) {
    result.resultType ??= 'complete';
    const response = { jsonrpc: '2.0' as const, id, result };
    if (result._meta !== undefined && !isJSONRPCResultResponse(response)) delete result._meta;
    return response;
  }
  if (!isJsonObject(error)) return undefined;
  const code = Number.isSafeInteger(error.code) ? (error.code as number) : INTERNAL_ERROR;
  const message = typeof error.message === 'string' ? error.message : '';
  return {
    jsonrpc: '2.0',
    id,
    error: { code, message, data: nestsTooDeep(error.data) ? undefined : error.data },
  };
}
