import { getNodeValue } from 'jsonc-parser';
import { NovaError } from '../errors.ts';
import { isJsonObject } from '../json.ts';
import { JsoncError, parseJsonc, placeOf } from '../jsonc.ts';
import { KiB } from '../limits.ts';
import { isServerEntry, readServerEntry, type ServerDraft } from './server-entry.ts';

const LONGEST_SNIPPET = 256 * KiB;
const WRAPPERS = ['mcpServers', 'servers', 'context_servers', 'mcp_servers', 'mcp.servers', 'mcp'];
const FENCED = /^[ \t>]*(```|~~~).*\r?\n([^]*?)(?:^[ \t>]*\1|(?![^]))/gm;
const STRING_OR_COMMENT = String.raw`"(?:[^"\\\n]|\\.)*"|//.*|/\*[^]*?(?:\*/|$)`;
/** What web pages add to JSON: curly quotes, unusual spaces, and dots that stand for "and so on". */
const DECORATION = new RegExp(
  String.raw`(${STRING_OR_COMMENT})|[“”]([^“”"\n]*)[“”]|(?:\.{3}|…),?|[^\S\r\n]|\u200b`,
  'g',
);

function undecorate(text: string): string {
  return text.replaceAll(DECORATION, (found, kept?: string, quoted?: string) => {
    return kept ?? (quoted === undefined ? ' '.repeat(found.length) : `"${quoted}"`);
  });
}

function parseBlock(block: string): unknown {
  const text = undecorate(block).trimEnd().replace(/[,;]$/, '');
  const isFragment = /^\s*"/.test(text.replaceAll(/^[ \t]*(\/\/.*|\/\*.*\*\/)/gm, ''));
  try {
    const root = parseJsonc(isFragment ? `{${text}\n}` : text);
    return root && getNodeValue(root);
  } catch (error) {
    if (!(error instanceof JsoncError)) throw error;
    const place = placeOf(text, error.offset - (isFragment ? 1 : 0));
    throw new NovaError('invalid_request_error', `That is not valid JSON: ${error.message} at ${place}.`);
  }
}

function serversIn(value: unknown): ServerDraft[] {
  if (Array.isArray(value)) return value.filter(isServerEntry).map((entry) => readServerEntry(null, entry));
  if (!isJsonObject(value)) return [];
  if (isServerEntry(value)) return [readServerEntry(null, value)];
  const wrapper = WRAPPERS.find((key) => typeof value[key] === 'object' && !isServerEntry(value[key]));
  if (wrapper) return serversIn(value[wrapper]);
  return Object.entries(value)
    .filter(([, entry]) => isServerEntry(entry))
    .map(([key, entry]) => readServerEntry(key, entry));
}

/**
 * The servers in the JSON that a README shows, pasted whole or in part. Of several code blocks, the
 * first that names a server counts, since READMEs repeat one server for each assistant.
 */
export function parseServerSnippet(pasted: string): ServerDraft[] {
  if (pasted.length > LONGEST_SNIPPET) {
    throw new NovaError('payload_too_large', "That is too long. Paste only the server's own JSON.");
  }
  const fenced = Array.from(pasted.matchAll(FENCED), (match) => match[2] ?? '');
  let firstFailure: NovaError | undefined;
  for (const block of fenced.length > 0 ? fenced : [pasted]) {
    try {
      const servers = serversIn(parseBlock(block));
      if (servers.length > 0) return servers;
    } catch (error) {
      if (!(error instanceof NovaError)) throw error;
      if (block.includes('"')) firstFailure ??= error;
    }
  }
  throw (
    firstFailure ??
    new NovaError(
      'invalid_request_error',
      'No server is in that text. Paste JSON with a "command" or a "url".',
    )
  );
}
