import { pointerTo } from '../../../shared/json-pointer.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { entriesOf, objectsIn } from '../arguments/normalise.ts';

const MOST_NODES = 5000;

/** A property of a tool's input schema, at any depth. */
export interface SchemaField {
  name: string;
  schema: JsonObject;
}

const known = new WeakMap<JsonObject, SchemaField[]>();

export function fieldsOf(inputSchema: JsonObject): SchemaField[] {
  const fields =
    known.get(inputSchema) ??
    objectsIn(inputSchema, MOST_NODES)
      .flatMap(({ properties }) => entriesOf(properties))
      .flatMap(([name, schema]) => (isJsonObject(schema) ? { name, schema } : []));
  known.set(inputSchema, fields);
  return fields;
}

/** JSON Pointers to the properties with such a name, down to `depth`. Those inside a list have none. */
export function pointersIn(
  { properties }: JsonObject,
  isWanted: (name: string) => boolean,
  depth = 3,
): string[] {
  return (depth > 0 ? entriesOf(properties) : []).flatMap(([name, schema]) => {
    const inner = isWanted(name) ? [''] : isJsonObject(schema) ? pointersIn(schema, isWanted, depth - 1) : [];
    return inner.map((rest) => pointerTo('', name) + rest);
  });
}
