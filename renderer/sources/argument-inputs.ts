import { assertExactNumbers, isJsonObject, type JsonObject } from '../../shared/json.ts';
import { humanize } from '../../shared/titles.ts';

/** One field of the form that a tool's input schema asks for. */
export interface ArgumentInput {
  /** Unique in the form. */
  key: string;
  name: string;
  label: string;
  hint: string;
  required: boolean;
  kind: 'text' | 'number' | 'choice' | 'lines' | 'json' | 'group';
  choices: unknown[];
  children: ArgumentInput[];
}

const DEEPEST_GROUP = 3;

function kindOf(schema: JsonObject, depth: number): ArgumentInput['kind'] {
  const types = [schema.type].flat().filter((type) => type !== 'null');
  const type = types.length === 1 ? types[0] : undefined;
  if (Array.isArray(schema.enum) || type === 'boolean') return 'choice';
  if (type === 'string') return 'text';
  if (type === 'number' || type === 'integer') return 'number';
  if (type === 'array' && isJsonObject(schema.items) && schema.items.type === 'string') return 'lines';
  return isJsonObject(schema.properties) && depth < DEEPEST_GROUP ? 'group' : 'json';
}

export function inputsOf(
  { properties, required }: JsonObject,
  path: string[] = [],
  needed = true,
): ArgumentInput[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, value]) => {
    const schema = isJsonObject(value) ? value : {};
    const kind = kindOf(schema, path.length);
    const isRequired = needed && Array.isArray(required) && required.includes(name);
    return {
      key: JSON.stringify([...path, name]),
      name,
      label: humanize(name),
      hint: typeof schema.description === 'string' ? schema.description : '',
      required: isRequired,
      kind,
      choices: Array.isArray(schema.enum) ? schema.enum : [true, false],
      children: kind === 'group' ? inputsOf(schema, [...path, name], isRequired) : [],
    };
  });
}

function valueOf(input: ArgumentInput, typed: ReadonlyMap<string, string>): unknown {
  if (input.kind === 'group') {
    const fields = toArguments(input.children, typed);
    return input.required || Object.keys(fields).length > 0 ? fields : undefined;
  }
  const text = typed.get(input.key);
  if (!text) return undefined;
  if (input.kind === 'text') return text;
  if (input.kind === 'lines') return text.split('\n').filter((line) => line.trim());
  assertExactNumbers(text);
  if (input.kind === 'number') return Number(text);
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${input.label} is not valid JSON. Text needs "double quotes" around it.`);
  }
}

/** Fields left empty are left out. */
export function toArguments(inputs: ArgumentInput[], typed: ReadonlyMap<string, string>): JsonObject {
  const entries = inputs.map((input): [string, unknown] => [input.name, valueOf(input, typed)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
