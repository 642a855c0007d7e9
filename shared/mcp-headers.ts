import type { JsonObject } from './json.ts';

/** From MCP 2026-07-28, parts of a request are repeated in HTTP headers so that proxies can route it. */

/** For each method that has an `mcp-name` header, the parameter that it repeats. */
export const NAME_PARAMETERS = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
]);

const PREFIX = '=?base64?';
const SUFFIX = '?=';

function looksEncoded(value: string): boolean {
  return value.startsWith(PREFIX) && value.endsWith(SUFFIX);
}

/** Text that a header cannot carry unchanged is sent as `=?base64?…?=`. */
export function encodeHeaderValue(text: string): string {
  if (/^[!-~]([\t -~]*[!-~])?$/.test(text) && !looksEncoded(text)) return text;
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCodePoint(byte));
  return PREFIX + btoa(bytes.join('')) + SUFFIX;
}

/** Returns undefined for malformed base64 or UTF-8, which a server must refuse. */
export function decodeHeaderValue(value: string): string | undefined {
  if (!looksEncoded(value)) return value;
  const base64 = value.slice(PREFIX.length, -SUFFIX.length);
  if (base64.length % 4 !== 0 || /\s/.test(base64)) return undefined;
  try {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

export function routingHeaders(method: string, params: JsonObject = {}): Record<string, string> {
  const parameter = NAME_PARAMETERS.get(method);
  const name = parameter && params[parameter];
  return {
    'mcp-method': encodeHeaderValue(method),
    ...(typeof name === 'string' && { 'mcp-name': encodeHeaderValue(name) }),
  };
}
