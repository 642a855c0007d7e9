// The files that Nova may read for a call: regular ones that a local server was given, and that the call names.
import { constants } from 'node:fs';
import { lstat, open, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { limits } from '../../../shared/limits.ts';
import { isInside } from '../../platform/paths.ts';
import { isOfKind } from '../../sources/kinds/kinds.ts';
import { foldersGivenTo, runsOnThisComputer } from '../../sources/mcp/local-folders.ts';
import type { SourceRecord, ToolServerRecord } from '../../sources/types.ts';
import type { DescribedCall } from '../call/described-call.ts';
import { pathsIn } from './named-paths.ts';

const MOST_PATHS = 100;

export interface NamedFile {
  pointer: string;
  /** As the call has it. */
  named: string;
  /** With every link resolved. */
  path: string;
  mayRead: boolean;
}

export type FileState =
  | { is: 'missing' }
  | { is: 'read'; content: Buffer; mode: number }
  /** A file that is too large or out of bounds, a folder or a device. `stamp` differs once it has changed. */
  | { is: 'unread'; isFile: boolean; stamp: string };

export function isLocalServer(source: SourceRecord): source is ToolServerRecord {
  return isOfKind(source, 'mcp') && runsOnThisComputer(source);
}

export function isAbsent({ code }: NodeJS.ErrnoException): boolean {
  return code === 'ENOENT' || code === 'ENOTDIR';
}

/** Resolves the links in a path whose end need not exist. */
export async function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPathOf(dirname(path)), basename(path)),
  );
}

/** `path` has no links in it. If one has appeared at its end since, it is not followed. */
export async function stateOf(path: string, mayRead = true): Promise<FileState> {
  const stats = await lstat(path).catch((error: NodeJS.ErrnoException) => {
    if (isAbsent(error)) return undefined;
    throw error;
  });
  if (!stats) return { is: 'missing' };
  if (!mayRead || !stats.isFile() || stats.size > limits.copiedFileBytes) {
    // A folder's own time changes with every file that is added to it.
    const stamp = stats.isDirectory() ? [stats.ino] : [stats.ino, stats.size, stats.mtimeMs];
    return { is: 'unread', isFile: stats.isFile(), stamp: stamp.join() };
  }
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  return { is: 'read', content: await file.readFile().finally(() => file.close()), mode: stats.mode };
}

export class LocalFiles {
  readonly #ownFolders: string[];
  readonly #home: string;

  constructor({ ownFolders, home }: { ownFolders: string[]; home: string }) {
    this.#ownFolders = ownFolders;
    this.#home = home;
  }

  /** The absolute paths in a call to a local server. Undefined, at once, if there are none or too many. */
  namedIn({
    operation: { source },
    values,
    project,
    folders,
  }: DescribedCall): Promise<NamedFile[]> | undefined {
    if (!isLocalServer(source)) return undefined;
    const paths = pathsIn(values).filter(({ value }) => isAbsolute(value));
    if (paths.length === 0 || paths.length > MOST_PATHS) return undefined;
    const locate = async (): Promise<NamedFile[]> => {
      const given = foldersGivenTo(source, project, this.#home);
      const [own, allowed] = await Promise.all([
        Promise.all(this.#ownFolders.map(realPathOf)),
        Promise.all([...folders, ...given].map(realPathOf)),
      ]);
      return Promise.all(
        paths.map(async ({ pointer, value: named }) => {
          const path = await realPathOf(resolve(named));
          const holds = (folder: string): boolean => isInside(folder, path);
          return { pointer, named, path, mayRead: allowed.some(holds) && !own.some(holds) };
        }),
      );
    };
    return locate();
  }
}
