import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import type { BlobResourceContents, CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { parseIfJson } from '../../../shared/json-text.ts';
import { mapStrings, isJsonObject } from '../../../shared/json.ts';
import { envelop } from './envelope.ts';

/** Clients show a link's name and title as labels, so short plain ones are not put in an envelope. */
const PLAIN_LABEL = /^[\p{L}\p{N} ._()/-]{0,64}$/u;

/** Masks the secrets in a result, and drops `_meta` keys that could be mistaken for Nova's own. */
export function masked(result: CallToolResult, mask: (text: string) => string): CallToolResult {
  const { content, _meta, ...rest } = result;
  const clean: CallToolResult = {
    ...mapValues(rest, mask),
    content: content.map((block) => maskedBlock(block, mask)),
  };
  const meta = Object.entries(_meta ?? {}).filter(([key]) => !/^nova\//i.test(key));
  if (meta.length > 0) clean._meta = mapStrings(Object.fromEntries(meta), mask);
  return clean;
}

export function maskedBlock(block: ContentBlock, mask: (text: string) => string): ContentBlock {
  if (block.type === 'image' || block.type === 'audio') {
    return { ...mapValues({ ...block, data: '' }, mask), type: block.type, data: block.data };
  }
  if (block.type === 'text') return { ...mapValues(block, mask), type: block.type };
  if (block.type === 'resource_link') {
    // A client refuses the whole result if a size is not a number.
    const { size, ...link } = mapValues(block, mask);
    return { ...link, type: block.type, ...(typeof size === 'number' && { size }) };
  }
  const { resource, ...rest } = block;
  const clean =
    'blob' in resource
      ? { ...mapValues({ ...resource, blob: '' }, mask), blob: maskedBlob(resource, mask) }
      : mapValues(resource, mask);
  return { ...mapValues(rest, mask), type: block.type, resource: clean };
}

function maskedBlob({ blob, mimeType = '' }: BlobResourceContents, mask: (text: string) => string): string {
  const bytes = Buffer.from(blob, 'base64');
  if (!isUtf8(bytes) && !/^text\/|[/+](json|xml|yaml)\b/.test(mimeType)) return blob;
  const text = bytes.toString();
  const clean = mask(text);
  return clean === text ? blob : Buffer.from(clean).toString('base64');
}

/** Masks only the values, so that a secret which equals a protocol field's name cannot rename that field. */
function mapValues<Fields extends object>(fields: Fields, mask: (text: string) => string): Fields {
  const entries = Object.entries(fields).map(([key, value]) => [key, mapStrings<unknown>(value, mask)]);
  return Object.fromEntries(entries) as Fields;
}

export function textBlock(text: string): ContentBlock {
  return { type: 'text', text };
}

/** What a model would read of a block; undefined for images, audio and other binary content. */
export function textOf(block: ContentBlock): string | undefined {
  if (block.type === 'text') return block.text;
  if (block.type === 'image' || block.type === 'audio') return undefined;
  if (block.type !== 'resource') return JSON.stringify(block);
  return 'text' in block.resource ? block.resource.text : undefined;
}

/** The structured content as JSON. Undefined if a text block already repeats it, as MCP advises servers to do. */
function structuredText({ structuredContent, content }: CallToolResult): string | undefined {
  if (structuredContent === undefined) return undefined;
  // Older MCP versions require an object here, so servers wrap a list or a string as its only member.
  const members = isJsonObject(structuredContent) ? Object.values(structuredContent) : [];
  const forms = members.length === 1 ? [structuredContent, members[0]] : [structuredContent];
  const repeated = content.some(
    (block) => block.type === 'text' && forms.some((form) => textEquals(block.text, form)),
  );
  return repeated ? undefined : JSON.stringify(structuredContent);
}

/** The content, followed by any structured content as text. */
export function allBlocks(result: CallToolResult): ContentBlock[] {
  const text = structuredText(result);
  return text === undefined ? result.content : [...result.content, textBlock(text)];
}

function textEquals(text: string, value: unknown): boolean {
  return typeof value === 'object' ? isDeepStrictEqual(parseIfJson(text), value) : text === value;
}

export function envelopedBlock(sourceName: string, block: ContentBlock): ContentBlock {
  if (block.type === 'text') return { ...block, text: envelop(sourceName, block.text) };
  if (block.type === 'resource' && 'text' in block.resource) {
    return { ...block, resource: { ...block.resource, text: envelop(sourceName, block.resource.text) } };
  }
  if (block.type !== 'resource_link') return block;
  const link = { ...block };
  for (const field of ['name', 'title', 'description'] as const) {
    const text = link[field];
    if (text && (field === 'description' || !PLAIN_LABEL.test(text))) link[field] = envelop(sourceName, text);
  }
  return link;
}

/** Replaces the result's content, and drops its structured content. */
export function withContent({ isError, _meta }: CallToolResult, content: ContentBlock[]): CallToolResult {
  return { content, ...(isError !== undefined && { isError }), ...(_meta && { _meta }) };
}
