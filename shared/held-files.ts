// On Windows a file cannot be moved or replaced while another program has it open, as antivirus and the search
// indexer have for a moment after each write.

/** About three seconds in all. */
const WAITS_MS = [10, 25, 50, 100, 200, 400, 800, 1500];

const isHeld = (error: unknown): boolean =>
  error instanceof Error && 'code' in error && (error.code === 'EPERM' || error.code === 'EBUSY');

/** Runs the work, and again for a while if it fails because a file is held. */
export async function retryWhileHeld<Result>(
  work: () => Promise<Result>,
  waitsMs = WAITS_MS,
): Promise<Result> {
  for (const ms of waitsMs) {
    try {
      return await work();
    } catch (error) {
      if (!isHeld(error)) throw error;
      await new Promise((resolve) => setTimeout(resolve, ms));
    }
  }
  return work();
}

/** The same, blocking the thread. It is for workers, and for the start, before Nova answers anyone. */
export function retryWhileHeldSync<Result>(work: () => Result, waitsMs = WAITS_MS): Result {
  for (const ms of waitsMs) {
    try {
      return work();
    } catch (error) {
      if (!isHeld(error)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    }
  }
  return work();
}
