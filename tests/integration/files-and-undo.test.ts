import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { InputOf } from '../../shared/client/client.ts';
import { DAY, MiB } from '../../shared/limits.ts';
import { dataFolders } from '../../shared/locations.ts';
import { TestClock } from '../support/clock.ts';
import { FILESYSTEM } from '../support/constants.ts';
import { novaForTest } from '../support/for-test.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { heldFor, labelsOf, lookedUp, warningsOf } from '../support/preview-scene.ts';
import { filesHolding } from '../support/files.ts';
import { startWithProjects } from '../support/project-scene.ts';

const PRICES = 'Labor 95\nCompressor 2350\n';

/** The real filesystem server, given the folder `work` unless `argsFor` says otherwise. */
async function withFiles(
  askBeforeWrites: boolean,
  argsFor = (root: string) => [FILESYSTEM, join(root, 'work')],
  platform?: NodeJS.Platform,
) {
  const clock = new TestClock();
  const nova = await novaForTest({ clock });
  if (platform) await nova.restart({ host: { ...nova.host, platform } });
  const root = realpathSync(nova.root);
  const at = (name: string) => join(root, 'work', name);
  mkdirSync(at(''));
  writeFileSync(at('prices.txt'), PRICES);
  const settings: InputOf<'toolServers.register'> = {
    name: 'files',
    transport: 'stdio',
    command: process.execPath,
    args: argsFor(root),
  };
  await nova.admin.toolServers.test({ id: (await nova.admin.toolServers.register(settings)).id });
  const { token } = await nova.addConnection({ askBeforeWrites, approvalWaitMs: 0 });
  const call = (name: string, args: Record<string, unknown>) =>
    nova.clientFor(token).operations.call({ id: name, arguments: args });
  const changes = async () => (await nova.admin.activity.list({ write: true })).data;
  return {
    nova,
    clock,
    root,
    at,
    call,
    changes,
    text: (name: string) => readFileSync(at(name), 'utf8'),
    copies: () => (existsSync(join(nova.dataDir, 'undo')) ? readdirSync(join(nova.dataDir, 'undo')) : []),
    ask: async (name: string, args: Record<string, unknown>) =>
      lookedUp(nova, await heldFor(nova, call(name, args))),
    /** Makes a write, and gives its row. */
    write: async (name: string, args: Record<string, unknown>) => (
      await call(name, args),
      (await changes())[0]!
    ),
    undo: ({ id }: { id: string }) => nova.admin.activity.undo({ id }),
  };
}

const raise = (path: string, oldText = '95', newText = '105') => ({ path, edits: [{ oldText, newText }] });

describe("a file's preview", () => {
  test('shows an edit, an overwrite, a new file and a move', async () => {
    const { at, ask } = await withFiles(true);
    const path = at('prices.txt');
    expect((await ask('edit_file', raise(path, '95', '$&'))).preview).toMatchObject({
      subject: path,
      changes: [{ argument: '/path', file: path, before: PRICES, after: 'Labor $&\nCompressor 2350\n' }],
      warnings: [],
      effect: 'changes',
      keepsCopy: true,
    });
    expect((await ask('write_file', { path, content: 'Gone' })).preview).toMatchObject({
      changes: [{ before: PRICES, after: 'Gone' }],
      warnings: [{ code: 'replaces_file', argument: '/path' }],
      effect: 'destroys',
    });
    expect((await ask('write_file', { path: at('new.txt'), content: path })).preview).toMatchObject({
      changes: [{ before: null, after: path }],
      warnings: [],
      effect: 'changes',
    });
    expect((await ask('move_file', { source: path, destination: at('old.txt') })).preview).toMatchObject({
      subject: `${path} → ${at('old.txt')}`,
      warnings: [],
      keepsCopy: true,
    });
    expect(warningsOf(await ask('move_file', { source: at('a.txt'), destination: path }))).toEqual([
      'replaces_file /destination',
    ]);
  });

  test('claims no change that it cannot be sure of, and no copy that it will not keep', async () => {
    const { at, ask } = await withFiles(true);
    writeFileSync(at('large.txt'), Buffer.alloc(10 * MiB + 1, 'a'));
    writeFileSync(at('logo.png'), Buffer.from([0xff, 0xfe, 0]));
    expect((await ask('edit_file', raise(at('prices.txt'), 'absent'))).preview).toMatchObject({
      changes: [],
      effect: 'changes',
    });
    expect((await ask('edit_file', { ...raise(at('prices.txt')), dryRun: true })).preview).toMatchObject({
      changes: [],
      effect: 'unknown',
      keepsCopy: false,
    });
    const replaced = { changes: [], warnings: [{ code: 'replaces_file' }] };
    expect((await ask('write_file', { path: at('large.txt'), content: 'x' })).preview).toMatchObject({
      ...replaced,
      keepsCopy: false,
    });
    expect((await ask('write_file', { path: at('logo.png'), content: 'x' })).preview).toMatchObject({
      ...replaced,
      keepsCopy: true,
    });
  });

  test('follows the file while the request waits, and masks secrets in it', async () => {
    const { nova, at, ask } = await withFiles(true);
    await nova.admin.secrets.create({ name: 'key', value: 'kept-in-the-vault-1234' });
    const { id } = await ask('write_file', { path: at('late.txt'), content: 'x' });
    writeFileSync(at('late.txt'), 'Key kept-in-the-vault-1234');
    await expect
      .poll(async () => (await nova.admin.approvals.get({ id })).preview)
      .toMatchObject({ changes: [{ before: 'Key [secret]' }], warnings: [{ code: 'replaces_file' }] });
  });

  test("reads nothing outside the server's folders, through a link, or by a relative path", async () => {
    const { root, at, ask } = await withFiles(true);
    writeFileSync(join(root, 'private.txt'), 'Private');
    symlinkSync(join(root, 'private.txt'), at('link.txt'));
    symlinkSync(root, at('up'));
    for (const path of [
      join(root, 'private.txt'),
      at('link.txt'),
      at('up/private.txt'),
      `${at('')}/../private.txt`,
      'prices.txt',
    ])
      expect((await ask('write_file', { path, content: 'x' })).preview, path).toMatchObject({
        changes: [],
        warnings: [],
        keepsCopy: false,
      });
  });

  test("reads nothing in Nova's data folder, or for a server that runs elsewhere", async () => {
    const wide = await withFiles(true, (root) => [FILESYSTEM, root]);
    const own = await wide.ask('write_file', { path: join(wide.nova.dataDir, 'nova.db'), content: 'x' });
    expect(own.preview).toMatchObject({ changes: [], warnings: [], keepsCopy: false });

    const boxed = await withFiles(true, (root) => {
      mkdirSync(join(root, 'docker'));
      return [FILESYSTEM, root, join(root, 'docker')];
    });
    const elsewhere = await boxed.ask('write_file', { path: boxed.at('prices.txt'), content: 'x' });
    expect(elsewhere.preview).toMatchObject({ changes: [], warnings: [], keepsCopy: false });
  });

  test.each(['darwin', 'linux'] as const)(
    'reads nothing that was left in a default folder on %s',
    async (platform) => {
      const { nova, root, ask } = await withFiles(true, (folder) => [FILESYSTEM, folder], platform);
      const { current, former = current } = dataFolders(platform, {}, nova.home);
      mkdirSync(former, { recursive: true });
      const changes = [];
      for (const path of [join(former, 'secrets.key'), join(root, 'notes.txt')]) {
        writeFileSync(path, 'Before');
        changes.push((await ask('write_file', { path, content: 'After' })).preview.changes.length);
      }
      expect(changes).toEqual([0, 1]);
    },
  );

  test("a session's own project is read, and its records are its own", async () => {
    const { nova, addLocal, open, acme, bolt } = await startWithProjects({ approvalWaitMs: 0 });
    await addLocal({ args: [FILESYSTEM] });
    const [one, other] = await Promise.all([open({ folder: acme }), open({ folder: bolt })]);
    const path = join(acme, 'accounts.json');
    writeFileSync(path, '[{"id": "acc_1", "name": "Harbor Street Bakery"}]');
    await one.call('mcp__local__read_text_file', { path });
    const previews = [];
    for (const { call } of [one, other]) {
      await call('mcp__local__write_file', { path, content: '', account_id: 'acc_1' });
      const approval = await lookedUp(nova, (await nova.admin.approvals.list()).data[0]!);
      previews.push([labelsOf(approval), approval.preview.changes.length]);
    }
    expect(previews).toEqual([
      [{ '/account_id': 'Harbor Street Bakery' }, 1],
      [{}, 0],
    ]);
  });
});

describe('undo', () => {
  test('puts an edit back after a restart, with its mode, once, and is logged', async () => {
    const { nova, at, text, write, undo, changes, copies } = await withFiles(false);
    chmodSync(at('prices.txt'), 0o640);
    const { mode } = statSync(at('prices.txt'));
    const row = await write('edit_file', raise(at('prices.txt')));
    expect([row.undo, row.subject, text('prices.txt')]).toEqual([
      'available',
      at('prices.txt'),
      'Labor 105\nCompressor 2350\n',
    ]);
    await nova.restart();
    expect((await undo(row)).undo).toBe('done');
    expect([text('prices.txt'), statSync(at('prices.txt')).mode, copies()]).toEqual([PRICES, mode, []]);
    expect(await changes()).toMatchObject([
      { operationId: 'undo', outcome: 'ok', subject: row.subject, undo: null },
      { id: row.id },
    ]);
    expect((await refusalOf(undo(row))).status).toBe(409);
  });

  test('moves a file back, and removes a new one', async () => {
    const { at, text, write, undo } = await withFiles(false);
    await undo(await write('move_file', { source: at('prices.txt'), destination: at('old.txt') }));
    await undo(await write('write_file', { path: at('new.txt'), content: 'New' }));
    expect([readdirSync(at('')), text('prices.txt')]).toEqual([['prices.txt'], PRICES]);
  });

  test('touches nothing after a later edit by hand', async () => {
    const { at, text, write, undo } = await withFiles(false);
    const row = await write('move_file', { source: at('prices.txt'), destination: at('old.txt') });
    writeFileSync(at('old.txt'), 'By hand');
    expect(await refusalOf(undo(row))).toMatchObject({ code: 'changed_since', status: 409 });
    expect([readdirSync(at('')), text('old.txt')]).toEqual([['old.txt'], 'By hand']);
  });

  test('does not follow a folder that has become a link', async () => {
    const { root, at, write, undo } = await withFiles(false);
    mkdirSync(at('notes'));
    const row = await write('write_file', { path: at('notes/a.txt'), content: 'A' });
    renameSync(at('notes'), join(root, 'elsewhere'));
    symlinkSync(join(root, 'elsewhere'), at('notes'));
    expect((await refusalOf(undo(row))).code).toBe('changed_since');
    expect(readdirSync(join(root, 'elsewhere'))).toEqual(['a.txt']);
  });

  test('edits that came at once are undone one by one, the latest first', async () => {
    const { at, text, call, undo, changes } = await withFiles(false);
    await Promise.all([
      call('edit_file', raise(at('prices.txt'))),
      call('edit_file', raise(at('prices.txt'), '2350', '2500')),
    ]);
    expect(text('prices.txt')).toBe('Labor 105\nCompressor 2500\n');
    const rows = await changes();
    for (const row of [...rows, ...rows]) await undo(row).catch(() => undefined);
    expect([text('prices.txt'), (await changes()).length]).toEqual([PRICES, 4]);
  });

  test('is not offered for a call that changed nothing, nor where it could lose the only copy', async () => {
    const { at, write, undo, copies } = await withFiles(false);
    writeFileSync(at('large.bin'), Buffer.alloc(10 * MiB + 1));
    mkdirSync(at('folder'));
    const rows = [
      await write('write_file', { path: at('prices.txt'), content: PRICES }),
      await write('edit_file', raise(at('prices.txt'), 'absent')),
      await write('move_file', { source: at('large.bin'), destination: at('moved.bin') }),
      await write('move_file', { source: at('folder'), destination: at('moved') }),
      await write('move_file', { source: 'prices.txt', destination: at('moved.txt') }),
    ];
    expect([rows.map((row) => row.undo), copies()]).toEqual([[null, null, null, null, null], []]);
    expect(readdirSync(at(''))).toEqual(['moved', 'moved.bin', 'moved.txt']);
    expect((await refusalOf(undo(rows[0]!))).code).toBe('undo_unavailable');
  });

  test('needs the right to approve as well', async () => {
    const { nova, at, write } = await withFiles(false);
    const { id } = await write('edit_file', raise(at('prices.txt')));
    const { token } = await nova.addConnection({
      name: 'Script',
      kind: 'machine',
      permissions: ['nova/activity:read', 'nova/activity:write'],
    });
    const { detail } = await refusalOf(nova.clientFor(token).activity.undo({ id }));
    expect(detail.missing_permissions).toEqual(['nova/approvals:write']);
  });

  test("copies go with the log's details, and the oldest go when there are too many", async () => {
    const { nova, clock, at, write, changes, copies } = await withFiles(false);
    await write('write_file', { path: at('prices.txt'), content: 'Second' });
    await write('write_file', { path: at('prices.txt'), content: 'Third' });
    nova.gateway.store.undo.keepWithin(PRICES.length);
    await nova.gateway.housekeeping.applyRetention();
    expect([(await changes()).map(({ undo }) => undo), filesHolding(nova.dataDir, 'Compressor')]).toEqual([
      ['available', null],
      [],
    ]);
    await nova.admin.settings.update({ detailDays: 2 });
    clock.advance(3 * DAY);
    await nova.gateway.housekeeping.applyRetention();
    expect(await changes()).toMatchObject([{ undo: null, subject: at('prices.txt') }, { undo: null }]);
    expect(copies()).toEqual([]);
  });
});
