import { isSpecType } from '@modelcontextprotocol/client';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readTools } from './tool-definitions.ts';

const read = (tool: object, mirrorsArguments = false) =>
  readTools([{ name: 'tool', ...tool }], mirrorsArguments);

test('a sound tool is taken as it is', async () => {
  const inputSchema = JSON.parse(
    '{"type":"object","properties":{"__proto__":{"type":"string"}},"required":["__proto__"],"x-own":1}',
  );
  const tool = {
    name: 'a.b: c',
    title: 'T',
    description: 'D',
    inputSchema,
    annotations: { readOnlyHint: true },
  };
  expect(JSON.stringify((await read(tool)).operations)).toBe(JSON.stringify([tool]));
});

test('a hint of the wrong type never makes a tool read-only', async () => {
  expect(
    (await read({ annotations: { readOnlyHint: 'false', title: 'Tidy' } })).operations[0]!.annotations,
  ).toEqual({
    title: 'Tidy',
  });
});

test('a second tool of the same name cannot replace the first', async () => {
  const { operations, withheld } = await readTools(
    [
      { name: 'a', description: 'first' },
      { name: 'a', description: 'second' },
    ],
    false,
  );
  expect(operations).toMatchObject([{ description: 'first' }]);
  expect(withheld).toEqual([{ name: 'a', reason: 'An earlier tool has the same name.' }]);
});

test('an invalid header mark withholds a tool only where headers are sent', async () => {
  const inputSchema = {
    type: 'object',
    properties: { region: { type: 'string', 'x-mcp-header': 'two words' } },
  };
  expect((await read({ inputSchema }, true)).withheld).toHaveLength(1);
  expect((await read({ inputSchema }, false)).operations).toHaveLength(1);
});

test('whatever a server lists, each tool is either withheld or fit for a strict client', async () => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const sometimes = (fields: Record<string, fc.Arbitrary<unknown>>) =>
    fc.oneof(any, fc.record(fields, { requiredKeys: [] }));
  const inputSchema = sometimes({
    type: fc.constantFrom('object', ['object', 'null'], 'string'),
    properties: any,
    required: any,
    $schema: any,
  });
  const annotations = sometimes({ title: any, readOnlyHint: any });
  const tool = sometimes({
    name: fc.string(),
    title: any,
    description: any,
    icons: any,
    _meta: any,
    inputSchema,
    annotations,
  });
  const property = fc.asyncProperty(fc.array(tool), async (tools) => {
    const { operations, withheld } = await readTools(tools, true);
    expect(operations.length + withheld.length).toBe(tools.length);
    expect(operations.filter((operation) => !isSpecType.Tool(operation))).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
