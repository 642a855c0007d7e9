import { isSpecType } from '@modelcontextprotocol/client';
import { isJsonObject, nestsTooDeep, sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { limits, MiB } from '../../../shared/limits.ts';
import { takeTurn } from '../../platform/turns.ts';
import type { Listing, OperationDefinition } from '../types.ts';
import { ownMeta } from './payloads.ts';
import { mirrorsOf } from './transports/routing-headers.ts';

const LONGEST_NAME = 512;
const LARGEST_TOOL = 4 * MiB;
const MOST_ICONS = 20;
const MOST_WITHHELD_NAMED = 1000;

/** Says why a tool cannot be used. */
type Reason = string;

function propertySchema(schema: unknown): JsonObject {
  if (isJsonObject(schema)) return schema;
  return schema === false ? { not: {} } : {};
}

/** Repairs an input schema, because a strict client rejects the whole tool list if one schema is invalid. */
function objectSchema(schema: unknown): JsonObject | Reason {
  if (schema === undefined || schema === null || schema === true) return { type: 'object' };
  if (!isJsonObject(schema) || ![schema.type ?? 'object'].flat().includes('object')) {
    return 'Its input schema does not describe an object.';
  }
  const { properties, required } = schema;
  const repaired: JsonObject = { ...schema, type: 'object' };
  if (isJsonObject(properties)) {
    const entries = Object.entries(properties).map(([name, value]) => [name, propertySchema(value)]);
    repaired.properties = Object.fromEntries(entries);
  } else delete repaired.properties;
  if (Array.isArray(required)) repaired.required = required.filter((name) => typeof name === 'string');
  else delete repaired.required;
  if (typeof repaired.$schema !== 'string') delete repaired.$schema;
  return repaired;
}

/** Drops annotations of the wrong type. A tool without a valid `readOnlyHint` counts as a write. */
function validAnnotations(annotations: JsonObject): JsonObject {
  const isValid = ([key, value]: [string, unknown]): boolean =>
    key === 'title' ? typeof value === 'string' : !key.endsWith('Hint') || typeof value === 'boolean';
  return Object.fromEntries(Object.entries(annotations).filter(isValid));
}

function definitionOf(
  name: string,
  tool: JsonObject,
  mirrorsArguments: boolean,
): OperationDefinition | Reason {
  if (name.length > LONGEST_NAME) return `Its name is longer than ${LONGEST_NAME} characters.`;
  if (!name.isWellFormed()) return 'Its name is not valid text.';
  if (sizeInMemory(tool) > LARGEST_TOOL) return `Its definition is larger than ${LARGEST_TOOL / MiB} MiB.`;
  if (nestsTooDeep(tool)) return `Its definition is nested more than ${limits.jsonDepth} levels deep.`;
  const inputSchema = objectSchema(tool.inputSchema);
  if (typeof inputSchema === 'string') return inputSchema;
  if (mirrorsArguments && !mirrorsOf(inputSchema)) return 'Its input schema has an invalid x-mcp-header.';
  const { title, description, outputSchema, annotations, icons } = tool;
  const meta = ownMeta(tool._meta);
  return {
    name,
    ...(typeof title === 'string' && { title }),
    description: typeof description === 'string' ? description : '',
    inputSchema,
    ...(isJsonObject(outputSchema) && { outputSchema }),
    ...(isJsonObject(annotations) && { annotations: validAnnotations(annotations) }),
    ...(Array.isArray(icons) && {
      icons: icons.slice(0, MOST_ICONS).filter((icon) => isSpecType.Icon(icon)) as JsonObject[],
    }),
    ...(meta && { _meta: meta }),
  };
}

/** Checks each tool separately, and accepts it, repairs it, or withholds it with a reason. */
export async function readTools(
  tools: unknown[],
  mirrorsArguments: boolean,
): Promise<Pick<Listing, 'operations' | 'withheld'>> {
  const operations = new Map<string, OperationDefinition>();
  const withheld: Listing['withheld'] = [];
  for (const [index, tool] of tools.entries()) {
    await takeTurn(tools);
    if (!isJsonObject(tool) || typeof tool.name !== 'string' || tool.name === '') {
      withheld.push({ name: `tool ${index + 1}`, reason: 'It has no name.' });
      continue;
    }
    const { name } = tool;
    const outcome = operations.has(name)
      ? 'An earlier tool has the same name.'
      : definitionOf(name, tool, mirrorsArguments);
    if (typeof outcome === 'string') withheld.push({ name: name.slice(0, LONGEST_NAME), reason: outcome });
    else operations.set(name, outcome);
  }
  return { operations: [...operations.values()], withheld: withheld.slice(0, MOST_WITHHELD_NAMED) };
}
