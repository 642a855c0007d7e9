import type { Preview, PreviewBrief } from '../../../shared/contract/previews.ts';
import { sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { operationTitle } from '../../../shared/titles.ts';
import type { Events } from '../../platform/events.ts';
import type { PreviewTable } from '../../store/preview-table.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { describedCall, type DescribedCall } from '../call/described-call.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { isLocalServer } from '../files/local-files.ts';
import type { Previews } from '../previews/previews.ts';
import { isOpen } from './life-cycle.ts';
import type { RequestArguments } from './request-arguments.ts';

interface Needs {
  store: Store;
  events: Events;
  vault: Vault;
  catalogue: Catalogue;
  previews: Previews;
  requestArguments: RequestArguments;
  report: (error: unknown) => void;
}

type Round = 'first' | 'again';

/** Keeps each approval's preview, and brings it up to date as look-ups come in. */
export class RequestPreviews {
  readonly #needs: Needs;
  /** The approvals that something is being read for. */
  readonly #reading = new Map<string, Round>();
  #isClosed = false;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  isLookingUp({ id }: ApprovalRecord): boolean {
    return this.#reading.get(id) === 'first';
  }

  /** One from an earlier release has none stored, nor has one that was kept off the disk before a restart. */
  whole(approval: ApprovalRecord): Preview {
    return this.#tableOf(approval).whole(approval.id) ?? this.#describe(approval);
  }

  brief(approval: ApprovalRecord): PreviewBrief {
    const stored = this.#tableOf(approval).brief(approval.id);
    if (stored) return stored;
    const { subject, warnings, effect } = this.#describe(approval);
    return { subject, warnings, effect };
  }

  /** Call it in the transaction that saves a request or its changed arguments. `reading` is its look-ups at the source. */
  start(approval: ApprovalRecord, shown: JsonObject, reading?: Promise<void>): void {
    const call = this.#callOf(approval, shown);
    if (!call) return;
    const preview = this.#needs.previews.describe(call);
    // An id is not unknown while a look-up may yet find it.
    const warnings = preview.warnings.filter(({ code }) => !reading || code !== 'unknown_id');
    this.#save(approval.id, { ...preview, warnings });
    const { previews } = this.#needs;
    this.#await(
      approval,
      reading ? reading.then(() => previews.describe(call)) : previews.lookUp(call),
      'first',
    );
  }

  /** Reads a waiting request's files again, since they may have changed while it waited. */
  refresh(approval: ApprovalRecord): void {
    const { previews, requestArguments } = this.#needs;
    const source = this.#needs.store.sources.get(approval.operation.sourceId);
    if (approval.status !== 'pending' || !source || !isLocalServer(source) || this.#reading.has(approval.id))
      return;
    const call = this.#callOf(approval, requestArguments.shown(approval).arguments);
    this.#await(approval, call && previews.lookUp(call), 'again');
  }

  /** What the preview would be with other arguments. Nothing is stored. */
  async withArguments(approval: ApprovalRecord, args: JsonObject): Promise<Preview> {
    const { vault, previews } = this.#needs;
    const call = this.#callOf(approval, vault.maskJson(approval.workspaceId, args));
    return call ? (previews.lookUp(call) ?? previews.describe(call)) : this.#describe(approval);
  }

  close(): void {
    this.#isClosed = true;
  }

  #await(approval: ApprovalRecord, later: Promise<Preview> | undefined, round: Round): void {
    if (!later) return;
    const { events, report } = this.#needs;
    this.#reading.set(approval.id, round);
    void later
      .finally(() => this.#reading.delete(approval.id))
      .then((preview) => this.#isClosed || this.#update(approval, preview))
      .catch((error: unknown) => this.#isClosed || report(error))
      .then(() => round === 'first' && !this.#isClosed && events.emit('changed', 'approvals'));
  }

  /** Once the call has gone, what is read may already show its effect. */
  #update(described: ApprovalRecord, preview: Preview): void {
    const { store } = this.#needs;
    const approval = store.approvals.get(described.id);
    if (!approval || !isOpen(approval) || approval.changedKey !== described.changedKey) return;
    if (JSON.stringify(this.#tableOf(approval).whole(approval.id)) !== JSON.stringify(preview))
      store.database.tryWrite(() => this.#save(approval.id, preview));
  }

  #save(id: string, preview: Preview): void {
    const { approvals } = this.#needs.store;
    const approval = approvals.get(id);
    if (!approval) return;
    this.#tableOf(approval).put(id, preview);
    approvals.put({
      ...approval,
      preview: { version: (approval.preview?.version ?? 0) + 1, bytes: sizeInMemory(preview) },
    });
  }

  #describe(approval: ApprovalRecord): Preview {
    const { previews, requestArguments } = this.#needs;
    // What is remembered now says nothing of how things stood when a closed request was decided.
    const call = isOpen(approval) && this.#callOf(approval, requestArguments.shown(approval).arguments);
    if (call) return previews.describe(call);
    const subject = operationTitle({ title: approval.shown.title, name: approval.operation.name });
    return { subject, labels: [], changes: [], warnings: [], effect: null, code: [], keepsCopy: false };
  }

  #callOf(
    { operation: ref, project = null, origin }: ApprovalRecord,
    shown: JsonObject,
  ): DescribedCall | undefined {
    const operation = this.#needs.catalogue.resolve(ref);
    return (
      operation &&
      describedCall({ operation, project }, shown, origin ?? { owner: '', folders: project ? [project] : [] })
    );
  }

  #tableOf({ workspaceId }: ApprovalRecord): PreviewTable {
    return this.#needs.store.remembered.in(workspaceId).previews;
  }
}
