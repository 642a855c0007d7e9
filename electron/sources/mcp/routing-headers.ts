import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

/** From 2026-07-28, parts of a request are repeated in HTTP headers so that proxies can route it. */

interface Mirror {
  header: string;
  path: string[];
}

const MARK = 'x-mcp-header';
const MIRRORED_TYPES: unknown[] = ['string', 'integer', 'boolean'];
const DATA_KEYWORDS = new Set(['const', 'default', 'enum', 'examples']);
const SCHEMA_MAPS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);

const mirrorsBySchema = new WeakMap<JsonObject, Mirror[] | null>();

function headerValue(text: string): string {
  const isPlain = /^[!-~]([\t -~]*[!-~])?$/.test(text) && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

export function addRoutingHeaders(
  headers: Record<string, string>,
  method: string,
  params: JsonObject = {},
): void {
  headers['mcp-method'] = method;
  const name = method === 'resources/read' ? params.uri : params.name;
  if (typeof name === 'string') headers['mcp-name'] = headerValue(name);
}

/** Every marked schema, with its path where it is reached through `properties` alone. */
function* marked(schema: unknown, path: string[] | null): Generator<[JsonObject, string[] | null]> {
  if (Array.isArray(schema)) for (const item of schema) yield* marked(item, null);
  if (!isJsonObject(schema)) return;
  if (MARK in schema) yield [schema, path];
  for (const [keyword, value] of Object.entries(schema)) {
    if (SCHEMA_MAPS.has(keyword) && isJsonObject(value)) {
      for (const [name, child] of Object.entries(value)) {
        yield* marked(child, keyword === 'properties' && path ? [...path, name] : null);
      }
    } else if (!DATA_KEYWORDS.has(keyword)) yield* marked(value, null);
  }
}

/** The arguments that a tool wants repeated in headers, or null where its marks break the protocol's rules. */
export function mirrorsOf(inputSchema: JsonObject): Mirror[] | null {
  const mirrors: Mirror[] = [];
  for (const [{ [MARK]: name, type }, path] of marked(inputSchema, [])) {
    if (typeof name !== 'string' || !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return null;
    const header = `mcp-param-${name.toLowerCase()}`;
    if (!path || !MIRRORED_TYPES.includes(type) || mirrors.some((other) => other.header === header))
      return null;
    mirrors.push({ header, path });
  }
  return mirrors;
}

export function argumentHeaders(
  inputSchema: JsonObject,
  args: JsonObject,
): Record<string, string> | undefined {
  if (!mirrorsBySchema.has(inputSchema)) mirrorsBySchema.set(inputSchema, mirrorsOf(inputSchema));
  let headers: Record<string, string> | undefined;
  for (const { header, path } of mirrorsBySchema.get(inputSchema) ?? []) {
    const value = path.reduce<unknown>((node, key) => (isJsonObject(node) ? node[key] : undefined), args);
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') {
      (headers ??= {})[header] = headerValue(String(value));
    }
  }
  return headers;
}
