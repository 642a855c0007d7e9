import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../platform/ids.ts';

/**
 * Damage found while Nova runs is noted in a file, which makes the next start check the whole database.
 * That check has no keys, so the file also lists the hash of each encrypted value that failed to open.
 */

function suspicionFile(dataDir: string): string {
  return join(dataDir, 'check-database');
}

/** Synchronous, because the damage may be about to end this process. */
export function suspectDamage(dataDir: string, ciphertext?: string): void {
  try {
    const hash = ciphertext === undefined ? '' : sha256(ciphertext);
    if (!damagedHashes(dataDir).has(hash))
      appendFileSync(suspicionFile(dataDir), `${hash}\n`, { mode: 0o600 });
  } catch {
    // The disk is full or read-only. The next run finds the same damage and tries again.
  }
}

export function isSuspected(dataDir: string): boolean {
  return existsSync(suspicionFile(dataDir));
}

export function damagedHashes(dataDir: string): Set<string> {
  return new Set(isSuspected(dataDir) ? readFileSync(suspicionFile(dataDir), 'utf8').split('\n') : []);
}

export function clearSuspicion(dataDir: string): void {
  rmSync(suspicionFile(dataDir), { force: true });
}
