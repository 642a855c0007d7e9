import { isJSONRPCErrorResponse, isJSONRPCResultResponse } from '@modelcontextprotocol/server';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ruleOutResponsesQuickly } from './quick-sorting.ts';

const messages = fc.oneof(
  fc.jsonValue(),
  fc.record(
    {
      jsonrpc: fc.constant('2.0'),
      id: fc.constantFrom(1, 'one', null),
      method: fc.constant('ping'),
      result: fc.constantFrom({}, { content: [] }, null),
      error: fc.constantFrom({ code: -1, message: 'No' }, {}),
    },
    { requiredKeys: ['jsonrpc'] },
  ),
);

test('the SDK takes the same messages for responses as it did before', async () => {
  const samples = await fc.sample(messages, { seed: 1, numRuns: 2000 });
  const sorted = () => samples.map((it) => [isJSONRPCResultResponse(it), isJSONRPCErrorResponse(it)]);
  const before = sorted();
  ruleOutResponsesQuickly();
  expect(sorted()).toEqual(before);
  expect(new Set(before.map(String))).toEqual(new Set(['true,false', 'false,true', 'false,false']));
});

test('the SDK no longer reads a request to find that it is no response', () => {
  ruleOutResponsesQuickly();
  let reads = 0;
  const request = { id: 1, method: 'ping' };
  Object.defineProperty(request, 'jsonrpc', { enumerable: true, get: () => (reads++, '2.0') });
  expect([isJSONRPCResultResponse(request), isJSONRPCErrorResponse(request), reads]).toEqual([
    false,
    false,
    0,
  ]);
});
