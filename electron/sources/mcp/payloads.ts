import {
  isSpecType,
  type CallToolResult,
  type ContentBlock,
  type TextContent,
} from '@modelcontextprotocol/client';
import { isJsonObject, nestsTooDeep, type JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import { pastLimit } from './transports/messages.ts';

/** `_meta` keys that are not passed on: MCP's apply only between Nova and the server, and `nova/` is Nova's own. */
const RESERVED_META = /^(progressToken$|nova\/|[^./]+\.(modelcontextprotocol|mcp)[./])/i;

export function ownMeta(meta: unknown): JsonObject | undefined {
  if (!isJsonObject(meta)) return undefined;
  const kept = Object.entries(meta).filter(([key]) => !RESERVED_META.test(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export function assertWithinLimits(result: JsonObject): void {
  if (nestsTooDeep(result)) throw pastLimit('depth');
  const { contents, messages } = result;
  if ([contents, messages].some((parts) => Array.isArray(parts) && parts.length > limits.resultParts))
    throw pastLimit('parts');
}

/** Removes the protocol fields that apply only between Nova and the server. */
export function plainResult(result: JsonObject): JsonObject {
  const { resultType: _type, ttlMs: _ttl, cacheScope: _scope, _meta, ...rest } = result;
  const meta = ownMeta(_meta);
  return meta ? { ...rest, _meta: meta } : rest;
}

function isBareText(block: unknown): block is TextContent {
  return (
    isJsonObject(block) &&
    block.type === 'text' &&
    typeof block.text === 'string' &&
    Object.keys(block).length === 2
  );
}

/** Some servers give each row of a long list its own block. Such a result is capped as one text in any case. */
function fewBlocks(blocks: unknown[]): unknown[] {
  if (blocks.length <= limits.resultParts) return blocks;
  if (!blocks.every(isBareText)) throw pastLimit('parts');
  return [{ type: 'text', text: blocks.map(({ text }) => text).join('\n') }];
}

function contentBlock(block: unknown): ContentBlock {
  if (isBareText(block) || isSpecType.ContentBlock(block)) return block as ContentBlock;
  return { type: 'text', text: typeof block === 'string' ? block : JSON.stringify(block) };
}

/** Repairs a malformed result instead of refusing it, because the tool has run. An invalid block becomes text. */
export function toolResult(result: JsonObject): CallToolResult {
  const { content, isError } = result;
  result.content = fewBlocks([content ?? []].flat()).map(contentBlock);
  if (isError !== undefined) result.isError = Boolean(isError);
  if (result.structuredContent === null) delete result.structuredContent;
  return result as CallToolResult;
}
