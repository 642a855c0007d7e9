import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { JsonObject } from '../../../shared/json.ts';
import { ArgumentChecker } from './argument-checker.ts';

const check = (schema: JsonObject, args: JsonObject) =>
  new ArgumentChecker().check('tool', () => schema, args);
const holding = (v: unknown, rest: JsonObject = {}) => ({ type: 'object', properties: { v }, ...rest });
const accepts = (schema: JsonObject, v: unknown) => check(schema, { v }).problems.length === 0;
const number = { type: 'number' };
const text = { type: 'string' };
const draft = (n: number) => ({ $schema: `http://json-schema.org/draft-0${n}/schema#` });

test('every problem is named by its place', () => {
  const schema = {
    type: 'object',
    required: ['title'],
    additionalProperties: false,
    properties: { title: text, 'a/b': { type: 'array', items: { type: 'integer', minimum: 1 } } },
  };
  expect(check(schema, { 'a/b': [1, 0], titel: 'x' }).problems).toEqual([
    { path: '/title', message: 'is required' },
    { path: '/titel', message: 'is not a known property' },
    { path: '/a~1b/1', message: 'must be >= 1' },
  ]);
});

test('good arguments come back as they are, with no defaults added', () => {
  const args = { extra: '5' };
  expect(check(holding({ ...number, default: 3 }), args).arguments).toBe(args);
  expect(args).toEqual({ extra: '5' });
});

test('a schema is read once for its key, and its $id reaches no other', () => {
  const checker = new ArgumentChecker();
  const $id = 'https://example.com/input';
  expect(checker.check('a', () => holding(number, { $id }), { v: true }).problems).toHaveLength(1);
  expect(checker.check('b', () => holding({ type: 'boolean' }, { $id }), { v: true }).problems).toEqual([]);
  expect(checker.check('c', () => holding({ $ref: $id }), { v: 1 }).problems).toEqual([]);
  expect(checker.check('a', () => expect.unreachable(), { v: true }).problems).toHaveLength(1);
});

test('names that JavaScript objects inherit are ordinary names', () => {
  const schema = JSON.parse(`{"required": ["constructor"], "additionalProperties": false,
    "properties": {"__proto__": {"type": "object"}, "constructor": {"type": "number"}, "toString": {"type": "number"}}}`);
  expect(check(schema, {}).problems).toEqual([{ path: '/constructor', message: 'is required' }]);
  const checked = check(schema, JSON.parse('{"__proto__": "{\\"admin\\":true}", "constructor": "1"}'));
  expect(checked.problems).toEqual([]);
  expect(JSON.stringify(checked.arguments)).toBe('{"__proto__":{"admin":true},"constructor":1}');
});

test.each<[string, JsonObject, unknown, unknown]>([
  ['draft 4 exclusive bounds', holding({ minimum: 0, exclusiveMinimum: true }, draft(4)), 1, 0],
  ['draft 4 inclusive bounds', holding({ maximum: 5, exclusiveMaximum: false }), 5, 6],
  ['draft 4 ids', holding({ $ref: '#n' }, { definitions: { n: { id: '#n', ...number } } }), 1, true],
  ['draft 7 tuples', holding({ items: [text, number], additionalItems: false }), ['a', 1], ['a', 1, 2]],
  [
    'two dependencies of one property',
    holding({ dependentRequired: { a: ['b'] }, dependentSchemas: { a: { required: ['c'] } } }),
    { a: 1, b: 1, c: 1 },
    { a: 1, c: 1 },
  ],
  ['draft 7 dependencies', holding({ dependencies: { a: ['b'] } }), { a: 1, b: 1 }, { a: 1 }],
  [
    'draft 7 $ref',
    holding({ $ref: '#/definitions/n', ...text }, { ...draft(7), definitions: { n: number } }),
    1,
    true,
  ],
  ['2020-12 $ref', holding({ $ref: '#/$defs/a%20b', minimum: 2 }, { $defs: { 'a b': number } }), 2, 1],
  ['2020-12 tuples', holding({ prefixItems: [text], items: number }), ['a', 1], ['a', true]],
  ['anchors', holding({ $ref: '#n' }, { $defs: { n: { $anchor: 'n', ...number } } }), 1, true],
  ['recursion by $id', holding({ $id: 'Tree', type: 'array', items: { $ref: 'Tree' } }), [[[]]], [[1]]],
  ['recursion to the root', holding({ $ref: '#' }), { v: {} }, { v: 1 }],
  [
    'unevaluated properties',
    holding({ allOf: [holding(text)], unevaluatedProperties: false }),
    { v: '' },
    { w: 1 },
  ],
  ['conditionals', holding({ if: number, else: text }), 1, true],
  [
    'properties that only an if names',
    holding({ type: 'object', if: holding(text), unevaluatedProperties: false }),
    { v: '' },
    1,
  ],
  ['not', holding({ not: { const: 'root' } }), 'web', 'root'],
  ["OpenAPI's nullable", holding({ ...text, enum: ['a'], nullable: true }), null, 'b'],
  [
    'overlapping oneOf',
    holding({
      oneOf: [
        { ...text, format: 'date' },
        { ...text, format: 'time' },
      ],
    }),
    '12:00',
    1,
  ],
  ['decimal steps', holding({ multipleOf: 0.01 }), 19.99, 19.995],
  [
    'unique objects',
    holding({ uniqueItems: true }),
    [{ a: 1 }, { a: 2 }],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
  ['patterns', holding({ pattern: '^(?<code>[A-Z]{2})\\u002d\\d+$' }), 'AB-12', 'AB-12\n'],
  ['an unknown draft', holding(number, { $schema: 'https://example.com/mine', $async: true }), 1, true],
  ['a misplaced required', holding({ ...number, required: true, minimum: '3' }), 1, true],
  ['an unknown type', holding({ type: 'any', maxLength: 1 }), 'a', 'ab'],
  ['a $ref to elsewhere', holding({ $ref: 'https://example.com/x.json', ...number }), 1, true],
  ['look-ahead', holding({ ...text, pattern: '^(?!x)' }), 'a', 1],
  ['a broken pattern under not', holding({ ...text, not: { pattern: '(' } }), 'a', 1],
  [
    'a broken name pattern',
    holding({ type: 'object', patternProperties: { '(?=x)': {} }, additionalProperties: false }),
    { x: 1 },
    1,
  ],
])('a schema with %s tells good from bad', (_name, schema, good, bad) => {
  expect([accepts(schema, good), accepts(schema, bad)]).toEqual([true, false]);
});

describe('JSON sent as a string', () => {
  const kind = (name: string, value: unknown) => ({ properties: { kind: { const: name }, value } });
  const tagged = { oneOf: [kind('label', text), kind('count', number)] };

  test.each<[unknown, unknown, unknown]>([
    [number, '1.50', 1.5],
    [number, ' -2e3 ', -2000],
    [{ type: 'integer' }, '0', 0],
    [{ type: ['boolean', 'null'] }, 'false', false],
    [{ enum: [1, 2] }, '2', 2],
    [{ type: 'array', items: number }, '["1", 2]', [1, 2]],
    [{ prefixItems: [text, number] }, ['1', '1'], ['1', 1]],
    [holding(holding(number)), '{"v": "{\\"v\\": \\"1\\"}", "w": "2"}', { v: { v: 1 }, w: '2' }],
    [
      { additionalProperties: number, patternProperties: { '^s': text } },
      { a: '1', s: '1' },
      { a: 1, s: '1' },
    ],
    [{ allOf: [{ $ref: '#/$defs/n' }] }, '3', 3],
    [{ anyOf: [{ $ref: '#/$defs/n' }, { type: 'null' }] }, '3', 3],
    [{ anyOf: [{ const: 'auto' }, number] }, '3', 3],
    [
      { items: tagged },
      [
        { kind: 'label', value: '1' },
        { kind: 'count', value: '1' },
      ],
      [
        { kind: 'label', value: '1' },
        { kind: 'count', value: 1 },
      ],
    ],
  ])('is converted for %j: %j', (schema, v, expected) => {
    const args = { v };
    const before = structuredClone(args);
    expect(check(holding(schema, { $defs: { n: number } }), args)).toEqual({
      arguments: { v: expected },
      problems: [],
      unchecked: false,
    });
    expect(args).toEqual(before);
  });

  test.each([text, { type: ['number', 'string'] }, { anyOf: [number, text] }, {}, { minimum: 1 }])(
    'stays a string for %j, while its neighbour is converted',
    (v) => {
      expect(check({ properties: { v, n: number } }, { v: '5', n: '5' }).arguments).toEqual({ v: '5', n: 5 });
    },
  );

  test.each([
    [number, '9007199254740993'],
    [number, '0.10000000000000000001'],
    [number, '1e999'],
    [number, '1e-999'],
    [number, '007'],
    [number, '0x10'],
    [number, ''],
    [number, 'true'],
    [{ type: 'integer' }, '1.5'],
    [{ type: ['number', 'null'] }, 'null'],
    [{ type: 'object' }, '[]'],
    [{ type: 'object' }, '{"id": 12345678901234567891}'],
  ])('is refused unchanged for %j: %j', (schema, v) => {
    const checked = check(holding(schema), { v });
    expect(checked.arguments).toEqual({ v });
    expect(checked.problems).toHaveLength(1);
  });

  test('cannot smuggle in deeper nesting than a request may have', () => {
    const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);
    const results = [199, 200, 100_000].map((levels) => accepts(holding({ type: 'array' }), nested(levels)));
    expect(results).toEqual([true, false, false]);
  });

  test('gives back any value exactly', async () => {
    const checker = new ArgumentChecker();
    const roundTrips = fc.property(fc.array(fc.jsonValue()), (list) => {
      const v = JSON.stringify(list);
      expect(JSON.stringify(checker.check('list', () => holding({ type: 'array' }), { v }).arguments.v)).toBe(
        v,
      );
    });
    await fc.assert(roundTrips, { seed: 6682 });
  });
});

describe('arguments are reported as unchecked', () => {
  const lookAhead = { pattern: '^(?!x)' };
  const wide = { properties: Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`p${n}`, text])) };
  const rows = holding({ items: { type: 'object', properties: { n: number } } });

  test('when a wrong type comes after more rows than the budget covers', () => {
    const after = (length: number) =>
      check(rows, { v: [...Array.from({ length }, () => ({ n: 1 })), { n: true }] });
    expect(after(120_000)).toMatchObject({ problems: [], unchecked: true });
    expect(after(100)).toMatchObject({ problems: [{ path: '/v/100/n' }], unchecked: false });
  });

  test('when the schema cannot be compiled, or never ends', () => {
    const tooDeep = Array.from({ length: 100_000 }).reduce<unknown>((inner) => [inner], 1);
    expect(check(holding({ enum: [tooDeep] }), { v: 1 })).toMatchObject({ problems: [], unchecked: true });
    expect(check({ $ref: '#' }, {})).toMatchObject({ problems: [], unchecked: true });
  });

  test.each<[string, unknown, unknown, unknown]>([
    ['a pattern that needs backtracking', lookAhead, 'a', 1],
    ['a malformed bound', { minimum: '3' }, 1, 'a'],
    ['a malformed subschema', { properties: { a: 'string' } }, { a: 1 }, { b: 1 }],
    ['an unknown type', { items: { type: 'int' } }, [1], []],
    ['a $ref to elsewhere', { items: { $ref: 'other.json' } }, [1], []],
    ['unevaluated items', { unevaluatedItems: false }, [1], []],
    ['more properties than are compiled', wide, { p1: 1 }, { other: 1 }],
    ['a name pattern that needs backtracking', { patternProperties: { '(?=x)': text } }, { x: 1 }, {}],
    ['a branch that was left out', { anyOf: [lookAhead, { const: 'b' }] }, 'a', 'b'],
    ['a nullable part that was left out', { $ref: 'other.json', nullable: true }, 'a', null],
    ['a not that had to go', { items: { not: lookAhead } }, ['a'], []],
    ['a converted value', { type: ['array', 'null'], items: lookAhead }, '["a"]', '[1]'],
  ])('for %s, only if they depend on it', (_name, schema, reaching, avoiding) => {
    const checker = new ArgumentChecker();
    const calls = [{ v: reaching }, { v: avoiding }, {}, { v: reaching }];
    expect(calls.map((args) => checker.check('tool', () => holding(schema), args))).toMatchObject(
      [true, false, false, true].map((unchecked) => ({ problems: [], unchecked })),
    );
  });

  test.each([
    { ...text, format: 'email', description: 'Who', default: 'b', examples: ['c'], 'x-order': 1 },
    { ...text, required: true, not: { const: 'b' } },
    { type: 'any', enum: null, required: [], properties: {}, additionalProperties: true },
    { oneOf: [text, { minLength: 1 }], nullable: true },
    true,
  ])('never for the ordinary schema %j', (schema) => {
    expect(check(holding(schema), { v: 'a' })).toMatchObject({ problems: [], unchecked: false });
  });
});

// Unguarded, each of these would outlast the test's time-out by years, or throw.
describe('a hostile schema', () => {
  const doubling = (keyword: string) => {
    const level = (n: number) => ({
      [keyword]: [{ $ref: `#/$defs/${n + 1}` }, { $ref: `#/$defs/${n + 1}` }],
    });
    const $defs = { ...Object.fromEntries(Array.from({ length: 60 }, (_, n) => [n, level(n)])), 60: number };
    return holding({ $ref: '#/$defs/0' }, { $defs });
  };

  test('cannot make a pattern backtrack', () => {
    expect(accepts(holding({ pattern: '^(a+)+$' }), `${'a'.repeat(50_000)}!`)).toBe(false);
    const names = holding({ patternProperties: { '^(a+)+$': {} }, additionalProperties: false });
    expect(accepts(names, { [`${'a'.repeat(100)}!`]: 1 })).toBe(false);
  });

  test.each<[string, JsonObject, unknown]>([
    ['doubles its work sixty times', doubling('allOf'), 1],
    ['doubles its branches sixty times', doubling('anyOf'), true],
    ['refers only to itself', { $ref: '#' }, 1],
    ['has a vast pattern', holding({ pattern: '[ab]{1000}'.repeat(90) }), 'a'.repeat(1_000_000)],
    ['has a slow pattern', holding({ pattern: '\\b(.*a){500}x' }), 'a'.repeat(10_000_000)],
    [
      'has 100,000 branches',
      holding({ anyOf: Array.from({ length: 100_000 }, (_, n) => ({ const: n })) }),
      99_999,
    ],
    [
      'wants 200,000 distinct objects',
      holding({ uniqueItems: true }),
      Array.from({ length: 200_000 }, (_, n) => ({ n })),
    ],
  ])('that %s does not block its tool', (_name, schema, v) => {
    expect(accepts(schema, v)).toBe(true);
  });

  test('that is too large to compile whole still has its top level checked', () => {
    const wide = { properties: Object.fromEntries(Array.from({ length: 50_000 }, (_, n) => [n, text])) };
    expect(check({ required: ['id'], properties: { wide, id: number } }, { id: true }).problems).toHaveLength(
      1,
    );
  });

  test('cannot make a long list of mistakes slow to report', () => {
    const schema = holding({ items: { $ref: '#/$defs/n' } }, { $defs: { n: number } });
    expect(check(schema, { v: Array(50_000).fill(true) }).problems).toEqual([
      { path: '/v/0', message: 'must be number' },
    ]);
  });

  test('made of keywords with any values leaves the sound part checked', async () => {
    const keyword = fc.constantFrom(
      ...`type enum const required pattern items prefixItems properties additionalProperties patternProperties $id
      anyOf oneOf allOf not if then else contains minContains dependencies nullable minimum multipleOf maxLength
      unevaluatedItems unevaluatedProperties propertyNames uniqueItems steps $schema $anchor`.split(/\s+/),
    );
    const { junk } = fc.letrec((tie) => ({
      junk: fc.dictionary(
        keyword,
        fc.oneof(
          { maxDepth: 2 },
          fc.jsonValue({ maxDepth: 1 }),
          tie('junk'),
          fc.array(tie('junk'), { maxLength: 2 }),
        ),
        { maxKeys: 4 },
      ),
    }));
    const survives = fc.property(junk, fc.jsonValue({ maxDepth: 2 }), (schema, v) => {
      expect(check(holding(schema, { required: ['id'] }), { v }).problems[0]?.path).toBe('/id');
    });
    await fc.assert(survives, { seed: 6682, numRuns: 300 });
  });
});
