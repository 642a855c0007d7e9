import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { saveFile } from './save-file.ts';

let folder: string;
let file: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'nova-save-'));
  file = join(folder, 'calls.csv');
  writeFileSync(file, 'last month', { mode: 0o640 });
});
afterEach(() => rmSync(folder, { recursive: true }));

async function* chunks(failure?: Error) {
  yield 'this ';
  if (failure) throw failure;
  yield 'month';
}

test('a failure midway leaves the old file, and no other', async () => {
  await expect(saveFile(file, chunks(new Error('SQLITE_IOERR')))).rejects.toThrow(
    'calls.csv was not saved. Nova could not finish writing it. Nothing was replaced.',
  );
  expect(readFileSync(file, 'utf8')).toBe('last month');
  expect(readdirSync(folder)).toEqual(['calls.csv']);
});

test.skipIf(process.platform === 'win32')('a link stays a link, and its file keeps its mode', async () => {
  const link = join(folder, 'latest.csv');
  symlinkSync(file, link);
  await saveFile(link, chunks());
  expect(readFileSync(file, 'utf8')).toBe('this month');
  expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o640]);
});

test('a folder is not replaced, and a missing one is named as the cause', async () => {
  mkdirSync(join(folder, 'reports'));
  await expect(saveFile(join(folder, 'reports'), chunks())).rejects.toThrow('other than a file');
  await expect(saveFile(join(folder, 'gone', 'calls.csv'), chunks())).rejects.toThrow('no longer there');
});
