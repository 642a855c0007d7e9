import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { holdsHidden, revealed, splitHidden } from './hidden-characters.ts';

test.each([
  ['invoice\u202Efdp.exe', 'invoice[U+202E]fdp.exe'],
  ['a\u2066b\u2069', 'a[U+2066]b[U+2069]'],
  ['pay\u200B\u00ADpal', 'pay[U+200B U+00AD]pal'],
  ['two\u00A0words\u3164', 'two[U+00A0]words[U+3164]'],
  ['name\nApproved', 'name[U+000A]Approved'],
  ['half\uD83D', 'half[U+D83D]'],
  ['hi\u{E0072}\u{E006D}\u{E0020}\u{E002F}', 'hi[4 hidden characters]'],
  ['❤\uFE0F\uFE0F', '❤\uFE0F[U+FE0F]'],
])('names what cannot be seen in %j', (text, shown) => {
  expect(revealed(text)).toBe(shown);
});

test.each(['Grüße, 世界', 'שלום', '❤️ 👩🏽‍💻 🏳️‍🌈', 'one\r\n\ttwo\n'])('leaves %j alone', (text) => {
  expect(splitHidden(text, 'block')).toEqual([{ text }]);
});

test('loses no character, and leaves no direction control in the visible text', async () => {
  const unit = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 2 }),
    fc.constantFrom('\u202E', '\u200F', '\r', '👩'),
  );
  await fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const pieces = splitHidden(text, 'block');
      expect(pieces.map((piece) => ('text' in piece ? piece.text : piece.hidden)).join('')).toBe(text);
      expect(pieces.map((piece) => ('text' in piece ? piece.text : '')).join('')).not.toMatch(
        /\p{Bidi_Control}/u,
      );
    }),
    { seed: 1 },
  );
});

test('finds hidden characters in keys and at any depth', () => {
  expect(holdsHidden({ list: [{ 'a\u200B': 1 }] })).toBe(true);
  expect(holdsHidden({ list: [`${'x'.repeat(200_000)}\u202E`] })).toBe(true);
  expect(holdsHidden({ list: ['two\nlines', null, 3] })).toBe(false);
});
