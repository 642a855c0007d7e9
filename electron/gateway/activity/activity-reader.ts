import type { ActivityRow } from '../../../shared/contract/activity.ts';
import { operationTitle } from '../../../shared/titles.ts';
import {
  countActivity,
  countActivityTask,
  findActivity,
  findActivityTask,
  type ActivityQuery,
  type LoggedRow,
  type OutcomeCount,
} from '../../store/activity-queries.ts';
import { databaseFile } from '../../store/backups.ts';
import type { Gateway } from '../gateway.ts';

/** How many rows may be looked through without leaving the main thread. */
const NEARBY_ROWS = 2000;

type Needs = Pick<Gateway, 'dataDir' | 'store' | 'background' | 'activity' | 'catalogue'>;

/** Newest first. */
export async function readActivity(
  gateway: Needs,
  query: ActivityQuery,
  limit: number,
): Promise<ActivityRow[]> {
  return (await findRows(gateway, query, limit)).map((row) => ({
    ...row,
    title: gateway.catalogue.find(query.workspaceId, row.operationId)?.title ?? null,
    held: gateway.activity.isHeld(row.id),
  }));
}

/** People search for an operation by the name that the window shows, which the log does not hold. */
export function operationsShownAs({ catalogue }: Needs, workspaceId: string, text: string): string[] {
  const wanted = text.toLowerCase();
  return catalogue
    .operations(workspaceId)
    .filter((operation) => operationTitle(operation).toLowerCase().includes(wanted))
    .map(({ id }) => id);
}

/** Most pages are filled from nearby rows; a search that has to go further goes to a worker. */
async function findRows(gateway: Needs, query: ActivityQuery, limit: number): Promise<LoggedRow[]> {
  const { store, background, activity, dataDir } = gateway;
  activity.flush();
  const floor = (query.beforeId ?? store.activity.lastId()) - NEARBY_ROWS;
  if (floor <= (query.afterId ?? 0)) return findActivity(store.database, query, limit);
  const nearby = findActivity(store.database, { ...query, afterId: floor }, limit);
  if (nearby.length === limit) return nearby;
  const further = {
    file: databaseFile(dataDir),
    query: { ...query, beforeId: floor + 1 },
    limit: limit - nearby.length,
  };
  return [...nearby, ...(await background.run(findActivityTask, further))];
}

export async function countOutcomes(
  gateway: Needs,
  query: ActivityQuery,
  bucketMs: number,
): Promise<OutcomeCount[]> {
  const { store, background, activity, dataDir } = gateway;
  activity.flush();
  if (store.activity.lastId() <= NEARBY_ROWS) return countActivity(store.database, query, bucketMs);
  return background.run(countActivityTask, { file: databaseFile(dataDir), query, bucketMs });
}
