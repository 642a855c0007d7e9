import { SECOND } from '../../../shared/limits.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';

const LONGEST_WAIT_MS = 3 * SECOND;

export interface FileLock {
  /** Another change to one of the files ran at the same time, so neither knows which of them did what. */
  wasShared: boolean;
  release: () => void;
}

/** Lets changes to one file take turns. One that has waited long goes ahead all the same, since undo never stops a call. */
export class FileLocks {
  readonly #held = new Map<FileLock, { paths: string[]; released: Promise<void> }>();

  async take(paths: string[]): Promise<FileLock> {
    const rivals = [...this.#held].filter(([, other]) => other.paths.some((path) => paths.includes(path)));
    const { promise: released, resolve } = Promise.withResolvers<void>();
    const lock: FileLock = {
      wasShared: false,
      release: () => {
        this.#held.delete(lock);
        resolve();
      },
    };
    this.#held.set(lock, { paths, released });
    if (rivals.length === 0) return lock;
    await waitAtMost(LONGEST_WAIT_MS, Promise.all(rivals.map(([, other]) => other.released)));
    for (const [rival] of rivals) if (this.#held.has(rival)) rival.wasShared = lock.wasShared = true;
    return lock;
  }
}
