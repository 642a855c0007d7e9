import { chmodSync, copyFileSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { retryWhileHeldSync } from '../../shared/held-files.ts';
import { DAY } from '../../shared/limits.ts';
import { StartError } from '../platform/start-error.ts';
import { databaseFile, keepAsLatest, listBackups, type Backup } from './backups.ts';
import { checkBackup } from './integrity.ts';
import type { Migration } from './migrations/index.ts';
import { isDamage } from './damage.ts';

/** How long the backup is offered. After that the files stay, and can be restored by hand. */
const OFFERED_FOR_MS = 7 * DAY;
const OFFER_NAME = /^(nova\.db\.damaged-(\d+))\.backup-(\d+)$/;

export interface Recovery {
  damagedFile: string;
  backup: Backup | null;
}

/** Moves the latest undamaged backup next to the damaged file, so that newer backups cannot push it out. */
export function setDamageAside(dataDir: string, migrations: readonly Migration[], now: number): Recovery {
  const damagedFile = setAside(dataDir, 'damaged', now);
  const latest = listBackups(dataDir).find(({ file }) => !isDamage(faultIn(file, dataDir, migrations)));
  if (!latest) return { damagedFile, backup: null };
  const file = `${damagedFile}.backup-${latest.takenAt}`;
  retryWhileHeldSync(() => renameSync(latest.file, file));
  return { damagedFile, backup: { file, takenAt: latest.takenAt } };
}

/** The backup that an earlier start offered, unless it has been restored or the offer has expired. */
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

export function restoreBackup(
  dataDir: string,
  backupFile: string,
  migrations: readonly Migration[],
  now: number,
): void {
  const incoming = join(dataDir, 'restoring');
  // A database that was set aside after a crash has its last changes in a second file. The check folds those in.
  for (const suffix of ['', '-wal']) {
    rmSync(incoming + suffix, { force: true });
    if (suffix !== '' && !existsSync(backupFile + suffix)) continue;
    copyFileSync(backupFile + suffix, incoming + suffix);
    chmodSync(incoming + suffix, 0o600);
  }
  if (faultIn(incoming, dataDir, migrations)) {
    rmSync(incoming);
    throw new StartError(
      'storage',
      `${backupFile} is not a backup that this Nova can read. Nothing has been changed.`,
    );
  }
  setAside(dataDir, 'replaced', now);
  retryWhileHeldSync(() => renameSync(incoming, databaseFile(dataDir)));
  // The backups since the damage are of an empty set-up, and must not be what is offered next time.
  const offered = standingOffer(dataDir, now)?.backup;
  if (offered?.file === resolve(backupFile)) keepAsLatest(dataDir, offered);
}

/** Why the file cannot be restored, or undefined if it can. */
function faultIn(file: string, dataDir: string, migrations: readonly Migration[]): unknown {
  try {
    checkBackup(file, dataDir, migrations);
    return undefined;
  } catch (error) {
    return error;
  }
}

/** Moves the database to an unused name, and returns that name. */
function setAside(dataDir: string, label: 'damaged' | 'replaced', now: number): string {
  const file = databaseFile(dataDir);
  const aside = `${file}.${label}-${now}`;
  if (existsSync(aside)) return setAside(dataDir, label, now + 1);
  for (const suffix of ['-shm', '-wal', '']) {
    if (existsSync(file + suffix)) retryWhileHeldSync(() => renameSync(file + suffix, aside + suffix));
  }
  return aside;
}
