import { copyFileSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import { DAY } from '../../shared/limits.ts';
import { StartError } from '../platform/start-error.ts';
import { databaseFile, listBackups, type Backup } from './backups.ts';

/** After this long the person has started afresh. The files stay, for restoring by hand. */
const OFFERED_FOR_MS = 7 * DAY;
const OFFER_NAME = /^(nova\.db\.damaged-(\d+))\.backup-(\d+)$/;

export interface Recovery {
  damagedFile: string;
  backup: Backup | null;
}

/** Keeps the latest backup beside the damaged file, where backups of the new database cannot push it out. */
export function setDamageAside(dataDir: string, now: number): Recovery {
  const damagedFile = setAside(dataDir, 'damaged', now);
  const [latest] = listBackups(dataDir);
  if (!latest) return { damagedFile, backup: null };
  const file = `${damagedFile}.backup-${latest.takenAt}`;
  renameSync(latest.file, file);
  return { damagedFile, backup: { file, takenAt: latest.takenAt } };
}

/** The offer that an earlier start made, until it is taken up. */
export function standingOffer(dataDir: string, now: number): Recovery | null {
  const offer = readdirSync(dataDir)
    .toSorted()
    .findLast((name) => OFFER_NAME.test(name));
  const [, damaged = '', foundAt, takenAt] = OFFER_NAME.exec(offer ?? '') ?? [];
  if (!offer || now - Number(foundAt) > OFFERED_FOR_MS) return null;
  return {
    damagedFile: join(dataDir, damaged),
    backup: { file: join(dataDir, offer), takenAt: Number(takenAt) },
  };
}

export function restoreBackup(dataDir: string, backupFile: string, knownVersion: number, now: number): void {
  const incoming = join(dataDir, 'restoring');
  copyFileSync(backupFile, incoming);
  if (!isUsable(incoming, knownVersion)) {
    rmSync(incoming);
    throw new StartError(
      'storage',
      `${backupFile} is not a backup that this Nova can read. Nothing has been changed.`,
    );
  }
  setAside(dataDir, 'replaced', now);
  renameSync(incoming, databaseFile(dataDir));
  if (standingOffer(dataDir, now)?.backup?.file === resolve(backupFile)) rmSync(backupFile);
}

function isUsable(file: string, knownVersion: number): boolean {
  const database = new Sqlite(file);
  try {
    const version = Number(database.pragma('user_version', { simple: true }));
    return (
      version > 0 && version <= knownVersion && database.pragma('quick_check(1)', { simple: true }) === 'ok'
    );
  } catch {
    return false;
  } finally {
    database.close();
  }
}

/** Moves the database to a name that nothing has yet, and returns that name. */
function setAside(dataDir: string, label: 'damaged' | 'replaced', now: number): string {
  const file = databaseFile(dataDir);
  const aside = `${file}.${label}-${now}`;
  if (existsSync(aside)) return setAside(dataDir, label, now + 1);
  for (const suffix of ['-shm', '-wal', '']) {
    if (existsSync(file + suffix)) renameSync(file + suffix, aside + suffix);
  }
  return aside;
}
