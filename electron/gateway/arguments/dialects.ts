import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

/**
 * Restates one level of a schema in 2020-12's words. Each keyword is judged by its shape, because
 * servers often name no draft, or name one and write another.
 */
export function modernise(schema: JsonObject): JsonObject {
  if (schema.nullable === true || schema['x-nullable'] === true) {
    return { anyOf: [{ ...schema, nullable: false, 'x-nullable': false }, { type: 'null' }] };
  }
  return {
    ...schema,
    ...exclusiveBound(schema, 'minimum', 'exclusiveMinimum'),
    ...exclusiveBound(schema, 'maximum', 'exclusiveMaximum'),
    ...tuple(schema),
    ...dependencies(schema),
    ...alternatives(schema),
  };
}

/** Before 2019-09, whatever stands beside a `$ref` is ignored. */
export function ignoresRefSiblings(root: JsonObject): boolean {
  return typeof root.$schema === 'string' && /draft-0[3-7]/.test(root.$schema);
}

function exclusiveBound(schema: JsonObject, bound: string, exclusive: string): JsonObject {
  if (typeof schema[exclusive] !== 'boolean') return {};
  return { [exclusive]: schema[exclusive] ? schema[bound] : undefined };
}

function tuple({ items, additionalItems }: JsonObject): JsonObject {
  return Array.isArray(items) ? { prefixItems: items, items: additionalItems } : {};
}

function dependencies(schema: JsonObject): JsonObject {
  const entries = [schema.dependencies, schema.dependentRequired, schema.dependentSchemas]
    .filter(isJsonObject)
    .flatMap((group) => Object.entries(group))
    .map(([name, needs]) => [name, Array.isArray(needs) ? { required: needs } : needs] as const);
  return entries.length > 0 ? { dependentSchemas: Object.fromEntries(entries) } : {};
}

/** Real `oneOf` branches overlap, or differ only in `format`; demanding exactly one would refuse good calls. */
function alternatives({ oneOf, anyOf, allOf }: JsonObject): JsonObject {
  if (oneOf === undefined) return {};
  if (anyOf === undefined) return { anyOf: oneOf };
  return { allOf: [{ anyOf: oneOf }, { allOf }] };
}
