import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { asInstant } from '../../shared/moments.ts';
import { choicesAt } from '../sources/argument-inputs.ts';
import { lineDiff } from './line-diff.ts';
import { asPricedList } from './values.ts';
import { shownSubject } from './wording.ts';

const linesOf = (before: string, after: string, kind: string) =>
  lineDiff(before, after)
    .flat()
    .flatMap((run) => (run.kind === kind ? run.lines : []));

test('a diff has the changed lines at their numbers, and takes no line end for a change', () => {
  expect(linesOf('a\r\nb\r\nc', 'a\nB\nc\n', 'added')).toEqual([
    { number: 2, stretches: [{ text: 'B', isChanged: false }] },
  ]);
  expect(lineDiff('a\r\n', 'a')).toEqual([]);
});

test('a change at the end of a long line is not lost behind the rest of it', () => {
  const start = 'word '.repeat(500);
  const [line] = linesOf(`${start}95`, `${start}950`, 'added');
  expect(line!.stretches.map(({ text }) => text).join('')).toMatch(/^ … (word ){8}950$/);
});

test('the removed and the added lines turn one text into the other', async () => {
  const lines = fc.array(fc.constantFrom('a', 'b c', '', '-', '\\'));
  await fc.assert(
    fc.property(lines, lines, (before, after) => {
      const [old, next] = [before, after].map((all) => all.map((line) => `${line}\n`).join('')) as [
        string,
        string,
      ];
      const without = (all: string[], kind: string) =>
        all.filter((_, at) => !linesOf(old, next, kind).some(({ number }) => number === at + 1));
      expect(without(before, 'removed')).toEqual(without(after, 'added'));
    }),
    { seed: 15 },
  );
});

test('a total is given only where every item has a clear price', () => {
  expect(asPricedList([{ unitPrice: '95', qty: 3 }, { price: 120 }, { amount: -5 }])?.total).toBe(400);
  for (const odd of [
    { note: 'free' },
    { price: 'ask' },
    { price: 5, quantity: null },
    { amount: 5, quantity: 2 },
    { rate: 0.2 },
    { price: 5, discountPercent: 10 },
    { price: 5, currency: 'EUR' },
  ])
    expect(asPricedList([{ price: 1 }, odd]), JSON.stringify(odd)).toBeUndefined();
});

test('only a real time with a zone is shown in the local one', () => {
  expect(asInstant('2030-03-04T09:00+01:00')?.toISOString()).toBe('2030-03-04T08:00:00.000Z');
  for (const text of ['2030-03-04T09:00:00', '2030-03-04', '2030-02-30T09:00:00Z', '2030-13-01T09:00:00Z'])
    expect(asInstant(text), text).toBeUndefined();
});

test('a path is shown from the project only if it is in it', () => {
  const shown = (subject: string) => shownSubject({ subject, project: '/work/acme' }, 'Move');
  expect(shown('/work/acme/a.txt → /work/acme-old/a.txt')).toBe('a.txt → /work/acme-old/a.txt');
  expect(shown('/work/acme/../bolt/a.txt')).toBe('/work/acme/../bolt/a.txt');
});

test('the choices of a value are found through references and lists, and only if it takes no other', () => {
  const line = {
    properties: { tax: { $ref: '#/$defs/tax' }, note: { anyOf: [{ const: 'none' }, { type: 'string' }] } },
  };
  const schema = {
    properties: { lines: { type: 'array', items: line } },
    $defs: { tax: { anyOf: [{ enum: ['full', 'reduced'] }, { type: 'null' }] } },
  };
  expect(['tax', 'note', 'other'].map((name) => choicesAt(schema, ['lines', '0', name]))).toEqual([
    ['full', 'reduced'],
    [],
    [],
  ]);
});
