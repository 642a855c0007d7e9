import { posix, win32 } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Condition } from '../../../shared/contract/rules.ts';
import { applies } from './conditions.ts';
import { RuledCall } from './ruled-call.ts';

const remote = (args: Record<string, unknown>, inputSchema = {}, tool = 'execute') =>
  new RuledCall({
    tool,
    arguments: args,
    inputSchema: () => inputSchema,
    project: '/srv/site',
    isLocal: false,
    home: '/home/me',
  });
const meetsConditions = (conditions: Condition[], args: Record<string, unknown>) =>
  applies({ effect: 'allow', conditions, except: [] }, remote(args)) === 'yes';
const finding = (condition: object, args: Record<string, unknown>, effect: 'allow' | 'deny' = 'allow') =>
  applies({ effect, conditions: [{ argument: '*', ...condition } as Condition], except: [] }, remote(args));

const under = (value: string, path: unknown) =>
  meetsConditions([{ argument: 'path', test: 'under', value }], { path });

test.each([
  ['/srv/site', '/srv/site'],
  ['/srv/site', '/srv/site/'],
  ['/srv/site/', '/srv/site/Q3 report (final).txt'],
  ['/srv/site', '/srv//site/./.config/über/[id].tsx'],
  ['/srv/site', '/srv/site/Q&A.md'],
  ['/srv/site', '/srv/site/50% off/What now?.md'],
  ['/srv/site', '/srv/site/[...slug]/$id.tsx'],
  ['/srv/site', '/srv/site/Tom & Jerry: v1..2.md'],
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

test('below takes only a smaller number, also as text', () => {
  const below = (amount: unknown) =>
    meetsConditions([{ argument: '/body/amount', test: 'below', value: 100 }], { body: { amount } });
  expect([99.99, 0, '5', '99.5'].map(below)).not.toContain(false);
  expect(
    [100, '100', '1,000', '1e3', '0x10', '', null, undefined, [5], true, -Infinity].map(below),
  ).not.toContain(true);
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

test.for([
  [
    [
      { qty: 2, price: 40 },
      { qty: '1', price: 19.5 },
    ],
    'yes',
  ],
  [[{ qty: 2, price: 50 }], 'no'],
  [
    [
      { qty: 100, price: 50 },
      { qty: -100, price: 50 },
    ],
    'doubt',
  ],
  [[{ qty: 1 }], 'doubt'],
  ['none', 'doubt'],
])('the total of %j below 100: %s', ([items, expected]) => {
  expect(
    finding({ argument: 'items', test: 'totalBelow', fields: ['qty', 'price'], value: 100 }, { items }),
  ).toBe(expected);
});

test('oneOf takes a listed value, or a list of them', () => {
  const listed = (to: unknown, effect?: 'deny') =>
    finding({ argument: 'to', test: 'oneOf', value: ['a', 7] }, { to }, effect);
  expect([listed('a'), listed([7, 'a']), listed('b'), listed(['a', 'b']), listed('7')]).toEqual([
    'yes',
    'yes',
    'no',
    'no',
    'doubt',
  ]);
  expect(listed(['b', 'a'], 'deny')).toBe('yes');
});

test.for([
  ['http://localhost:3000/a?next=http://b.example', 'yes'],
  ['https://LOCALHOST./', 'yes'],
  ['http://localhost.evil.example/', 'no'],
  ['http://localhost@evil.example/', 'no'],
  ['http://evil.example/localhost', 'no'],
  ['http://evil.example@localhost/', 'doubt'],
  ['http://localhost\\@evil.example/', 'doubt'],
  ['javascript://localhost/%0aalert(1)', 'doubt'],
  ['file://localhost/etc/passwd', 'doubt'],
  ['localhost', 'doubt'],
])('%s is on localhost: %s', ([url, expected]) => {
  expect(finding({ test: 'host', value: 'localhost' }, { url })).toBe(expected);
});

test('a host may name a port, or all that lies below it', () => {
  const on = (value: string, url: string) => finding({ test: 'host', value }, { url });
  expect([on('localhost:80', 'http://localhost/'), on('localhost:80', 'http://localhost:81/')]).toEqual([
    'yes',
    'no',
  ]);
  expect([
    on('*.acme.example', 'https://a.acme.example'),
    on('*.acme.example', 'https://notacme.example'),
  ]).toEqual(['yes', 'no']);
  expect([on('bücher.example', 'https://xn--bcher-kva.example/'), on('[::1]', 'http://[::1]:80/')]).toEqual([
    'yes',
    'yes',
  ]);
});

test.for([
  [{ to: 'ann@acme.example' }, 'yes'],
  [{ to: ['Ann <Ann@ACME.example>'], body: 'Ask bo@other.example.' }, 'yes'],
  [{ to: 'bo@other.example, ann@acme.example' }, 'no'],
  [{ to: 'ann@acme.example', cc: 'bo@other.example' }, 'no'],
  [{ to: 'ann@acme.example', bcc: 'root@localhost' }, 'no'],
  [{ to: 'bo@other.example ann@acme.example' }, 'doubt'],
  [{ subject: 'No address' }, 'no'],
] as const)('every address in %j is at acme: %s', ([args, expected]) => {
  expect(finding({ test: 'matches', value: '*@acme.example' }, args)).toBe(expected);
});

test.for([
  ['**/.env*', '/srv/.env.local', 'yes'],
  ['**/.env*', '.env', 'yes'],
  ['**/.env*', 'C:\\Work\\.env', 'yes'],
  ['**/.env*', '/srv/.env/./', 'yes'],
  ['**/.env*', '/srv/.ENV', 'doubt'],
  ['**/.env*', '/srv/%2eenv', 'doubt'],
  ['**/.env*', '/srv/environment.md', 'no'],
  ['*.pem', '/home/me/.keys/a.pem', 'yes'],
  ['/srv/a (old)/*', '/srv/a (old)/b', 'yes'],
  ['/srv/*', '/srv/a/b', 'no'],
] as const)('a denial of %s meets %s: %s', ([value, path, expected]) => {
  expect(finding({ test: 'matches', value }, { path }, 'deny')).toBe(expected);
});

test.for([
  ['SELECT count(*), lower(name) FROM customers WHERE city IN (SELECT city FROM offices);', 'yes'],
  [
    "-- who owes\nWITH due AS (SELECT * FROM invoices WHERE note = 'delete; me') SELECT sum(total) FROM due",
    'yes',
  ],
  ['SELECT id::text, row_number() OVER (ORDER BY id) FROM "order" UNION SELECT \'a\', 1', 'yes'],
  ['SELECT TOP 5 * FROM [customers]', 'yes'],
  ['SHOW TABLES', 'yes'],
  ['DELETE FROM customers WHERE id = 1', 'no'],
  ['SELECT 1; DROP TABLE customers', 'no'],
  ['SELECT 1; SELECT 2', 'doubt'],
  ['WITH gone AS (DELETE FROM customers RETURNING *) SELECT * FROM gone', 'doubt'],
  ['SELECT * INTO copy FROM customers', 'doubt'],
  ['SELECT * FROM customers FOR UPDATE', 'doubt'],
  ["SELECT nextval('ids')", 'doubt'],
  ['SELECT own.count(1)', 'doubt'],
  ["SELECT * FROM dblink_exec('drop table a')", 'doubt'],
  ['SELECT 1 /*! , sleep(9) */', 'doubt'],
  ["SELECT 'a\\'; DELETE FROM customers; --'", 'doubt'],
  ['PRAGMA writable_schema = 1', 'doubt'],
  ['', 'doubt'],
])('%s only reads: %s', ([sql, expected]) => {
  expect(finding({ test: 'readsOnly' }, { sql })).toBe(expected);
});

test('* finds a path by its name, its schema or its form, at any depth, and never in content', () => {
  const inputSchema = { properties: { where: { description: 'The absolute path of the notebook.' } } };
  const paths = (args: Record<string, unknown>) => remote(args, inputSchema).pathTexts;
  expect(
    paths({ where: 'a', jobs: [{ outputFile: 'b', other: '/c' }], files: { '/d': 'x' } }).toSorted(),
  ).toEqual(['/c', '/d', 'a', 'b']);
  expect(paths({ content: '/etc/hosts', note: '/one\n/two', title: 'a/b' })).toEqual([]);
});

test('an allow needs every value and at least one, a denial needs one, and one good path lifts no denial', () => {
  const inProject: Condition = { argument: '*', test: 'inProject' };
  const mixed = { path: '/srv/site/a', backup: '/etc/a' };
  expect([finding(inProject, mixed), finding(inProject, {}), finding(inProject, mixed, 'deny')]).toEqual([
    'no',
    'no',
    'yes',
  ]);
  const deniedOutside = (args: Record<string, unknown>) =>
    applies({ effect: 'deny', conditions: [], except: [inProject] }, remote(args));
  expect([{ path: '/srv/site/a' }, { path: '/etc/a' }, mixed].map(deniedOutside)).toEqual([
    'no',
    'yes',
    'doubt',
  ]);
});

test('a call with more values than Nova goes through is a doubt', () => {
  const padded = { paths: [...Array.from({ length: 20_000 }, () => '/srv/site/a'), '/srv/.env'] };
  expect(finding({ test: 'matches', value: '**/.env' }, padded, 'deny')).toBe('doubt');
  expect(finding({ test: 'inProject' }, padded)).toBe('doubt');
});

test.for([
  ['*DELETE*', "DELETE FROM a WHERE day < '2026/01/01'", 'yes', 'doubt'],
  ['*DROP*', 'SELECT 1;\nDROP TABLE a /* old */', 'yes', 'doubt'],
  ['*DROP*', 'SELECT a\nFROM b', 'no', 'no'],
  ['*admin*', 'http://localhost/admin', 'yes', 'doubt'],
  ['https://*.acme.example/*', 'https://other.example/.acme.example/a', 'yes', 'doubt'],
  ['draft-*', 'draft-1', 'yes', 'yes'],
])('outside a path, %s on %j is %s to deny and %s to allow', ([value, text, toDeny, toAllow]) => {
  const condition = { argument: 'text', test: 'matches', value };
  expect([finding(condition, { text }, 'deny'), finding(condition, { text })]).toEqual([toDeny, toAllow]);
});

test.for([
  [{ test: 'matches', value: '*@acme.example' }, { to: ['a@acme.example', 'all-staff'] }],
  [
    { test: 'matches', value: '*@acme.example' },
    { to: 'a@acme.example', cc: '+15551234567' },
  ],
  [
    { test: 'below', value: 100 },
    { fee: '$5,000', discount: 1 },
  ],
  [
    { test: 'below', value: 100 },
    { fee: '1e6', discount: 1 },
  ],
] as const)('under *, a value of the kind that cannot be read is a doubt: %j, %j', ([condition, args]) => {
  expect(finding(condition, args)).toBe('doubt');
});

test.for([
  ['SELECT 1 COMMIT', 'doubt'],
  ['SELECT s.nextval FROM dual', 'doubt'],
  ['EXPLAIN ANALYZE DELETE FROM a', 'doubt'],
  ['EXPLAIN ANALYZE WITH gone AS (DELETE FROM a RETURNING id) SELECT * FROM gone', 'doubt'],
  ['EXPLAIN QUERY PLAN SELECT * FROM a', 'yes'],
  ['SELECT version()', 'yes'],
])('%s only reads: %s', ([sql, expected]) => {
  expect(finding({ test: 'readsOnly' }, { sql })).toBe(expected);
});

test('SQL that begins with a comment is no path', () => {
  expect(remote({ sql: '/* monthly */ SELECT 3' }).pathTexts).toEqual([]);
});
