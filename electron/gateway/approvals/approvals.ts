import type { Approval, AskReason } from '../../../shared/contract/approvals.ts';
import { NovaError, type ErrorCode } from '../../../shared/errors.ts';
import { DAY, lifetimes, limits } from '../../../shared/limits.ts';
import { sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { ruleMayWaive } from '../../../shared/policy/approval-policy.ts';
import { isCrowdedOut } from '../../platform/allowance.ts';
import { operationTitle } from '../../../shared/titles.ts';
import { isoTime, type CancelTimer, type Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { newId } from '../../platform/ids.ts';
import { turnIfLarge } from '../../platform/turns.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import { bindingOf, type AdmittedCall } from '../call/call.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { Hold } from './hold.ts';
import { isOpen, statusAt, mayBecome, laterAccountOf } from './life-cycle.ts';
import { tooManyPending } from './refusals.ts';

interface Needs {
  store: Store;
  clock: Clock;
  events: Events;
  vault: Vault;
  catalogue: Catalogue;
  activity: ActivityLog;
}

interface Decision {
  approve: boolean;
  by: string;
  reason?: string | null | undefined;
}

/** Makes approval requests, and moves them through their life cycle. */
export class Approvals {
  readonly #needs: Needs;
  readonly #stored: () => ApprovalRecord[];
  readonly #denied: () => ApprovalRecord[];
  readonly #holds = new Map<string, Hold>();
  #cancelTimer: CancelTimer | undefined;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#stored = needs.store.approvals.derive((all) => all.filter(isOpen));
    this.#denied = needs.store.approvals.derive((all) =>
      all.filter(({ status, isTrial }) => status === 'denied' && !isTrial),
    );
  }

  /** The approval with its current status, even if its expiry has not been stored yet. */
  get(id: string): ApprovalRecord | undefined {
    const approval = this.#needs.store.approvals.get(id);
    return approval && this.#current(approval);
  }

  /** Oldest first. */
  in(workspaceId: string): ApprovalRecord[] {
    return this.#needs.store.approvals.in(workspaceId).map((approval) => this.#current(approval));
  }

  open(): ApprovalRecord[] {
    return this.#stored().filter((approval) => isOpen(this.#current(approval)));
  }

  pending(): ApprovalRecord[] {
    return this.open().filter(({ status }) => status === 'pending');
  }

  /** The person's try and the assistant's identical call each need a yes of their own. */
  openFor(call: AdmittedCall): ApprovalRecord | undefined {
    const isOwn = ({ isTrial = false }: ApprovalRecord): boolean => isTrial === call.isTrial;
    return this.#stored().find((it) => isAbout(it, call) && isOwn(it) && isOpen(this.#current(it)));
  }

  recentDenialOf(call: AdmittedCall): ApprovalRecord | undefined {
    const now = this.#needs.clock.now();
    // A denial that was given while the clock was ahead must not stand for years.
    const stands = ({ expiresAt }: ApprovalRecord): boolean => now < expiresAt && expiresAt < now + DAY;
    return this.#denied().find((approval) => stands(approval) && isAbout(approval, call));
  }

  holdOn({ id }: ApprovalRecord): Hold {
    const { clock, events } = this.#needs;
    const hold = this.#holds.get(id) ?? new Hold(id, clock, () => events.emit('changed', 'approvals'));
    this.#holds.set(id, hold);
    return hold;
  }

  /** Creates an approval request for the call, or returns the open request for an identical call. */
  async request(call: AdmittedCall, why: AskReason): Promise<ApprovalRecord> {
    const { store, vault, events } = this.#needs;
    const masked = vault.maskJson(call.connection.workspaceId, call.arguments);
    const sealed = masked === call.arguments ? null : await vault.seal(JSON.stringify(call.arguments));
    const bytes = sizeInMemory(masked);
    const turn = turnIfLarge(call.connection.id, bytes);
    if (turn) await turn;
    const existing = this.openFor(call);
    if (existing)
      return existing.status === 'pending' && existing.why !== why && existing.why !== 'uncertain_write'
        ? this.#save({ ...existing, why })
        : existing;
    const approval = newRequest(call, why, bytes, this.#needs.clock.now());
    this.#assertRoomFor(approval);
    // The prompt does not wait for the disk: a request lost to a power cut is simply made again.
    store.database.write(
      () => {
        this.#save(approval);
        store.approvalArguments.put(approval.id, { masked: JSON.stringify(masked), sealed });
      },
      { durable: false },
    );
    events.emit('approvalRequested', approval.id);
    return approval;
  }

  #assertRoomFor({ connectionId, argumentBytes }: ApprovalRecord): void {
    const waiting = this.pending().filter((other) => other.connectionId === connectionId);
    const bytes = waiting.reduce((sum, other) => sum + other.argumentBytes, 0);
    if (
      waiting.length >= limits.pendingApprovals ||
      isCrowdedOut(argumentBytes, bytes, limits.pendingApprovalBytes)
    )
      throw tooManyPending();
  }

  decide(approval: ApprovalRecord, { approve, by, reason }: Decision): ApprovalRecord {
    if (approval.status !== 'pending') {
      throw new NovaError(
        'approval_already_decided',
        `This request is no longer pending: its status is ${approval.status}.`,
        {
          status: approval.status,
        },
      );
    }
    const now = this.#needs.clock.now();
    return this.#save({
      ...approval,
      status: approve ? 'approved' : 'denied',
      reason: approve ? null : reason?.trim() || null,
      decidedBy: by,
      decidedAt: now,
      expiresAt: now + (approve ? lifetimes.grantedApproval : lifetimes.denial),
    });
  }

  /**
   * Uses up an approval, in the transaction that commits a call. A pending request is closed too, so that a later yes
   * cannot send the call again: as `used` if this call waited for it, and otherwise as `void`.
   */
  spend(approval: ApprovalRecord, approvedBy: string | null, hasWaited: boolean): void {
    if (approval.status === 'approved') this.#save({ ...approval, status: 'used', notSentBecause: null });
    else {
      const status = hasWaited ? 'used' : 'void';
      this.#save({ ...approval, status, decidedBy: approvedBy, decidedAt: this.#needs.clock.now() });
    }
  }

  /** Undoes `spend` for a call that never left Nova. The calls that shared `hold` go on sharing it. */
  giveBack(unspent: ApprovalRecord, hold: Hold): void {
    if (this.#needs.store.approvals.get(unspent.id)?.status !== 'used') return;
    this.#holds.set(unspent.id, hold);
    this.#save(unspent);
    if (this.#isStale(unspent)) this.#save({ ...unspent, status: 'void' });
  }

  /** Records why an approved call could not be sent, to show to the person. */
  noteNotSent(id: string, notSentBecause: ErrorCode): void {
    const approval = this.get(id);
    if (approval?.status === 'approved') this.#trySave({ ...approval, notSentBecause });
  }

  /** After an uncertain write: voids an unused yes for the same call, and adds the warning to a pending request. */
  noteUncertain(callKey: string): void {
    for (const approval of this.open().filter((it) => it.callKey === callKey)) {
      if (approval.status === 'approved') this.#trySave({ ...approval, status: 'void' });
      else this.#trySave({ ...approval, why: 'uncertain_write' });
    }
  }

  /** Sends on the held calls that no longer need the person's yes. */
  releaseAllowed(): void {
    for (const hold of this.#holds.values()) hold.release(({ isReleased }) => isReleased());
  }

  /** Withdraws open requests whose connection or source was deleted, or whose operation has changed. */
  withdrawStale(): void {
    this.withdraw((approval) => this.#isStale(approval));
  }

  withdraw(matches: (approval: ApprovalRecord) => boolean): void {
    for (const approval of this.open().filter(matches)) this.#trySave({ ...approval, status: 'void' });
  }

  #isStale({ connectionId, operation: ref, binding }: ApprovalRecord): boolean {
    const { store, catalogue } = this.#needs;
    if (!store.connections.get(connectionId) || !store.sources.get(ref.sourceId)) return true;
    const operation = catalogue.resolve(ref);
    return operation !== undefined && bindingOf(operation) !== binding;
  }

  /** Stores the status of requests that have expired or lapsed, and sets the timer for the next one. */
  settle(): void {
    const { store, clock } = this.#needs;
    const checkedTime = store.calendar.check(clock.now());
    for (const approval of this.#stored().map((it) => this.#current(it))) {
      // While the date is in doubt it only reads as expired, so that it is back once the clock is right.
      if (approval.status === 'expired' && checkedTime < approval.expiresAt) continue;
      if (isOpen(approval) || !this.#trySave(approval)) continue;
      if (approval.status !== 'lapsed') continue;
      const { connectionName, title } = approval.shown;
      const what = operationTitle({ title, name: approval.operation.name });
      this.#needs.events.emit('notice', {
        title: 'An approved call was never sent',
        body: approval.notSentBecause
          ? `${what} could not be sent for ${connectionName} in time. Nothing ran.`
          : `${connectionName} did not come back for ${what} in time. Nothing ran.`,
        place: { screen: 'approvals', workspaceId: approval.workspaceId, id: approval.id },
      });
    }
    this.#setTimer();
  }

  exactArguments({ id }: ApprovalRecord): JsonObject {
    const stored = this.#needs.store.approvalArguments.get(id);
    if (!stored?.sealed) return stored?.shown ?? {};
    return JSON.parse(this.#needs.vault.unseal(stored.sealed)) as JsonObject;
  }

  present(approval: ApprovalRecord): Approval {
    const stored = this.#needs.store.approvalArguments.get(approval.id);
    return { ...this.outline(approval), arguments: stored?.shown ?? {} };
  }

  outline(approval: ApprovalRecord): Omit<Approval, 'arguments'> {
    const { store, catalogue } = this.#needs;
    const { id, status, workspaceId, connectionId, shown, why, reason, decidedBy } = approval;
    const operation = catalogue.resolve(approval.operation);
    const asker = approval.isTrial ? undefined : store.connections.get(connectionId);
    return {
      id,
      object: 'approval',
      status,
      workspaceId,
      workspaceName: store.workspaces.get(workspaceId)?.name ?? '',
      connectionId,
      project: approval.project ?? null,
      ...shown,
      connectionName: asker?.name ?? shown.connectionName,
      ...(operation && { operationId: operation.id, sourceName: operation.source.name }),
      operationName: approval.operation.name,
      argumentsUnchecked: approval.argumentsUnchecked ?? false,
      why,
      callerWaiting: this.#holds.get(id)?.hasWaiters ?? false,
      ruleWouldApply: ruleMayWaive(why),
      reason,
      notSentBecause: approval.notSentBecause ?? null,
      decidedBy,
      decidedAt: isoTime(approval.decidedAt),
      expiresAt: isoTime(approval.expiresAt),
      createdAt: isoTime(approval.createdAt),
    };
  }

  close(): void {
    this.#cancelTimer?.();
  }

  #current(approval: ApprovalRecord): ApprovalRecord {
    const status = statusAt(approval, this.#needs.clock.now());
    return status === approval.status ? approval : { ...approval, status };
  }

  #trySave(approval: ApprovalRecord): boolean {
    return this.#needs.store.database.tryWrite(() => this.#save(approval));
  }

  #save(approval: ApprovalRecord): ApprovalRecord {
    const { approvals, database } = this.#needs.store;
    const { id, status } = approval;
    const before = approvals.get(id)?.status ?? status;
    if (before !== status && !mayBecome(before, status))
      throw new Error(`An approval cannot go from ${before} to ${status}.`);
    return database.write(() => {
      const errorCode = status === 'denied' ? 'approval_denied' : 'approval_required';
      if (before !== status)
        this.#needs.activity.restateAsking(approval, errorCode, laterAccountOf(approval));
      database.afterWrite({
        committed: () => {
          if (status !== 'pending') this.#holds.get(id)?.release();
          if (!isOpen(approval)) this.#holds.delete(id);
          this.#setTimer();
        },
      });
      return approvals.put(approval);
    });
  }

  #setTimer(): void {
    const { clock } = this.#needs;
    const next = Math.min(...this.open().map(({ expiresAt }) => expiresAt));
    this.#cancelTimer?.();
    this.#cancelTimer = Number.isFinite(next)
      ? clock.after(next - clock.now(), () => this.settle())
      : undefined;
  }
}

function isAbout(approval: ApprovalRecord, call: AdmittedCall): boolean {
  const { connectionId, operation, project = null, callKey, binding } = approval;
  const sameOperation = connectionId === call.connection.id && operation.name === call.operation.name;
  return sameOperation && project === call.project && callKey === call.key && binding === call.binding;
}

function newRequest(call: AdmittedCall, why: AskReason, argumentBytes: number, now: number): ApprovalRecord {
  const { connection } = call;
  const { id: operationId, source, name, title, summary, effect } = call.operation;
  return {
    id: newId('apr'),
    workspaceId: connection.workspaceId,
    status: 'pending',
    connectionId: connection.id,
    project: call.project,
    operation: { sourceId: source.id, name },
    callKey: call.key,
    binding: call.binding,
    why,
    shown: { connectionName: connection.name, sourceName: source.name, operationId, title, summary, effect },
    isTrial: call.isTrial,
    argumentBytes,
    argumentsUnchecked: call.argumentsUnchecked,
    reason: null,
    decidedBy: null,
    decidedAt: null,
    expiresAt: now + lifetimes.pendingApproval,
    createdAt: now,
  };
}
