// Where a path leads on this computer. The gate's checks never wait, so these read the disk synchronously.
import { lstatSync, opendirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isAbsent } from '../files/local-files.ts';

const MOST_LINKS = 40;

export interface RealPath {
  path: string;
  /** The names at its end that do not exist yet. */
  missing: string[];
}

/** Also follows a link whose target does not exist, since a write would create that. Throws if it cannot tell. */
export function followLinks(path: string, linksLeft = MOST_LINKS): RealPath {
  try {
    return { path: realpathSync.native(path), missing: [] };
  } catch (error) {
    if (!isAbsent(error as NodeJS.ErrnoException) || dirname(path) === path || linksLeft === 0) throw error;
  }
  const parent = followLinks(dirname(path), linksLeft);
  const entry = join(parent.path, basename(path));
  if (parent.missing.length > 0 || !lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink())
    return { path: entry, missing: [...parent.missing, basename(path)] };
  const target = readlinkSync(entry);
  // After a link, `..` does not lead where the text says.
  if (/(?<!^|\.\.)[\\/]\.\./.test(target)) throw new Error('The link cannot be followed.');
  return followLinks(resolve(parent.path, target), linksLeft - 1);
}

/** Everything in a folder, relative to it, and nothing for a file. Undefined if there is more than `most`. */
export function contentsOf(path: string, most: number): string[] | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];
  const contents: string[] = [];
  const folders = [''];
  for (const inner of folders) {
    const folder = opendirSync(join(path, inner));
    try {
      for (let entry; (entry = folder.readSync());) {
        if (contents.push(join(inner, entry.name)) > most) return undefined;
        if (entry.isDirectory()) folders.push(join(inner, entry.name));
      }
    } finally {
      folder.closeSync();
    }
  }
  return contents;
}
