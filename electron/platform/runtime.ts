import { chmodSync, mkdirSync } from 'node:fs';
import { enableCompileCache, getCompileCacheDir } from 'node:module';
import { join } from 'node:path';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { z } from 'zod';
import { MiB } from '../../shared/limits.ts';

/** Tuning for a Node process that Nova has to itself. */

/** The young generation grows by doubling, so it stops between this size and twice as much. */
const YOUNG_GENERATION_BYTES = 12 * MiB;

/** Caches compiled code in the data folder, since other users can write to Node's default temporary folder. */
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
 * Under load, each object of a finished call that reaches V8's old generation brings the next full collection nearer.
 * Call this before the SDK loads, because zod reads its setting when it builds a schema.
 */
export function letCallsDieYoung(): void {
  // V8 would make some of a call's objects in the old generation, where they keep all its others alive.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Zod would remember every object of each message, in case the input has a cycle. Parsed JSON has none.
  z.config({ memoizer: { attach() {}, guard() {}, alloc: (_schema, _payload, empty) => empty } });
}

/** V8's compilers work on several threads at once, and the C library keeps the most memory that each thread ever used. */
export function compileFrugally(): void {
  // Maglev holds the memory of many jobs at a time. Without it, hot functions go to the last compiler sooner.
  setFlagsFromString('--no-maglev --invocation-count-for-turbofan=1000');
  // The only WebAssembly is undici's HTTP parser, which is costly to optimise and fast enough as it is.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
}

/**
 * V8 sizes its heap by the computer's memory, and would hold hundreds of megabytes of garbage between calls.
 * The young generation's limit cannot be set once V8 runs, but its growth can be stopped.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=30');
  // Loading modules would double it several times before the observer first heard of a collection.
  setFlagsFromString('--semi-space-growth-factor=1');
  let mayGrow = false;
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space');
    const hasRoom = (young?.space_size ?? 0) < YOUNG_GENERATION_BYTES;
    if (hasRoom !== mayGrow) setFlagsFromString(`--semi-space-growth-factor=${hasRoom ? 2 : 1}`);
    mayGrow = hasRoom;
  }).observe({ type: 'gc' });
}
