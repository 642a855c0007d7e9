import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isJsonObject, type JsonObject } from '../../../../shared/json.ts';
import { ArgumentChecker } from '../argument-checker.ts';
import { argumentNamesOf } from '../argument-names.ts';
import { checkUnderOriginalNames } from '../original-arguments.ts';
import { declaredSchema, outlinedSchema } from './declared-schema.ts';
import { Effort } from './effort.ts';
import { listedSchema, OPEN_SCHEMA } from './listed-schema.ts';

const text = { type: 'string' };
const number = { type: 'number' };
const object = (properties: object, rest: object = {}) => ({ type: 'object', properties, ...rest });
const listedAs = (v: unknown, rest = {}) => (listedSchema(object({ v }, rest)) as any).properties.v;
const sentFor = (schema: JsonObject, args: JsonObject) =>
  checkUnderOriginalNames(argumentNamesOf(schema), args, (named) =>
    new ArgumentChecker().check('tool', () => schema, named),
  );

const ajv = new Ajv2020({ strict: false, validateFormats: false, ownProperties: true });

function subschemasOf(schema: any): any[] {
  const { properties = {}, patternProperties = {}, $defs = {}, additionalProperties: others } = schema;
  const inner = [properties, patternProperties, $defs].flatMap((named) => Object.values(named));
  const listed = [schema.allOf, schema.anyOf, schema.prefixItems, schema.items].flatMap((each) => each ?? []);
  return [schema, ...[...inner, ...listed, ...(isJsonObject(others) ? [others] : [])].flatMap(subschemasOf)];
}

function faultsOf(root: any): string[] {
  const loops = (schema: any, open: string[]): boolean =>
    subschemasOf({ ...schema, $defs: {} }).some(
      ({ $ref }) => $ref && (open.includes($ref) || loops(root.$defs[$ref.slice(8)], [...open, $ref])),
    );
  const faults = subschemasOf(root).flatMap((schema) => {
    const names = Object.keys(schema.properties ?? {});
    return [
      !isJsonObject(schema) && 'a boolean schema',
      Array.isArray(schema.type) && 'a list of types',
      schema.type === 'array' && !schema.items && 'no items',
      schema.properties && (schema.type ?? 'object') !== 'object' && 'properties of what is no object',
      names.some((name) => !/^[\w.-]{1,64}$/.test(name) || name === '__proto__') && 'an illegal name',
      schema.required?.some((name: string) => !names.includes(name)) && 'an undeclared required name',
    ];
  });
  return [
    !ajv.validateSchema(root) && ajv.errorsText(),
    (root.type !== 'object' || !root.properties) && 'no properties',
    ['anyOf', 'oneOf', 'allOf', 'not', 'enum', 'if', '$ref'].find((keyword) => keyword in root),
    loops(root, []) && 'a loop',
    ...faults,
  ].filter((fault) => typeof fault === 'string');
}

test('a schema that every provider takes is listed as it is', () => {
  const schema = object(
    {
      to: { type: 'string', description: 'Whom to bill', pattern: '^[a-z]+$', format: 'email' },
      lines: { type: 'array', items: { $ref: '#/$defs/line' }, minItems: 1 },
      level: { type: 'integer', enum: [1, 2], default: 1 },
      note: { anyOf: [text, { type: 'null' }], default: null },
      extra: { type: 'object' },
    },
    { required: ['to'], additionalProperties: false, $defs: { line: object({ amount: number }) } },
  );
  expect(listedSchema(schema)).toEqual(schema);
});

test.each<[string, unknown, unknown]>([
  ['boolean bounds', { ...number, minimum: 0, exclusiveMinimum: true }, { ...number, exclusiveMinimum: 0 }],
  [
    'a tuple',
    { type: 'array', items: [text], additionalItems: false },
    { type: 'array', prefixItems: [text], items: {}, maxItems: 1 },
  ],
  ['a list without items', { type: 'array' }, { type: 'array', items: {} }],
  ['nullable', { ...text, nullable: true }, { anyOf: [text, { type: 'null' }] }],
  ['an id', { ...text, id: 'name', $schema: 'http://json-schema.org/draft-04/schema#' }, text],
  ['required: true', object({ a: { ...text, required: true } }), object({ a: text }, { required: ['a'] })],
  ['an undeclared name', object({}, { required: ['a', 'a', 1] }), object({ a: {} }, { required: ['a'] })],
  ["Python's types", { type: 'int' }, { type: 'integer' }],
  ['an unknown type', { type: 'file', description: 'A file' }, { description: 'A file' }],
  ['an enum without a type', { enum: ['a'] }, { ...text, enum: ['a'] }],
  ['a broken pattern', { ...text, pattern: '[' }, text],
  ['a pattern of one engine', { ...text, pattern: '^(?!\\.)\\p{L}+$' }, text],
  ['keywords of the wrong type', { ...text, maxLength: '5', examples: 'a', properties: { a: text } }, text],
  ['a dangling reference', { $ref: '#/components/schemas/Gone', description: 'x' }, { description: 'x' }],
  ["zod's optional", { anyOf: [{ not: {} }, text] }, { anyOf: [text] }],
])('%s is mended', (_name, given, listed) => {
  expect(listedAs(given)).toEqual(listed);
});

test('a loop is cut, and the aliases still count at every depth', () => {
  const node = object({ '@id': text, children: { type: 'array', items: { $ref: '#/definitions/Node' } } });
  const schema = object({ tree: { $ref: '#/definitions/Node' } }, { definitions: { Node: node } });
  const inner = { type: 'object', description: 'Has the same form as the Node around it.' };
  expect(listedSchema(schema).$defs).toEqual({
    Node: object({ id: text, children: { type: 'array', items: inner } }),
  });
  expect(sentFor(schema, { tree: { children: [{ children: [{ id: 'a' }] }] } }).arguments).toEqual({
    tree: { children: [{ children: [{ '@id': 'a' }] }] },
  });
});

test('choices and conditions at the root become plain properties, and the choice is put in words', () => {
  const schema = {
    allOf: [{ $ref: '#/$defs/common' }],
    oneOf: [
      object({ by: { const: 'id' }, value: number }, { required: ['by', 'value'] }),
      object({ by: { const: 'name' }, value: text, $exact: text }, { required: ['by', '$exact'] }),
    ],
    if: { required: ['value'] },
    else: object({ reason: text }, { required: ['reason'] }),
    not: { required: ['never'] },
    $defs: { common: object({ account: text }, { required: ['account'] }) },
  };
  expect(listedSchema(schema)).toEqual({
    ...object({
      account: text,
      by: { ...text, enum: ['id', 'name'] },
      value: { anyOf: [number, text] },
      exact: text,
      reason: text,
    }),
    required: ['account', 'by'],
    description: 'Give one of these: by "id" and value; or by "name" and exact.',
  });
});

test('aliases are readable and distinct, and say what they stand for where that is not plain', () => {
  const names = ['page[size]', 'page_size', '$top', 'Sent<', 'Sent>=', 'größe', '名前', '', '__proto__'];
  const schema = object(Object.fromEntries(names.map((name) => [name, {}])));
  expect(listedSchema(schema).properties).toEqual({
    page_size_2: { description: 'Stands for "page[size]".' },
    page_size: {},
    top: {},
    Sent_lt: {},
    Sent_gte: {},
    gro_e: { description: 'Stands for "größe".' },
    argument: { description: 'Stands for "名前".' },
    argument_2: { description: 'Stands for "".' },
    proto: {},
  });
});

test('the path to an argument may have aliases, but not in a free-form object', () => {
  const item = object({ '@id': text });
  const names = argumentNamesOf(object({ 'line items': { type: 'array', items: item }, labels: {} }));
  expect(names.originalKeys('/line_items/0/id')).toEqual(['line items', '0', '@id']);
  expect(names.originalKeys('/labels/id')).toEqual(['labels', 'id']);
});

test('an alias counts inside JSON text, and not in a free-form object', () => {
  const schema = object({ query: object({ $top: number }), labels: { type: 'object' } });
  expect(sentFor(schema, { query: '{"top":"5"}', labels: '{"top":"a"}' })).toEqual({
    arguments: { query: { $top: 5 }, labels: { top: 'a' } },
    problems: [],
    unchecked: false,
  });
});

test('a model that sends only declared arguments gets one type for each, and JSON text for the rest', () => {
  const listed = listedSchema(
    object(
      {
        level: { type: ['integer', 'null'], enum: [1, 2, null], description: 'How loud.' },
        owner: { allOf: [{ $ref: '#/$defs/person' }], description: 'Whose.' },
        labels: { type: 'object', additionalProperties: text },
      },
      { required: ['owner'], $defs: { person: object({ name: { ...text, format: 'uri' } }) } },
    ),
  );
  const labels = { ...text, description: 'A JSON object, as text.' };
  expect(outlinedSchema(listed)).toEqual(
    object({ level: { type: 'integer' }, owner: object({ name: text }), labels }, { required: ['owner'] }),
  );
  expect(declaredSchema(listed).properties).toEqual({
    level: { type: 'integer', description: 'How loud. One of [1,2].' },
    owner: object({ name: text }, { description: 'Whose.' }),
    labels,
  });
});

test.each(['allOf', 'anyOf'])('references that double at each step of %s stay small', (keyword) => {
  const level = (at: number) => ({ $ref: `#/$defs/d${at}` });
  const $defs = Object.fromEntries(
    Array.from({ length: 300 }, (_, at) => [
      `d${at}`,
      object({ $a: level(at + 1), b: level(at + 1) }, { [keyword]: [level(at + 1), level(at + 2)] }),
    ]),
  );
  const listed = listedSchema({ ...level(0), $defs });
  for (const schema of [listed, declaredSchema(listed), outlinedSchema(listed)]) {
    expect(Object.keys(schema.properties as object)).toEqual(['a', 'b']);
    expect(JSON.stringify(schema).length).toBeLessThan(1_000_000);
  }
});

const many = (count: number, value: unknown) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`p${at}`, value]));

test.each([
  ['text', { description: 'x'.repeat(200_000) }],
  ['list of values', { enum: Array.from({ length: 20_000 }, (_, at) => `value ${at}`) }],
  ['set of unknown keywords', many(20_000, 1)],
])('a long %s is not gone through again for each reference to it', (_kind, part) => {
  const repeated = (use: object) =>
    object(many(1000, { ...use, $ref: '#/$defs/a' }), { $defs: { a: object({ part }) } });
  expect(listedSchema(repeated({ type: 'object', if: {} }))).toBe(OPEN_SCHEMA);
  expect(JSON.stringify(declaredSchema(listedSchema(repeated({})))).length).toBeLessThan(100_000);
});

test('a schema costs the same whether or not it has been listed before', () => {
  const schema = object(many(100, text));
  const leftOf = (steps: number) => {
    const effort = new Effort(steps);
    return [listedSchema(schema, effort) !== OPEN_SCHEMA, effort.left];
  };
  const [tooFew, enough] = [leftOf(500), leftOf(5000)];
  expect([tooFew[0], enough[0]]).toEqual([false, true]);
  expect([leftOf(500), leftOf(5000)]).toEqual([tooFew, enough]);
});

const name = fc.oneof(
  fc.constantFrom('a', '$a', '@a', 'a_2', 'a[b]', 'a_b', '__proto__', 'proto', 'constructor', 'properties'),
  fc.constantFrom('', '名', 'x'.repeat(70), `${'x'.repeat(70)}y`, 'x'.repeat(64)),
  fc.string({ unit: 'binary', maxLength: 4 }),
);
const byName = <Value>(value: fc.Arbitrary<Value>) =>
  fc.array(fc.tuple(name, value), { maxLength: 4 }).map((entries) => Object.fromEntries(entries));

const { anySchema } = fc.letrec<{ anySchema: unknown }>((tie) => {
  const junk = fc.jsonValue({ maxDepth: 1 });
  const one = tie('anySchema');
  const some = fc.array(one, { maxLength: 3 });
  const type = fc.constantFrom('string', 'integer', 'object', 'array', 'null', 'any', 'dict', 'Boolean');
  const keywords: [string[], fc.Arbitrary<unknown>][] = [
    [['type'], fc.oneof(type, fc.array(type, { maxLength: 3 }))],
    [['properties', 'patternProperties', 'dependencies'], byName(one)],
    [['properties'], byName(one)],
    [['definitions', '$defs'], fc.record({ a: one, 'b c': one })],
    [['allOf', 'anyOf', 'oneOf', 'items', 'prefixItems'], some],
    [['items', 'additionalItems', 'additionalProperties', 'not', 'if', 'then', 'else'], one],
    [['required', 'enum'], fc.array(name, { maxLength: 3 })],
    [
      ['$ref'],
      fc.constantFrom('#', '#/definitions/a', '#/$defs/a', '#/$defs/b%20c', '#/properties/a', 'x.json'),
    ],
    [['required', 'nullable', 'exclusiveMinimum', 'uniqueItems'], fc.boolean()],
    [['minimum', 'maxLength', 'multipleOf', 'minItems'], fc.integer({ min: -1, max: 3 })],
    [['pattern', '$schema', '$id', 'id', 'description', 'const', 'default', 'examples', 'format'], junk],
  ];
  const entry = fc.oneof(
    ...keywords.map(([keys, value]) =>
      fc.tuple(
        fc.constantFrom(...keys),
        fc.oneof({ arbitrary: value, weight: 9 }, { arbitrary: junk, weight: 1 }),
      ),
    ),
  );
  const node = fc.array(entry, { maxLength: 6, size: 'max' }).map((entries) => Object.fromEntries(entries));
  return { anySchema: fc.oneof({ maxDepth: 4 }, fc.constantFrom(true, false, {}, text), node, node, node) };
});

test('any schema is listed as one that is valid and has legal names', async () => {
  await fc.assert(
    fc.property(anySchema.filter(isJsonObject), (schema) => {
      const before = JSON.stringify(schema);
      const listed = listedSchema(schema);
      const declared = [declaredSchema(listed), outlinedSchema(listed)];
      expect([listed, ...declared].flatMap(faultsOf)).toEqual([]);
      expect(declared.flatMap(subschemasOf).filter(({ type, anyOf }) => !type && !anyOf)).toEqual([]);
      expect(() => ajv.compile(listed)).not.toThrow();
      expect(JSON.stringify(schema)).toBe(before);
    }),
    { seed: 16, numRuns: 500 },
  );
});

/** Each leaf allows just one value, which no other leaf has, so it shows where a listed name leads. */
type Tree = { leaf: true } | { list: Tree } | { members: Record<string, Tree>; form: number };
const { tree, branch } = fc.letrec<{ tree: Tree; branch: Tree }>((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    fc.constant({ leaf: true }),
    fc.record({ list: tie('tree') }),
    tie('branch'),
  ),
  branch: fc.record({ members: byName(tie('tree')), form: fc.nat(5) }),
}));

function build(node: Tree, definitions: unknown[]): { schema: any; value: any } {
  if ('leaf' in node) {
    const value = definitions.push(true);
    return { schema: { type: 'integer', const: value }, value };
  }
  if ('list' in node) {
    const { schema, value } = build(node.list, definitions);
    return { schema: { type: 'array', items: schema }, value: [value] };
  }
  const built = Object.entries(node.members).map(([key, each]) => [key, build(each, definitions)] as const);
  const schemaOf = (members: typeof built) =>
    object(Object.fromEntries(members.map(([key, { schema }]) => [key, schema])), {
      required: members.map(([key]) => key),
    });
  const halves = [schemaOf(built.slice(0, 1)), schemaOf(built.slice(1))];
  const forms = [
    schemaOf(built),
    { ...schemaOf(built), nullable: true },
    { allOf: halves },
    { oneOf: halves },
    { type: 'object', if: halves[0], else: halves[1], dependencies: { a: halves[0] } },
    { $ref: `#/definitions/${definitions.push(schemaOf(built)) - 1}` },
  ];
  const value = Object.fromEntries(built.map(([key, each]) => [key, each.value]));
  return { schema: forms[node.form], value };
}

/** What a model would send that has seen nothing but the listed schema. */
function filledIn(schema: any, root: any): any {
  if (schema.$ref) return filledIn(root.$defs[schema.$ref.slice(8)], root);
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'array') return [filledIn(schema.items, root)];
  const parts = [...(schema.allOf ?? []), ...(schema.anyOf ?? [])].map((part) => filledIn(part, root));
  const members = Object.entries(schema.properties ?? {}).map(([key, each]) => [key, filledIn(each, root)]);
  return Object.assign(Object.fromEntries(members), ...parts);
}

test('arguments under the listed names and under the old ones reach the source alike', async () => {
  await fc.assert(
    fc.property(branch, tree, (root, unused) => {
      const definitions: unknown[] = [];
      const built = build(root, definitions);
      definitions.push(build(unused, definitions).schema);
      const schema = { ...built.schema, definitions: Object.fromEntries(definitions.entries()) };
      const listed = listedSchema(schema);
      const given = filledIn(listed, listed);
      expect(faultsOf(listed)).toEqual([]);
      expect(ajv.validate(listed, given)).toBe(true);
      for (const args of [given, built.value]) {
        const { arguments: sent, problems } = sentFor(schema, args);
        expect(problems).toEqual([]);
        expect(inOrder(sent)).toEqual(inOrder(built.value));
      }
    }),
    { seed: 16, numRuns: 200 },
  );
});

/** As entries, since `toEqual` treats `__proto__` and `constructor` in ways of its own. */
function inOrder(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1));
  return entries.map(([key, member]) => [key, inOrder(member)]);
}
