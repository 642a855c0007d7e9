import type { ActivityRow } from '../../../shared/contract/activity.ts';
import { sourceOf } from '../../../shared/permissions.ts';
import { operationTitle, sourceTitle, splitOperationId } from '../../../shared/titles.ts';
import type { Background } from '../../platform/background.ts';
import {
  findActivity,
  findActivityTask,
  type ActivityQuery,
  type LoggedRow,
  type LogTask,
} from '../../store/activity-queries.ts';
import { databaseFile } from '../../store/backups.ts';
import type { Store } from '../../store/store.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { ActivityLog } from './activity-log.ts';

/** The most rows that are searched on the main thread. */
const NEARBY_ROWS = 2000;

export interface ActivityReaderNeeds {
  dataDir: string;
  store: Store;
  background: Background;
  activity: ActivityLog;
  catalogue: Catalogue;
}

/** Newest first. */
export async function readActivity(
  needs: ActivityReaderNeeds,
  query: ActivityQuery,
  limit: number,
): Promise<ActivityRow[]> {
  return (await findRows(needs, query, limit)).map((row) => presentRow(needs, row));
}

/** A row finds its source by id, since the name that it was logged under may have changed or gone to another. */
export function presentRow(
  { store, catalogue }: ActivityReaderNeeds,
  { sourceId, ...row }: LoggedRow,
): ActivityRow {
  if (sourceId === null) return { ...row, title: null };
  const source = store.sources.get(sourceId);
  if (!source) return { ...row, title: null, missingPermissions: [] };
  return {
    ...row,
    title: catalogue.resolve({ sourceId, name: splitOperationId(row.operationId).name })?.title ?? null,
    missingPermissions: row.missingPermissions.map((permission) => {
      const loggedName = sourceOf(permission);
      return loggedName === undefined ? permission : source.name + permission.slice(loggedName.length);
    }),
  };
}

/** The ids of operations whose title, or whose source's, contains the text. People search by title, but the log stores only ids. */
export function operationsShownAs(
  { catalogue }: ActivityReaderNeeds,
  workspaceId: string,
  text: string,
): string[] {
  const wanted = text.toLowerCase();
  return catalogue
    .operations(workspaceId)
    .filter((operation) =>
      [operationTitle(operation), sourceTitle(operation.source)].some((title) =>
        title.toLowerCase().includes(wanted),
      ),
    )
    .map(({ id }) => id);
}

/** Searches the nearest rows first, which fills most pages. Older rows are searched in a worker. */
export async function findRows(
  needs: ActivityReaderNeeds,
  query: ActivityQuery,
  limit: number,
): Promise<LoggedRow[]> {
  const { store, background, activity, dataDir } = needs;
  activity.flush();
  const floor = (query.beforeId ?? store.activity.lastId()) - NEARBY_ROWS;
  if (floor <= (query.afterId ?? 0)) return findActivity(store.database, query, limit);
  const nearby = findActivity(store.database, { ...query, afterId: floor }, limit);
  if (nearby.length === limit) return nearby;
  const further = await background.run(findActivityTask, {
    file: databaseFile(dataDir),
    args: [{ ...query, beforeId: floor + 1 }, limit - nearby.length],
  });
  return [...nearby, ...further];
}

/** Runs one of `activity-summaries.ts`, in a worker unless the log is short. */
export async function sumUp<Args extends unknown[], Output>(
  { store, background, activity, dataDir }: ActivityReaderNeeds,
  task: LogTask<Args, Output>,
  ...args: Args
): Promise<Output> {
  activity.flush();
  if (store.activity.lastId() <= NEARBY_ROWS) return task.read(store.database, ...args);
  return background.run(task, { file: databaseFile(dataDir), args });
}
