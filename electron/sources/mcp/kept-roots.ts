import { setTimeout as sleep } from 'node:timers/promises';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { SECOND } from '../../../shared/limits.ts';
import type { Caller } from '../types.ts';

const ANSWER_MS = 5 * SECOND;

/**
 * Caches the roots of the one assistant that a process serves. Older servers ask for roots at start-up or after a
 * change, outside any call, when Nova cannot reach the client. So Nova asks the client in advance.
 */
export class KeptRoots {
  current: JsonObject | undefined;
  #asked = false;

  /** Asks the client for its roots. Returns undefined if it has been asked already, or cannot be asked. */
  learn(caller: Caller, onLearnt: () => void): Promise<void> | undefined {
    if (this.#asked || !caller.capabilities?.roots || !caller.requestInput) return undefined;
    this.#asked = true;
    const learnt = caller.requestInput({ roots: { method: 'roots/list' } }).then(
      ({ roots }) => {
        this.current = isJsonObject(roots) ? roots : undefined;
        onLearnt();
      },
      () => {},
    );
    return Promise.race([learnt, sleep(ANSWER_MS, undefined, { ref: false })]);
  }

  forget(): void {
    this.#asked = false;
    this.current = undefined;
  }
}
