import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Settings } from '../../shared/contract/settings.ts';
import type { Explain } from '../../shared/errors.ts';
import { DAY, HOUR, lifetimes, MiB, MINUTE } from '../../shared/limits.ts';
import { awaitsPickUp, bytesOf, isOpen } from '../gateway/approvals/life-cycle.ts';
import type { FileCopies } from '../gateway/files/file-copies.ts';
import type { Jobs } from '../gateway/jobs/jobs.ts';
import type { Results } from '../gateway/results/results.ts';
import type { CancelTimer, Clock } from '../platform/clock.ts';
import type { Cutoffs } from '../store/activity-pruning.ts';
import { beyondBudget } from '../store/over-budget.ts';
import type { ApprovalRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import type { Backups } from './backups.ts';

const CLOSED_APPROVALS_KEPT = { count: 1000, bytes: 32 * MiB };
const ROUND_EVERY_MS = 6 * HOUR;
/** Pruning to a little under the limit saves a busy log from being pruned after every call. */
const TRIMMED_TO = 0.95;

interface Needs {
  store: Store;
  clock: Clock;
  backups: Backups;
  results: Results;
  jobs: Jobs;
  fileCopies: FileCopies;
  explain: Explain;
}

/** Keeps the data folder bounded, and has it backed up daily. Ages come from the calendar, never the bare clock. */
export class Housekeeping {
  readonly #needs: Needs;
  #cancelTimer: CancelTimer | undefined;
  #trimming: Promise<void> | undefined;
  #trimAgain = false;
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
    for (const chore of [
      () => this.applyRetention(),
      () => this.#sweepResults(),
      () => this.#needs.backups.takeIfDue(),
    ]) {
      if (!this.#closed) await chore().catch((error: unknown) => this.#report(error));
    }
  }

  /** Checks the date, then prunes. */
  async applyRetention(): Promise<void> {
    const { store, clock } = this.#needs;
    store.calendar.check(clock.now());
    await this.prune().catch((error: unknown) => this.#report(error));
  }

  /** Removes what the retention settings no longer keep. */
  async prune(): Promise<void> {
    const { store, clock } = this.#needs;
    const now = store.calendar.withoutDoubt(clock.now());
    const cutoffs = cutoffsOf(store.settings(), now);
    this.#dropApprovals((closed) => pastRetention(closed, cutoffs, now));
    this.pruneApprovals();
    store.database.tryWrite(() =>
      store.rules.deleteWhere(({ expiresAt }) => expiresAt !== null && expiresAt <= now),
    );
    this.#prunePlans(now);
    store.remembered.tryWriteInAll(({ sightings }) =>
      sightings.dropOlderThan(Math.max(cutoffs.detailsBefore, cutoffs.writesBefore)),
    );
    store.database.tryWrite(() => store.recipients.dropOlderThan(cutoffs.writesBefore));
    await this.#inSteps(store.pruning.byAge(cutoffs));
    await this.#trimLog();
  }

  wouldDeleteHistory(settings: Settings): boolean {
    const { store, clock } = this.#needs;
    return (
      store.activity.detailBytes() > TRIMMED_TO * settings.detailMegabytes * MiB ||
      store.pruning.hasOlderThan(cutoffsOf(settings, clock.now()))
    );
  }

  /** Cheap enough to call after every change to the log. */
  pruneIfOverBudget(): void {
    const { store } = this.#needs;
    if (store.activity.detailBytes() > store.settings().detailMegabytes * MiB) void this.#trimLog();
  }

  pruneApprovals(): void {
    this.#dropApprovals((closed) => beyondBudget(closed, CLOSED_APPROVALS_KEPT, bytesOf));
  }

  async dropActivityOf(workspaceId: string): Promise<void> {
    await this.#inSteps(this.#needs.store.pruning.ofWorkspace(workspaceId));
    if (!this.#closed) await this.#needs.fileCopies.sweep();
  }

  close(): void {
    this.#closed = true;
    this.#cancelTimer?.();
  }

  /** A plan's record stays with its approval, and what it has sent is a warning for a week. */
  #prunePlans(now: number): void {
    const { plans, approvals, database } = this.#needs.store;
    const old = plans
      .all()
      .filter(({ status, createdAt }) => status !== 'running' && now - createdAt > lifetimes.longestWait);
    database.tryWrite(() => {
      for (const plan of old) {
        if (!approvals.get(plan.id)) plans.delete(plan.id);
        else if (plan.sent.length > 0) plans.put({ ...plan, sent: [] });
      }
    });
  }

  #dropApprovals(choose: (closed: ApprovalRecord[]) => ApprovalRecord[]): void {
    const { store, clock } = this.#needs;
    // Keep recent decisions: a held call may not have read its decision yet, and a denial also refuses repeats.
    const isSettled = ({ decidedAt, createdAt }: ApprovalRecord): boolean =>
      Math.abs(clock.now() - (decidedAt ?? createdAt)) > 15 * MINUTE;
    const closed = store.approvals.all().filter((it) => !isOpen(it) && !awaitsPickUp(it, clock.now()));
    const gone = new Set(choose(closed).filter(isSettled));
    store.database.tryWrite(() => store.approvals.deleteWhere((approval) => gone.has(approval)));
  }

  /** Applies the limits on the log's size. If a run is in progress, another follows it. */
  #trimLog(): Promise<void> {
    this.#trimAgain = true;
    return (this.#trimming ??= this.#trim()
      .catch((error: unknown) => this.#report(error))
      .finally(() => (this.#trimming = undefined)));
  }

  async #trim(): Promise<void> {
    const { store } = this.#needs;
    while (this.#trimAgain && !this.#closed) {
      this.#trimAgain = false;
      await this.#inSteps(store.pruning.bySize(TRIMMED_TO * store.settings().detailMegabytes * MiB));
      await this.#inSteps(store.pruning.byCount());
      while (!this.#closed && store.database.releaseSpace()) await nextTurn();
      if (!this.#closed) await this.#needs.fileCopies.sweep();
    }
  }

  async #sweepResults(): Promise<void> {
    const { store, clock, results, jobs } = this.#needs;
    const now = store.calendar.check(clock.now());
    // What was stored while the clock was ahead would otherwise stay for years.
    const hasExpired = (time: number): boolean =>
      time <= now - lifetimes.storedResult || store.calendar.isFarAhead(time);
    await results.sweep(({ storedAt }) => hasExpired(storedAt));
    const wanted = new Set(
      store.approvals.all().map((approval) => awaitsPickUp(approval, now) && approval.run?.jobId),
    );
    await jobs.sweep(
      ({ id, finishedAt }) => finishedAt !== null && hasExpired(finishedAt) && !wanted.has(id),
    );
  }

  async #inSteps(steps: Iterator<void>): Promise<void> {
    while (!this.#closed && !steps.next().done) await nextTurn();
  }

  #report(error: unknown): void {
    if (!this.#closed) this.#needs.explain(error);
  }
}

function cutoffsOf({ detailDays, writeDays }: Settings, now: number): Cutoffs {
  return { detailsBefore: now - detailDays * DAY, writesBefore: now - writeDays * DAY };
}

/** `approvals` is oldest first. One is no older than those before it, whatever a wrong clock wrote on it. */
function pastRetention(approvals: ApprovalRecord[], cutoffs: Cutoffs, now: number): ApprovalRecord[] {
  let latest = -Infinity;
  return approvals.filter(({ createdAt, shown }) => {
    if (createdAt <= now) latest = Math.max(latest, createdAt);
    const time = Math.max(latest, createdAt);
    return time < cutoffs.detailsBefore || (shown.effect !== 'reads' && time < cutoffs.writesBefore);
  });
}
