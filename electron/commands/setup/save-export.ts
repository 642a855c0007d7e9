import { copyFile, readFile, stat, writeFile } from 'node:fs/promises';
import writeAtomically from 'write-file-atomic';
import { invalidField, messageOf } from '../../../shared/errors.ts';
import { retryWhileHeld } from '../../../shared/held-files.ts';
import { FORMAT } from './setup-file.ts';

const SETUP_MARK = new RegExp(`format["']?\\s*:\\s*["']?${FORMAT}`);

/** Keeps what the file held under another name, and returns that name. */
export function saveExport(file: string, setup: object): Promise<string | undefined> {
  return replace(file, `${JSON.stringify(setup, null, 2)}\n`).catch((error: unknown) => {
    throw invalidField(file, `cannot be written (${messageOf(error)}).`);
  });
}

async function replace(file: string, text: string): Promise<string | undefined> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile() || stats.size === 0) return writeFile(file, text).then(() => undefined);
  const earlier = await readFile(file, 'utf8');
  if (earlier === text) return undefined;
  // Only the latest set-up is kept, since a script may export every day. Any other file is kept for good.
  const kept = `${file}.${SETUP_MARK.test(earlier) ? 'previous' : `replaced-${Date.now()}`}`;
  await copyFile(file, kept);
  await retryWhileHeld(() => writeAtomically(file, text));
  return kept;
}
