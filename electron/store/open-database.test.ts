import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { databaseFile, listBackups } from './backups.ts';
import { migrations } from './migrations/index.ts';
import { openDatabase } from './open-database.ts';
import { Store } from './store.ts';

let dataDir: string;
beforeEach(() => void (dataDir = mkdtempSync(join(tmpdir(), 'nova-store-'))));
afterEach(() => rmSync(dataDir, { recursive: true }));

const open = (scripts = migrations) => openDatabase({ dataDir, now: 1000, migrations: scripts });
const workspace = { id: 'ws_1', name: 'Personal', storeResults: true, createdAt: 1 };

function versionOf(file: string) {
  const database = new Sqlite(file, { readonly: true });
  const version = database.pragma('user_version', { simple: true });
  database.close();
  return version;
}

test("a new database is in WAL mode, with macOS's full flush, at the latest version", () => {
  const opened = open();
  expect(opened.sqlite.pragma('journal_mode', { simple: true })).toBe('wal');
  expect(opened.sqlite.pragma('fullfsync', { simple: true })).toBe(1);
  opened.close();
  expect(versionOf(databaseFile(dataDir))).toBe(migrations.length);
});

test('a database from a newer Nova is refused by name and left untouched', () => {
  open([...migrations, 'CREATE TABLE future (id)']).close();
  const before = readFileSync(databaseFile(dataDir));
  expect(() => open()).toThrow('written by a newer Nova');
  expect(readFileSync(databaseFile(dataDir)).equals(before)).toBe(true);
});

test('a migration is preceded by a backup, and one that fails changes nothing', () => {
  open().close();
  expect(() => open([...migrations, 'CREATE TABLE half (id); NONSENSE'])).toThrow(/syntax error/);
  expect(versionOf(databaseFile(dataDir))).toBe(migrations.length);
  open([...migrations, 'CREATE TABLE half (id)']).close();
  expect(versionOf(databaseFile(dataDir))).toBe(migrations.length + 1);
  expect(listBackups(dataDir).map(({ file }) => versionOf(file))).toEqual([migrations.length]);
});

const renameWorkspaces = (sqlite: Sqlite.Database) => {
  const update = sqlite.prepare('UPDATE workspaces SET body = ? WHERE id = ?');
  for (const body of sqlite.prepare<[], string>('SELECT body FROM workspaces').pluck().all()) {
    const { label, ...record } = JSON.parse(body);
    update.run(JSON.stringify({ ...record, name: `${label}!` }), record.id);
  }
};

/** A workspace in a format that only `renameWorkspaces` makes readable. */
function storeOldWorkspace(body = '{"id":"ws_1","label":"Old","storeResults":true,"createdAt":1}') {
  const opened = open();
  opened.sqlite.prepare("INSERT INTO workspaces VALUES ('ws_1', NULL, ?)").run(body);
  opened.close();
}

test('a function migration runs once, before records are checked, and its backup can be restored', () => {
  storeOldWorkspace();
  const options = { dataDir, now: 1000, migrations: [...migrations, renameWorkspaces] };
  const expectMigrated = (restoreFrom?: string) => {
    const store = new Store({ ...options, restoreFrom });
    expect([store.recovery, store.workspaces.all()]).toEqual([null, [{ ...workspace, name: 'Old!' }]]);
    store.close();
  };
  expectMigrated();
  expectMigrated();
  const [backup] = listBackups(dataDir);
  expect(versionOf(backup!.file)).toBe(migrations.length);
  expectMigrated(backup!.file);
});

test('a function migration that throws changes nothing', () => {
  storeOldWorkspace();
  const before = readFileSync(databaseFile(dataDir));
  const failing = (sqlite: Sqlite.Database) => {
    renameWorkspaces(sqlite);
    throw new Error('Halfway');
  };
  expect(() => open([...migrations, failing])).toThrow('Halfway');
  expect(readFileSync(databaseFile(dataDir)).equals(before)).toBe(true);
});

test.each([
  ['a function', renameWorkspaces],
  ['SQL', "UPDATE workspaces SET body = json_set(body, '$.name', 'New')"],
])('broken JSON that a migration in %s runs into is damage', (_kind, migration) => {
  storeOldWorkspace('{"id":?ws_1"}');
  const opened = open([...migrations, migration]);
  expect(opened.recovery?.damagedFile).toContain('damaged');
  opened.close();
});

test('two stores never share a folder', () => {
  const first = open();
  expect(() => open()).toThrow(/Another Nova is already using/);
  first.close();
  open().close();
});

test('a write that fails leaves memory as it leaves the disk, and tells nobody', () => {
  const store = new Store({ dataDir, now: 0 });
  store.workspaces.put(workspace);
  const names = store.workspaces.derive((all) => all.map(({ name }) => name));
  const heard: string[] = [];
  store.events.on('recordChanged', (table) => heard.push(table));
  const failing = () =>
    store.database.write(() => {
      store.workspaces.put({ ...workspace, name: 'Renamed' });
      throw new Error(names().join());
    });
  expect(failing).toThrow('Renamed');
  expect([names(), heard]).toEqual([['Personal'], []]);
  store.close();
});
