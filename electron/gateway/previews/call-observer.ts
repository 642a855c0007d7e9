import type { CallToolResult } from '@modelcontextprotocol/server';
import { sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { MiB, SECOND } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';
import { WorkQueues } from '../../platform/work-queues.ts';
import type { ActivityRecord } from '../../store/activity-table.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import { describedCall, type DescribedCall, type Origin } from '../call/described-call.ts';
import type { Operation } from '../catalogue/operation.ts';
import type { Answered } from './describer.ts';
import type { Previews } from './previews.ts';

/** A result is not remembered if it is larger than this, or if this much of its source's, or of all, is waiting. */
const MOST_BYTES = { result: 8 * MiB, source: 32 * MiB, all: 64 * MiB };
const OTHER_SOURCES_MS = 200;
const CLOSING_MS = 2 * SECOND;

interface Needs {
  store: Store;
  clock: Clock;
  vault: Vault;
  activity: ActivityLog;
  previews: Previews;
  report: (error: unknown) => void;
}

/** One call, and its row in the log. It may wait a while, so it does not hold the caller, and with it the request. */
export interface ObservedCall {
  entry: ActivityRecord;
  operation: Operation;
  arguments: JsonObject;
  /** The arguments' size in memory. */
  bytes: number;
  origin: Origin;
}

/**
 * Gives each row of the log its subject, and has the describers learn from each result. That happens between calls, so
 * that no answer waits for it, and in order, so that a write is described as things stood before it.
 */
export class CallObserver {
  readonly #needs: Needs;
  readonly #queues: WorkQueues;

  constructor(needs: Needs) {
    const { store, activity, report } = needs;
    this.#needs = needs;
    const around = (slice: () => void): void => {
      try {
        if (store.database.problem) slice();
        else store.database.tryWrite(slice);
      } catch (error) {
        report(error);
      }
    };
    this.#queues = new WorkQueues({ around, report });
    // Every call that is observed has changed its row, so a save is always on its way.
    activity.beforeSaving(() => this.#queues.start());
  }

  /** For a call that is held, is about to change something, or has ended with no result. */
  describe(observed: ObservedCall): void {
    const steps = this.#observe(observed, undefined, true);
    const { id } = observed.operation.source;
    if (this.#hasRoom(id)) this.#queues.add(id, steps, observed.bytes);
    else steps.next();
  }

  /** A read is described after its result has been learned, which often names what it read. */
  learn(observed: ObservedCall, result: CallToolResult): void {
    const { source, readOnly } = observed.operation;
    if (result.isError || !this.#hasRoom(source.id)) return readOnly ? this.describe(observed) : undefined;
    const bytes = sizeInMemory(result);
    const isKept = bytes <= MOST_BYTES.result;
    const answered = { result: isKept ? result : { content: [] }, at: this.#needs.clock.now() };
    const steps = this.#observe(observed, answered, readOnly);
    this.#queues.add(source.id, steps, observed.bytes + (isKept ? bytes : 0));
  }

  /** For a read whose source has answered that there is no such thing. */
  learnOfAbsence(observed: ObservedCall): void {
    const steps = this.#observe(observed, { result: undefined, at: this.#needs.clock.now() }, true);
    this.#queues.add(observed.operation.source.id, steps, observed.bytes);
  }

  /** Resolves once the source's results so far have been learned. A flood from another holds it up only briefly. */
  async caughtUp(sourceId?: string): Promise<void> {
    const all = this.#queues.done();
    if (!all) return;
    const own = sourceId === undefined ? undefined : this.#queues.done(sourceId);
    await Promise.all([own, waitAtMost(OTHER_SOURCES_MS, all)]);
  }

  close(): void {
    this.#queues.close(CLOSING_MS);
  }

  #hasRoom(sourceId: string): boolean {
    return this.#queues.bytes(sourceId) < MOST_BYTES.source && this.#queues.bytes() < MOST_BYTES.all;
  }

  *#observe(observed: ObservedCall, answered: Answered | undefined, describes: boolean): Generator<void> {
    const { store, vault, activity, previews } = this.#needs;
    const { entry, operation, origin } = observed;
    const { workspaceId } = operation.source;
    const args = vault.maskJson(workspaceId, observed.arguments);
    const call = describedCall({ operation, project: entry.project }, args, origin);
    if (answered) yield* this.#learn(call, answered);
    if (!describes) return;
    const mayQuoteResults = store.workspaces.get(workspaceId)?.storeResults ?? false;
    const preview = mayQuoteResults && !operation.readOnly ? previews.describe(call) : undefined;
    activity.describe(entry, preview?.subject ?? previews.subjectOf(call, { mayQuoteResults }), preview);
  }

  /** Stops if the source is deleted meanwhile, or if its workspace may no longer keep results where it did. */
  *#learn(call: DescribedCall, answered: Answered): Generator<void> {
    const { store, previews } = this.#needs;
    const { id, workspaceId } = call.operation.source;
    const tables = store.remembered.in(workspaceId);
    const steps = previews.learn(call, answered);
    while (
      store.sources.get(id) &&
      store.remembered.in(workspaceId) === tables &&
      !store.database.problem &&
      !steps.next().done
    )
      yield;
  }
}
