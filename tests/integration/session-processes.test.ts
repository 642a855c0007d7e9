import { mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { HOUR } from '../../shared/limits.ts';
import { FILESYSTEM } from '../support/constants.ts';
import { eras, errorOf, jsonOf, textOf } from '../support/mcp-client.ts';
import { PROJECT_SERVER, startWithProjects, uriOf } from '../support/project-scene.ts';
import { descendantsOf, isRunning } from '../support/tool-server-processes.ts';
import { eventually } from '../support/waiting.ts';

vi.setConfig({ testTimeout: 120_000 });

const RESTARTED = /Note from Nova: local runs in a new process/;
const gone = (pid: number) => eventually(() => expect(isRunning(pid)).toBe(false));

describe.each(eras)('through a bridge that speaks %s', (era) => {
  test.each(['older', 'modern'])(
    'each session has its own %s server, in its project and with its roots',
    async (kind) => {
      const { addLocal, open, acme, bolt } = await startWithProjects();
      await addLocal({ args: [PROJECT_SERVER, kind] });
      const sessions = [
        await open({ era, folder: acme, roots: [acme, bolt] }),
        await open({ era, folder: acme }),
        await open({ era, folder: bolt, roots: [] }),
      ];
      const seen = await Promise.all(sessions.map(({ about }) => about()));
      expect(seen).toMatchObject([
        { cwd: acme, roots: [uriOf(acme), uriOf(bolt)] },
        { cwd: acme, roots: [uriOf(acme)] },
        { cwd: bolt, roots: [uriOf(bolt)] },
      ]);
      expect(new Set(seen.map(({ pid }) => pid)).size).toBe(3);

      await sessions[0]!.moveTo([acme]);
      expect(await sessions[0]!.about()).toMatchObject({ pid: seen[0].pid, roots: [uriOf(acme)] });
    },
  );

  test("the filesystem server refuses another project's file from the first call on", async () => {
    const { nova, addLocal, open, acme, bolt } = await startWithProjects();
    await addLocal({ args: [FILESYSTEM, nova.home] });
    for (const folder of [acme, bolt]) writeFileSync(join(folder, 'rates.txt'), 'Day rate');
    const { call } = await open({ era, folder: acme, roots: [acme] });
    const read = async (folder: string) =>
      textOf(await call('mcp__local__read_text_file', { path: join(folder, 'rates.txt') }));
    expect(await read(bolt)).toContain('Access denied');
    expect(await read(acme)).toContain('Day rate');
  });

  test('a process outlasts idleness and a pause, and ends with its bridge, even a killed one', async () => {
    const { nova, clock, connection, addLocal, open, acme } = await startWithProjects();
    await addLocal();
    const [closed, killed] = [await open({ era, folder: acme }), await open({ era, folder: acme })];
    const [first, second] = [await closed.about(), await killed.about()];

    await nova.admin.connections.update({ id: connection.id, paused: true });
    clock.advance(30 * HOUR);
    await nova.admin.connections.update({ id: connection.id, paused: false });
    const result = await closed.call('mcp__local__about');
    expect(jsonOf(result).pid).toBe(first.pid);
    expect(textOf(result)).not.toMatch(RESTARTED);

    await closed.client.close();
    await gone(first.pid);
    expect((await killed.about()).pid).toBe(second.pid);
    process.kill(killed.transport.pid!, 'SIGKILL');
    await gone(second.pid);
  });

  test('the first answer from a replaced process says so, once', async () => {
    const { nova, addLocal, open, acme, bolt } = await startWithProjects();
    const { id } = await addLocal();
    const { call } = await open({ era, folder: acme });
    const other = await open({ era, folder: bolt });
    const told = async () => RESTARTED.test(textOf(await call('mcp__local__about')));
    expect(await told()).toBe(false);
    await other.about();

    process.kill(jsonOf(await call('mcp__local__about')).pid, 'SIGKILL');
    expect([await told(), await told()]).toEqual([true, false]);
    expect(textOf(await other.call('mcp__local__about'))).not.toMatch(RESTARTED);

    await nova.admin.toolServers.update({ id, env: { SETTING: 'new' } });
    expect([await told(), await told()]).toEqual([true, false]);

    await nova.restart();
    expect([await told(), await told()]).toEqual([true, false]);
    expect(jsonOf(await call('mcp__local__about')).cwd).toBe(acme);
  });
});

test('a shared server that stopped when idle tells each assistant that had used it', async () => {
  const { clock, addLocal, open } = await startWithProjects();
  await addLocal({ isolation: 'shared', trusted: true });
  const [first, second, newcomer] = [await open({}), await open({}), await open({})];
  const { pid } = await first.about();
  await second.about();
  clock.advance(HOUR);
  await gone(pid);
  const told = async ({ call }: typeof first) => RESTARTED.test(textOf(await call('mcp__local__about')));
  expect([await told(newcomer), await told(first), await told(second)]).toEqual([false, true, true]);
});

test('a project whose folder is gone fails its own calls, and leaves the server working', async () => {
  const { nova, addLocal, open, acme } = await startWithProjects();
  const { id } = await addLocal();
  const { call } = await open({ roots: [acme] });
  // Makes Nova ask for the roots while the folder is still there.
  await call('read_result', { result_id: 'none' });
  rmSync(acme, { recursive: true });
  expect(errorOf(await call('mcp__local__about')).message).toContain('does not exist');
  expect((await nova.admin.toolServers.get({ id })).status).toBe('ready');
});

test('a failure carries the news of a restart too', async () => {
  const { addLocal, open, acme } = await startWithProjects();
  await addLocal();
  const { call } = await open({ folder: acme });
  // A read is tried twice, so the second crash is already a new process's.
  expect(errorOf(await call('mcp__local__crash')).message).toMatch(RESTARTED);
});

describe('without a bridge', () => {
  test('an MCP session works in its first root, moves with it, and takes its processes along when it ends', async () => {
    const { addLocal, open, acme, bolt } = await startWithProjects();
    await addLocal();
    const { call, about, moveTo, transport } = await open({ roots: [acme, bolt] });
    const before = await about();
    expect(before).toMatchObject({ cwd: acme, roots: [uriOf(acme), uriOf(bolt)] });

    await moveTo([bolt]);
    const result = await call('mcp__local__about');
    expect(jsonOf(result)).toMatchObject({ cwd: bolt, roots: [uriOf(bolt)] });
    expect(textOf(result)).toMatch(RESTARTED);

    await transport.terminateSession();
    await Promise.all([gone(before.pid), gone(jsonOf(result).pid)]);
  });

  test("clients with no session share their connection's process, but never across projects", async () => {
    const { nova, clock, connection, addLocal, open, acme, bolt } = await startWithProjects();
    await addLocal();
    const aboutIn = async (roots?: string[]) => (await open({ era: '2026-07-28', roots })).about();
    const byRest = async (token: string) =>
      jsonOf((await nova.clientFor(token).operations.call({ id: 'mcp__local__about' })) as any);

    const rootless = await aboutIn();
    expect(rootless.cwd).toBe(realpathSync(nova.home));
    expect((await byRest(connection.token)).pid).toBe(rootless.pid);
    expect((await byRest((await nova.addConnection()).token)).pid).not.toBe(rootless.pid);
    expect([(await aboutIn([acme])).cwd, (await aboutIn([bolt])).cwd]).toEqual([acme, bolt]);

    clock.advance(HOUR);
    await gone(rootless.pid);
  });
});

describe("a server's own settings", () => {
  test('mean the project by a relative path or ${workspaceFolder}, and nothing where there is none', async () => {
    const { nova, addLocal, open, acme } = await startWithProjects();
    mkdirSync(join(acme, 'data'));
    const { id } = await addLocal({
      args: [PROJECT_SERVER, '--db=${workspaceFolder}/shop.db'],
      env: { SETTING: '${workspaceFolder}' },
      cwd: 'data',
    });
    expect(await (await open({ folder: acme })).about()).toMatchObject({
      cwd: join(acme, 'data'),
      args: [`--db=${acme}/shop.db`],
      setting: acme,
    });

    const refusal = errorOf(await (await open({ folder: nova.home })).call('mcp__local__about'));
    expect(refusal).toMatchObject({
      message: expect.stringContaining("in a project's folder"),
      detail: { may_have_run: false },
    });
    expect((await nova.admin.toolServers.get({ id })).status).toBe('ready');

    await nova.admin.toolServers.update({ id, isolation: 'shared', cwd: null });
    await expect(nova.admin.toolServers.test({ id })).rejects.toThrow('a process for each session');
  });

  test('keep a full cwd, while the roots still follow the project', async () => {
    const { addLocal, open, acme, bolt } = await startWithProjects();
    await addLocal({ cwd: bolt });
    expect(await (await open({ folder: acme })).about()).toMatchObject({ cwd: bolt, roots: [uriOf(acme)] });
  });

  test("may name a project's own script, which is listed when a session first opens there", async () => {
    const { nova, addLocal, open, acme } = await startWithProjects();
    writeFileSync(join(acme, 'server.mjs'), `import ${JSON.stringify(uriOf(PROJECT_SERVER))};`);
    const { id } = await addLocal({ args: ['server.mjs'] }, { test: false });
    await expect(nova.admin.toolServers.test({ id })).rejects.toThrow('tried in an empty folder');
    expect((await nova.admin.toolServers.get({ id })).status).toBe('unknown');

    const { about } = await open({ folder: acme });
    await eventually(async () => expect((await about()).cwd).toBe(acme));
    await expect(nova.admin.toolServers.test({ id })).resolves.toMatchObject({ connected: true });
    await expect(nova.admin.toolServers.test({ id, project: 'acme' })).rejects.toThrow(
      'full path of a folder',
    );
  });

  test('with keepToFolders, never gain a project outside the folders that they name', async () => {
    const { nova, addLocal, open, acme, bolt } = await startWithProjects();
    const inner = join(acme, 'site');
    mkdirSync(inner);
    await addLocal({ args: [FILESYSTEM, acme], keepToFolders: true });
    const allowed = async (folder: string, roots?: string[]) =>
      textOf(await (await open({ folder, roots })).call('mcp__local__list_allowed_directories'));
    expect(await allowed(inner)).toContain(inner);
    expect(await allowed(bolt)).not.toContain(bolt);
    // A client's own roots reach the server as they would without Nova.
    expect(await allowed(bolt, [bolt])).toContain(bolt);
    expect(nova.logged).toEqual([]);
  });
});

test('a tool that names its folder does not count as changed in another project, nor give that one away', async () => {
  const { nova, addLocal, open, acme, bolt } = await startWithProjects({ toolLoading: 'full' });
  const { id } = await addLocal();
  await (await open({ folder: acme })).about();
  const { client, about } = await open({ folder: bolt });
  await about();
  expect((await nova.admin.toolServers.get({ id })).pendingChanges).toBe(0);
  expect((await client.listTools()).tools.at(-1)!.description).toBe('Commits in <project folder>.');
});

test("a process's resources and their updates reach its own session alone", async () => {
  const { addLocal, open, acme, bolt } = await startWithProjects();
  writeFileSync(join(acme, 'merger.txt'), '');
  await addLocal();
  const [mine, other] = [await open({ folder: acme }), await open({ folder: bolt })];
  const heard: string[] = [];
  for (const [name, { client }] of Object.entries({ mine, other })) {
    client.setNotificationHandler('notifications/resources/updated', () => void heard.push(name));
    await client.subscribeResource({ uri: 'project://state' });
  }
  const names = async ({ client }: typeof mine) =>
    (await client.listResources()).resources.map(({ name }) => name);
  expect(await names(mine)).toContain('merger.txt');
  expect(await names(other)).not.toContain('merger.txt');
  expect(await names(await open({}))).not.toContain('merger.txt');

  await mine.call('mcp__local__touch');
  await eventually(() => expect(heard).toEqual(['mine']));
  await other.call('mcp__local__touch');
  await eventually(() => expect(heard).toEqual(['mine', 'other']));
});

test.skipIf(process.platform === 'win32')(
  'twenty sessions with ten servers start only what they use, and leave nothing behind (needs ps)',
  { timeout: 300_000 },
  async () => {
    const { addLocal, open, acme, bolt } = await startWithProjects();
    const quick = join(import.meta.dirname, '../support/tool-server-stdio.ts');
    for (let n = 0; n < 10; n++) await addLocal({ name: `s${n}`, args: [quick], approval: 'never' });
    await eventually(() => expect(descendantsOf(process.pid).filter(isRunning)).toEqual([]));

    const sessions = [];
    for (let n = 0; n < 20; n++)
      sessions.push(await open({ era: eras[n % 2], folder: n < 10 ? acme : bolt }));
    for (const { client } of sessions) expect((await client.listTools()).tools.length).toBeGreaterThan(70);
    const bridges = sessions.map(({ transport }) => transport.pid!);
    const started = () =>
      descendantsOf(process.pid).filter((pid) => !bridges.includes(pid) && isRunning(pid));
    expect(started()).toEqual([]);

    const used = await Promise.all(sessions.slice(4).map(({ call }, n) => call(`mcp__s${n % 10}__about`)));
    expect(new Set(used.map((result) => jsonOf(result).pid)).size).toBe(16);
    // Each server has a watcher beside it.
    expect(started()).toHaveLength(2 * 16);

    await Promise.all(sessions.map(({ client }) => client.close()));
    await eventually(() => expect(started()).toEqual([]));
  },
);
