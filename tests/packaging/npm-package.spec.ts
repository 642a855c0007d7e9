import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@playwright/test';
import { root } from '../../build/setup.js';

test.skip(process.platform === 'win32', 'These tests start npm and `nova` without a shell.');

const ADMIN_KEY = 'an-admin-key-for-the-tests';
const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] }).trim();

const program = `
import { createClient } from 'nova';

export async function apiNames(url: string, token: string): Promise<string[]> {
  return (await createClient({ url, token }).apis.list({})).data.map((api) => api.name);
}

// @ts-expect-error The types know that a rotation needs a value.
export const mistaken = () => createClient({ url: '', token: '' }).secrets.rotate({ id: 'sec_1' });
`;

let scratch: string;
let clone: string;

test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), 'nova-package-'));
  clone = join(scratch, 'clone');
  // A repository of the working tree as it stands, so that uncommitted work is tested too.
  const files = run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(clone, file));
  }
  run(clone, 'git', 'init');
  run(clone, 'git', 'add', '.');
  run(
    clone,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '-qm',
    'Test',
  );
});

test.afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const origins = {
  tarball: () => join(clone, run(clone, 'npm', 'pack').split('\n').at(-1)!),
  'git URL': () => `git+${pathToFileURL(clone).href}`,
};

for (const [name, origin] of Object.entries(origins)) {
  test(`installed from a ${name}, the command serves the sample and the typed client reaches it`, async () => {
    const project = join(scratch, name);
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{"type": "module"}');
    writeFileSync(join(project, 'program.ts'), program);
    run(project, 'npm', 'install', '--prefer-offline', origin());
    run(project, join(root, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', 'program.ts');

    const nova = spawn(join(project, 'node_modules/.bin/nova'), ['serve', '--sample', '--port', '0'], {
      env: { PATH: process.env.PATH, HOME: project, NOVA_ADMIN_KEY: ADMIN_KEY },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const exit = once(nova, 'exit');
    try {
      const [line] = await once(createInterface(nova.stdout), 'line');
      expect(line).toMatch(/^Nova listening on http:\/\/127\.0\.0\.1:\d+$/);
      const { apiNames } = await import(pathToFileURL(join(project, 'program.js')).href);
      await expect.poll(() => apiNames(line.split(' ').at(-1), ADMIN_KEY)).toEqual(['field']);
    } finally {
      nova.kill();
    }
    expect(await exit).toEqual([0, null]);
  });
}

test('on too old a Node, the command says so', () => {
  const posingAsNode20 =
    'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.20.2"})';
  const args = ['--import', posingAsNode20, join(root, 'dist/cli.js'), '--version'];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  expect(stderr).toMatch(/^Nova needs Node\.js [\d.]+ or newer, and this is 20\.20\.2\./);
  expect(status).toBe(1);
});
