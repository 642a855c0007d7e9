import { withoutReferences } from '../../../shared/calls/step-references.ts';
import type { Preview, PreviewBrief } from '../../../shared/contract/previews.ts';
import { sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import type { Events } from '../../platform/events.ts';
import type { PreviewTable, RequestPreview } from '../../store/preview-table.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { describedCall, type DescribedCall } from '../call/described-call.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { isLocalServer } from '../files/local-files.ts';
import { blankPreview, type Previews } from '../previews/previews.ts';
import { callsOf, isOpen, shownTitle } from './life-cycle.ts';
import { planPreview, stepArguments } from './plan-preview.ts';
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

/** Undefined for a call whose operation is gone. */
type Calls = (DescribedCall | undefined)[];
type Described = (Preview | undefined)[];

/** Keeps each approval's preview, and brings it up to date as look-ups come in. */
export class RequestPreviews {
  readonly #needs: Needs;
  /** The approvals that something is being read for. */
  readonly #reading = new Map<string, { round: Round; done: Promise<unknown> }>();
  #isClosed = false;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  isLookingUp({ id }: ApprovalRecord): boolean {
    return this.#reading.get(id)?.round === 'first';
  }

  /** One from an earlier release has none stored, nor has one that was kept off the disk before a restart. */
  whole(approval: ApprovalRecord): RequestPreview {
    return this.#tableOf(approval).whole(approval.id) ?? this.#describe(approval);
  }

  brief(approval: ApprovalRecord): PreviewBrief {
    const { subject, warnings, effect } =
      this.#tableOf(approval).brief(approval.id) ?? this.#describe(approval);
    return { subject, warnings, effect };
  }

  /** Call it in the transaction that saves a request or its changed arguments. `reading` is its look-ups at the source. */
  start(approval: ApprovalRecord, shown: JsonObject, reading?: Promise<void>): void {
    const calls = this.#callsOf(approval, shown);
    // An id is not unknown while a look-up may yet find it.
    const first = this.#fromMemory(calls).map(
      (it) => it && { ...it, warnings: it.warnings.filter(({ code }) => !reading || code !== 'unknown_id') },
    );
    this.#save(approval.id, joined(approval, shown, first));
    const later = reading?.then(() => this.#afresh(calls)) ?? this.#readFiles(calls);
    if (later) this.#updateWhenRead(approval, shown, later, 'first');
  }

  /** Reads a waiting request's files again, since they may have changed while it waited. */
  refresh(approval: ApprovalRecord): void {
    const { store, requestArguments } = this.#needs;
    const isLocal = callsOf(approval).some(({ operation }) => {
      const source = store.sources.get(operation.sourceId);
      return source && isLocalServer(source);
    });
    if (approval.status !== 'pending' || !isLocal || this.#reading.has(approval.id)) return;
    const shown = requestArguments.shown(approval).arguments;
    const later = this.#readFiles(this.#callsOf(approval, shown));
    if (later) this.#updateWhenRead(approval, shown, later, 'again');
  }

  /** Makes the preview anew. `lookUp` reads a call's records from its source. A difference sets `isOutdated`. */
  async renew(
    approval: ApprovalRecord,
    lookUp: (call: DescribedCall) => Promise<void> | undefined,
  ): Promise<void> {
    await this.#reading.get(approval.id)?.done;
    const shown = this.#needs.requestArguments.shown(approval).arguments;
    const calls = this.#callsOf(approval, shown);
    const earlier = this.whole(approval);
    const withChanges = calls.filter((_call, at) => (earlier.steps?.[at] ?? earlier).changes.length > 0);
    for (const call of withChanges) if (call) await lookUp(call);
    const previews = await this.#afresh(calls);
    this.#update(approval, joined(approval, shown, previews), 'again');
  }

  /** What the preview would be with other arguments. Nothing is stored. */
  async withArguments(approval: ApprovalRecord, args: JsonObject): Promise<Preview> {
    const shown = this.#needs.vault.maskJson(approval.workspaceId, args);
    const calls = this.#callsOf(approval, shown);
    return joined(approval, shown, await this.#afresh(calls));
  }

  close(): void {
    this.#isClosed = true;
  }

  #fromMemory(calls: Calls): Described {
    return calls.map((call) => call && this.#needs.previews.describe(call));
  }

  async #afresh(calls: Calls): Promise<Described> {
    return this.#readFiles(calls) ?? this.#fromMemory(calls);
  }

  /** Undefined, at once, if there is nothing to read. */
  #readFiles(calls: Calls): Promise<Described> | undefined {
    const { previews } = this.#needs;
    const readings = calls.map((call) => call && previews.lookUp(call));
    if (readings.every((reading) => reading === undefined)) return undefined;
    return Promise.all(calls.map(async (call, at) => readings[at] ?? (call && previews.describe(call))));
  }

  #updateWhenRead(
    approval: ApprovalRecord,
    shown: JsonObject,
    later: Promise<Described>,
    round: Round,
  ): void {
    const { events, report } = this.#needs;
    const done = later
      .finally(() => this.#reading.delete(approval.id))
      .then((previews) => this.#isClosed || this.#update(approval, joined(approval, shown, previews), round))
      .catch((error: unknown) => this.#isClosed || report(error))
      .then(() => round === 'first' && !this.#isClosed && events.emit('changed', 'approvals'));
    this.#reading.set(approval.id, { round, done });
  }

  /** Once the call has gone, what is read may already show its effect. */
  #update(described: ApprovalRecord, preview: RequestPreview, round: Round): void {
    const { store } = this.#needs;
    const approval = store.approvals.get(described.id);
    if (!approval || !isOpen(approval) || approval.changedKey !== described.changedKey) return;
    const earlier = this.#tableOf(approval).whole(approval.id);
    if (JSON.stringify(earlier) === JSON.stringify(preview)) return;
    const isOutdated = round === 'again' && earlier !== undefined && hasMovedOn(earlier, preview);
    store.database.tryWrite(() => this.#save(approval.id, preview, isOutdated));
  }

  #save(id: string, preview: RequestPreview, isOutdated = false): void {
    const { approvals } = this.#needs.store;
    const approval = approvals.get(id);
    if (!approval) return;
    this.#tableOf(approval).put(id, preview);
    approvals.put({
      ...approval,
      ...(isOutdated && { isOutdated }),
      preview: { version: (approval.preview?.version ?? 0) + 1, bytes: sizeInMemory(preview) },
    });
  }

  #describe(approval: ApprovalRecord): RequestPreview {
    // What is remembered now says nothing of how things stood when a closed request was decided.
    if (!isOpen(approval)) return joined(approval, {}, []);
    const shown = this.#needs.requestArguments.shown(approval).arguments;
    return joined(approval, shown, this.#fromMemory(this.#callsOf(approval, shown)));
  }

  #callsOf(approval: ApprovalRecord, shown: JsonObject): Calls {
    const { project = null, steps } = approval;
    const args = steps ? stepArguments(shown).map((it) => withoutReferences(it).known) : [shown];
    return callsOf(approval).map(
      ({ operation: ref, origin = { owner: '', folders: project ? [project] : [] } }, at) => {
        const operation = this.#needs.catalogue.resolve(ref);
        return operation && describedCall({ operation, project }, args[at] ?? {}, origin);
      },
    );
  }

  #tableOf({ workspaceId }: ApprovalRecord): PreviewTable {
    return this.#needs.store.remembered.in(workspaceId).previews;
  }
}

function joined(approval: ApprovalRecord, shown: JsonObject, previews: Described): RequestPreview {
  const { steps, createdAt } = approval;
  if (steps) return planPreview({ steps, createdAt }, stepArguments(shown), previews);
  return previews[0] ?? blankPreview(shownTitle(approval));
}

/** Whether a value that was shown as present is no longer so, or a file has appeared where one would be put. */
function hasMovedOn(earlier: RequestPreview, later: RequestPreview | undefined): boolean {
  if (earlier.steps) return earlier.steps.some((step, at) => hasMovedOn(step, later?.steps?.[at]));
  const befores = new Set(later?.changes.map(({ argument, before }) => JSON.stringify([argument, before])));
  const replaced = (preview?: Preview): number =>
    preview?.warnings.filter(({ code }) => code === 'replaces_file').length ?? 0;
  return (
    earlier.changes.some(({ argument, before }) => !befores.has(JSON.stringify([argument, before]))) ||
    replaced(later) > replaced(earlier)
  );
}
