import type { ActivityRow } from '../../../shared/contract/activity.ts';
import {
  countActivity,
  countActivityTask,
  findActivity,
  findActivityTask,
  type ActivityQuery,
  type OutcomeCount,
} from '../../store/activity-queries.ts';
import { databaseFile } from '../../store/backups.ts';
import type { Gateway } from '../gateway.ts';

/** How many rows may be looked through without leaving the main thread. */
const NEARBY_ROWS = 2000;

type Needs = Pick<Gateway, 'dataDir' | 'store' | 'background' | 'activity'>;

/** Newest first. Most pages are filled from nearby rows; a search that has to go further goes to a worker. */
export async function readActivity(
  gateway: Needs,
  query: ActivityQuery,
  limit: number,
): Promise<ActivityRow[]> {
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
