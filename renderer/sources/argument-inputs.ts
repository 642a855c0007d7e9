import { invalidField } from '../../shared/errors.ts';
import { pointerKeys, valueAt } from '../../shared/json-pointer.ts';
import { assertExactNumbers, isJsonObject, type JsonObject } from '../../shared/json.ts';
import { humanize } from '../../shared/titles.ts';

/** One field of the form that a tool's input schema asks for. */
export interface ArgumentInput {
  /** Unique in the form. */
  key: string;
  /** The path under which an error names it. */
  field: string;
  name: string;
  label: string;
  hint: string;
  required: boolean;
  /** `mixed` takes text as well as other types. */
  kind: 'text' | 'number' | 'choice' | 'lines' | 'json' | 'mixed' | 'group';
  /** The JSON types that it takes. */
  types: string[];
  choices: unknown[];
  children: ArgumentInput[];
}

const DEEPEST_GROUP = 3;
const DEEPEST_FORM = 4;
const MOST_FORMS = 20;
/** Past this many fields an object is typed as JSON, since a schema that refers to itself has no end. */
const MOST_FIELDS = 200;
const EVERY_TYPE = ['string', 'number', 'boolean', 'object', 'array'];

/** The plain schemas of which a value has to fit one: what references, `anyOf` and `oneOf` come to. */
function formsOf(value: unknown, root: JsonObject, depth = 0): JsonObject[] {
  const { $ref, anyOf, oneOf, allOf, ...own } = isJsonObject(value) ? value : {};
  const keys = typeof $ref === 'string' ? pointerKeys($ref.replace(/^#/, '')) : undefined;
  const only = Array.isArray(allOf) && allOf.length === 1 ? allOf : undefined;
  const branches = keys ? [valueAt(root, keys)] : (anyOf ?? oneOf ?? only);
  if (!Array.isArray(branches) || branches.length === 0 || depth === DEEPEST_FORM) return [own];
  const forms: JsonObject[] = [];
  for (const branch of branches) {
    if (forms.length >= MOST_FORMS) return [own];
    forms.push(...formsOf(branch, root, depth + 1).map((form) => ({ ...form, ...own })));
  }
  return forms;
}

function typesOf(form: JsonObject): string[] {
  const named = [form.type].flat().filter((type) => typeof type === 'string');
  if (named.length > 0) return named.map((type) => (type === 'integer' ? 'number' : type));
  return isJsonObject(form.properties) ? ['object'] : EVERY_TYPE;
}

function choicesOf(form: JsonObject): unknown[] | undefined {
  if ('const' in form) return [form.const];
  if (Array.isArray(form.enum)) return form.enum as unknown[];
  return typesOf(form).every((type) => type === 'boolean' || type === 'null') ? [true, false] : undefined;
}

/** The values that the argument at `keys` is limited to. None if it takes others too, or the schema does not say. */
export function choicesAt(root: JsonObject, keys: string[]): unknown[] {
  let forms = formsOf(root, root);
  for (const key of keys) {
    const inner = forms
      .filter(({ type }) => type !== 'null')
      .map((form) => form.items ?? valueAt(form, ['properties', key]));
    forms = inner.slice(0, MOST_FORMS).flatMap((schema) => formsOf(schema, root));
  }
  const choices = forms.filter(({ type }) => type !== 'null').map(choicesOf);
  return choices.every(Boolean) ? [...new Set(choices.flat())] : [];
}

/** `forms` and `types` leave null out. */
function kindOf(forms: JsonObject[], types: string[], root: JsonObject): ArgumentInput['kind'] {
  const [form, another] = forms;
  if (form && forms.every(choicesOf)) return 'choice';
  if (types.includes('string')) return types.length === 1 ? 'text' : 'mixed';
  if (types.join() === 'number') return 'number';
  if (!form || another) return 'json';
  if (types.join() === 'array' && formsOf(form.items, root).every(({ type }) => type === 'string'))
    return 'lines';
  return isJsonObject(form.properties) ? 'group' : 'json';
}

export function inputsOf(root: JsonObject): ArgumentInput[] {
  let fields = 0;
  const inputsIn = (
    { properties, required }: JsonObject,
    path: string[],
    needed: boolean,
  ): ArgumentInput[] => {
    const entries = Object.entries(isJsonObject(properties) ? properties : {});
    fields += entries.length;
    return entries.map(([name, schema]) => {
      const all = formsOf(schema, root);
      const forms = all.filter(({ type }) => type !== 'null');
      const types = [...new Set(all.flatMap(typesOf))];
      const found = kindOf(
        forms,
        types.filter((type) => type !== 'null'),
        root,
      );
      const kind =
        found === 'group' && (path.length >= DEEPEST_GROUP || fields > MOST_FIELDS) ? 'json' : found;
      const isRequired = needed && Array.isArray(required) && required.includes(name);
      const { description } = all.find((form) => form.description) ?? {};
      return {
        key: JSON.stringify([...path, name]),
        field: ['arguments', ...path, name].join('.'),
        name,
        label: humanize(name),
        hint: typeof description === 'string' ? description : '',
        required: isRequired,
        kind,
        types,
        choices: [...new Set(forms.flatMap((form) => choicesOf(form) ?? []))].filter(
          (choice) => choice !== null,
        ),
        children:
          kind === 'group'
            ? inputsIn(forms[0] ?? {}, [...path, name], isRequired && !types.includes('null'))
            : [],
      };
    });
  };
  return inputsIn(root, [], true);
}

/** A required argument that takes null may stay empty, and is then sent as null. */
export function mustBeFilled({ required, types }: ArgumentInput): boolean {
  return required && !types.includes('null');
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function typedValue({ kind, types, field }: ArgumentInput, text: string): unknown {
  if (kind === 'text') return text;
  if (kind === 'lines') return text.split('\n').filter((line) => line.trim());
  const value = kind === 'number' ? Number(text) : parsed(text);
  const type = Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
  if (kind === 'mixed' && (type === 'string' || !types.includes(type))) return text;
  if (value === undefined)
    throw invalidField(field, 'This has to be JSON, such as {"name": "value"} or [1, 2].');
  assertExactNumbers(text);
  return value;
}

function valueOf(input: ArgumentInput, typed: ReadonlyMap<string, string>): unknown {
  const empty = input.required ? null : undefined;
  if (input.kind === 'group') {
    const fields = toArguments(input.children, typed);
    return mustBeFilled(input) || Object.keys(fields).length > 0 ? fields : empty;
  }
  const text = typed.get(input.key);
  return text ? typedValue(input, text) : empty;
}

/** Optional fields that are empty are left out. */
export function toArguments(inputs: ArgumentInput[], typed: ReadonlyMap<string, string>): JsonObject {
  const entries = inputs.map((input): [string, unknown] => [input.name, valueOf(input, typed)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
