import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type { z } from 'zod';
import {
  ADDRESS_FILE,
  addressFile,
  dataFolders,
  holdsData,
  holdsFormerData,
  type DataFolders,
  type Environment,
} from '../../shared/locations.ts';

export function ownDataFolders(env: Environment): DataFolders {
  return dataFolders(process.platform, env, homedir());
}

/** Assistants' configs name the data folder, so its former path goes on meaning the same data. */
export function meansDefault({ current, former }: DataFolders, named: string | undefined): boolean {
  return !named || [current, former].some((folder) => folder && relative(folder, named) === '');
}

/** The data folder in use: the one that was named, or else the default one, wherever that is by now. */
export function findDataDir(folders: DataFolders, named: string | undefined): string {
  if (named && !meansDefault(folders, named)) return resolve(named);
  const { current, former } = folders;
  const isIn =
    (folder: string) =>
    (file: string): boolean =>
      existsSync(join(folder, file));
  return resolve(former && !holdsData(isIn(current)) && holdsFormerData(isIn(former)) ? former : current);
}

/** Undefined if the file is missing or malformed. */
export async function readDataFile<Shape>(file: string, shape: z.ZodType<Shape>): Promise<Shape | undefined> {
  try {
    return shape.parse(JSON.parse(await readFile(file, 'utf8')));
  } catch {
    return undefined;
  }
}

/** Checks the pid, because after a crash another program may have the port and must not get the token. */
export async function runningUrl(dataDir: string): Promise<string | undefined> {
  const address = await readDataFile(join(dataDir, ADDRESS_FILE), addressFile);
  return address && isAlive(address.pid) ? address.url : undefined;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
