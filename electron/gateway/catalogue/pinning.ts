import { setImmediate as nextTurn } from 'node:timers/promises';
import { NovaError } from '../../../shared/errors.ts';
import { limits, MiB } from '../../../shared/limits.ts';
import { overrideOf } from '../../../shared/policy/approval-policy.ts';
import { shorten } from '../../../shared/text.ts';
import { fingerprint } from '../../platform/ids.ts';
import { kindOf } from '../../sources/kinds/kinds.ts';
import type { Listing, OperationDefinition, SourceRecord } from '../../sources/types.ts';
import type { Brief, OperationRow } from '../../store/operation-table.ts';
import type { Store } from '../../store/store.ts';
import { maskedListing, type Mask } from './masked-listing.ts';
import type { NewsFilter } from './process-views.ts';

const SLICE_MS = 8;
const SUMMARY_CHARS = 200;
/** Hints that mean nothing for the gate in a tool that only reads. */
const MINOR_HINTS = new Set(['destructiveHint', 'idempotentHint', 'openWorldHint']);

export interface ListingChanges {
  /** False if the listing is the same as the stored one. */
  any: boolean;
  /** The names of changed and added operations that the person has to review. */
  changed: string[];
  added: string[];
}

interface PinningJob {
  store: Store;
  source: SourceRecord;
  listing: Listing;
  /** Pins the listed definitions without a review. */
  accept: boolean;
  news: NewsFilter;
  mask: Mask;
  /** False while a secret is locked, when a definition that is masked afresh could show it. */
  knowsSecrets: boolean;
  /** Called after each commit, so that nothing reads a row through a stale cache. */
  onStored: () => void;
}

/** Stores how a listing differs from the pinned definitions. It works in short slices so that calls are not blocked. */
export async function pinListing(job: PinningJob): Promise<ListingChanges> {
  const { store, source, listing, mask, onStored } = job;
  const { operations, ...offerings } = listing;
  const { isLiveServer } = kindOf(source);
  assertRoom(store, source, operations.length);
  const storedOfferings = store.operations.offerings(source.id);
  const accept = job.accept || storedOfferings === undefined;
  const unseen = new Map(store.operations.rows(source.id).map((row) => [row.name, row]));
  if (isLiveServer && storedOfferings !== undefined)
    assertMayGrow(store, source, [...unseen.values()], operations.length);
  if (isLiveServer && !accept && operations.some(({ name }) => !unseen.has(name)))
    assertFewUnreviewed(store, source);
  const changes: ListingChanges = { any: false, changed: [], added: [] };

  const pinOne = (raw: OperationDefinition): void => {
    const row = unseen.get(raw.name);
    unseen.delete(raw.name);
    const hash = hashDefinition(raw);
    const definition = isLiveServer ? { ...maskedListing(raw, mask), name: raw.name } : raw;
    // Hashes are of the unmasked text, so a definition that is only masked differently has not changed.
    if (row && isLiveServer && job.knowsSecrets) {
      const brief = briefOf(definition);
      if (store.operations.reword(source.id, { definition, hash, brief })) changes.any = true;
    }
    if (!job.news.isNews(raw.name, hash, row)) return;
    const isKnown = row?.present === true && row.latestHash === hash;
    if (isKnown && isReviewed(row)) return;
    const accepted = accept || (row?.accepted === true && needsNoReview(job, definition));
    if (isKnown && !accepted) return;
    changes.any = true;
    if (row && !accepted) store.operations.observe(source.id, definition, hash);
    else store.operations.pin(source.id, { definition, hash, brief: briefOf(definition), accepted });
    if (accepted) return;
    if (!row) changes.added.push(raw.name);
    else if (hash !== row.pinnedHash && hash !== row.latestHash) changes.changed.push(raw.name);
  };

  const queue = operations.values();
  for (let done = false; !done;) {
    if (!store.sources.get(source.id)) return { any: false, changed: [], added: [] };
    done = store.database.write(() => runSlice(queue, pinOne), { durable: false });
    if (changes.any) onStored();
    if (!done) await nextTurn();
  }

  const absent = [...unseen.values()].filter(({ present }) => present).map(({ name }) => name);
  const offeringsJson = JSON.stringify(maskedListing(offerings, mask));
  changes.any ||= absent.length > 0 || offeringsJson !== storedOfferings;
  if (!changes.any) return changes;
  store.database.write(() => {
    store.operations.markAllAbsent(source.id, absent);
    // An API's absent operations tell which routes its settings mean, and only the person can have it read again.
    if (isLiveServer) store.operations.trimAbsent(source.id, { keepAccepted: source.reviewChanges });
    store.operations.finishListing(source.id, operations.length, offeringsJson);
  });
  onStored();
  return changes;
}

/** Handles items for up to `SLICE_MS`. Returns true once the queue is empty. */
function runSlice<Item>(queue: Iterator<Item>, handle: (item: Item) => void): boolean {
  const deadline = performance.now() + SLICE_MS;
  while (performance.now() < deadline) {
    const next = queue.next();
    if (next.done) return true;
    handle(next.value);
  }
  return false;
}

export function assertRoom(store: Store, source: SourceRecord, count: number): void {
  if (store.operations.countBeside(source) + count <= limits.operationsPerWorkspace) return;
  throw new NovaError(
    'limit_exceeded',
    `With the ${count} operations of ${source.name}, this workspace would pass its limit of ` +
      `${limits.operationsPerWorkspace}. Remove a source, or use another workspace.`,
  );
}

/** A server that grows by itself must leave the workspace's other sources as much room as it takes. */
function assertMayGrow(store: Store, source: SourceRecord, rows: OperationRow[], count: number): void {
  if (count <= rows.filter(({ present }) => present).length) return;
  if (store.operations.countBeside(source) + 2 * count <= limits.operationsPerWorkspace) return;
  throw new NovaError(
    'limit_exceeded',
    `${source.name} has grown to ${count} tools, which is over half of the room that the other sources leave in ` +
      'this workspace. Remove a source, or use another workspace.',
  );
}

function assertFewUnreviewed(store: Store, source: SourceRecord): void {
  if (store.operations.unreviewedBytes(source.id) <= limits.unreviewedBytes) return;
  throw new NovaError(
    'limit_exceeded',
    `${source.name} keeps adding tools, and those that wait for a review have passed the limit of ` +
      `${limits.unreviewedBytes / MiB} MiB. Review them in Nova, or remove the server.`,
  );
}

/**
 * True if a definition differs from the accepted one only in a secret that it echoes, as after a rotation, or in the
 * minor hints of a tool that only reads and still does.
 */
function needsNoReview({ store, source }: PinningJob, definition: OperationDefinition): boolean {
  const pinned = store.operations.definition(source.id, definition.name, 'pinned');
  if (!pinned) return false;
  const reads =
    pinned.annotations?.readOnlyHint === true && overrideOf(source, pinned.name).readOnly !== false;
  const hashOf = (it: OperationDefinition): string => hashDefinition(reads ? withoutMinorHints(it) : it);
  return hashOf(pinned) === hashOf(definition);
}

function withoutMinorHints(definition: OperationDefinition): OperationDefinition {
  const kept = Object.entries(definition.annotations ?? {}).filter(([hint]) => !MINOR_HINTS.has(hint));
  return { ...definition, annotations: Object.fromEntries(kept) };
}

function isReviewed(row: OperationRow): boolean {
  return row.accepted && row.pinnedHash === row.latestHash;
}

export function hashDefinition(definition: OperationDefinition): string {
  const { title, description, inputSchema, outputSchema, annotations, http } = definition;
  return fingerprint({ title, description, inputSchema, outputSchema, annotations, http }).slice(0, 32);
}

export function briefOf({ title, description, annotations = {}, http }: OperationDefinition): Brief {
  const shownTitle = title ?? (typeof annotations.title === 'string' ? annotations.title : null);
  const firstParagraph =
    description
      .trim()
      .slice(0, 4 * SUMMARY_CHARS)
      .split(/\n\s*\n/, 1)[0] ?? '';
  return {
    title: shownTitle && shorten(shownTitle, SUMMARY_CHARS),
    summary: shorten(firstParagraph.replaceAll(/\s+/g, ' ') || (shownTitle ?? ''), SUMMARY_CHARS),
    readOnlyHint: annotations.readOnlyHint === true,
    destructiveHint: typeof annotations.destructiveHint === 'boolean' ? annotations.destructiveHint : null,
    method: http?.method ?? null,
    path: http?.path ?? null,
    pathParams: http?.pathParams ?? [],
    permissions: http?.permissions ?? [],
  };
}
