import { posix, win32 } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { meetsConditions } from './conditions.ts';

const under = (value: string, path: unknown) =>
  meetsConditions([{ argument: 'path', test: 'under', value }], { path });

test.each([
  ['/srv/site', '/srv/site'],
  ['/srv/site', '/srv/site/'],
  ['/srv/site/', '/srv/site/Q3 report (final).txt'],
  ['/srv/site', '/srv//site/./.config/über/[id].tsx'],
  ['/srv/R&D', '/srv/R&D/plan.md'],
  ['/', '/etc/hosts'],
  ['/srv/site', ['/srv/site/a', '/srv/site/b']],
  ['C:\\Work', 'c:/work/Notes.txt'],
  ['C:\\', 'C:\\Work'],
  ['\\\\files\\share', '\\\\FILES\\share\\plan.docx'],
])('%s holds %j', (folder, path) => {
  expect(under(folder, path)).toBe(true);
});

test.each([
  '/srv/site-backup/a',
  '/srv/Site/a',
  '/srv',
  'srv/site/a',
  '//srv/site/a',
  ' /srv/site/a',
  'file:///srv/site/a',
  '',
  '/srv/site/../keys',
  '/srv/site/link/../a',
  '/srv/site/..',
  '/srv/site/..;/keys',
  '/srv/site/..\\keys',
  '/srv/site/%2e%2e/keys',
  '/srv/site/%252e%252e/keys',
  '/srv/site/\uff0e\uff0e/keys',
  '/srv/site/a\uff0fb',
  '/srv/site/.\u200b./keys',
  '/srv/site/a\0',
  '/srv/site/a\n/etc/hosts',
  '/srv/site/a /etc/hosts',
  '/srv/site/a,/etc/hosts',
  '/srv/site/a:/etc/hosts',
  '/srv/site/.*/keys',
  '/srv/site/.[.]/keys',
  '/srv/site/$(id)',
])('/srv/site does not hold %j', (path) => {
  expect(under('/srv/site', path)).toBe(false);
});

test('only a path, or a list of paths that all lie there, is under a folder', () => {
  const inside = '/srv/site/a';
  const others = [[inside, '/etc/hosts'], [[inside]], [], 7, null, undefined, { path: inside }];
  expect(others.filter((path) => under('/srv/site', path))).toEqual([]);
});

test.each([
  'D:\\Work\\a',
  'C:Work\\a',
  '\\Work\\a',
  'C:\\Workshop',
  'C:\\Wor\u212a\\a',
  'C:\\Work\\..\\keys',
  'C:\\Work\\.. \\keys',
  'C:\\Work\\a.txt:stream',
  'C:\\Work\\%APPDATA%',
  'C:\\Work\\NUL',
  '\\\\?\\C:\\Work\\a',
])('C:\\Work does not hold %j', (path) => {
  expect(under('C:\\Work', path)).toBe(false);
});

test.each([
  ['/srv/site', posix],
  ['C:\\Work', win32],
])('whatever %s holds still lies there once the system resolves it', async (folder, system) => {
  const pieces = fc.array(fc.constantFrom('/', '/', '\\', '.', '..', 'a', 'b', ' ', 'C:', '%2e'), {
    maxLength: 8,
  });
  let held = 0;
  const staysInside = fc.property(pieces, (rest) => {
    const path = folder + rest.join('');
    if (!under(folder, path)) return true;
    held++;
    return `${system.resolve(path)}${system.sep}`.startsWith(folder + system.sep);
  });
  await fc.assert(staysInside, { seed: 6682, numRuns: 3000 });
  expect(held).toBeGreaterThan(100);
});

test('equals compares whole values, key order aside, and never across types', () => {
  const equals = (value: unknown, a: unknown) =>
    meetsConditions([{ argument: 'a', test: 'equals', value }], { a });
  expect(equals({ x: 1, y: [2] }, { y: [2], x: 1 })).toBe(true);
  expect(equals(null, null)).toBe(true);
  expect([
    equals(1, '1'),
    equals('main', 'Main'),
    equals('main', ['main']),
    equals([1, 2], [2, 1]),
  ]).not.toContain(true);
  expect([equals(null, undefined), equals(undefined, undefined)]).not.toContain(true);
  expect(equals({}, JSON.parse('{"__proto__":{"admin":true}}'))).toBe(false);
});

test('below takes only a smaller number', () => {
  const below = (amount: unknown) =>
    meetsConditions([{ argument: '/body/amount', test: 'below', value: 100 }], { body: { amount } });
  expect([99.99, 0].map(below)).toEqual([true, true]);
  expect([100, '5', null, undefined, [5], true, -Infinity].map(below)).not.toContain(true);
});

test('a pointer sees only what was sent, and every condition must hold', () => {
  const below = (argument: string) => ({ argument, test: 'below', value: 100 }) as const;
  expect(meetsConditions([below('/list/length')], { list: [] })).toBe(false);
  expect(meetsConditions([below('/body/amount')], { '/body/amount': 1, body: { amount: 500 } })).toBe(false);
  expect(meetsConditions([below('/a~1b/0'), below('constructor')], { 'a/b': [1], constructor: 2 })).toBe(
    true,
  );
  expect(meetsConditions([below('a'), below('b')], { a: 1, b: 100 })).toBe(false);
  expect(meetsConditions([], {})).toBe(true);
});
