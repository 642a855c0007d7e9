/** A server may echo a secret in what it lists. It is masked there too, in a way that leaves valid calls valid. */

import { isJsonObject, mapStrings, MASK, type JsonObject } from '../../../shared/json.ts';
import type { Offerings, OperationDefinition } from '../../sources/types.ts';
import type { Brief } from '../../store/operation-table.ts';
import type { TextKind } from '../../vault/masker.ts';

export type Mask = (text: string, kind: TextKind) => string;

/** Fields that only inform. A call has to repeat the text of any other exactly. */
const DESCRIBING = new Set(['description', 'title', 'default', 'examples', '$comment', 'about', 'reason']);
const HOLDS_NAMED_SCHEMAS = new Set(['properties', 'patternProperties', '$defs', 'definitions']);
const HOLDS_SCHEMAS = new Set(['items', 'prefixItems', 'additionalProperties', 'allOf', 'anyOf']);

export function maskedListing<Value>(value: Value, mask: Mask, field = ''): Value {
  if (Array.isArray(value)) return value.map((item: unknown) => maskedListing(item, mask, field)) as Value;
  if (field === '_meta' || !isJsonObject(value) || JSON.isRawJSON(value)) {
    const kind = field === '_meta' || DESCRIBING.has(field) ? 'description' : 'name';
    return mapStrings(value, (text) => mask(text, kind));
  }
  const entries = Object.entries(value).map(([key, member]) => [
    mask(key, 'name'),
    maskedListing(member, mask, key),
  ]);
  return Object.fromEntries(entries) as Value;
}

/** An API's operation is stored as it was read, and masked when it is shown. Its request is built from `http`. */
export function maskedApiOperation(
  { name, http, ...shown }: OperationDefinition,
  mask: Mask,
): OperationDefinition {
  return { ...maskedListing(shown, mask), name, http };
}

export function maskedBrief(brief: Brief, mask: Mask): Brief {
  const { title, summary, path } = brief;
  return {
    ...brief,
    title: title && mask(title, 'description'),
    summary: mask(summary, 'description'),
    path: path && mask(path, 'name'),
  };
}

function holdsMask(value: unknown): boolean {
  return JSON.stringify(value).includes(MASK);
}

/** The definition without the constraints that masking has changed. Only the server can still check those. */
export function callable(definition: OperationDefinition): OperationDefinition {
  if (!holdsMask(definition)) return definition;
  // An earlier release could mask the very names of these fields.
  const { description = '', inputSchema = {} } = definition as Partial<OperationDefinition>;
  return { ...definition, description, inputSchema: { ...loosened(inputSchema), type: 'object' } };
}

function loosenedAll(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(loosenedAll);
  return isJsonObject(value) ? loosened(value) : value;
}

/** Accepts everything that the schema did before it was masked. */
function loosened(schema: JsonObject): JsonObject {
  const entries = Object.entries(schema).flatMap(([keyword, value]): [string, unknown][] => {
    if (keyword.includes(MASK)) return [];
    if (!holdsMask(value) || keyword === 'description' || keyword === 'title') return [[keyword, value]];
    if (HOLDS_SCHEMAS.has(keyword)) return [[keyword, loosenedAll(value)]];
    if (keyword === 'oneOf' && !schema.anyOf) return [['anyOf', loosenedAll(value)]];
    if (Array.isArray(value) && (keyword === 'required' || keyword === 'enum')) {
      const kept = value.filter((item) => !holdsMask(item));
      return kept.length > 0 ? [[keyword === 'enum' ? 'examples' : keyword, kept]] : [];
    }
    if (!HOLDS_NAMED_SCHEMAS.has(keyword) || !isJsonObject(value)) return [];
    const named = Object.entries(value).filter(([name]) => !name.includes(MASK));
    return [[keyword, Object.fromEntries(named.map(([name, each]) => [name, loosenedAll(each)]))]];
  });
  const loose = Object.fromEntries(entries);
  const names = [schema, schema.properties, schema.patternProperties].filter(isJsonObject).map(Object.keys);
  if (holdsMask(names)) delete loose.additionalProperties;
  if (holdsMask(schema)) delete loose.unevaluatedProperties;
  return loose;
}

/** The text before a template's first variable. Only this is compared, so a server's pattern is never run. */
export function stemOf(template: string): string {
  return template.split('{', 1)[0] ?? '';
}

/** What a client sends back to use a prompt or a resource. */
export function namesIn({ prompts, resources, resourceTemplates }: Offerings): string[] {
  return [
    ...prompts.map(({ name }) => name),
    ...resources.map(({ uri }) => uri),
    ...resourceTemplates.map(({ uriTemplate }) => stemOf(uriTemplate)),
  ];
}

/** Returns a function that gives the server's own name for a prompt or resource that is listed under a masked one. */
export function nameRestorer(offerings: Offerings, mask: Mask): (listed: string) => string {
  const changed = namesIn(offerings)
    .map((name) => ({ name, masked: mask(name, 'name') }))
    .filter(({ name, masked }) => masked !== name)
    .toSorted((a, b) => b.masked.length - a.masked.length);
  return (listed) => {
    const found = changed.find(({ masked }) => listed.startsWith(masked));
    return found ? found.name + listed.slice(found.masked.length) : listed;
  };
}
