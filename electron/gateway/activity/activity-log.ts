import type { CallToolResult } from '@modelcontextprotocol/server';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { KiB, lifetimes } from '../../../shared/limits.ts';
import { shorten } from '../../../shared/text.ts';
import type { CancelTimer } from '../../platform/clock.ts';
import { activityId } from '../../store/activity-queries.ts';
import type { ActivityRecord } from '../../store/activity-table.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Operation } from '../catalogue/operation.ts';
import type { AdmittedCall } from '../gate/call.ts';
import { causeOf } from '../gate/upstream-failure.ts';
import type { Gateway } from '../gateway.ts';

const DETAIL_CHARS = 8 * KiB;
const FLUSH_AFTER_MS = 25;
const RETRY_AFTER_MS = 5000;
/** How many rows are kept in memory while the disk takes none. */
const MOST_UNSAVED = 5000;

export type ActivityEntry = ActivityRecord;

type Needs = Pick<Gateway, 'store' | 'clock' | 'events' | 'vault'>;

/**
 * Every call and refusal. A write's row is committed before it is sent; all other changes are
 * committed together a moment later, and before anyone reads the log.
 */
export class ActivityLog {
  readonly #gateway: Needs;
  readonly #unsaved = new Set<ActivityEntry>();
  /** Keys of writes that may or may not have run, with when that stops mattering. */
  readonly #uncertain = new Map<string, number>();
  /** Ids of the rows whose calls are waiting for approval. */
  readonly #held = new Set<string>();
  #nextId: number;
  #cancelFlush: CancelTimer | undefined;
  #closed = false;

  constructor(gateway: Needs) {
    this.#gateway = gateway;
    const { activity, database } = gateway.store;
    const now = gateway.clock.now();
    const fromNow = now + lifetimes.uncertainWrite;
    for (const { key, until } of activity.uncertainWrites(now)) this.#uncertain.set(key, until ?? fromNow);
    database.tryWrite(() => activity.interruptRunning(fromNow));
    this.#nextId = activity.lastId() + 1;
  }

  open(connection: ConnectionRecord, name: string, args: JsonObject): ActivityEntry {
    const { workspaceId } = connection;
    return this.#touch({
      id: this.#nextId++,
      workspaceId,
      createdAt: this.#gateway.clock.now(),
      connectionId: connection.id,
      connectionName: connection.name,
      operationId: this.#excerpt(workspaceId, name, KiB),
      sourceId: null,
      write: false,
      outcome: 'running',
      errorCode: null,
      missingPermissions: [],
      approvedBy: null,
      durationMs: null,
      sentKey: null,
      uncertainUntil: null,
      arguments: this.#excerpt(workspaceId, JSON.stringify(args)),
      result: null,
    });
  }

  /** Says which operation the name turned out to mean. */
  identify(entry: ActivityEntry, operation: Operation | undefined): ActivityEntry {
    if (!operation) return entry;
    entry.operationId = operation.id;
    entry.sourceId = operation.source.id;
    entry.write = !operation.readOnly;
    return entry;
  }

  async showAsHeld(entry: ActivityEntry, wait: Promise<void>): Promise<void> {
    const id = activityId(entry.id);
    this.#held.add(id);
    this.#touch(entry);
    try {
      await wait;
    } finally {
      this.#held.delete(id);
      this.#touch(entry);
    }
  }

  isHeld(rowId: string): boolean {
    return this.#held.has(rowId);
  }

  /** Part of the write that sends a call; `sentKey` is null for a read. */
  saveBeforeSending(entry: ActivityEntry, sentKey: string | null): void {
    const { activity, database } = this.#gateway.store;
    activity.save({ ...entry, sentKey });
    database.afterWrite({ committed: () => (entry.sentKey = sentKey) });
  }

  finish(entry: ActivityEntry, result?: CallToolResult): void {
    const keep = result && this.#gateway.store.workspaces.get(entry.workspaceId)?.storeResults;
    entry.result = keep ? this.#excerpt(entry.workspaceId, textOf(result)) : null;
    this.#end(entry, result?.isError ? 'error' : 'ok');
  }

  /** `stage` says whether the gate stopped the call, or it failed on its way. */
  fail(entry: ActivityEntry, error: unknown, stage: 'refused' | 'error'): void {
    const failure =
      error instanceof NovaError ? error : new NovaError('internal_error', 'Nova failed unexpectedly.');
    const missing = failure.detail.missing_permissions;
    const keep = this.#gateway.store.workspaces.get(entry.workspaceId)?.storeResults;
    entry.errorCode = failure.code;
    entry.missingPermissions = Array.isArray(missing) ? missing.map(String) : [];
    entry.result = this.#excerpt(entry.workspaceId, keep ? causeOf(failure) : failure.message);
    if (failure.code === 'call_cancelled') this.#end(entry, 'cancelled');
    else this.#end(entry, failure.status >= 500 ? 'error' : stage);
  }

  /** The write went out, and its answer will not reach the assistant. */
  markUncertain(entry: ActivityEntry): void {
    if (entry.sentKey === null) return;
    const now = this.#gateway.clock.now();
    for (const [key, until] of this.#uncertain) if (until <= now) this.#uncertain.delete(key);
    entry.uncertainUntil = now + lifetimes.uncertainWrite;
    this.#uncertain.set(entry.sentKey, entry.uncertainUntil);
    this.#touch(entry);
  }

  repeatsUncertainWrite(call: AdmittedCall): boolean {
    if (call.operation.readOnly || this.#uncertain.size === 0) return false;
    return this.#gateway.clock.now() < (this.#uncertain.get(call.key) ?? 0);
  }

  flush(): void {
    this.#cancelFlush?.();
    this.#cancelFlush = undefined;
    if (this.#unsaved.size === 0) return;
    const { store, events } = this.#gateway;
    if (store.database.tryWrite(() => this.#unsaved.forEach((entry) => store.activity.save(entry)))) {
      this.#unsaved.clear();
      events.emit('changed', 'activity');
    } else if (!this.#closed) {
      this.#cancelFlush = this.#gateway.clock.after(RETRY_AFTER_MS, () => this.flush());
    }
  }

  /** Calls that are still running stay so in the log, and the next start reads them as interrupted. */
  close(): void {
    this.#closed = true;
    this.flush();
  }

  #end(entry: ActivityEntry, outcome: ActivityEntry['outcome']): void {
    entry.outcome = outcome;
    entry.durationMs = Math.max(this.#gateway.clock.now() - entry.createdAt, 0);
    this.#touch(entry);
  }

  #touch(entry: ActivityEntry): ActivityEntry {
    const noRoom =
      this.#unsaved.size >= MOST_UNSAVED && this.#gateway.store.database.problem && !entry.sentKey;
    if (this.#closed || noRoom) return entry;
    this.#unsaved.add(entry);
    this.#cancelFlush ??= this.#gateway.clock.after(FLUSH_AFTER_MS, () => this.flush());
    return entry;
  }

  /** Masked before it is cut, or the cut could leave half a secret. */
  #excerpt(workspaceId: string, text: string, maxLength = DETAIL_CHARS): string {
    return shorten(this.#gateway.vault.mask(workspaceId, text), maxLength);
  }
}

function textOf({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0) return JSON.stringify(structuredContent) ?? '';
  return content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
}
