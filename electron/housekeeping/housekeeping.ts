import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Explain } from '../../shared/errors.ts';
import { DAY, HOUR, MiB, MINUTE } from '../../shared/limits.ts';
import { isOpen } from '../gateway/approvals/life-cycle.ts';
import type { Jobs } from '../gateway/jobs/jobs.ts';
import type { Results } from '../gateway/results/results.ts';
import type { Background } from '../platform/background.ts';
import type { CancelTimer, Clock } from '../platform/clock.ts';
import { backupTask, listBackups } from '../store/backups.ts';
import { beyondBudget } from '../store/over-budget.ts';
import type { Store } from '../store/store.ts';

const CLOSED_APPROVALS_KEPT = { count: 1000, bytes: 32 * MiB };
const ROUND_EVERY_MS = 6 * HOUR;

interface Needs {
  dataDir: string;
  store: Store;
  clock: Clock;
  background: Background;
  results: Results;
  jobs: Jobs;
  explain: Explain;
}

/** Keeps the data folder bounded, and takes the daily backup. */
export class Housekeeping {
  readonly #needs: Needs;
  #cancelTimer: CancelTimer | undefined;
  #pruning: Promise<void> | undefined;
  #pruneAgain = false;
  #closed = false;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Schedules a round, then one every few hours. After a start or wake, the delay lets the first calls go first. */
  schedule(delayMs = MINUTE): void {
    this.#cancelTimer?.();
    if (this.#closed) return;
    this.#cancelTimer = this.#needs.clock.after(delayMs, () => {
      this.schedule(ROUND_EVERY_MS);
      void this.round();
    });
  }

  async round(): Promise<void> {
    const { results, jobs } = this.#needs;
    for (const chore of [
      () => this.prune(),
      () => results.sweep(),
      () => jobs.sweep(),
      () => this.#backUp(),
    ]) {
      if (!this.#closed) await chore().catch((error: unknown) => this.#report(error));
    }
  }

  /** Cheap enough to call after every change to the log. */
  pruneIfOverBudget(): void {
    const { store } = this.#needs;
    if (store.activity.detailBytes() > store.settings().detailMegabytes * MiB) void this.prune();
  }

  /** Applies the current retention settings. If a run is in progress, another follows it. */
  prune(): Promise<void> {
    this.#pruneAgain = true;
    return (this.#pruning ??= this.#prune()
      .catch((error: unknown) => this.#report(error))
      .finally(() => (this.#pruning = undefined)));
  }

  pruneApprovals(): void {
    const { store, clock } = this.#needs;
    const now = clock.now();
    const closed = store.approvals.all().filter((approval) => !isOpen(approval));
    const surplus = new Set(
      beyondBudget(closed, CLOSED_APPROVALS_KEPT, ({ argumentBytes }) => argumentBytes),
    );
    const oldest = now - store.settings().detailDays * DAY;
    // Keep recent decisions: a held call may not have read its decision yet, and a denial also refuses repeats.
    const settled = closed.filter(({ decidedAt, createdAt }) => (decidedAt ?? createdAt) < now - 15 * MINUTE);
    const gone = new Set(settled.filter((approval) => surplus.has(approval) || approval.createdAt < oldest));
    store.database.tryWrite(() => store.approvals.deleteWhere((approval) => gone.has(approval)));
  }

  async dropActivityOf(workspaceId: string): Promise<void> {
    await this.#inBatches(() => this.#needs.store.activity.pruneWorkspace(workspaceId) > 0);
  }

  close(): void {
    this.#closed = true;
    this.#cancelTimer?.();
  }

  async #prune(): Promise<void> {
    const { store, clock } = this.#needs;
    while (this.#pruneAgain && !this.#closed) {
      this.#pruneAgain = false;
      const now = clock.now();
      const { detailDays, detailMegabytes, writeDays } = store.settings();
      // Pruning to a little under the limit saves a busy log from being pruned after every call.
      const detailBytes = 0.95 * detailMegabytes * MiB;
      const retention = {
        detailsBefore: now - detailDays * DAY,
        detailBytes,
        writesBefore: now - Math.max(writeDays, detailDays) * DAY,
      };
      this.pruneApprovals();
      store.database.tryWrite(() =>
        store.rules.deleteWhere(({ expiresAt }) => expiresAt !== null && expiresAt <= now),
      );
      await this.#inBatches(() => store.activity.prune(retention) > 0);
      while (!this.#closed && store.database.releaseSpace()) await nextTurn();
    }
  }

  async #inBatches(removeSome: () => boolean): Promise<void> {
    const { database } = this.#needs.store;
    while (!this.#closed && database.write(removeSome, { durable: false })) await nextTurn();
  }

  async #backUp(): Promise<void> {
    const { dataDir, clock, background } = this.#needs;
    const now = clock.now();
    const age = now - (listBackups(dataDir)[0]?.takenAt ?? 0);
    if (Math.abs(age) < DAY - HOUR) return;
    await background.run(backupTask, { dataDir, now });
  }

  #report(error: unknown): void {
    if (!this.#closed) this.#needs.explain(error);
  }
}
