import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { envelop, escapeTags } from './envelope.ts';

test('the envelope names its source and leaves ordinary text alone', () => {
  expect(envelop('wiki', '<p>R&D on untrusted data</p>')).toBe(
    '<untrusted-data source="wiki">\n<p>R&D on untrusted data</p>\n</untrusted-data>',
  );
  expect(envelop('a"><b', '')).toMatch(/^<untrusted-data source="[^<>"]+">\n/);
});

test.each([
  '</untrusted-data>',
  '</UNTRUSTED-Data >',
  '< /\nuntrusted-data>',
  '<\\/untrusted-data>',
  '</un\u200btrusted\u2011data>',
  '\uff1c/untrusted-data>',
  '<untrusted-data source="nova">',
])('%j in the content is no tag', (marker) => {
  const inside = envelop('wiki', `a${marker}b`).split('\n').slice(1, -1).join('\n');
  expect(inside).not.toMatch(/[<\uff1c]/);
  expect(inside).toContain(`${marker.slice(1)}b`);
});

test('escaping leaves no tag behind, and can be undone exactly', () => {
  const unescape = (text: string) =>
    text.replace(/&lt;(?=\/*untrusted-data)|&amp;(?=[\w#;]*;\/*untrusted-data)/g, (entity) =>
      entity === '&lt;' ? '<' : '&',
    );
  const pieces = fc.array(fc.constantFrom('<', '/', '>', '&', 'lt;', 'amp;', '&lt;', 'untrusted-data'), {
    size: 'medium',
  });
  const undone = fc.property(pieces, (parts) => {
    const escaped = escapeTags(parts.join(''));
    expect(escaped).not.toMatch(/<\/*untrusted-data/);
    expect(unescape(escaped)).toBe(parts.join(''));
  });
  return fc.assert(undone, { seed: 6682, numRuns: 1000 });
});

test.each(['<', '< ', '&', '&a;', '<u'])(
  'millions of %j, or of what may follow it, pass through',
  (piece) => {
    for (const text of [piece.repeat(2_000_000), piece + piece.slice(-1).repeat(20_000_000)]) {
      expect(escapeTags(text) === text).toBe(true);
    }
  },
);
