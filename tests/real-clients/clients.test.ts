import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MINUTE } from '../../shared/limits.ts';
import { installClients } from './install.ts';

let commands: string;

beforeAll(() => {
  if (process.platform !== 'linux')
    throw new Error('The real clients run only in a Linux network namespace.');
  commands = installClients();
}, 15 * MINUTE);

/** With no inherited variables, a scratch home folder, and a network that has only loopback. */
async function runIsolated(script: string, ...args: string[]) {
  const home = await mkdtemp(join(tmpdir(), 'nova-client-'));
  onTestFinished(() => rm(home, { recursive: true, force: true, maxRetries: 5 }));
  const project = join(home, 'project');
  await mkdir(project);
  const path = [commands, dirname(process.execPath), '/usr/sbin', '/usr/bin', '/sbin', '/bin'].join(':');
  const isolation = ['-rn', 'env', '-i', `HOME=${home}`, `PATH=${path}`];
  const withLoopback = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const { stdout } = await promisify(execFile)(
    'unshare',
    [...isolation, ...withLoopback, 'node', join(import.meta.dirname, script), ...args],
    { cwd: project },
  );
  return JSON.parse(stdout);
}

const echoed = expect.objectContaining({ operationId: 'mcp__everything__echo', outcome: 'ok' });
const confirmed = {
  link: { confirmedAt: expect.any(String), problem: null },
  configLeft: expect.not.stringMatching(/NOVA_TOKEN|Bearer/),
};

test('the Inspector calls a tool by URL', { timeout: 5 * MINUTE }, async () => {
  expect(await runIsolated('scenario.ts', 'inspector')).toEqual({
    output: expect.stringContaining('Echo: hello'),
    calls: [echoed],
  });
});

describe.each([
  ['for the user', 'user'],
  ['for one project', 'project'],
])('with the config that Nova wrote %s', { timeout: 5 * MINUTE }, (_, scope) => {
  test('Codex calls a tool', async () => {
    const output = expect.stringContaining('Echo: hello');
    expect(await runIsolated('scenario.ts', 'codex', scope)).toMatchObject({
      output,
      calls: [echoed],
      ...confirmed,
    });
  });

  test.each(['claude-code', 'gemini-cli'])('%s connects', async (id) => {
    const output = expect.stringMatching(/nova: .* Connected/);
    expect(await runIsolated('scenario.ts', id, scope)).toMatchObject({ output, ...confirmed });
  });
});

test(
  'Claude Code, unattended in two projects, reaches the same files and repositories after an import as before',
  { timeout: 10 * MINUTE },
  async () => {
    const { imported, before, through, restored, commits, projects, configsRestored, processesLeft } =
      await runIsolated('projects-scenario.ts');
    const ownOnly = {
      ownFile: 'allowed',
      otherFile: 'refused',
      ownRepository: 'allowed',
      otherRepository: 'refused',
      commit: 'allowed',
      deniedTool: 'refused',
    };
    expect(before).toEqual({ acme: ownOnly, bolt: ownOnly });
    expect(imported).toEqual(['imported', 'imported']);
    expect(through).toEqual(before);
    expect(restored).toEqual(before);
    expect(commits).toEqual({
      acme: ['restored in acme', 'through in acme', 'before in acme'],
      bolt: ['restored in bolt', 'through in bolt', 'before in bolt'],
    });
    expect({ projects, configsRestored, processesLeft }).toEqual({
      projects: ['acme', 'bolt'],
      configsRestored: true,
      processesLeft: 0,
    });
  },
);

test(
  'a day on real file, database and browser servers takes three prompts',
  { timeout: 3 * MINUTE },
  async () => {
    expect(await runIsolated('day-scenario.ts', commands)).toEqual({
      accepted: ['Allow edits in acme', 'Allow SQL that only reads', 'Allow pages on localhost'],
      unasked: [],
    });
  },
);
