import { isDeepStrictEqual } from 'node:util';
import type { ErrorCode } from '../../../shared/errors.ts';
import { sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { DAY, lifetimes, limits } from '../../../shared/limits.ts';
import { isPersonsDecision } from '../../../shared/policy/approval-policy.ts';
import { isCrowdedOut } from '../../platform/allowance.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { turnIfLarge } from '../../platform/turns.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import { bindingOf, type Asked } from '../call/call.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { CallObserver } from '../previews/call-observer.ts';
import type { Hold, Holds } from './hold.ts';
import {
  afterUncertainWrite,
  callsOf,
  isOpen,
  lapseNotice,
  laterAccountOf,
  mayBecome,
  statusAt,
  timedFor,
} from './life-cycle.ts';
import { askedAgain, newRequest, type Question } from './new-request.ts';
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
  holds: Holds;
  requestArguments: RequestArguments;
  requestPreviews: RequestPreviews;
}

/** Arguments that the person approves in place of the assistant's. */
export interface Correction {
  key: string;
  arguments: JsonObject;
  prepared: PreparedArguments;
  unchecked: boolean;
}

export interface Decision {
  approve: boolean;
  by: string;
  reason?: string | null | undefined;
  correction?: Correction | undefined;
  /** Of a plan: the steps to leave out, with those that depend on them. */
  skip?: number[] | undefined;
  /** The person wants it sent now. */
  run?: boolean | undefined;
}

/** Makes approval requests, and moves them through their life cycle. */
export class Approvals {
  readonly #needs: Needs;
  readonly #stored: () => ApprovalRecord[];
  readonly #denied: () => ApprovalRecord[];
  #cancelTimer: CancelTimer | undefined;
  #isClosed = false;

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
  openFor(call: Asked): ApprovalRecord | undefined {
    const isOwn = ({ isTrial = false }: ApprovalRecord): boolean => isTrial === call.isTrial;
    const open = this.#stored().filter((it) => isFor(it, call) && isOwn(it) && isOpen(this.#current(it)));
    if (open.length === 0) return undefined;
    const { key } = call.original ?? call;
    return (
      open.find(({ callKey }) => callKey === key) ?? open.find(({ changedKey }) => changedKey === call.key)
    );
  }

  recentDenialOf(call: Asked): ApprovalRecord | undefined {
    const now = this.#needs.clock.now();
    // A denial that was given while the clock was ahead must not stand for years.
    const stands = ({ expiresAt }: ApprovalRecord): boolean => now < expiresAt && expiresAt < now + DAY;
    return this.#denied().find(
      (approval) => stands(approval) && isFor(approval, call) && approval.callKey === call.key,
    );
  }

  /** Creates an approval request, or returns the open request for an identical call or plan. */
  async request(question: Question): Promise<ApprovalRecord> {
    const { store, clock, events, observer, requestArguments, requestPreviews } = this.#needs;
    const { asked, about } = question;
    const prepared = await requestArguments.prepare(asked.connection.workspaceId, question.arguments);
    const bytes = sizeInMemory(prepared.shown);
    await observer.caughtUp(about.steps ? undefined : about.operation.sourceId);
    const turn = turnIfLarge(asked.connection.id, bytes);
    if (turn) await turn;
    const existing = this.openFor(asked);
    if (existing)
      return existing.status === 'pending' ? this.revise(existing, askedAgain(existing, question)) : existing;
    const approval = timedFor(newRequest(question, bytes, clock.now()), store.settings().away, clock.now());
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

  /** Stores a question as it now stands. */
  revise(earlier: ApprovalRecord, revised: ApprovalRecord): ApprovalRecord {
    const { store, clock, events, requestArguments, requestPreviews } = this.#needs;
    if (JSON.stringify(revised) === JSON.stringify(earlier)) return earlier;
    const again = timedFor(revised, store.settings().away, clock.now());
    return store.database.write(() => {
      this.#save(again);
      if (!isDeepStrictEqual(again.steps, earlier.steps))
        requestPreviews.start(again, requestArguments.shown(again).arguments);
      if (earlier.status !== 'pending')
        store.database.afterWrite({ committed: () => void events.emit('approvalRequested', again.id) });
      return again;
    });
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

  decide(approval: ApprovalRecord, { approve, by, reason, correction, skip, run }: Decision): ApprovalRecord {
    const { store, clock, holds, requestPreviews } = this.#needs;
    assertStatus(approval, 'pending');
    if (approve && run && holds.hasWaiters(approval.id)) holds.on(approval.id).isPersonActing = true;
    const now = clock.now();
    const decided: ApprovalRecord = {
      ...approval,
      status: approve ? 'approved' : 'denied',
      reason: approve ? null : reason?.trim() || null,
      skip,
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
      const decidedBy = hasWaited || !isPersonsDecision(approvedBy) ? approvedBy : null;
      this.#save({ ...approval, status, decidedBy, decidedAt: this.#needs.clock.now() });
    }
  }

  /** Undoes `spend` for a call that never left Nova. The calls that shared `hold` go on sharing it. */
  giveBack(unspent: ApprovalRecord, hold: Hold): void {
    if (this.#needs.store.approvals.get(unspent.id)?.status !== 'used') return;
    this.#needs.holds.keep(hold);
    this.#save(unspent);
    if (this.#isStale(unspent)) this.#save({ ...unspent, status: 'void' });
  }

  /** Records why an approved call could not be sent, to show to the person. */
  noteNotSent(id: string, notSentBecause: ErrorCode): void {
    const approval = this.get(id);
    if (approval?.status === 'approved') this.#trySave({ ...approval, notSentBecause });
  }

  /** Changes what is known about a request, and never its status. False if that could not be stored. */
  note(id: string, facts: Pick<ApprovalRecord, 'cancelled' | 'isOutdated' | 'run'>): boolean {
    const approval = this.#isClosed ? undefined : this.#needs.store.approvals.get(id);
    return approval !== undefined && this.#trySave({ ...approval, ...facts });
  }

  noteUncertain(callKey: string): void {
    this.#changeEach(this.open(), (approval) => afterUncertainWrite(approval, callKey));
  }

  /** Call when the setting `away` may have changed. */
  followAbsence(): void {
    const { store, clock } = this.#needs;
    this.#changeEach(this.pending(), (approval) => timedFor(approval, store.settings().away, clock.now()));
  }

  #changeEach(approvals: ApprovalRecord[], change: (approval: ApprovalRecord) => ApprovalRecord): void {
    for (const approval of approvals) {
      const changed = change(approval);
      if (changed !== approval) this.#trySave(changed);
    }
  }

  /** Withdraws open requests whose connection or source was deleted, or whose operation has changed. */
  withdrawStale(): void {
    this.withdraw((approval) => this.#isStale(approval));
  }

  withdraw(matches: (approval: ApprovalRecord) => boolean): void {
    for (const approval of this.open().filter(matches)) this.#trySave({ ...approval, status: 'void' });
  }

  #isStale(approval: ApprovalRecord): boolean {
    const { store, catalogue } = this.#needs;
    if (!store.connections.get(approval.connectionId)) return true;
    return callsOf(approval).some(({ operation: ref, binding }) => {
      const operation = catalogue.resolve(ref);
      return operation ? bindingOf(operation) !== binding : !store.sources.get(ref.sourceId);
    });
  }

  /** Stores the status of requests that have expired or lapsed, and sets the timer for the next one. */
  settle(): void {
    const { store, clock } = this.#needs;
    const checkedTime = store.calendar.check(clock.now());
    for (const approval of this.#stored().map((it) => this.#current(it))) {
      // While the date is in doubt it only reads as expired, so that it is back once the clock is right.
      if (approval.status === 'expired' && checkedTime < approval.expiresAt) continue;
      if (isOpen(approval) || !this.#trySave(approval)) continue;
      if (approval.status === 'lapsed') this.#needs.events.emit('notice', lapseNotice(approval));
    }
    this.#setTimer();
  }

  close(): void {
    this.#isClosed = true;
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
          if (status !== 'pending') this.#needs.holds.find(id)?.release();
          if (!isOpen(approval)) this.#needs.holds.drop(id);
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
function isFor({ connectionId, project = null, binding }: ApprovalRecord, call: Asked): boolean {
  return connectionId === call.connection.id && project === call.project && binding === call.binding;
}
