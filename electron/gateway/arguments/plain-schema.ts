import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { CHARACTERS_PER_STEP } from './budget.ts';
import { ignoresRefSiblings, modernise } from './dialects.ts';
import type { Patterns } from './patterns.ts';
import { References } from './references.ts';

/** Well-formed 2020-12 of bounded size, in which every `$ref` is the name of a definition. */
export interface PlainSchema {
  [keyword: string]: unknown;
  /** What one visit costs, beyond the size of the value. */
  steps?: number;
  $ref?: string;
  type?: string[];
  enum?: unknown[];
  allOf?: PlainSchema[];
  /** Each branch is a definition, so that it can be tried alone. */
  anyOf?: { $ref: string }[];
  if?: { $ref: string };
  then?: PlainSchema;
  else?: PlainSchema;
  properties?: Record<string, PlainSchema>;
  patternProperties?: Record<string, PlainSchema>;
  additionalProperties?: PlainSchema | false;
  prefixItems?: PlainSchema[];
  items?: PlainSchema;
}

export const ROOT = 'root';

/** Compiling takes time in proportion. Subschemas are taken breadth first, so the deepest go unchecked. */
const MOST_SUBSCHEMAS = 600;
/** A failed branch leaves errors behind, which cost more than the visit. */
const STEPS_PER_BRANCH = 10;

const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'array', 'object', 'null']);
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];
const COUNTS = ['Length', 'Items', 'Properties', 'Contains'].flatMap((what) => [`min${what}`, `max${what}`]);
const SUBSCHEMAS = ['items', 'contains', 'propertyNames', 'not', 'then', 'else'];
const OTHER_PROPERTIES = ['additionalProperties', 'unevaluatedProperties'];
const UNCHECKED = ['$dynamicRef', '$recursiveRef', 'unevaluatedItems'];
/** These refuse more when a subschema accepts more, so they go as soon as anything was left out. */
const INVERTING = ['not', 'if', 'then', 'else', 'maxContains', 'unevaluatedProperties'];

/** Keeps what can be checked safely. Leaving the rest out only ever lets more arguments through. */
export function toPlainSchemas(root: JsonObject, patterns: Patterns): Map<string, PlainSchema> {
  return new Translation(root, patterns).run();
}

class Translation {
  readonly #root: JsonObject;
  readonly #patterns: Patterns;
  readonly #references: References;
  readonly #definitions = new Map<string, PlainSchema>();
  readonly #names = new Map<unknown, string>();
  readonly #queue: { source: unknown; resource: JsonObject; plain: PlainSchema }[] = [];
  #leftOut = false;

  constructor(root: JsonObject, patterns: Patterns) {
    this.#root = root;
    this.#patterns = patterns;
    this.#references = new References(root);
  }

  run(): Map<string, PlainSchema> {
    this.#define(this.#root, this.#root);
    for (const { source, resource, plain } of this.#queue) {
      if (source === false) plain.allOf = [false as never];
      else if (isJsonObject(source))
        this.#fill(plain, source, typeof source.$id === 'string' ? source : resource);
      else this.#keep(source === true);
    }
    // ajv overlooks the properties that an `if` has evaluated, and would refuse them.
    const misjudged = this.#queue.some(({ plain }) => plain.if) ? ['unevaluatedProperties'] : [];
    for (const { plain } of this.#queue) {
      for (const keyword of this.#leftOut ? INVERTING : misjudged) delete plain[keyword];
    }
    return this.#definitions;
  }

  #fill(plain: PlainSchema, source: JsonObject, resource: JsonObject): void {
    let schema = modernise(source);
    if (typeof schema.$ref === 'string' && ignoresRefSiblings(this.#root)) schema = { $ref: schema.$ref };
    const queued = this.#queue.length;
    this.#copyAssertions(plain, schema);
    this.#copyProperties(plain, schema, resource);
    this.#copyCombinations(plain, schema, resource);
    this.#copySubschemas(plain, schema, resource);
    const listed = JSON.stringify([plain.enum, plain.required]).length / CHARACTERS_PER_STEP;
    const branches = (plain.anyOf?.length ?? 0) * STEPS_PER_BRANCH;
    plain.steps = this.#queue.length - queued + (plain.enum?.length ?? 0) / 10 + listed + branches;
  }

  #copyAssertions(plain: PlainSchema, schema: JsonObject): void {
    const copy = (keyword: string, value: unknown, isUsable: boolean): void => {
      if (value !== undefined && this.#keep(isUsable)) plain[keyword] = value;
    };
    const { type, required, pattern, multipleOf, uniqueItems } = schema;
    const types = [type].flat();
    const allowed = Object.hasOwn(schema, 'const') ? [schema.const] : schema.enum;
    copy(
      'type',
      type && [...new Set(types)],
      Boolean(type) && types.length > 0 && types.every((t) => TYPES.has(t)),
    );
    copy('enum', allowed, Array.isArray(allowed) && allowed.length > 0);
    copy('required', required, Array.isArray(required) && required.every((name) => typeof name === 'string'));
    copy('pattern', pattern, typeof pattern === 'string' && this.#patterns.admit(pattern));
    copy('multipleOf', multipleOf, typeof multipleOf === 'number' && multipleOf > 0);
    copy('uniqueItems', uniqueItems, typeof uniqueItems === 'boolean');
    for (const keyword of [...BOUNDS, ...COUNTS])
      copy(keyword, schema[keyword], Number.isFinite(schema[keyword]));
    this.#keep(UNCHECKED.every((keyword) => schema[keyword] === undefined));
  }

  #copyProperties(plain: PlainSchema, schema: JsonObject, resource: JsonObject): void {
    const named = entriesOf(schema.properties);
    const patterned = entriesOf(schema.patternProperties);
    // ajv passes over this name in `properties`.
    for (const [name, source] of named) if (name === '__proto__') patterned.push(['^__proto__$', source]);
    const usable = patterned.filter(([pattern]) => this.#patterns.admit(pattern));
    if (!this.#hasRoom(named.length + usable.length)) return;
    if (named.length > 0) plain.properties = this.#placeEach(named, resource);
    if (usable.length > 0) plain.patternProperties = this.#placeEach(usable, resource);
    if (!this.#keep(usable.length === patterned.length)) return;
    for (const keyword of OTHER_PROPERTIES) {
      const source = schema[keyword];
      if (source === false) plain[keyword] = false;
      else if (source !== undefined && this.#hasRoom(1)) plain[keyword] = this.#place(source, resource);
    }
  }

  #copyCombinations(plain: PlainSchema, schema: JsonObject, resource: JsonObject): void {
    const { $ref, allOf, anyOf, dependentSchemas } = schema;
    if ($ref !== undefined) {
      const found = typeof $ref === 'string' ? this.#references.resolve($ref, resource) : undefined;
      if (this.#keep(found !== undefined) && found && this.#hasRoom(1)) {
        plain.$ref = this.#define(found.target, found.resource).$ref;
      }
    }
    if (this.#fits(allOf)) plain.allOf = allOf.map((source) => this.#place(source, resource));
    if (this.#fits(anyOf)) plain.anyOf = anyOf.map((source) => this.#define(source, resource));
    if (schema.if !== undefined && this.#hasRoom(1)) plain.if = this.#define(schema.if, resource);
    const dependents = entriesOf(dependentSchemas);
    if (this.#fits(dependents)) plain.dependentSchemas = this.#placeEach(dependents, resource);
  }

  #copySubschemas(plain: PlainSchema, schema: JsonObject, resource: JsonObject): void {
    for (const keyword of SUBSCHEMAS) {
      if (schema[keyword] !== undefined && this.#hasRoom(1))
        plain[keyword] = this.#place(schema[keyword], resource);
    }
    const { prefixItems } = schema;
    if (this.#fits(prefixItems))
      plain.prefixItems = prefixItems.map((source) => this.#place(source, resource));
    else if (prefixItems !== undefined) delete plain.items;
  }

  /** Returns an empty schema that is filled when its turn comes. */
  #place(source: unknown, resource: JsonObject): PlainSchema {
    const plain = {};
    this.#queue.push({ source, resource, plain });
    return plain;
  }

  #placeEach(entries: [string, unknown][], resource: JsonObject): Record<string, PlainSchema> {
    return Object.fromEntries(entries.map(([key, source]) => [key, this.#place(source, resource)]));
  }

  #define(source: unknown, resource: JsonObject): { $ref: string } {
    const name = this.#names.get(source) ?? (this.#names.size === 0 ? ROOT : `d${this.#names.size}`);
    if (!this.#names.has(source)) {
      this.#names.set(source, name);
      this.#definitions.set(name, this.#place(source, resource));
    }
    return { $ref: name };
  }

  #fits(list: unknown): list is unknown[] {
    return Array.isArray(list) && list.length > 0 && this.#hasRoom(list.length);
  }

  #hasRoom(subschemas: number): boolean {
    return subschemas === 0 || this.#keep(this.#queue.length + subschemas <= MOST_SUBSCHEMAS);
  }

  #keep(isUsable: boolean): boolean {
    if (!isUsable) this.#leftOut = true;
    return isUsable;
  }
}

function entriesOf(value: unknown): [string, unknown][] {
  return isJsonObject(value) ? Object.entries(value) : [];
}
