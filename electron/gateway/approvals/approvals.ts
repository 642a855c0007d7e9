import type { ErrorCode } from '../../../shared/errors.ts';
import { DAY, lifetimes, limits } from '../../../shared/limits.ts';
import { sizeInMemory } from '../../../shared/json.ts';
import { isCrowdedOut } from '../../platform/allowance.ts';
import { operationTitle } from '../../../shared/titles.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { turnIfLarge } from '../../platform/turns.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import { bindingOf, type AdmittedCall } from '../call/call.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { CallObserver } from '../previews/call-observer.ts';
import { Hold } from './hold.ts';
import { isOpen, statusAt, mayBecome, laterAccountOf } from './life-cycle.ts';
import { newRequest, type Question } from './new-request.ts';
import { assertStatus, tooManyPending } from './refusals.ts';
import type { PreparedArguments, RequestArguments } from './request-arguments.ts';
import type { RequestPreviews } from './request-previews.ts';

interface Needs {
  store: Store;
  clock: Clock;
  events: Events;
  catalogue: Catalogue;
  activity: ActivityLog;
  observer: CallObserver;
  requestArguments: RequestArguments;
  requestPreviews: RequestPreviews;
}

/** Arguments that the person approves in place of the assistant's. */
export interface Correction {
  key: string;
  prepared: PreparedArguments;
  unchecked: boolean;
}

interface Decision {
  approve: boolean;
  by: string;
  reason?: string | null | undefined;
  correction?: Correction | undefined;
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

  /**
   * The request that this call made, or else one that the person changed into it. The person's try and the assistant's
   * identical call each need a yes of their own.
   */
  openFor(call: AdmittedCall): ApprovalRecord | undefined {
    const isOwn = ({ isTrial = false }: ApprovalRecord): boolean => isTrial === call.isTrial;
    const open = this.#stored().filter((it) => isFor(it, call) && isOwn(it) && isOpen(this.#current(it)));
    if (open.length === 0) return undefined;
    const { key } = call.original ?? call;
    return (
      open.find(({ callKey }) => callKey === key) ?? open.find(({ changedKey }) => changedKey === call.key)
    );
  }

  recentDenialOf(call: AdmittedCall): ApprovalRecord | undefined {
    const now = this.#needs.clock.now();
    // A denial that was given while the clock was ahead must not stand for years.
    const stands = ({ expiresAt }: ApprovalRecord): boolean => now < expiresAt && expiresAt < now + DAY;
    return this.#denied().find(
      (approval) => stands(approval) && isFor(approval, call) && approval.callKey === call.key,
    );
  }

  holdOn({ id }: ApprovalRecord): Hold {
    const { clock, events } = this.#needs;
    const hold = this.#holds.get(id) ?? new Hold(id, clock, () => events.emit('changed', 'approvals'));
    this.#holds.set(id, hold);
    return hold;
  }

  hasWaiters({ id }: ApprovalRecord): boolean {
    return this.#holds.get(id)?.hasWaiters ?? false;
  }

  /** Creates an approval request for the call, or returns the open request for an identical call. */
  async request(question: Question): Promise<ApprovalRecord> {
    const { store, events, observer, requestArguments, requestPreviews } = this.#needs;
    const { call, why } = question;
    const prepared = await requestArguments.prepare(call.connection.workspaceId, call.arguments);
    const bytes = sizeInMemory(prepared.shown);
    await observer.caughtUp(call.operation.source.id);
    const turn = turnIfLarge(call.connection.id, bytes);
    if (turn) await turn;
    const existing = this.openFor(call);
    if (existing)
      return existing.status === 'pending' && existing.why !== why && existing.why !== 'uncertain_write'
        ? this.#save({ ...existing, why })
        : existing;
    const approval = newRequest(question, bytes, this.#needs.clock.now());
    this.#assertRoomFor(approval);
    const reading = question.lookUp();
    // The prompt does not wait for the disk: a request lost to a power cut is simply made again.
    store.database.write(
      () => {
        this.#save(approval);
        store.approvalArguments.put(approval.id, prepared);
        requestPreviews.start(approval, prepared.shown, reading);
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

  decide(approval: ApprovalRecord, { approve, by, reason, correction }: Decision): ApprovalRecord {
    const { store, clock, requestPreviews } = this.#needs;
    assertStatus(approval, 'pending');
    const now = clock.now();
    const decided: ApprovalRecord = {
      ...approval,
      status: approve ? 'approved' : 'denied',
      reason: approve ? null : reason?.trim() || null,
      decidedBy: by,
      decidedAt: now,
      expiresAt: now + (approve ? lifetimes.grantedApproval : lifetimes.denial),
    };
    if (!correction) return this.#save(decided);
    const { key: changedKey, prepared, unchecked: argumentsUnchecked } = correction;
    const argumentBytes = approval.argumentBytes + sizeInMemory(prepared.shown);
    return store.database.write(() => {
      const changed = this.#save({ ...decided, changedKey, argumentBytes, argumentsUnchecked });
      store.changedArguments.put(changed.id, prepared);
      requestPreviews.start(changed, prepared.shown);
      return changed;
    });
  }

  /** Takes back a yes whose call has not been sent. A repeat of the call asks again. */
  takeBack(approval: ApprovalRecord): ApprovalRecord {
    assertStatus(approval, 'approved');
    return this.#save({ ...approval, status: 'void', takenBack: true });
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
    for (const approval of this.open().filter((it) => it.callKey === callKey || it.changedKey === callKey)) {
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

/** Whether the request is about the same operation for the same caller, whatever the arguments. */
function isFor(
  { connectionId, operation, project = null, binding }: ApprovalRecord,
  call: AdmittedCall,
): boolean {
  const sameOperation = connectionId === call.connection.id && operation.name === call.operation.name;
  return (
    sameOperation &&
    operation.sourceId === call.operation.source.id &&
    project === call.project &&
    binding === call.binding
  );
}
