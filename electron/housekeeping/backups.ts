import { DAY, HOUR } from '../../shared/limits.ts';
import type { Background } from '../platform/background.ts';
import type { Clock } from '../platform/clock.ts';
import { oneAtATime } from '../platform/one-at-a-time.ts';
import { backupTask, listBackups, type Backup } from '../store/backups.ts';

interface Needs {
  dataDir: string;
  clock: Clock;
  background: Background;
}

/** Takes backups while Nova runs, in a worker and one at a time. */
export class Backups {
  readonly #needs: Needs;
  readonly #inTurn = oneAtATime();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** A backup that is dated in the future is of unknown age, so another is due. */
  async takeIfDue(): Promise<void> {
    const { dataDir, clock } = this.#needs;
    const age = clock.now() - (listBackups(dataDir)[0]?.takenAt ?? -Infinity);
    if (age < -HOUR || age >= DAY - HOUR) await this.take();
  }

  /** One that is taken `replacing` another pushes out no older one. */
  take(replacing?: Backup): Promise<Backup> {
    const { dataDir, clock, background } = this.#needs;
    return this.#inTurn(() => background.run(backupTask, { dataDir, now: clock.now(), replacing }));
  }
}
