import { pointerTo } from '../../../shared/json-pointer.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

const MOST_NODES = 5000;

/** A property of a tool's input schema, at any depth. */
export interface SchemaField {
  name: string;
  schema: JsonObject;
}

const known = new WeakMap<JsonObject, SchemaField[]>();

export function fieldsOf(inputSchema: JsonObject): SchemaField[] {
  let fields = known.get(inputSchema);
  if (fields) return fields;
  known.set(inputSchema, (fields = []));
  const nodes: object[] = [inputSchema];
  for (const node of nodes) {
    const { properties } = node as JsonObject;
    for (const [name, schema] of Object.entries(isJsonObject(properties) ? properties : {}))
      if (isJsonObject(schema)) fields.push({ name, schema });
    for (const part of Object.values(node) as unknown[])
      if (typeof part === 'object' && part !== null && nodes.length < MOST_NODES) nodes.push(part);
  }
  return fields;
}

/** JSON Pointers to the properties with such a name, down to `depth`. Those inside a list have none. */
export function pointersIn(
  { properties }: JsonObject,
  isWanted: (name: string) => boolean,
  depth = 3,
): string[] {
  return Object.entries(isJsonObject(properties) && depth > 0 ? properties : {}).flatMap(([name, schema]) => {
    const inner = isWanted(name) ? [''] : isJsonObject(schema) ? pointersIn(schema, isWanted, depth - 1) : [];
    return inner.map((rest) => pointerTo('', name) + rest);
  });
}
