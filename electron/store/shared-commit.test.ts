import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from './database.ts';
import { SharedCommit } from './shared-commit.ts';

function setUp() {
  const statements: unknown[] = [];
  const sqlite = new Sqlite(':memory:', { verbose: (sql) => statements.push(sql) });
  onTestFinished(() => void sqlite.close());
  sqlite.exec('CREATE TABLE numbers (value INTEGER UNIQUE)');
  const shared = new SharedCommit(new Database(sqlite, () => {}));
  return {
    save: (value: number) => shared.add(() => sqlite.prepare('INSERT INTO numbers VALUES (?)').run(value)),
    saved: () => sqlite.prepare('SELECT value FROM numbers').pluck().all(),
    commits: () => statements.filter((sql) => sql === 'COMMIT').length,
  };
}

test('the work of one turn has one commit, and later work has its own', async () => {
  const { save, saved, commits } = setUp();
  await Promise.race([save(1), save(2), save(3)]);
  expect([saved(), commits()]).toEqual([[1, 2, 3], 1]);
  await save(4);
  expect([saved(), commits()]).toEqual([[1, 2, 3, 4], 2]);
});

test('if one piece fails, none is kept or reported as kept, and the next turn is unharmed', async () => {
  const { save, saved } = setUp();
  const outcomes = await Promise.allSettled([save(1), save(2), save(2)]);
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'rejected']);
  await save(3);
  expect(saved()).toEqual([3]);
});
