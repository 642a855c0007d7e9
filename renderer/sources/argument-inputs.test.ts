import { expect, test } from 'vitest';
import { inputsOf, toArguments } from './argument-inputs.ts';

const text = { type: 'string' };
const nothing = { type: 'null' };
const $defs = { Name: text, Size: { enum: ['small', 'large'] } };

function fieldFor(schema: unknown, typed: string, required: string[] = []) {
  const inputs = inputsOf({ type: 'object', properties: { it: schema }, required, $defs });
  return [inputs[0]!.kind, toArguments(inputs, new Map([[inputs[0]!.key, typed]])).it];
}

test.each([
  text,
  { type: ['string', 'null'] },
  { anyOf: [text, nothing], default: null },
  { oneOf: [nothing, { ...text, format: 'date' }, { ...text, format: 'date-time' }] },
  { anyOf: [{ $ref: '#/$defs/Name' }, nothing] },
  { allOf: [{ $ref: '#/$defs/Name' }] },
  { anyOf: [{ ...text, enum: ['a'] }, text] },
])('%j takes plain text', (schema) => {
  expect(fieldFor(schema, '12 "pears"')).toEqual(['text', '12 "pears"']);
  expect(fieldFor(schema, '12')).toEqual(['text', '12']);
  expect(fieldFor(schema, '')).toEqual(['text', undefined]);
});

test.each([
  [{ anyOf: [text, { type: 'integer' }] }, '12', ['mixed', 12]],
  [{ anyOf: [text, { type: 'integer' }] }, 'true', ['mixed', 'true']],
  [{ anyOf: [text, { type: 'array' }] }, '["a"]', ['mixed', ['a']]],
  [{}, 'pears', ['mixed', 'pears']],
  [{ anyOf: [{ type: 'number' }, nothing] }, '1.5', ['number', 1.5]],
  [{ anyOf: [{ type: 'boolean' }, nothing] }, 'false', ['choice', false]],
  [{ anyOf: [{ $ref: '#/$defs/Size' }, nothing] }, '"large"', ['choice', 'large']],
  [{ anyOf: [{ type: 'array', items: text }, nothing] }, 'a\n\nb', ['lines', ['a', 'b']]],
])('%j reads %j', (schema, typed, expected) => {
  expect(fieldFor(schema, typed)).toEqual(expected);
});

test('a required argument that takes null is null while it is empty', () => {
  expect(fieldFor({ anyOf: [text, nothing] }, '', ['it'])).toEqual(['text', null]);
});

test('text that is not JSON is a fault of its field', () => {
  expect(() => fieldFor({ type: 'object' }, '{oops')).toThrow(
    expect.objectContaining({ detail: { field: 'arguments.it' } }),
  );
});

test('a schema that refers to itself gives a form that ends', () => {
  const self = { anyOf: Array.from({ length: 50 }, () => ({ $ref: '#/properties/loop' })) };
  const many = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`p${index}`, { $ref: '#' }]));
  const inputs = inputsOf({ type: 'object', properties: { ...many, loop: self } });
  expect(JSON.stringify(inputs).match(/"key"/g)!.length).toBeLessThan(400);
});
