import type { DocumentChanges } from '../../../shared/contract/apis.ts';
import type { Notice } from '../../../shared/contract/events.ts';
import { plural } from '../../../shared/text.ts';
import { sourceTitle } from '../../../shared/titles.ts';
import type { Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { sha256 } from '../../platform/ids.ts';
import { keepKnownNames } from '../../sources/openapi/names.ts';
import { routeText } from '../../sources/openapi/succession.ts';
import type { ApiRecord, Listing, OperationDefinition } from '../../sources/types.ts';
import type { OperationRow } from '../../store/operation-table.ts';
import type { Store } from '../../store/store.ts';
import { carryOver, listedRoutes } from '../catalogue/carry-over/carry-over.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { compareDocuments, hashesOf } from '../catalogue/carry-over/document-changes.ts';
import { reviewOf } from '../catalogue/operation.ts';
import { assertRoom } from '../catalogue/room.ts';
import type { SourceHealth } from './source-health.ts';

interface Needs {
  store: Store;
  clock: Clock;
  events: Events;
  catalogue: Catalogue;
  health: SourceHealth;
}

interface Circumstances {
  /** The person gave the document or its URL, so its operations need no review. */
  supplied: boolean;
  /** It is the stored document, which a newer Nova reads again. */
  isReread?: boolean;
  /** That reading fetched files which the stored document only referred to. */
  hasNewFiles?: boolean;
  /** An earlier try may have stored part of this document. */
  isRetry: boolean;
  signal: AbortSignal;
  /** Called once the settings have been moved to this document's names. */
  onRenamed: () => void;
}

/** Makes a document's operations the API's own. `currentApi` is asked again after each wait. */
export async function storeListing(
  needs: Needs,
  currentApi: () => ApiRecord,
  listing: Listing,
  circumstances: Circumstances,
): Promise<void> {
  const { store, catalogue, health } = needs;
  const { supplied, isReread, hasNewFiles = false, signal, onRenamed } = circumstances;
  const { offerings } = catalogue.entry(currentApi());
  const known = listedRoutes(store.operations.rows(currentApi().id));
  const operations = keepKnownNames(listing.operations, known);
  const hashes = offerings && (await hashesOf(operations));
  signal.throwIfAborted();
  const api = currentApi();
  assertRoom(store, api, operations.length);
  const rows = store.operations.rows(api.id);
  store.database.write(() => {
    const succession = carryOver(store, api, rows, { operations, supplied });
    if (!hashes) return;
    const changes = compareDocuments(succession, rows, operations, hashes);
    if (isReread && changes.counts.renamed === 0) return;
    noteChanges(needs, currentApi(), { ...changes, listing: sha256([...hashes].join()) }, circumstances);
  });
  onRenamed();
  const accept = isReread ? reviewedAmong(operations, rows, hasNewFiles) : supplied;
  await catalogue.record(api.id, { ...listing, operations }, { accept });
  // An earlier document may have been unreadable.
  if (!offerings) health.forget(api.id);
}

/**
 * The person has accepted the document, and not Nova's reading of it. What was waiting for review still waits, and so
 * does a route that only a newly fetched file may have brought.
 */
function reviewedAmong(
  operations: OperationDefinition[],
  rows: OperationRow[],
  hasNewFiles: boolean,
): Set<string> {
  const waiting = rows.filter((row) => row.present && reviewOf(row) !== 'accepted');
  const names = new Set(waiting.map(({ name }) => name));
  const routes = new Set(waiting.map(({ brief }) => routeText(brief)));
  const known = new Set(rows.filter(({ accepted }) => accepted).map(({ brief }) => routeText(brief)));
  const waits = (route: string): boolean => routes.has(route) || (hasNewFiles && !known.has(route));
  const reviewed = operations.filter(
    ({ name, http }) => !names.has(name) && !(http && waits(routeText(http))),
  );
  return new Set(reviewed.map(({ name }) => name));
}

/** A retry, or a fetch that brings nothing new, leaves the earlier account as it is. */
function noteChanges(
  { store, clock, events }: Needs,
  api: ApiRecord,
  changes: Omit<DocumentChanges, 'readAt'> & { listing: string },
  { supplied, isRetry }: Circumstances,
): void {
  if ((isRetry || !supplied) && changes.listing === api.documentChanges?.listing) return;
  if (!supplied && Object.values(changes.counts).every((count) => count === 0)) return;
  store.sources.put({ ...api, documentChanges: { readAt: clock.now(), ...changes } });
  if (supplied || changes.counts.renamed === 0) return;
  const notice: Notice = {
    title: `${sourceTitle(api)} has renamed ${plural(changes.counts.renamed, 'tool')}`,
    body: 'What you had blocked or allowed stays with the same routes.',
    place: { screen: 'sources', workspaceId: api.workspaceId, id: api.id },
  };
  store.database.afterWrite({ committed: () => events.emit('notice', notice) });
}
