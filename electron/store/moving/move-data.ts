// Moves the data out of the former folder. It is copied beside its new place, and one rename then makes the copy
// the data. Before that rename the originals are untouched, and after it they only remain to be deleted.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { messageOf } from '../../../shared/errors.ts';
import { MINUTE } from '../../../shared/limits.ts';
import {
  ADDRESS_FILE,
  holdsData,
  holdsFormerData,
  LAUNCH_FILE,
  LOCK_FILE,
  MOVED_FILE,
  QUIT_FILE,
  type DataFolders,
} from '../../../shared/locations.ts';
import { StartError } from '../../platform/start-error.ts';
import { databaseFile } from '../backups.ts';
import { lockFolder } from '../folder-lock.ts';
import { makeFolder, removeIfEmpty, systemDisk, type Disk } from './disk.ts';
import {
  deleteOwnFiles,
  leadsElsewhere,
  readFormerFolder,
  redirectedFolders,
  type FormerFile,
  type FormerFolder,
} from './former-files.ts';
import { planMove, SET_ASIDE } from './move-plan.ts';

/** Lists the originals, in the new folder, until they have been deleted. */
const ORIGINALS_FILE = 'originals.txt';
/** Nova goes on writing these to the former folder. */
const FOR_BRIDGES = new Set([ADDRESS_FILE, LAUNCH_FILE, QUIT_FILE]);
/** Several assistants may start Nova at once. The others wait for the one that moves the data. */
const OTHER_MOVE_MS = 5 * MINUTE;

interface Move {
  current: string;
  former: string;
  redirected: string[];
  disk: Disk;
}

/** Moves the data if there is any to move, and returns what to log. If it cannot, the data stays in use where it is. */
export function moveData({ current, former, packages }: DataFolders, disk = systemDisk): string | undefined {
  if (former === undefined) return undefined;
  const hasMoved = (): boolean => holdsData((name) => existsSync(join(current, name)));
  const hasOriginals = (): boolean => existsSync(join(current, ORIGINALS_FILE));
  const workshop = `${current}.moving`;
  if (hasMoved() && !hasOriginals() && !existsSync(workshop)) return undefined;
  const move = { current, former, redirected: redirectedFolders(former, packages), disk };
  const folders = [former, ...move.redirected];
  const isInAny = (name: string): boolean => folders.some((folder) => existsSync(join(folder, name)));
  if (!hasMoved() && !holdsFormerData(isInAny)) return undefined;

  const locks: Sqlite.Database[] = [];
  try {
    makeFolder(workshop);
    locks.push(lockFolder(workshop, OTHER_MOVE_MS));
    if (hasMoved() && !hasOriginals()) return undefined;
    makeFolder(former);
    if (leadsElsewhere(readFormerFolder(former)))
      return `Nova's data stays in ${former}, because some of it is linked or redirected to another place.`;
    for (const folder of folders) locks.push(lockFolder(folder));
    if (!hasMoved()) copyData(move, join(workshop, 'data'));
    return deleteOriginals(move);
  } catch (error) {
    return hasMoved()
      ? `Nova's data has moved to ${current}. Some files are left in ${former} for now: ${messageOf(error)}`
      : stay(move, error);
  } finally {
    for (const lock of locks) lock.close();
    tidyUp(workshop);
  }
}

/** Opening the former folder without its redirected part would lose the latest changes, or all of them. */
function stay({ current, former, redirected }: Move, cause: unknown): string {
  const isInUse = cause instanceof StartError;
  const reason = isInUse ? 'another Nova is running' : messageOf(cause);
  const isSplit = redirected.map(databaseFile).some((file) => existsSync(file) || existsSync(`${file}-wal`));
  if (!isSplit) return `Nova's data stays in ${former} until it can be moved: ${reason}`;
  const advice = isInUse ? 'Quit that one' : 'Check that the disk has room';
  throw new StartError(
    isInUse ? 'data_dir_in_use' : 'storage',
    `Nova has to move its data to ${current}, and cannot: ${reason}. Nothing has been changed. ${advice}, then start Nova again.`,
    { cause },
  );
}

function stampOf({ path, bytes, changedAt }: FormerFile): string {
  return `${path} ${bytes} ${Math.round(changedAt)}`;
}

function filesIn(folders: FormerFolder[]): FormerFile[] {
  return folders.flatMap(({ files }) => files);
}

function copyData({ current, former, redirected, disk }: Move, copy: string): void {
  const [real, parts] = [readFormerFolder(former), redirected.map(readFormerFolder)];
  const originals = filesIn([real, ...parts]).map(stampOf);
  try {
    disk.remove(copy);
    for (const { from, to } of planMove(real, parts)) disk.copy(from.path, join(copy, to));
    disk.write(join(copy, ORIGINALS_FILE), originals.join('\n'));
    removeIfEmpty(current);
    disk.rename(copy, current);
  } catch (error) {
    disk.remove(copy);
    throw error;
  }
}

function deleteOriginals({ current, former, redirected, disk }: Move): string {
  const list = join(current, ORIGINALS_FILE);
  const copied = new Set(readFileSync(list, 'utf8').split('\n'));
  const folders = [former, ...redirected].map(readFormerFolder);
  disk.write(
    join(former, MOVED_FILE),
    `Nova, the gateway for AI assistants, now keeps its data in ${current}\n`,
  );
  // After a move that was cut short, an earlier Nova may have worked with the originals.
  const isUnchanged = filesIn(folders).every(
    (file) => FOR_BRIDGES.has(file.name) || copied.has(stampOf(file)),
  );
  if (isUnchanged) {
    for (const folder of folders) deleteOwnFiles(folder, disk);
    disk.write(databaseFile(former), refusingDatabase());
  }
  disk.remove(list);
  const aside = join(current, SET_ASIDE);
  return [
    `Nova's data has moved from ${former} to ${current}.`,
    ...(isUnchanged ? [] : ['The originals have changed since, and are kept.']),
    ...(existsSync(aside) ? [`Older copies of some files are in ${aside}.`] : []),
  ].join(' ');
}

/** An earlier Nova would start empty, as if all were lost. This makes it ask to be updated instead. */
function refusingDatabase(): Buffer {
  const sqlite = new Sqlite(':memory:').exec('PRAGMA user_version = 1000');
  const content = sqlite.serialize();
  sqlite.close();
  return content;
}

function tidyUp(workshop: string): void {
  try {
    systemDisk.remove(join(workshop, LOCK_FILE));
    removeIfEmpty(workshop);
  } catch {
    // Another Nova has the lock open, and tidies up after itself.
  }
}
