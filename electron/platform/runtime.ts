import { chmodSync, mkdirSync } from 'node:fs';
import { enableCompileCache, getCompileCacheDir } from 'node:module';
import { join } from 'node:path';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { MiB } from '../../shared/limits.ts';

/** Tuning for a Node process that Nova has to itself. */

const YOUNG_GENERATION_BYTES = 64 * MiB;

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

/**
 * V8 sizes its heap by the computer's memory, and would hold hundreds of megabytes of garbage between calls.
 * The young generation's limit cannot be set once V8 runs, but its growth can be stopped at that size.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=50');
  let mayGrow = true;
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space');
    const hasRoom = (young?.space_size ?? 0) < YOUNG_GENERATION_BYTES;
    if (hasRoom !== mayGrow) setFlagsFromString(`--semi-space-growth-factor=${hasRoom ? 2 : 1}`);
    mayGrow = hasRoom;
  }).observe({ type: 'gc' });
}
