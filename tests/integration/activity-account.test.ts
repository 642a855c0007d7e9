// The log as an account of the day: subjects, changes apart from reads, search, export and the command line.
import { describe, expect, onTestFinished, test } from 'vitest';
import { readMoment } from '../../electron/commands/management/moments.ts';
import { HOUR } from '../../shared/limits.ts';
import { localTime } from '../../shared/moments.ts';
import { launchCommand, runCommand } from '../support/command.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { ADMIN_KEY, type TestNova } from '../support/nova.ts';
import { previewScene } from '../support/preview-scene.ts';

const bakery = { id: 'acc_1', name: 'Harbor Street Bakery', status: 'active' };
const tools = ['get_account', 'list_accounts', 'update_account', 'write_file'];
const asOwner = ({ root, dataDir }: TestNova) => ({
  home: root,
  env: { NOVA_TOKEN: ADMIN_KEY, NOVA_DATA_DIR: dataDir },
});

test('every row has a subject, and a write keeps its rule and the earlier values', async () => {
  const { nova, connection, run, call } = await previewScene(tools);
  const rule = await nova.admin.rules.create({
    connectionId: connection.id,
    operationIds: ['mcp__billing__update_account'],
  });
  await run('get_account', { id: 'acc_1' }, bakery);
  await run('list_accounts', {}, [{ ...bakery, status: 'frozen' }]);
  await call('update_account', { account_id: 'acc_1', status: 'closed' });
  await refusalOf(call('write_file', { path: '/work/notes.txt' }));
  expect((await nova.admin.activity.list()).data).toMatchObject([
    { subject: '/work/notes.txt', ruleId: null },
    {
      subject: bakery.name,
      approvedBy: 'rule',
      ruleId: rule.id,
      undo: null,
      preview: { changes: [{ before: 'frozen', after: 'closed' }] },
    },
    { subject: 'List accounts' },
    { subject: bakery.name, preview: null },
  ]);
  expect((await nova.admin.activity.list({ query: 'street bakery', write: true })).data).toHaveLength(1);
});

test('write=true lists each write that was sent, once', async () => {
  const { nova, run, ask, call, changeConnection } = await previewScene(tools);
  await run('list_accounts', {});
  await nova.admin.approvals.deny({ id: (await ask('update_account', { n: 1 })).id });
  await changeConnection({ approvalWaitMs: 60_000 });
  const twins = [call('update_account', { n: 2 }), call('update_account', { n: 2 })];
  await expect
    .poll(async () => (await nova.admin.activity.list()).data.filter(({ held }) => held))
    .toHaveLength(2);
  expect((await nova.admin.activity.list({ write: true })).data).toEqual([]);
  await nova.admin.approvals.approve({ id: (await nova.pendingApproval()).id });
  await Promise.all(twins);
  expect((await nova.admin.activity.list({ write: true })).data).toMatchObject([
    { arguments: '{"n":2}', outcome: 'ok' },
  ]);
  expect((await nova.admin.activity.list({ write: false })).data).toMatchObject([
    { operationId: 'mcp__billing__list_accounts' },
  ]);
});

test('a write that failed is counted apart from those that worked', async () => {
  const { nova, run } = await previewScene(tools);
  await run('update_account', { n: 1 });
  await run('update_account', { n: 2 }, { content: [{ type: 'text', text: 'Frozen' }], isError: true });
  expect((await nova.admin.activity.summary()).counts).toMatchObject({ changed: 2, failed: 1 });
  expect((await nova.nova.asPerson('activity.groups', { by: 'project' })).groups).toMatchObject([
    { changes: 2, failed: 1 },
  ]);
});

test('calls are grouped by session, and a deleted assistant can still be chosen', async () => {
  const { nova, connection, mcp, run } = await previewScene(tools, {
    connection: { askBeforeWrites: false },
  });
  await run('list_accounts', {});
  for (const names of [['list_accounts'], ['list_accounts', 'update_account']]) {
    const client = await mcp({ era: '2025-11-25' });
    for (const name of names) await client.callTool({ name: `mcp__billing__${name}` });
  }
  const { groups } = await nova.nova.asPerson('activity.groups', { by: 'session' });
  expect(groups).toMatchObject([
    { changes: 1, reads: 1 },
    { changes: 0, reads: 1 },
    { sessionId: null, calls: 1 },
  ]);
  expect((await nova.admin.activity.list({ sessionId: groups[0]!.sessionId! })).data).toHaveLength(2);
  expect((await nova.nova.asPerson('activity.groups', { by: 'project' })).groups).toMatchObject([
    { project: null, calls: 4 },
  ]);

  const deleted = async () => (await nova.nova.asPerson('activity.deletedAssistants', {})).data;
  expect(await deleted()).toEqual([]);
  await nova.admin.connections.delete({ id: connection.id });
  expect(await deleted()).toEqual([{ id: connection.id, name: connection.name }]);
});

test('search finds any case, backslashes, quotes and wildcards as they are typed', async () => {
  const { nova, run } = await previewScene(tools);
  await run(
    'list_accounts',
    { a: 1, note: 'ÄNDERUNG in C:\\Users\\me, say "hello" [now] 5*3 Привет' },
    'plain',
  );
  await run('list_accounts', { note: 'hello 523' }, 'plain');
  for (const query of ['änderung', 'c:\\users', '"hello"', '[now]', '5*3', 'пРИВЕТ'])
    expect((await nova.admin.activity.list({ query })).data, query).toMatchObject([{ id: 'act_1' }]);
  expect((await nova.admin.activity.list({ query: 'h?llo' })).data).toEqual([]);
});

test('a long value is cut, and every field stays', async () => {
  const { nova, run } = await previewScene(tools);
  await run('write_file', { content: 'line\n'.repeat(2500), path: '/work/notes.txt' });
  const [row] = (await nova.admin.activity.list({ write: true })).data;
  expect(row!.arguments!.length).toBeLessThanOrEqual(8192);
  expect(JSON.parse(row!.arguments!)).toEqual({
    content: expect.stringMatching(/^(line\n){1000,}\w*…$/),
    path: '/work/notes.txt',
  });
});

test('CSV has the local time, the title and the subject after its earlier columns', async () => {
  const { nova, run } = await previewScene(tools);
  await run('get_account', { id: 'acc_1' }, { ...bakery, name: '=1+1' });
  const [row] = (await nova.admin.activity.list()).data;
  const [head, line] = (await Array.fromAsync((await nova.admin.activity.export({})).chunks))
    .join('')
    .trim()
    .split('\r\n');
  expect(head).toMatch(/^createdAt,.*,project,localTime,source,title,subject,ruleId,sourceTitle$/);
  expect(line).toContain(`"${localTime(row!.createdAt)}","billing","Get account","'=1+1"`);
});

describe('nova activity list', () => {
  const now = new Date(2027, 2, 10, 15, 30);
  test.for([
    ['8h', new Date(2027, 2, 10, 7, 30)],
    ['1h 30m', new Date(2027, 2, 10, 14)],
    ['2 days ago', new Date(2027, 2, 8, 15, 30)],
    ['Yesterday', new Date(2027, 2, 9)],
    ['2027-03-10 09:00', new Date(2027, 2, 10, 9)],
    ['2027-03-10T09:00:00+02:00', new Date('2027-03-10T07:00Z')],
  ] as const)('reads --since %s', ([text, time]) =>
    expect(readMoment(text, '--since', now)).toBe(time.toISOString()),
  );

  test.for(['8', '2 months', 'noon', '99999999d'])('says what --since takes, for %s', (text) => {
    expect(() => readMoment(text, '--since', now)).toThrow('such as 30m, 8h or 7d');
  });

  test('takes a duration and --write, and shows subjects', async () => {
    const at = new Date(Date.now() - 9 * HOUR).toISOString();
    const { nova, clock, run } = await previewScene(tools, { at });
    await run('write_file', { path: '/work/early.txt' });
    clock.jump(9 * HOUR);
    await run('write_file', { path: '/work/late.txt' });
    const { stdout } = await runCommand(['activity', 'list', '--since', '8h', '--write'], asOwner(nova));
    expect(stdout.match(/\/work\/\S+/g)).toEqual(['/work/late.txt']);
  });

  test('--follow prints each call once, also one that ends after later ones', async () => {
    const { nova, run, call } = await previewScene(tools, { connection: { approvalWaitMs: 60_000 } });
    await run('list_accounts', { name: 'first' });
    const child = launchCommand(['activity', 'list', '--follow'], asOwner(nova));
    onTestFinished(() => void child.kill());
    let output = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    const shows = (...lines: string[]) =>
      expect
        .poll(
          () =>
            output
              .trim()
              .split('\n')
              .map((line) => line.split('  ').slice(-2).join(' ')),
          { timeout: 20_000 },
        )
        .toEqual(lines);
    await shows('ok first');
    const slow = call('write_file', { name: 'slow' });
    await shows('ok first', 'held slow');
    await run('list_accounts', { name: 'quick' });
    await shows('ok first', 'held slow', 'ok quick');
    await nova.admin.approvals.approve({ id: (await nova.pendingApproval()).id });
    await slow;
    await shows('ok first', 'held slow', 'ok quick', 'ok slow');
  });
});
