import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { allowNull, isNullable, modernise, oneOfAsAnyOf } from '../../../shared/json-schema.ts';

/** One level of a schema in 2020-12's terms. What is checked and what is listed both start from this. */
export function normalise(source: JsonObject): JsonObject {
  const stated = Object.entries(modernise(source)).filter(([keyword, value]) => !isUnused(keyword, value));
  const schema = oneOfAsAnyOf(Object.fromEntries(stated));
  if (Object.hasOwn(source, 'const')) schema.enum = [source.const];
  return isNullable(schema) ? allowNull(schema) : schema;
}

/** Generators write `null` or `[]` for a keyword that they do not use. `required: true` is from draft 3. */
function isUnused(keyword: string, value: unknown): boolean {
  if (keyword === 'required' && typeof value === 'boolean') return true;
  return (
    value == null || (Array.isArray(value) && value.length === 0) || (keyword === 'type' && value === 'any')
  );
}

export function entriesOf(value: unknown): [string, unknown][] {
  return isJsonObject(value) ? Object.entries(value) : [];
}

/** Every object in a schema, nearest the root first. At most `most` objects and lists are looked at. */
export function objectsIn(root: JsonObject, most = Infinity): JsonObject[] {
  const found = new Set<object>([root]);
  for (const node of found) {
    for (const part of Object.values(node) as unknown[])
      if (typeof part === 'object' && part !== null && found.size < most) found.add(part);
  }
  return [...found].filter(isJsonObject);
}

export function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}
