import type { Approval, ApprovalStatus, AskReason } from '../../../shared/contract/approvals.ts';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { lifetimes, limits, MINUTE } from '../../../shared/limits.ts';
import { isoTime, type CancelTimer } from '../../platform/clock.ts';
import { newId } from '../../platform/ids.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import { bindingOf, type AdmittedCall } from '../gate/call.ts';
import type { Gateway } from '../gateway.ts';
import { mapStrings } from '../results/strings.ts';
import { tooManyPending } from './answers.ts';
import { Hold } from './hold.ts';
import { ruleMayWaive } from './policy.ts';

type Needs = Pick<Gateway, 'store' | 'clock' | 'events' | 'vault' | 'catalogue'>;

export interface Decision {
  approve: boolean;
  by: string;
  reason?: string | null | undefined;
}

export function isOpen({ status }: ApprovalRecord): boolean {
  return status === 'pending' || status === 'approved';
}

/** The life of approval requests: made, decided, and then spent, run out or withdrawn. */
export class Approvals {
  readonly #gateway: Needs;
  readonly #stored: () => ApprovalRecord[];
  readonly #holds = new Map<string, Hold>();
  #cancelTimer: CancelTimer | undefined;

  constructor(gateway: Needs) {
    this.#gateway = gateway;
    this.#stored = gateway.store.approvals.derive((all) => all.filter(isOpen));
  }

  /** As it stands now, whether or not its running out has been written down yet. */
  get(id: string): ApprovalRecord | undefined {
    const approval = this.#gateway.store.approvals.get(id);
    return approval && this.#current(approval);
  }

  /** Oldest first. */
  in(workspaceId: string): ApprovalRecord[] {
    return this.#gateway.store.approvals.in(workspaceId).map((approval) => this.#current(approval));
  }

  open(): ApprovalRecord[] {
    return this.#stored().filter((approval) => isOpen(this.#current(approval)));
  }

  pending(): ApprovalRecord[] {
    return this.open().filter(({ status }) => status === 'pending');
  }

  openFor(call: AdmittedCall): ApprovalRecord | undefined {
    return this.#stored().find((approval) => isAbout(approval, call) && isOpen(this.#current(approval)));
  }

  recentDenialOf(call: AdmittedCall): ApprovalRecord | undefined {
    const now = this.#gateway.clock.now();
    return this.#gateway.store.approvals
      .in(call.connection.workspaceId)
      .find(
        (approval) => approval.status === 'denied' && now < approval.expiresAt && isAbout(approval, call),
      );
  }

  holdOn({ id }: ApprovalRecord): Hold {
    const hold = this.#holds.get(id) ?? new Hold(id, () => this.#gateway.events.emit('changed', 'approvals'));
    this.#holds.set(id, hold);
    return hold;
  }

  /** Puts a call before the person, unless an identical one is there already. */
  async request(call: AdmittedCall, why: AskReason): Promise<Hold> {
    const { store, vault, events } = this.#gateway;
    const exact = JSON.stringify(call.arguments);
    const masked = JSON.stringify(
      mapStrings(call.arguments, (text) => vault.mask(call.connection.workspaceId, text)),
    );
    const sealed = masked === exact ? null : await vault.seal(exact);
    const existing = this.openFor(call);
    if (existing)
      return this.holdOn(
        existing.status === 'pending' && existing.why !== why ? this.#save({ ...existing, why }) : existing,
      );
    const waiting = this.pending().filter(({ connectionId }) => connectionId === call.connection.id);
    if (waiting.length >= limits.pendingApprovals) throw tooManyPending();
    const approval = newRequest(call, why, masked.length, this.#gateway.clock.now());
    // The prompt does not wait for the disk: a request lost to a power cut is simply made again.
    store.database.write(
      () => {
        this.#save(approval);
        store.approvalArguments.put(approval.id, { masked, sealed });
      },
      { durable: false },
    );
    events.emit('approvalRequested', approval.id);
    return this.holdOn(approval);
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
    const now = this.#gateway.clock.now();
    return this.#save({
      ...approval,
      status: approve ? 'approved' : 'denied',
      reason: approve ? null : reason?.trim() || null,
      decidedBy: by,
      decidedAt: now,
      expiresAt: now + (approve ? lifetimes.grantedApproval : lifetimes.denial),
    });
  }

  /** The call is being sent. A request still pending for it is withdrawn, so that a later yes cannot send it again. */
  spend(approval: ApprovalRecord): void {
    this.#save({ ...approval, status: approval.status === 'approved' ? 'used' : 'void' });
  }

  /** Withdraws what is open for a connection or source that is gone, or for an operation that has changed. */
  withdrawStale(): void {
    this.withdraw((approval) => this.#isStale(approval));
  }

  withdraw(matches: (approval: ApprovalRecord) => boolean): void {
    for (const approval of this.open()) {
      if (matches(approval))
        this.#gateway.store.database.tryWrite(() => this.#save({ ...approval, status: 'void' }));
    }
  }

  #isStale({ connectionId, operation: ref, binding }: ApprovalRecord): boolean {
    const { store, catalogue } = this.#gateway;
    if (!store.connections.get(connectionId) || !store.sources.get(ref.sourceId)) return true;
    const operation = catalogue.resolve(ref);
    return operation !== undefined && bindingOf(operation) !== binding;
  }

  /** Writes down what has run out, and sets the timer for the next. Also for after sleep. */
  settle(): void {
    const { store, events } = this.#gateway;
    for (const approval of this.#stored().map((it) => this.#current(it))) {
      if (isOpen(approval) || !store.database.tryWrite(() => this.#save(approval))) continue;
      if (approval.status !== 'lapsed') continue;
      events.emit('notice', {
        title: 'An approved call was never sent',
        body: `${approval.shown.connectionName} did not come back for ${approval.shown.title ?? approval.operation.name} in time. Nothing ran.`,
        place: { screen: 'approvals', workspaceId: approval.workspaceId, id: approval.id },
      });
    }
    this.#setTimer();
  }

  exactArguments({ id }: ApprovalRecord): JsonObject {
    const stored = this.#gateway.store.approvalArguments.get(id);
    return JSON.parse(
      stored?.sealed ? this.#gateway.vault.unseal(stored.sealed) : (stored?.masked ?? '{}'),
    ) as JsonObject;
  }

  present(approval: ApprovalRecord): Approval {
    const { store, catalogue } = this.#gateway;
    const { id, status, workspaceId, connectionId, shown, why, reason, decidedBy } = approval;
    const operation = catalogue.resolve(approval.operation);
    return {
      id,
      object: 'approval',
      status,
      workspaceId,
      workspaceName: store.workspaces.get(workspaceId)?.name ?? '',
      connectionId,
      ...shown,
      connectionName: store.connections.get(connectionId)?.name ?? shown.connectionName,
      ...(operation && { operationId: operation.id, sourceName: operation.source.name }),
      operationName: approval.operation.name,
      arguments: JSON.parse(store.approvalArguments.get(id)?.masked ?? '{}') as JsonObject,
      why,
      callerWaiting: this.#holds.get(id)?.hasWaiters ?? false,
      ruleWouldApply: ruleMayWaive(why),
      reason,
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
    const status = statusAt(approval, this.#gateway.clock.now());
    return status === approval.status ? approval : { ...approval, status };
  }

  #save(approval: ApprovalRecord): ApprovalRecord {
    const { approvals, database } = this.#gateway.store;
    return database.write(() => {
      database.afterWrite({
        committed: () => {
          if (approval.status !== 'pending') this.#holds.get(approval.id)?.release();
          if (!isOpen(approval)) this.#holds.delete(approval.id);
          this.#setTimer();
        },
      });
      return approvals.put(approval);
    });
  }

  #setTimer(): void {
    const { clock } = this.#gateway;
    const next = Math.min(...this.open().map(({ expiresAt }) => expiresAt));
    this.#cancelTimer?.();
    this.#cancelTimer = Number.isFinite(next)
      ? clock.after(next - clock.now(), () => this.settle())
      : undefined;
  }
}

function statusAt({ status, expiresAt, decidedAt }: ApprovalRecord, now: number): ApprovalStatus {
  if (status === 'pending') return now < expiresAt ? status : 'expired';
  if (status !== 'approved') return status;
  // A yes that seems to come from the future means that the clock was turned back, and its age is unknown.
  return now < expiresAt && now > (decidedAt ?? now) - MINUTE ? status : 'lapsed';
}

function isAbout({ connectionId, operation, callKey, binding }: ApprovalRecord, call: AdmittedCall): boolean {
  const sameOperation = connectionId === call.connection.id && operation.name === call.operation.name;
  return sameOperation && callKey === call.key && binding === call.binding;
}

function newRequest(call: AdmittedCall, why: AskReason, argumentBytes: number, now: number): ApprovalRecord {
  const { connection } = call;
  const { id: operationId, source, name, title, summary, effect } = call.operation;
  return {
    id: newId('apr'),
    workspaceId: connection.workspaceId,
    status: 'pending',
    connectionId: connection.id,
    operation: { sourceId: source.id, name },
    callKey: call.key,
    binding: call.binding,
    why,
    shown: { connectionName: connection.name, sourceName: source.name, operationId, title, summary, effect },
    argumentBytes,
    reason: null,
    decidedBy: null,
    decidedAt: null,
    expiresAt: now + lifetimes.pendingApproval,
    createdAt: now,
  };
}
