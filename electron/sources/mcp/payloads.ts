import { isSpecType, type CallToolResult, type ContentBlock } from '@modelcontextprotocol/client';
import { isJsonObject, nestsTooDeep, type JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import { failure } from '../failures.ts';

/** The protocol's keys describe one hop, and a server must not be able to speak in Nova's name. */
const RESERVED_META = /^(progressToken$|nova\/|[^./]+\.(modelcontextprotocol|mcp)[./])/i;

export function ownMeta(meta: unknown): JsonObject | undefined {
  if (!isJsonObject(meta)) return undefined;
  const kept = Object.entries(meta).filter(([key]) => !RESERVED_META.test(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export function assertShallowResult(result: JsonObject): void {
  if (!nestsTooDeep(result)) return;
  const message = `The server's answer is nested more than ${limits.jsonDepth} levels deep.`;
  throw failure('upstream_error', message, { may_have_run: true });
}

/** A result without what belongs to the hop between Nova and the server. */
export function plainResult(result: JsonObject): JsonObject {
  const { resultType: _type, ttlMs: _ttl, cacheScope: _scope, _meta, ...rest } = result;
  const meta = ownMeta(_meta);
  return meta ? { ...rest, _meta: meta } : rest;
}

function contentBlock(block: unknown): ContentBlock {
  const isBareText =
    isJsonObject(block) &&
    block.type === 'text' &&
    typeof block.text === 'string' &&
    Object.keys(block).length === 2;
  if (isBareText || isSpecType.ContentBlock(block)) return block as ContentBlock;
  return { type: 'text', text: typeof block === 'string' ? block : JSON.stringify(block) };
}

/** The tool has run by now, so a flawed result is mended rather than refused: what fits no block becomes text. */
export function toolResult(result: JsonObject): CallToolResult {
  const { content, isError } = result;
  const blocks: unknown[] = Array.isArray(content)
    ? content
    : content === undefined || content === null
      ? []
      : [content];
  result.content = blocks.map(contentBlock);
  if (isError !== undefined) result.isError = Boolean(isError);
  if (result.structuredContent === null) delete result.structuredContent;
  return result as CallToolResult;
}
