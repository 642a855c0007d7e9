import { HEADER_NAME } from '../../../../shared/http.ts';
import { isJsonObject, type JsonObject } from '../../../../shared/json.ts';
import { encodeHeaderValue } from '../../../../shared/mcp-headers.ts';

/** An argument that the tool's schema marks to be repeated in an HTTP header. */
interface Mirror {
  header: string;
  path: string[];
}

const MARK = 'x-mcp-header';
const MIRRORED_TYPES: unknown[] = ['string', 'integer', 'boolean'];
const DATA_KEYWORDS = new Set(['const', 'default', 'enum', 'examples']);
const SCHEMA_MAPS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);

const mirrorsBySchema = new WeakMap<JsonObject, Mirror[] | null>();

/** Yields each subschema that has `x-mcp-header`. Its path is null unless only `properties` lead to it. */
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

/** The arguments that a tool wants repeated in headers, or null if one of its `x-mcp-header` keywords is invalid. */
export function mirrorsOf(inputSchema: JsonObject): Mirror[] | null {
  const mirrors: Mirror[] = [];
  for (const [{ [MARK]: name, type }, path] of marked(inputSchema, [])) {
    if (typeof name !== 'string' || !HEADER_NAME.test(name)) return null;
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
      (headers ??= {})[header] = encodeHeaderValue(String(value));
    }
  }
  return headers;
}
