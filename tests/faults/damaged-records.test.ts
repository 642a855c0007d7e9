import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { databaseFile, listBackups, takeBackup } from '../../electron/store/backups.ts';
import { recordTables } from '../../electron/store/record-types.ts';
import { Store } from '../../electron/store/store.ts';
import { DAY, SECOND } from '../../shared/limits.ts';
import { TestClock } from '../support/clock.ts';
import { startServing } from '../support/command.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';
import { ADMIN_KEY, TestNova } from '../support/nova.ts';

type Spoil = (text: string) => string;

const brokenJson: Spoil = (json) => `?${json.slice(1)}`;
const renamed =
  (key: string): Spoil =>
  (json) =>
    json.replace(`"${key}":`, `"?${key.slice(1)}":`);
const changedAt = (text: string, at: number) =>
  text.slice(0, at) + (text[at] === 'A' ? 'B' : 'A') + text.slice(at + 1);
const changedIn =
  (key: string, offset: number): Spoil =>
  (json) =>
    changedAt(json, json.indexOf(`"${key}":"`) + key.length + 4 + offset);

/** Changes that column in every row, as a failing disk would change it in one. */
function damage(file: string, table: string, column: string, spoil: Spoil) {
  const sqlite = new Sqlite(file).function('spoil', (text) => spoil(String(text)));
  sqlite.pragma('foreign_keys = OFF');
  const update = `UPDATE ${table} SET ${column} = spoil(${column}) WHERE spoil(${column}) != ${column}`;
  expect(sqlite.prepare(update).run().changes).toBeGreaterThan(0);
  sqlite.close();
}

const released = (name: string) => readFileSync(join(import.meta.dirname, '../releases', name), 'utf8');
const { now, masterKey, token, secret, lists } = JSON.parse(released('format-1.json'));

/** The first release's database, with something in every table and JSON column, and one backup. */
async function fullDatabase() {
  const nova = new TestNova();
  const clock = new TestClock(now);
  const file = databaseFile(nova.dataDir);
  mkdirSync(nova.dataDir);
  // Its sources are disabled, so that Nova does not connect to the addresses they had then.
  const disableSources = "UPDATE sources SET body = json_set(body, '$.enabled', json('false'))";
  new Sqlite(file).exec(released('format-1.sql')).exec(disableSources).close();
  await nova.start({ clock, masterKey });
  onTestFinished(() => nova.close());

  const { store, vault } = nova.gateway;
  const sealed = await vault.seal('{}');
  await vault.saveSignIn(store.sources.all()[0]!, {});
  store.records('assistant_backups').put({ id: 'config.json', sealed });
  store
    .records('oauth_clients')
    .put({ id: 'client_1', name: 'Editor', redirectUris: [], declined: [], createdAt: 1 });
  const owned = { workspaceId: store.workspaces.all()[0]!.id, createdAt: 1 };
  store.plans.put({
    ...owned,
    id: 'plan_1',
    status: 'stopped',
    steps: ['error'],
    errorCode: null,
    sent: [],
    createdAt: clock.now(),
  });
  store.phones.put({
    ...owned,
    id: 'phone_1',
    server: 'http://127.0.0.1:1',
    secretId: null,
    allowPrivateNetwork: true,
    sealed,
    published: {},
  });
  store.records('absences').put({ id: 'latest', since: 1, until: 2 });
  await nova.nova.close();
  const link = {
    id: 'link_1',
    assistantId: 'cursor',
    connectionId: '',
    projectDir: null,
    keys: [],
    importedServers: [],
    written: '',
    path: join(nova.home, 'config.json'),
  };
  const sqlite = new Sqlite(file);
  sqlite.prepare("INSERT INTO assistant_links VALUES ('link_1', NULL, ?)").run(JSON.stringify(link));
  sqlite.prepare('UPDATE approval_arguments SET sealed = ?').run(sealed);
  sqlite.exec(`UPDATE activity SET missing_permissions = '["mcp:connect"]'`).close();
  const backUp = () => {
    clock.jump(SECOND);
    takeBackup({ dataDir: nova.dataDir, now: clock.now() });
  };
  backUp();

  const overview = () => nova.nova.asPerson('settings.overview', {});
  async function expectBackupRestores() {
    const { recovery } = await overview();
    expect(existsSync(recovery!.damagedFile)).toBe(true);
    await nova.restart({ restoreBackup: recovery!.backup!.file });
    expect(await overview()).toMatchObject({ recovery: null, storageProblem: null, secretProblem: null });
    expect(nova.gateway.vault.reveal({ secretId: lists.secrets[0].id })).toBe(secret);
    await nova.clientFor(token).operations.call({ id: 'whoami' });
    expect(nova.logged.filter((line) => !line.startsWith("Nova's database is damaged."))).toEqual([]);
  }
  async function expectRecoveryAtNextStart() {
    expect((await overview()).storageProblem).toContain('damaged');
    expect(backUp).toThrow('damaged');
    await nova.restart();
    await expectBackupRestores();
  }
  return { nova, clock, file, backUp, overview, expectBackupRestores, expectRecoveryAtNextStart };
}

describe.each(recordTables)('a record in %s', (table) => {
  test.each([
    ['broken JSON', brokenJson],
    ['the wrong shape', renamed('id')],
  ])('with %s is found at the start', async (_what, spoil) => {
    const { nova, file, expectBackupRestores } = await fullDatabase();
    damage(file, table, 'body', spoil);
    await nova.start();
    await expectBackupRestores();
  });
});

test.each<[string, string, Spoil]>([
  ['connections', 'id', (id) => changedAt(id, 8)],
  ['connections', 'workspace_id', (id) => changedAt(id, 8)],
  ['connections', 'body', changedIn('workspaceId', 8)],
  ['connections', 'body', changedIn('toolLoading', 2)],
  ['connections', 'body', renamed('paused')],
  ['approvals', 'body', renamed('sourceId')],
])('a changed byte in %s.%s is found at the start (%#)', async (table, column, spoil) => {
  const { nova, file, expectBackupRestores } = await fullDatabase();
  damage(file, table, column, spoil);
  await nova.start();
  await expectBackupRestores();
});

const readTool = ({ admin }: TestNova) =>
  admin.toolServers.operation({ id: lists.toolServers[0].id, name: 'list' });

describe.each<[string, string, Spoil, (nova: TestNova) => Promise<unknown>]>([
  ['operations', 'brief', renamed('readOnlyHint'), readTool],
  ['operations', 'pinned', renamed('inputSchema'), readTool],
  ['operations', 'latest', renamed('inputSchema'), readTool],
  ['listings', 'offerings', renamed('prompts'), readTool],
  ['approval_arguments', 'masked', () => '[]', ({ admin }) => admin.approvals.list()],
  ['activity', 'missing_permissions', () => '[1]', ({ admin }) => admin.activity.list()],
])('%s.%s', (table, column, misshape, read) => {
  test.each([
    ['broken JSON', brokenJson],
    ['the wrong shape', misshape],
  ])('with %s is found when it is read', async (_what, spoil) => {
    const { nova, file, expectRecoveryAtNextStart } = await fullDatabase();
    damage(file, table, column, spoil);
    await nova.start();
    expect((await refusalOf(read(nova))).code).toBe('storage_unavailable');
    await expectRecoveryAtNextStart();
  });
});

test('the daily backup finds damage that nothing has read, and keeps the good backups', async () => {
  const { nova, clock, file, expectRecoveryAtNextStart } = await fullDatabase();
  const backups = listBackups(nova.dataDir);
  damage(file, 'operations', 'latest', brokenJson);
  clock.jump(DAY);
  await nova.start();
  await nova.gateway.housekeeping.round();
  expect(listBackups(nova.dataDir)).toEqual(backups);
  await expectRecoveryAtNextStart();
});

test.each<[string, string, Spoil]>([
  ['secrets', 'ciphertext', changedIn('sealed', 40)],
  ['secrets', "key's id", changedIn('sealed', 8)],
  ['sign_ins', 'ciphertext', changedIn('sealed', 40)],
  ['webhooks', 'ciphertext', changedIn('sealed', 40)],
  ['assistant_backups', 'ciphertext', changedIn('sealed', 40)],
  ['vault_keys', 'ciphertext', changedIn('wrapped', 40)],
])('in %s, a changed %s is found on unlocking, even if a backup has it too', async (table, _part, spoil) => {
  const { nova, file, backUp, expectRecoveryAtNextStart } = await fullDatabase();
  damage(file, table, 'body', spoil);
  backUp();
  await nova.start();
  await expectRecoveryAtNextStart();
});

test("an approval's encrypted arguments are found damaged when they are opened", async () => {
  const { nova, file, expectRecoveryAtNextStart } = await fullDatabase();
  damage(file, 'approval_arguments', 'sealed', (sealed) => changedAt(sealed, 40));
  await nova.start();
  const { requestArguments, store } = nova.gateway;
  expect(() => requestArguments.original(store.approvals.all()[0]!)).toThrow('damaged');
  await expectRecoveryAtNextStart();
});

test('a wrong master key is not damage', async () => {
  const { nova, overview } = await fullDatabase();
  await nova.start({ masterKey: 'another-master-key-0123456789' });
  await nova.restart();
  expect(await overview()).toMatchObject({
    recovery: null,
    storageProblem: null,
    secretProblem: expect.stringContaining('NOVA_MASTER_KEY'),
  });
});

test('a damaged secret sends nothing, and entering it again keeps the database', async () => {
  const { nova, call, sent, changeServer } = await gateScene({ connection: { askBeforeWrites: false } });
  const { id } = await nova.admin.secrets.create({ name: 'Billing', value: 'billing-token-0123' });
  await changeServer({ auth: { type: 'bearer', secretId: id } });
  await nova.nova.close();
  damage(databaseFile(nova.dataDir), 'secrets', 'body', changedIn('sealed', 40));
  await nova.start();
  expect(await refusalOf(call('mcp__billing__send_invoice'))).toMatchObject({
    code: 'storage_unavailable',
    detail: { may_have_run: false },
  });

  await nova.admin.secrets.rotate({ id, value: 'billing-token-0123' });
  await nova.restart();
  await call('mcp__billing__send_invoice');
  expect(sent()).toEqual(['send_invoice']);
});

test.each([
  ['connections', 'body'],
  ['operations', 'pinned'],
])('a backup with damage in %s is refused, and the one before it is offered', async (table, column) => {
  const { nova, file, backUp, expectBackupRestores } = await fullDatabase();
  backUp();
  const latest = listBackups(nova.dataDir)[0]!.file;
  damage(latest, table, column, brokenJson);
  expect(() => new Store({ dataDir: nova.dataDir, now: 0, restoreFrom: latest })).toThrow(
    `${latest} is not a backup that this Nova can read. Nothing has been changed.`,
  );
  damage(file, 'connections', 'body', brokenJson);
  await nova.start();
  await expectBackupRestores();
});

test('nova serve starts, offers the backup and prints nothing of the damaged record', async () => {
  const { nova, file } = await fullDatabase();
  let tokenHash = '';
  damage(file, 'connections', 'body', (json) => {
    tokenHash = JSON.parse(json).tokenHash;
    return json.replace('"tokenHash":"', '"tokenHash":?');
  });
  const serving = await startServing(['--data-dir', nova.dataDir], {
    home: nova.root,
    env: { NOVA_ADMIN_KEY: ADMIN_KEY, NOVA_MASTER_KEY: masterKey },
  });
  const { stderr } = await serving.stop();
  expect(stderr).toContain('nova serve --restore-backup');
  expect(stderr + serving.stdout).not.toContain(tokenHash.slice(0, 8));
});
