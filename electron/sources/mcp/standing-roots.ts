import { setTimeout as sleep } from 'node:timers/promises';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { SECOND } from '../../../shared/limits.ts';
import type { Caller } from '../types.ts';

const ANSWER_MS = 5 * SECOND;

/**
 * The roots of the one assistant that a process works for. Older servers ask for them as they start or after a
 * change, outside any call, when there is no way back to the client. So Nova asks first, and keeps the answer.
 */
export class StandingRoots {
  current: JsonObject | undefined;
  #asked = false;

  /** Undefined when there is nothing to ask. */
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
