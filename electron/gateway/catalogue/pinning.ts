import { overrideOf } from '../../../shared/policy/approval-policy.ts';
import { shorten } from '../../../shared/text.ts';
import { fingerprint } from '../../platform/ids.ts';
import { kindOf } from '../../sources/kinds/kinds.ts';
import type { Listing, OperationDefinition, SourceRecord } from '../../sources/types.ts';
import type { Brief } from '../../store/operation-table.ts';
import type { Store } from '../../store/store.ts';
import { maskedListing, type Mask } from './masked-listing.ts';
import { reviewOf } from './operation.ts';
import type { NewsFilter } from './process-views.ts';
import { assertFewUnreviewed, assertMayGrow, assertRoom } from './room.ts';
import { writeInSlices } from './slices.ts';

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
  /** Pins the listed definitions without a review: all of them, or those named. */
  accept: boolean | ReadonlySet<string>;
  news: NewsFilter;
  mask: Mask;
  /** False while a secret is locked, when a definition that is masked afresh could show it. */
  knowsSecrets: boolean;
  /** Drops what is cached of the source's rows. */
  onStored: () => void;
}

/** Stores how a listing differs from the pinned definitions. */
export async function pinListing(job: PinningJob): Promise<ListingChanges> {
  const { store, source, listing, mask, onStored } = job;
  const { operations, ...offerings } = listing;
  const { isLiveServer } = kindOf(source);
  const table = store.operations;
  const storedOfferings = table.offerings(source.id);
  const accept = job.accept === true || storedOfferings === undefined;
  const unseen = new Set(table.presentNames(source.id));
  assertRoom(store, source, operations.length);
  if (isLiveServer && storedOfferings !== undefined) {
    if (operations.length > unseen.size) assertMayGrow(store, source, operations.length);
    if (!accept && operations.some(({ name }) => !unseen.has(name))) assertFewUnreviewed(store, source);
  }
  const changes: ListingChanges = { any: false, changed: [], added: [] };
  let hasReplacedPin = false;

  const pinOne = (raw: OperationDefinition): void => {
    const row = table.state(source.id, raw.name);
    unseen.delete(raw.name);
    const hash = hashDefinition(raw);
    const definition = isLiveServer ? { ...maskedListing(raw, mask), name: raw.name } : raw;
    // Hashes are of the unmasked text, so a definition that is only masked differently has not changed.
    if (row && isLiveServer && job.knowsSecrets && [row.pinnedHash, row.latestHash].includes(hash)) {
      const brief = briefOf(definition);
      if (table.reword(source.id, { definition, hash, brief })) changes.any = hasReplacedPin = true;
    }
    const readsAsPinned = (): boolean => row?.accepted === true && needsNoReview(job, definition);
    if (!job.news.isNews(raw.name, hash, row, () => hash === row?.pinnedHash || readsAsPinned())) return;
    const isKnown = row?.present === true && row.latestHash === hash;
    if (isKnown && reviewOf(row) === 'accepted') return;
    const accepted =
      accept || (typeof job.accept === 'object' && job.accept.has(raw.name)) || readsAsPinned();
    if (isKnown && !accepted) return;
    changes.any = true;
    if (row && !accepted) table.observe(source.id, definition, hash);
    else table.pin(source.id, { definition, hash, brief: briefOf(definition), accepted });
    if (accepted) hasReplacedPin ||= row !== undefined;
    else if (!row) changes.added.push(raw.name);
    else if (hash !== row.pinnedHash && hash !== row.latestHash) changes.changed.push(raw.name);
  };
  // A long list is slow to load again, so what is cached of it stays until the end unless its text has gone.
  const afterCommit = (): void => {
    if (hasReplacedPin) onStored();
    hasReplacedPin = false;
  };

  try {
    await writeInSlices(store, source.id, { items: operations, handle: pinOne, afterCommit });
    const gone = [...unseen].filter((name) => job.news.hasGone(name));
    changes.any ||= gone.length > 0;
    await writeInSlices(store, source.id, {
      items: gone,
      handle: (name) => table.markAbsent(source.id, name),
    });
    if (!store.sources.get(source.id)) return { any: false, changed: [], added: [] };
    const offeringsJson = JSON.stringify(maskedListing(offerings, mask));
    changes.any ||= offeringsJson !== storedOfferings;
    if (changes.any)
      store.database.write(() => table.finishListing(source.id, operations.length, offeringsJson));
    return changes;
  } finally {
    if (changes.any) onStored();
  }
}

/** Keeps a live server's absent pins within their limits. An API's tell which routes its settings mean, so they stay. */
export async function trimAbsentPins(store: Store, source: SourceRecord): Promise<void> {
  if (!kindOf(source).isLiveServer) return;
  const items = store.operations.surplusAbsent(source.id, { keepAccepted: source.reviewChanges });
  await writeInSlices(store, source.id, {
    items,
    handle: (name) => store.operations.forget(source.id, [name]),
  });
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
    ...(http?.servers && { servers: http.servers }),
  };
}
