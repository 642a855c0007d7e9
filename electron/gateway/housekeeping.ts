import { setImmediate as nextTurn } from 'node:timers/promises';
import { DAY, HOUR, MiB, MINUTE } from '../../shared/limits.ts';
import type { CancelTimer } from '../platform/clock.ts';
import { backupTask, listBackups } from '../store/backups.ts';
import { isOpen } from './approvals/approvals.ts';
import { beyondBudget } from './budget.ts';
import type { Gateway } from './gateway.ts';

const CLOSED_APPROVALS_KEPT = { count: 1000, bytes: 32 * MiB };
const ROUND_EVERY_MS = 6 * HOUR;

type Needs = Pick<Gateway, 'dataDir' | 'store' | 'clock' | 'background' | 'results' | 'jobs' | 'explain'>;

/** Keeps the data folder bounded, and takes the daily backup. */
export class Housekeeping {
  readonly #gateway: Needs;
  #cancelTimer: CancelTimer | undefined;
  #pruning: Promise<void> | undefined;
  #pruneAgain = false;
  #closed = false;

  constructor(gateway: Needs) {
    this.#gateway = gateway;
  }

  /** A round shortly after a start or a wake, out of the way of the first calls, and then a few a day. */
  schedule(delayMs = MINUTE): void {
    this.#cancelTimer?.();
    if (this.#closed) return;
    this.#cancelTimer = this.#gateway.clock.after(delayMs, () => {
      this.schedule(ROUND_EVERY_MS);
      void this.round();
    });
  }

  async round(): Promise<void> {
    const { results, jobs } = this.#gateway;
    for (const chore of [
      () => this.prune(),
      () => results.sweep(),
      () => jobs.sweep(),
      () => this.#backUp(),
    ]) {
      if (!this.#closed) await chore().catch((error: unknown) => this.#report(error));
    }
  }

  /** Cheap enough to ask after every change to the log. */
  pruneIfOverBudget(): void {
    const { store } = this.#gateway;
    if (store.activity.detailBytes() > store.settings().detailMegabytes * MiB) void this.prune();
  }

  /** Applies the retention settings as they are now. */
  prune(): Promise<void> {
    this.#pruneAgain = true;
    return (this.#pruning ??= this.#prune()
      .catch((error: unknown) => this.#report(error))
      .finally(() => (this.#pruning = undefined)));
  }

  pruneApprovals(): void {
    const { store, clock } = this.#gateway;
    const now = clock.now();
    const closed = store.approvals.all().filter((approval) => !isOpen(approval));
    const surplus = new Set(
      beyondBudget(closed, CLOSED_APPROVALS_KEPT, ({ argumentBytes }) => argumentBytes),
    );
    const oldest = now - store.settings().detailDays * DAY;
    // Held calls still read a fresh decision, and a denial answers repeats for a few minutes.
    const settled = closed.filter(({ decidedAt, createdAt }) => (decidedAt ?? createdAt) < now - 15 * MINUTE);
    const gone = new Set(settled.filter((approval) => surplus.has(approval) || approval.createdAt < oldest));
    store.database.tryWrite(() => store.approvals.deleteWhere((approval) => gone.has(approval)));
  }

  async dropActivityOf(workspaceId: string): Promise<void> {
    await this.#inBatches(() => this.#gateway.store.activity.pruneWorkspace(workspaceId) > 0);
  }

  close(): void {
    this.#closed = true;
    this.#cancelTimer?.();
  }

  async #prune(): Promise<void> {
    const { store, clock } = this.#gateway;
    while (this.#pruneAgain && !this.#closed) {
      this.#pruneAgain = false;
      const now = clock.now();
      const { detailDays, detailMegabytes, writeDays } = store.settings();
      // Going a little under the limit spares a busy log from pruning after every call.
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
    const { database } = this.#gateway.store;
    while (!this.#closed && database.write(removeSome, { durable: false })) await nextTurn();
  }

  async #backUp(): Promise<void> {
    const { dataDir, clock, background } = this.#gateway;
    const now = clock.now();
    const age = now - (listBackups(dataDir)[0]?.takenAt ?? 0);
    if (Math.abs(age) < DAY - HOUR) return;
    await background.run(backupTask, { dataDir, now });
  }

  #report(error: unknown): void {
    if (!this.#closed) this.#gateway.explain(error);
  }
}
