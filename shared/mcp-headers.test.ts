import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeHeaderValue, encodeHeaderValue, routingHeaders } from './mcp-headers.ts';

test.each([
  ['us west\t1', 'us west\t1'],
  ['', '=?base64??='],
  [' padded ', '=?base64?IHBhZGRlZCA=?='],
  ['é\n', '=?base64?w6kK?='],
  ['\uFEFF', '=?base64?77u/?='],
  ['=?base64?YQ==?=', '=?base64?PT9iYXNlNjQ/WVE9PT89?='],
])('%j is sent as %j', (text, value) => {
  expect([encodeHeaderValue(text), decodeHeaderValue(value)]).toEqual([value, text]);
});

test('any text survives a real header', async () => {
  const survives = fc.property(fc.string({ unit: 'binary' }), (text) => {
    expect(decodeHeaderValue(new Headers({ name: encodeHeaderValue(text) }).get('name')!)).toBe(text);
  });
  await fc.assert(survives, { seed: 6682 });
});

test.each(['YQ', 'Y Q ', 'YQ!=', '/w=='])('the malformed encoding %j is refused', (base64) => {
  expect(decodeHeaderValue(`=?base64?${base64}?=`)).toBeUndefined();
});

test('the method decides which parameter is the name', () => {
  const nameFor = (method: string) => routingHeaders(method, { name: 'a', uri: 'b' })['mcp-name'];
  expect(['tools/call', 'resources/read', 'tools/list'].map(nameFor)).toEqual(['a', 'b', undefined]);
});
