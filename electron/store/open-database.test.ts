import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { databaseFile, listBackups } from './backups.ts';
import { migrations } from './migrations/index.ts';
import { NewerDatabaseError, openDatabase } from './open-database.ts';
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

test('a new database is in WAL mode, at the latest version', () => {
  const opened = open();
  expect(opened.sqlite.pragma('journal_mode', { simple: true })).toBe('wal');
  opened.close();
  expect(versionOf(databaseFile(dataDir))).toBe(migrations.length);
});

test('a database from a newer Nova is refused by name and left untouched', () => {
  open([...migrations, 'CREATE TABLE future (id)']).close();
  const before = readFileSync(databaseFile(dataDir));
  expect(() => open()).toThrow(NewerDatabaseError);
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
