import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { StartError } from '../platform/start-error.ts';
import { Masker } from '../vault/masker.ts';
import { AppLog } from './app-log.ts';

const SECRET = 'a-stored-secret-4711';
const ADMIN_KEY = 'an-admin-key-from-the-environment';

function openLog() {
  const dataDir = mkdtempSync(join(tmpdir(), 'nova-log-'));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  const echoed: string[] = [];
  const log = new AppLog((line) => echoed.push(line));
  log.open(dataDir, [ADMIN_KEY, undefined]);
  return { log, dataDir, echoed, written: () => readFileSync(log.file!, 'utf8') };
}

async function started(...secrets: string[]) {
  const masker = new Masker();
  for (const secret of secrets) masker.add(secret);
  return masker;
}

test('masks secrets and keys in an error and its cause, in a file that only its owner can read', async () => {
  const { log, echoed, written } = openLog();
  await log.whileStarting(() => started(SECRET));
  log.error(new Error(`Sent ${SECRET}`, { cause: new Error(`Refused ${ADMIN_KEY}`) }));
  expect(written()).toMatch(/Sent \[secret\][^]*Caused by Error: Refused \[secret\]/);
  expect(written()).toContain(echoed[0]);
  if (process.platform !== 'win32') expect(statSync(log.file!).mode & 0o777).toBe(0o600);
});

test('a line that is logged during a start is masked by the Nova that starts', async () => {
  const { log, written } = openLog();
  await log.whileStarting(() => {
    log.error(`Early ${SECRET}`);
    return started(SECRET);
  });
  expect(written()).toContain('Early [secret]');
});

test('before a start and around a failed one, errors are written without their messages', async () => {
  const { log, echoed, written } = openLog();
  log.error(new Error(`Before ${SECRET}`));
  const failure = Object.assign(new TypeError(`Failed\n    at ${SECRET}`), { code: 'EACCES' });
  const start = log.whileStarting(() => {
    log.error(`During ${SECRET}`);
    return Promise.reject(failure);
  });
  await expect(start).rejects.toBe(failure);
  log.error(failure);
  log.error(new Error(`After ${SECRET}`));
  log.error(new StartError('port_taken', 'Port 6682 is taken.'));
  expect(written() + echoed.join()).not.toContain(SECRET);
  expect(echoed).toHaveLength(5);
  expect(written()).toMatch(/TypeError EACCES .*\n {4}at .*app-log\.test\.ts/);
  expect(written()).toContain('Port 6682 is taken.');
});

test('secrets from before a restart stay masked, and a new one is masked in earlier lines', async () => {
  const { log } = openLog();
  await log.whileStarting(() => started(SECRET));
  log.error('Saw not-yet-a-secret');
  await log.whileStarting(() => started('not-yet-a-secret'));
  log.error(`Saw ${SECRET}`);
  expect(log.lastLines(5)).toEqual(Array(2).fill(expect.stringMatching(/Saw \[secret\]$/)));
});

test('keeps two files of limited size, and reads its last lines across both', async () => {
  const { log, dataDir } = openLog();
  await log.whileStarting(started);
  for (let n = 0; n < 300; n++) log.error(`Entry ${n} ${'x'.repeat(20_000)}`);
  const folder = join(dataDir, 'logs');
  expect(readdirSync(folder).toSorted()).toEqual(['nova.log', 'nova.old.log']);
  for (const name of readdirSync(folder)) expect(statSync(join(folder, name)).size).toBeLessThan(1_100_000);
  const numbers = log.lastLines(100).map((line) => Number(/Entry (\d+)/.exec(line)?.[1]));
  expect(numbers).toEqual(Array.from({ length: 100 }, (_, n) => 200 + n));
});

test('a log that cannot be written stops nothing', async () => {
  const { log, dataDir, echoed } = openLog();
  writeFileSync(join(dataDir, 'logs'), 'A file where the folder should be.');
  await log.whileStarting(started);
  log.error('Still said');
  expect(echoed).toEqual(['Still said']);
});
