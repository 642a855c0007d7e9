import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Stage } from '../../../shared/contract/activity.ts';
import type { Preview } from '../../../shared/contract/previews.ts';
import { NovaError, type ErrorCode } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { KiB, lifetimes } from '../../../shared/limits.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { keysOfWrite, type ActivityRecord } from '../../store/activity-table.ts';
import type { ConnectionRecord, ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { AdmittedCall } from '../call/call.ts';
import type { ClientSession } from '../call/client-session.ts';
import { mayMove } from '../call/life-cycle.ts';
import { causeOf } from '../call/upstream-failure.ts';
import type { Operation } from '../catalogue/operation.ts';
import { argumentsText, excerpt, previewText } from './log-texts.ts';

const FLUSH_AFTER_MS = 25;
const RETRY_AFTER_MS = 5000;
/** How many rows are kept in memory while the database cannot be written to. */
const MOST_UNSAVED = 5000;

interface Needs {
  store: Store;
  clock: Clock;
  events: Events;
  vault: Vault;
}

/**
 * Every call and refusal, with the stage that it has reached. A write's row is committed before it is sent;
 * all other changes are committed together a moment later, and before anyone reads the log.
 */
export class ActivityLog {
  /** Keys of the writes that became uncertain when the last run ended. */
  readonly interruptedWrites: readonly string[];
  readonly #needs: Needs;
  readonly #unsaved = new Set<ActivityRecord>();
  /** The key of each write that may have run, with the time until which repeating it needs approval. */
  readonly #uncertain = new Map<string, number>();
  #nextId: number;
  #cancelFlush: CancelTimer | undefined;
  #completeRows: (() => void) | undefined;
  #closed = false;

  constructor(needs: Needs) {
    this.#needs = needs;
    const { activity, database } = needs.store;
    const now = needs.clock.now();
    const fromNow = now + lifetimes.uncertainWrite;
    this.interruptedWrites = activity.undeliveredWrites();
    for (const { key, until } of activity.uncertainWrites(now)) this.#uncertain.set(key, until);
    for (const key of this.interruptedWrites) this.#uncertain.set(key, fromNow);
    database.tryWrite(() => activity.closeInterrupted(fromNow));
    this.#nextId = activity.lastId() + 1;
  }

  open(
    connection: Pick<ConnectionRecord, 'id' | 'name' | 'workspaceId'>,
    name: string,
    args: JsonObject,
    clientSession?: ClientSession,
  ): ActivityRecord {
    const { workspaceId } = connection;
    return this.#saveSoon({
      id: this.#nextId++,
      workspaceId,
      createdAt: this.#needs.clock.now(),
      connectionId: connection.id,
      connectionName: connection.name,
      project: clientSession?.workplace.project ?? null,
      sessionId: clientSession?.id ?? null,
      operationId: this.#excerpt(workspaceId, name, KiB),
      sourceId: null,
      subject: null,
      write: false,
      outcome: 'running',
      stage: 'checking',
      errorCode: null,
      missingPermissions: [],
      approvalId: null,
      approvedBy: null,
      ruleId: null,
      durationMs: null,
      sentKey: null,
      originalKey: null,
      uncertainUntil: null,
      arguments: argumentsText(args, this.#maskOf(workspaceId)),
      argumentsUnchecked: false,
      result: null,
      preview: null,
    });
  }

  /** Records the operation that the requested name resolved to. */
  identify(entry: ActivityRecord, operation: Operation): void {
    entry.operationId = operation.id;
    entry.sourceId = operation.source.id;
    // Of the calls that share one send, only the one that was sent counts as a write.
    entry.write = !operation.readOnly && entry.stage !== 'shared';
  }

  /** For a call that goes with other arguments than it came with. */
  replaceArguments(entry: ActivityRecord, args: JsonObject): void {
    entry.arguments = argumentsText(args, this.#maskOf(entry.workspaceId));
  }

  noteApproval(entry: ActivityRecord, approvalId: string | null): void {
    entry.approvalId = approvalId;
    this.#saveSoon(entry);
  }

  describe(entry: ActivityRecord, subject: string, preview?: Preview): void {
    entry.subject = subject;
    entry.preview = preview ? previewText(preview) : null;
    this.#saveSoon(entry);
  }

  /** Returns false and changes nothing if the life cycle does not allow the move. */
  moveTo(entry: ActivityRecord, stage: Stage): boolean {
    if (!mayMove(entry.stage, stage)) return false;
    entry.stage = stage;
    this.#saveSoon(entry);
    if (stage === 'uncertain' && entry.sentKey !== null) this.#rememberUncertain(entry);
    return true;
  }

  /**
   * Saves the row in the current transaction. If Nova stops while a row has a `sentKey` and is not `delivered`, the
   * next start marks that write as uncertain.
   */
  saveNow(
    entry: ActivityRecord,
    fields: Partial<Pick<ActivityRecord, 'sentKey' | 'originalKey' | 'approvedBy' | 'ruleId'>>,
  ): void {
    const { activity, database } = this.#needs.store;
    activity.save({ ...entry, ...fields });
    database.afterWrite({ committed: () => Object.assign(entry, fields) });
  }

  /** Updates the rows that still say "approval required". Call it in the transaction that changes the approval. */
  restateAsking({ id, workspaceId }: ApprovalRecord, errorCode: ErrorCode, text: string): void {
    const { activity, database } = this.#needs.store;
    const result = this.#excerpt(workspaceId, text);
    activity.restateAsking(id, errorCode, result);
    database.afterWrite({
      committed: () => {
        for (const entry of this.#unsaved) {
          if (entry.approvalId === id && entry.errorCode === 'approval_required')
            Object.assign(entry, { errorCode, result });
        }
        this.#needs.events.emit('changed', 'activity');
      },
    });
  }

  finish(entry: ActivityRecord, result?: CallToolResult): void {
    const keep = result && this.#needs.store.workspaces.get(entry.workspaceId)?.storeResults;
    entry.result = keep ? this.#excerpt(entry.workspaceId, textOf(result)) : null;
    this.#end(entry, result?.isError ? 'error' : 'ok');
  }

  fail(entry: ActivityRecord, error: unknown): void {
    const failure =
      error instanceof NovaError ? error : new NovaError('internal_error', 'Nova failed unexpectedly.');
    const missing = failure.detail.missing_permissions;
    const keep = this.#needs.store.workspaces.get(entry.workspaceId)?.storeResults;
    entry.errorCode = failure.code;
    if (failure.code === 'denied_by_rule') entry.ruleId = String(failure.detail.rule_id);
    entry.missingPermissions = Array.isArray(missing) ? missing.map(String) : [];
    entry.result = this.#excerpt(entry.workspaceId, keep ? causeOf(failure) : failure.message);
    const wasRefused = this.moveTo(entry, 'not_sent') && failure.status < 500;
    if (failure.code === 'call_cancelled') this.#end(entry, 'cancelled');
    else this.#end(entry, wasRefused ? 'refused' : 'error');
  }

  repeatsUncertainWrite(call: AdmittedCall): boolean {
    if (call.operation.readOnly || this.#uncertain.size === 0) return false;
    return this.isUncertain(call.key) || (call.original !== undefined && this.isUncertain(call.original.key));
  }

  isUncertain(callKey: string): boolean {
    return this.#needs.clock.now() < (this.#uncertain.get(callKey) ?? 0);
  }

  /** For whatever adds to rows after their calls. Doing so just before they are saved spares saving them twice. */
  beforeSaving(complete: () => void): void {
    this.#completeRows = complete;
  }

  flush(): void {
    this.#completeRows?.();
    this.#cancelFlush?.();
    this.#cancelFlush = undefined;
    if (this.#unsaved.size === 0) return;
    const { store, events } = this.#needs;
    if (store.database.tryWrite(() => this.#unsaved.forEach((entry) => store.activity.save(entry)))) {
      this.#unsaved.clear();
      events.emit('changed', 'activity');
    } else if (!this.#closed) {
      this.#cancelFlush = this.#needs.clock.after(RETRY_AFTER_MS, () => this.flush());
    }
  }

  /** Calls that are still running stay `running` in the log, and the next start marks them as interrupted. */
  close(): void {
    this.#closed = true;
    this.flush();
  }

  #rememberUncertain(entry: ActivityRecord): void {
    const now = this.#needs.clock.now();
    for (const [key, until] of this.#uncertain) if (until <= now) this.#uncertain.delete(key);
    entry.uncertainUntil = now + lifetimes.uncertainWrite;
    for (const key of keysOfWrite(entry)) this.#uncertain.set(key, entry.uncertainUntil);
  }

  #end(entry: ActivityRecord, outcome: ActivityRecord['outcome']): void {
    entry.outcome = outcome;
    entry.durationMs = Math.max(this.#needs.clock.now() - entry.createdAt, 0);
    this.#saveSoon(entry);
  }

  #saveSoon(entry: ActivityRecord): ActivityRecord {
    const noRoom = this.#unsaved.size >= MOST_UNSAVED && this.#needs.store.database.problem && !entry.sentKey;
    if (this.#closed || noRoom) return entry;
    this.#unsaved.add(entry);
    this.#cancelFlush ??= this.#needs.clock.after(FLUSH_AFTER_MS, () => this.flush());
    return entry;
  }

  #excerpt(workspaceId: string, text: string, maxLength?: number): string {
    return excerpt(text, this.#maskOf(workspaceId), maxLength);
  }

  #maskOf(workspaceId: string): (text: string) => string {
    return (text) => this.#needs.vault.mask(workspaceId, text);
  }
}

function textOf({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0) return JSON.stringify(structuredContent) ?? '';
  return content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
}
