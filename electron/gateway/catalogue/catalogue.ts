import { LRUCache } from 'lru-cache';
import { MASK } from '../../../shared/json.ts';
import { appRoleOf } from '../../../shared/mcp-apps.ts';
import { plural } from '../../../shared/text.ts';
import { sourceTitle } from '../../../shared/titles.ts';
import type { Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { Slots } from '../../platform/slots.ts';
import { kindOf } from '../../sources/kinds/kinds.ts';
import { withoutConfigured } from '../../sources/openapi/configured-parameters.ts';
import type {
  Listing,
  Offerings,
  OperationDefinition,
  ServerProcess,
  SourceRecord,
} from '../../sources/types.ts';
import type { OperationRef } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import {
  callable,
  maskedApiOperation,
  maskedBrief,
  maskedListing,
  nameRestorer,
  namesIn,
  type Mask,
} from './masked-listing.ts';
import { toOperations, type Operation } from './operation.ts';
import { onAllowedHosts } from './other-hosts.ts';
import { briefOf, pinListing, trimAbsentPins, type ListingChanges } from './pinning.ts';
import { ProcessViews } from './process-views.ts';
import { writeInSlices } from './slices.ts';
import { SourceNotices } from './source-notices.ts';

/** A source with what it is known to offer, blocked operations included. */
export interface CatalogueEntry {
  source: SourceRecord;
  /** Undefined until the source has been listed once. */
  offerings: Offerings | undefined;
  /** In the order in which they first appeared. */
  operations: readonly Operation[];
  byName: ReadonlyMap<string, Operation>;
  wantedHosts: ReturnType<typeof onAllowedHosts>['wantedHosts'];
}

interface Origin {
  /** The person supplied the listing, so it needs no review. A set says so of the named operations only. */
  accept?: boolean | ReadonlySet<string>;
  process?: ServerProcess | undefined;
}

interface Needs {
  store: Store;
  clock: Clock;
  vault: Vault;
  events: Events;
}

/** What every source offers. It is read from the store, so it is available even while a source is down. */
export class Catalogue {
  readonly #needs: Needs;
  /** Keyed by the record, so that a change to a source drops its entry. */
  readonly #entries = new WeakMap<SourceRecord, CatalogueEntry>();
  readonly #definitions = new LRUCache<Operation, OperationDefinition>({ max: 200 });
  readonly #sourcesByName: () => Map<string, SourceRecord>;
  readonly #recording = new Slots(1);
  /** By source. They hold secrets, so they are never stored. */
  readonly #restorers = new Map<string, (listed: string) => string>();
  readonly #views = new ProcessViews();
  readonly #notices: SourceNotices;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#notices = new SourceNotices(needs);
    this.#sourcesByName = needs.store.sources.derive(
      (sources) => new Map(sources.map((source) => [`${source.workspaceId}/${source.name}`, source])),
    );
  }

  sourceNamed(workspaceId: string, name: string): SourceRecord | undefined {
    return this.#sourcesByName().get(`${workspaceId}/${name}`);
  }

  /** Returns the same object until the source or its listing changes, so callers can cache by identity. */
  entry(source: SourceRecord): CatalogueEntry {
    const entry = this.#entries.get(source) ?? this.#load(source);
    this.#entries.set(source, entry);
    return entry;
  }

  entries(workspaceId: string): CatalogueEntry[] {
    return this.#needs.store.sources.in(workspaceId).map((source) => this.entry(source));
  }

  operations(workspaceId: string): Operation[] {
    return this.entries(workspaceId).flatMap(({ operations }) => operations);
  }

  /** The source that an operation id points to, whether or not it has that operation. */
  locate(workspaceId: string, operationId: string): { source: SourceRecord; name: string } | undefined {
    const [, kind, sourceName = '', name = ''] = /^([a-z]+)__(.+?)__(.+)$/s.exec(operationId) ?? [];
    const source = this.sourceNamed(workspaceId, sourceName);
    if (source) return source.kind === kind ? { source, name } : undefined;
    // If the source's name ends in an underscore, the pattern above took it as the start of the operation's name.
    const longer = name.startsWith('_') ? this.sourceNamed(workspaceId, `${sourceName}_`) : undefined;
    return longer && longer.kind === kind ? { source: longer, name: name.slice(1) } : undefined;
  }

  find(workspaceId: string, operationId: string): Operation | undefined {
    const place = this.locate(workspaceId, operationId);
    return place && this.entry(place.source).byName.get(place.name);
  }

  resolve({ sourceId, name }: OperationRef): Operation | undefined {
    const source = this.#needs.store.sources.get(sourceId);
    return source && this.entry(source).byName.get(name);
  }

  /** The pinned definition: the one that assistants see and that calls are checked against. */
  definition(operation: Operation): OperationDefinition {
    let definition = this.#definitions.get(operation);
    if (!definition) {
      definition = callable(this.shown(operation.source, this.#pinned(operation)));
      this.#definitions.set(operation, definition);
    }
    return definition;
  }

  /** A stored definition, as anyone may see it. A live server's was masked before it was stored. */
  shown(source: SourceRecord, stored: OperationDefinition): OperationDefinition {
    if (kindOf(source).isLiveServer) return stored;
    return withoutConfigured(source, maskedApiOperation(stored, this.#maskOf(source)));
  }

  /** Call when there are other secrets to mask. */
  maskAnew(): void {
    for (const source of this.#needs.store.sources.all())
      if (!kindOf(source).isLiveServer) this.#dropEntry(source);
  }

  /** The name by which a server knows a prompt or resource, which differs where the listed one is masked. */
  originalName(source: SourceRecord, listed: string): string {
    return this.#restorers.get(source.id)?.(listed) ?? listed;
  }

  /** Masks offerings that are shown without being stored. `originalName` then knows their names. */
  masked(source: SourceRecord, offerings: Offerings): Offerings {
    const mask = this.#maskOf(source);
    this.#restorers.set(source.id, nameRestorer(offerings, mask));
    return maskedListing(offerings, mask);
  }

  /** Whether the source must be listed before its prompts and resources can be asked for by name. */
  hasMaskedNames(source: SourceRecord): boolean {
    const { offerings } = this.entry(source);
    return offerings !== undefined && namesIn(offerings).some((name) => name.includes(MASK));
  }

  /** Stores a fresh listing. One source's listings are stored one after another. */
  record(sourceId: string, listing: Listing, origin: Origin = {}): Promise<void> {
    return this.#recording.during(sourceId, () => this.#record(sourceId, listing, origin));
  }

  /** Pins the latest definitions of unreviewed operations. With `seen`, only those whose hash the person saw. */
  async acceptChanges(source: SourceRecord, seen?: Record<string, string>): Promise<void> {
    const { store } = this.#needs;
    const items = this.entry(source).operations.filter(
      ({ review, name, latestHash }) => review !== 'accepted' && (!seen || seen[name] === latestHash),
    );
    const handle = (operation: Operation): void => {
      const { name, latestHash: hash } = operation;
      const state = store.operations.state(source.id, name);
      // A listing may have been stored since.
      if (!state?.present || state.latestHash !== hash) return;
      const definition = store.operations.definition(source.id, name, 'latest') ?? this.#pinned(operation);
      store.operations.pin(source.id, { definition, hash, brief: briefOf(definition), accepted: true });
    };
    await writeInSlices(store, source.id, { items, handle, afterCommit: () => this.#dropEntry(source) });
    this.#notices.settle(source.id);
    this.#announce(source);
  }

  #dropEntry(source: SourceRecord): void {
    this.#entries.delete(this.#needs.store.sources.get(source.id) ?? source);
  }

  #maskOf({ workspaceId }: SourceRecord): Mask {
    return (text, kind) => this.#needs.vault.mask(workspaceId, text, kind);
  }

  #pinned({ id, source, name }: Operation): OperationDefinition {
    const definition = this.#needs.store.operations.definition(source.id, name, 'pinned');
    if (!definition) throw new Error(`${id} is no longer in the catalogue.`);
    return definition;
  }

  async #record(sourceId: string, listing: Listing, { accept = false, process }: Origin): Promise<void> {
    const { store, vault } = this.#needs;
    const source = store.sources.get(sourceId);
    if (!source) return;
    const mask = this.#maskOf(source);
    this.#restorers.set(sourceId, nameRestorer(listing, mask));
    const news = this.#views.filterFor(sourceId, process);
    const changes = await pinListing({
      news,
      store,
      source,
      listing,
      accept: !source.reviewChanges || accept,
      mask,
      knowsSecrets: vault.status().secretProblem === null,
      onStored: () => this.#dropEntry(source),
    });
    news.remember();
    if (changes.any) this.#announce(source);
    this.#askForReview(source, changes);
    if (changes.any) await trimAbsentPins(store, source);
  }

  #announce(source: SourceRecord): void {
    this.#needs.events.emit('listsChanged', source.workspaceId);
    this.#needs.events.emit('changed', kindOf(source).resource);
  }

  #askForReview(source: SourceRecord, { changed, added }: ListingChanges): void {
    const news = [
      ...(changed.length > 0 ? [`changed ${plural(changed.length, 'tool')}`] : []),
      ...(added.length > 0 ? [`added ${plural(added.length, 'tool')}`] : []),
    ];
    if (news.length === 0) return;
    this.#notices.tell(source, {
      title: `${sourceTitle(source)} has ${news.join(' and ')}`,
      body: 'Until you accept the difference, Nova treats these tools as ones that make changes.',
    });
  }

  #load(source: SourceRecord): CatalogueEntry {
    const table = this.#needs.store.operations;
    const stored = table.parsedOfferings(source.id) as Offerings | undefined;
    const listed = stored === undefined ? [] : table.rows(source.id).filter(({ present }) => present);
    const { offerings, rows, wantedHosts } = onAllowedHosts(source, stored, listed);
    const { isLiveServer } = kindOf(source);
    const mask = this.#maskOf(source);
    const shown = isLiveServer ? rows : rows.map((row) => ({ ...row, brief: maskedBrief(row.brief, mask) }));
    const operations = toOperations(source, shown);
    const byName = new Map(operations.map((operation) => [operation.name, operation]));
    for (const { name, _meta } of isLiveServer ? table.mentioningApps(source.id) : []) {
      const operation = byName.get(name);
      if (operation) operation.app = appRoleOf(_meta);
    }
    return { source, offerings, operations, byName, wantedHosts };
  }
}
