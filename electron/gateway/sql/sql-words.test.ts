import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSql } from './sql-words.ts';

test.for([
  'SELECT 1',
  'select count(*), \'drop table a\' from "delete" -- update a set b = 1',
  '/* truncate a */ WITH recent AS (SELECT * FROM a WHERE b IN (1, 2)) SELECT max(c) FROM recent;',
  "SELECT * FROM a WHERE name = 'O''Brien'; SELECT 2",
  'EXPLAIN SELECT last_update FROM a',
])('only reads: %s', (sql) => expect(readSql(sql)).toMatchObject({ readsOnly: true, sweeping: [] }));

test.for([
  'SELECT * INTO copy FROM a',
  'SELECT pg_terminate_backend(1)',
  'SELECT * FROM a FOR UPDATE',
  'EXPLAIN ANALYZE DELETE FROM a WHERE b = 1',
  'PRAGMA writable_schema = 1',
  "SELECT 'unfinished",
  '',
  'UPDATE a SET b = 1 WHERE id = 2',
  'DELETE FROM a WHERE id IN (SELECT id FROM b)',
  'INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET b = 1',
  'INSERT INTO a VALUES (1) ON DUPLICATE KEY UPDATE b = 1',
  'CREATE TABLE a (b INT REFERENCES c ON DELETE CASCADE ON UPDATE CASCADE)',
  'GRANT SELECT, UPDATE ON a TO b',
  'ALTER TABLE a ALTER b DROP NOT NULL',
  'SELECT TRUNCATE(1.5, 0)',
])('may write, but not to every row: %s', (sql) =>
  expect(readSql(sql)).toMatchObject({ readsOnly: false, sweeping: [] }),
);

test.for([
  ['update customers set plan = 1', 'changes every row of customers'],
  ["UPDATE OR IGNORE a SET note = 'where id = 1' -- WHERE id = 1", 'changes every row of a'],
  ['UPDATE a SET b = (SELECT c FROM d WHERE e = 1)', 'changes every row of a'],
  ['DELETE FROM main.a WHERE 1=1;', 'deletes every row of main.a'],
  ['DELETE FROM a WHERE true RETURNING id', 'deletes every row of a'],
  ['DELETE FROM a; SELECT * FROM a WHERE b = 1', 'deletes every row of a'],
  ['SELECT 1 DELETE FROM a SELECT 2 WHERE 3 = 4', 'deletes every row of a'],
  ['WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone WHERE b = 1', 'deletes every row of a'],
  ['TRUNCATE TABLE a', 'deletes every row of a'],
  ['DROP TABLE IF EXISTS "my table"', 'drops the table "my table"'],
  ['ALTER TABLE a DROP COLUMN b', 'drops the column b'],
  // Each of these hides a statement from one convention for quotes or comments.
  ["SELECT '\\'; DROP TABLE a; --'", 'drops the table a'],
  ["SELECT '\\''; DROP TABLE a; --'", 'drops the table a'],
  ["SELECT $$'$$; DROP TABLE a; --'", 'drops the table a'],
  ['SELECT 1; /*! DROP TABLE a */', 'drops the table a'],
  ['DELETE FROM a # WHERE id = 1', 'deletes every row of a'],
])('%s', ([sql, harm]) => expect(readSql(sql!)).toMatchObject({ readsOnly: false, sweeping: [harm] }));

test('no read before it hides a DROP', async () => {
  const quoted = fc
    .string({ unit: fc.constantFrom(...'a ;-/*$#"`[]()\\\n'.split('')) })
    .map((text) => `'${text}'`);
  await fc.assert(
    fc.property(fc.array(quoted, { minLength: 1 }), (texts) => {
      expect(readSql(`SELECT ${texts.join(', ')}; DROP TABLE a`).sweeping).toContain('drops the table a');
    }),
    { seed: 15 },
  );
});
