import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf } from './lines.ts';
import { outlineOf } from './messages.ts';

async function read(text: string, chunkBytes: number, maxBytes: number) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, at) =>
    bytes.subarray(at * chunkBytes, (at + 1) * chunkBytes),
  );
  return Array.fromAsync(linesOf(Readable.from(chunks), maxBytes), (lines) => ({
    text: lines.chunks.take().toString(),
    isCut: lines.isCut,
  }));
}

test('lines come whole, however their bytes arrive', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '😀'), size: 'medium' });
  const property = fc.asyncProperty(text, fc.integer({ min: 1, max: 40 }), async (start, chunkBytes) => {
    const pieces = (await read(`${start}\n`, chunkBytes, Infinity)).map((lines) => lines.text);
    expect([pieces.join(''), pieces.every((piece) => piece.endsWith('\n'))]).toEqual([`${start}\n`, true]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  ['{"jsonrpc":"2.0","id":7,"result":{"id":8,"text":"…"}}', { id: 7, isResponse: true }],
  ['{"result":{"method":"GET","text":"…","id":8},"jsonrpc":"2.0","id":"7"}\r', { id: 7, isResponse: true }],
  ['{"result":{"id":8,"text":"…","id":9}}', { id: undefined, isResponse: true }],
  ['{"method":"a","params":{"text":"…"},"id":7}', { id: 7, isResponse: false }],
])('an overlong %s still says whose it is, and the next line is read', async (message, outline) => {
  const [long, next] = await read(`${message.replace('…', 'x'.repeat(3000))}\nnext\n`, 64, 1000);
  expect([long!.isCut, outlineOf(long!.text), next]).toEqual([
    true,
    outline,
    { text: 'next\n', isCut: false },
  ]);
});
