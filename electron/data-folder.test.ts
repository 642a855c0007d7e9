import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { firstRelease, writeFirstRelease } from '../tests/support/first-release.ts';
import { startTestNova } from '../tests/support/nova.ts';
import { findDataDir } from './commands/data-files.ts';
import { settleDataFolder } from './data-folder.ts';
import { lockFolder } from './store/folder-lock.ts';
import { systemDisk, type Disk } from './store/moving/disk.ts';
import { moveData } from './store/moving/move-data.ts';
import { openDatabase } from './store/open-database.ts';

const OWN = {
  'secrets.key': 'key',
  'desktop/Local State': 'state',
  'project-tokens/link_1': 'token',
  'logs/nova.log': 'log',
};
const EDITORS = { 'Extensions/a/extension.json': '{}', 'logs/editor.log': 'opened', 'UserState.json': '{}' };

/** `at` is the time of the change, in seconds. */
function save(folder: string, files: Record<string, string | Buffer>, at = 1000) {
  for (const [name, content] of Object.entries(files)) {
    const file = join(folder, name);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    fs.utimesSync(file, at, at);
  }
}

function filesIn(folder: string): Record<string, string> {
  const files = fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    files.map((file) => [relative(folder, file).replaceAll(sep, '/'), fs.readFileSync(file, 'latin1')]),
  );
}

/** The database's two files, as a Nova leaves them that is killed just after it has renamed its workspaces. */
function killedAfterRenaming(dataDir: string, name: string) {
  const file = join(dataDir, 'nova.db');
  const sqlite = new Sqlite(file);
  sqlite.prepare(`UPDATE workspaces SET body = json_set(body, '$.name', ?)`).run(name);
  const [database, log] = [fs.readFileSync(file), fs.readFileSync(`${file}-wal`)];
  sqlite.close();
  save(dataDir, { 'nova.db': database });
  return { database, log };
}

function workspaceIn(dataDir: string) {
  const sqlite = new Sqlite(join(dataDir, 'nova.db'));
  expect(sqlite.pragma('integrity_check', { simple: true })).toBe('ok');
  const name = sqlite.prepare(`SELECT body ->> 'name' FROM workspaces ORDER BY rowid`).pluck().get();
  sqlite.close();
  return name;
}

function setUp() {
  const root = fs.mkdtempSync(join(tmpdir(), 'nova-move-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const home = join(root, 'home');
  const [current, former, packages] = [
    join(home, 'new'),
    join(home, 'Roaming', 'Nova'),
    join(home, 'Packages'),
  ];
  const redirected = join(packages, 'Assistant_1', 'LocalCache', 'Roaming', 'Nova');
  writeFirstRelease(former);
  save(former, { ...OWN, ...EDITORS, 'desktop/GPUCache/index': '', 'launch.json': '{}' });
  const { database, log } = killedAfterRenaming(former, 'Latest');
  const folders = { current, former, packages };
  const start = (named?: string) => settleDataFolder(folders, named);
  return { root, home, ...folders, folders, redirected, database, log, start };
}

/** The real disk, which first calls `before` at each change. */
function watchedDisk(before: (change: string, args: string[]) => void): Disk {
  const changes = Object.entries(systemDisk).map(([name, change]) => [
    name,
    (...args: string[]) => (before(name, args), change(...args)),
  ]);
  return Object.fromEntries(changes);
}

test("the first release's data opens whole in its new place, and other apps' files stay", async () => {
  const { home, current, former, log, start } = setUp();
  save(former, { 'nova.db-wal': log });
  fs.mkdirSync(join(former, 'desktop', 'Dictionaries'));
  const { dataDir, formerDir, news } = start();
  expect([dataDir, formerDir, news]).toEqual([
    current,
    former,
    `Nova's data has moved from ${former} to ${current}.`,
  ]);
  expect(Object.keys(filesIn(current)).toSorted()).toEqual(
    [...Object.keys(OWN), 'nova.db', 'nova.db-wal'].toSorted(),
  );
  expect(filesIn(former)).toEqual({
    ...EDITORS,
    'nova.lock': '',
    'nova.db': expect.any(String),
    'nova-has-moved.txt': expect.stringContaining(current),
  });
  expect(fs.existsSync(join(former, 'desktop'))).toBe(false);
  expect(fs.readdirSync(home).toSorted()).toEqual(['Roaming', 'new']);
  expect(fs.statSync(join(current, 'secrets.key')).mtimeMs).toBe(1_000_000);

  const nova = await startTestNova({ dataDir, masterKey: firstRelease.masterKey });
  expect((await nova.admin.workspaces.list({})).data[0]!.name).toBe('Latest');
  expect(nova.gateway.vault.reveal({ secretId: firstRelease.lists.secrets[0].id })).toBe(firstRelease.secret);
  await nova.close();
  expect(start()).toEqual({ dataDir: current, isDefault: true, formerDir: former });
  expect(() => openDatabase({ dataDir: former, now: 0 }), 'an earlier Nova does not start empty').toThrow(
    'Update Nova',
  );
});

describe.each(['in one folder', 'split'])('with the data %s', (layout) => {
  function setUpWithLog() {
    const scene = setUp();
    save(layout === 'split' ? scene.redirected : scene.former, { 'nova.db-wal': scene.log });
    const expectMoved = (step: string) => {
      expect(scene.start().dataDir, step).toBe(scene.current);
      expect(filesIn(scene.current), step).toMatchObject(OWN);
      expect(workspaceIn(scene.current), step).toBe('Latest');
      expect(filesIn(scene.former), step).toMatchObject(EDITORS);
      const copies = Object.keys(filesIn(scene.home)).filter((name) =>
        /secrets\.key|-wal|\.moving|originals/.test(name),
      );
      expect(copies, step).toEqual(['new/secrets.key']);
    };
    const keep = (name: string) =>
      fs.cpSync(scene.home, join(scene.root, name), { recursive: true, preserveTimestamps: true });
    const goBackTo = (name: string) => {
      fs.rmSync(scene.home, { recursive: true });
      fs.cpSync(join(scene.root, name), scene.home, { recursive: true, preserveTimestamps: true });
    };
    return { ...scene, expectMoved, keep, goBackTo };
  }

  test('the next start finishes a move that crashed at any step', () => {
    const { folders, expectMoved, keep, goBackTo } = setUpWithLog();
    const steps: string[] = [];
    const disk = watchedDisk((change, [, to]) => {
      const step = `${steps.length} ${change}`;
      if (change === 'copy') save(dirname(to!), { [relative(dirname(to!), to!)]: 'half of a fi' });
      steps.push(step);
      keep(step);
    });
    moveData(folders, disk);
    expect(steps.length).toBeGreaterThan(15);
    for (const step of steps) {
      goBackTo(step);
      expectMoved(step);
    }
  });

  test('a locked file at any step leaves all the data in use, or else stops the start', () => {
    const { folders, former, expectMoved, keep, goBackTo } = setUpWithLog();
    keep('before');
    const outcomes = new Set<string>();
    for (let failing = 0, count = Infinity; failing < count; failing++) {
      goBackTo('before');
      let step = 0;
      const disk = watchedDisk(() => {
        if (step++ === failing) throw new Error('EBUSY');
      });
      try {
        if (!moveData(folders, disk)!.includes('EBUSY')) count = 0;
        const dataDir = findDataDir(folders, undefined);
        expect(filesIn(dataDir)).toMatchObject({ ...OWN, 'nova.db-wal': expect.any(String) });
        outcomes.add(dataDir === former ? 'stayed' : 'moved');
      } catch (error) {
        expect(error).toMatchObject({
          reason: 'storage',
          message: expect.stringContaining('Nothing has been changed'),
        });
        outcomes.add('stopped');
      }
      save(former, { 'launch.json': 'written by the Nova that then ran' }, 2000);
      expectMoved(`step ${failing}`);
    }
    expect([...outcomes]).toEqual([layout === 'split' ? 'stopped' : 'stayed', 'moved']);
  });
});

test('nothing moves while an earlier Nova runs, and the command finds that one', () => {
  const { current, former, folders, start } = setUp();
  const before = filesIn(former);
  const lock = lockFolder(former);
  expect(start()).toMatchObject({
    dataDir: former,
    formerDir: undefined,
    news: expect.stringContaining('another Nova is running'),
  });
  lock.close();
  expect([filesIn(former), fs.existsSync(current)]).toEqual([before, false]);
  expect([undefined, former, current].map((named) => findDataDir(folders, named))).toEqual([
    former,
    former,
    former,
  ]);
  start();
  expect([undefined, former, current].map((named) => findDataDir(folders, named))).toEqual([
    current,
    current,
    current,
  ]);
});

test('what an earlier Nova did after a move was cut short is kept', () => {
  const { current, former, folders, log, start } = setUp();
  const crashing = watchedDisk(() => {
    if (fs.existsSync(current)) throw new Error('The power is cut.');
  });
  moveData(folders, crashing);
  save(former, { 'nova.db-wal': log }, 2000);
  expect(start()).toMatchObject({ dataDir: current, news: expect.stringContaining('are kept') });
  expect(workspaceIn(former)).toBe('Latest');
});

test('with data in both folders, the new one is used and neither is changed', () => {
  const { home, current, start } = setUp();
  writeFirstRelease(current);
  const before = filesIn(home);
  expect(start()).toEqual({ dataDir: current, isDefault: true });
  expect(filesIn(home)).toEqual(before);
});

test('a new folder that holds something else is not replaced, and an empty one is', () => {
  const { current, former, start } = setUp();
  save(current, { 'notes.txt': 'mine' });
  expect([start().dataDir, filesIn(current)]).toEqual([former, { 'notes.txt': 'mine' }]);
  fs.rmSync(join(current, 'notes.txt'));
  expect(start().dataDir).toBe(current);
});

test('a folder that the person has named is used as it is', () => {
  const { home, start } = setUp();
  const before = filesIn(home);
  expect(start(join(home, 'mine'))).toEqual({ dataDir: join(home, 'mine'), isDefault: false });
  expect(filesIn(home)).toEqual(before);
});

test("another app's database is not taken for Nova's", () => {
  const { home, current, former, start } = setUp();
  fs.rmSync(join(former, 'nova.lock'));
  const before = filesIn(home);
  expect([start().dataDir, filesIn(home)]).toEqual([current, before]);
});

test.each(['.', 'desktop', 'logs'])('data stays where it is if "%s" is a link to another place', (name) => {
  const { home, former, start } = setUp();
  fs.renameSync(join(former, name), join(home, 'encrypted'));
  fs.symlinkSync(join(home, 'encrypted'), join(former, name), 'junction');
  expect(start()).toMatchObject({ dataDir: former, news: expect.stringContaining('linked') });
});

describe('what Windows has redirected', () => {
  test('is joined with the rest, and the older of two files is set aside', () => {
    const { current, redirected, start } = setUp();
    save(redirected, { 'apis/api_1.current': 'document', 'project-tokens/link_1': 'newer' }, 2000);
    expect(start().news).toContain(join(current, 'set-aside'));
    expect(filesIn(current)).toMatchObject({
      'apis/api_1.current': 'document',
      'project-tokens/link_1': 'newer',
      'set-aside/1/project-tokens/link_1': 'token',
    });
  });

  test('does not undo later changes with a log from before them', () => {
    const { current, former, redirected, log, start } = setUp();
    save(redirected, { 'nova.db-wal': log });
    new Sqlite(join(former, 'nova.db'))
      .exec(`UPDATE workspaces SET body = json_set(body, '$.name', 'Later')`)
      .close();
    start();
    expect(workspaceIn(current)).toBe('Later');
    expect(filesIn(current)['set-aside/2/nova.db-wal']).toBe(log.toString('latin1'));
  });

  test('may be all of the data', () => {
    const { current, former, redirected, log, start } = setUp();
    fs.mkdirSync(dirname(redirected), { recursive: true });
    fs.renameSync(former, redirected);
    save(redirected, { 'nova.db-wal': log });
    expect([start().dataDir, workspaceIn(current)]).toEqual([current, 'Latest']);
  });

  test.each([
    [2000, 'other key', 'set-aside/1'],
    [500, 'key', 'set-aside/2'],
  ])('may be a second set-up, and the one that was not used last is set aside whole', (at, key, aside) => {
    const { current, redirected, database, start } = setUp();
    save(redirected, { 'nova.db': database }, at);
    save(redirected, { 'secrets.key': 'other key' }, 1500);
    start();
    expect(filesIn(current)['secrets.key']).toBe(key);
    expect(Object.keys(filesIn(join(current, aside)))).toEqual(
      expect.arrayContaining(['nova.db', 'secrets.key']),
    );
  });

  test('stops the start while an earlier Nova runs with it', () => {
    const { redirected, log, start } = setUp();
    save(redirected, { 'nova.db-wal': log });
    const lock = lockFolder(redirected);
    expect(start).toThrow(/another Nova is running.*Quit that one/);
    lock.close();
  });
});
