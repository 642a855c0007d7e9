import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { NovaError } from '../../shared/errors.ts';
import { retryWhileHeld } from '../../shared/held-files.ts';
import { newId } from '../platform/ids.ts';

const NOT_ALLOWED = 'Nova may not write there, or another program has the file open.';
const NO_ROOM = 'There is no room for it on the disk.';
const causes: Record<string, string> = {
  ENOSPC: NO_ROOM,
  EDQUOT: NO_ROOM,
  EFBIG: NO_ROOM,
  EACCES: NOT_ALLOWED,
  EPERM: NOT_ALLOWED,
  EROFS: NOT_ALLOWED,
  EBUSY: NOT_ALLOWED,
  ENOENT: 'Its folder is no longer there.',
};

function notSaved(path: string, why: string, cause?: unknown): NovaError {
  const message = `${basename(path)} was not saved. ${why} Nothing was replaced.`;
  return new NovaError('service_unavailable', message, {}, { cause });
}

/** Writes beside the file and then renames, so that a failure leaves an existing file as it was. */
export async function saveFile(path: string, chunks: AsyncIterable<string>): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  if (existing && !existing.isFile())
    throw notSaved(path, 'That name belongs to something other than a file.');
  const draft = join(dirname(target), `.${newId('nova')}.part`);
  try {
    await writeFile(draft, chunks, { flag: 'wx', mode: existing?.mode ?? 0o600, flush: true });
    await retryWhileHeld(() => rename(draft, target));
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    const { code = '' } = error as NodeJS.ErrnoException;
    throw notSaved(path, causes[code] ?? 'Nova could not finish writing it.', error);
  }
}
