import { chmodSync, mkdirSync } from 'node:fs';
import { enableCompileCache, getCompileCacheDir } from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';

/** Tuning for a Node process that Nova has to itself. */

/** In the data folder, since Node's default is a temporary folder that other users can write to. */
export function cacheCompiledCode(dataDir: string): void {
  try {
    const folder = join(dataDir, 'code-cache');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    enableCompileCache(folder);
    chmodSync(getCompileCacheDir() ?? folder, 0o700);
  } catch {
    // Nova starts a little later without it, and opening the database reports what is wrong with the folder.
  }
}

/** V8 sizes its heap by the computer's memory, and would hold hundreds of megabytes of garbage between calls. */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=50');
}
