import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { wouldUndoEdits } from './running.ts';

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'nova-running-'))));
afterEach(() => rmSync(folder, { recursive: true }));

const ask = (platform: NodeJS.Platform, programs: string[] = [], id = 'claude-desktop') =>
  wouldUndoEdits(
    { id, configPath: join(folder, 'config.json') },
    { platform, listPrograms: async () => `${programs.join('\n')}\n` },
  );

test('on macOS the app counts, and neither its helpers nor Claude Code do', async () => {
  const app = '/Applications/Claude.app/Contents/MacOS/Claude';
  const others = [
    'claude',
    '/opt/bin/claude',
    '/Applications/Claude.app/Contents/Helpers/chrome-native-host',
  ];
  expect(await ask('darwin', others)).toBe(false);
  expect(await ask('darwin', [app, ...others])).toBe(true);
  expect(await ask('darwin', [app], 'claude-code')).toBe(false);
});

test.skipIf(process.platform === 'win32')('on Linux a lock counts while its process lives', async () => {
  expect(await ask('linux')).toBe(false);
  const app = spawn('cat');
  symlinkSync(`front-desk-2-${app.pid}`, join(folder, 'SingletonLock'));
  expect(await ask('linux')).toBe(true);
  app.kill();
  await once(app, 'exit');
  expect(await ask('linux')).toBe(false);
});

test('on Windows a lock that nobody holds does not count', async () => {
  expect(await ask('win32')).toBe(false);
  writeFileSync(join(folder, 'lockfile'), '');
  expect(await ask('win32')).toBe(false);
});
