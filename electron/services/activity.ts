import {
  OWN_CONNECTIONS,
  SAMPLE_ASSISTANT,
  type ActivityBucket,
  type ActivityFilter,
  type ActivityRow,
} from '../../shared/contract/activity.ts';
import { invalidField } from '../../shared/errors.ts';
import { DAY, limits } from '../../shared/limits.ts';
import {
  operationsShownAs,
  readActivity,
  sumUp,
  type ActivityReaderNeeds,
} from '../gateway/activity/activity-reader.ts';
import type { ApprovalViews } from '../gateway/approvals/approval-views.ts';
import type { Approvals } from '../gateway/approvals/approvals.ts';
import type { Undo } from '../gateway/files/undo.ts';
import type { CallObserver } from '../gateway/previews/call-observer.ts';
import { isoTime, type Clock } from '../platform/clock.ts';
import { rowNumberOf, type ActivityQuery } from '../store/activity-queries.ts';
import {
  callersIn,
  countActivityTask,
  groupActivityTask,
  totalActivityTask,
} from '../store/activity-summaries.ts';
import { exportFormats } from './activity-export.ts';
import { notFound, rowsOf, wholeList, type Actor, type Service } from './service.ts';

interface Needs extends ActivityReaderNeeds {
  clock: Clock;
  observer: CallObserver;
  undo: Undo;
  approvals: Approvals;
  approvalViews: ApprovalViews;
}

const EXPORTED_AT_ONCE = 1000;

export function activityService(needs: Needs): Service<'activity'> {
  function toQuery(
    { source, since, until, query, ...exact }: ActivityFilter,
    { workspaceId }: Actor,
  ): ActivityQuery {
    const text = query?.trim().normalize() || undefined;
    return {
      ...exact,
      workspaceId,
      sourceId:
        source === undefined ? undefined : (needs.catalogue.sourceNamed(workspaceId, source)?.id ?? ''),
      since: since === undefined ? undefined : Date.parse(since),
      until: until === undefined ? undefined : Date.parse(until),
      text,
      alsoMatching: text === undefined ? undefined : operationsShownAs(needs, workspaceId, text),
    };
  }

  async function find(id: string, { workspaceId }: Actor): Promise<ActivityRow> {
    const number = rowNumberOf(id) ?? 0;
    await needs.observer.caughtUp();
    const [row] = await readActivity(needs, { workspaceId, afterId: number - 1, beforeId: number + 1 }, 1);
    if (!row) throw notFound('activity');
    return row;
  }

  async function* allRows(query: ActivityQuery): AsyncGenerator<ActivityRow[]> {
    await needs.observer.caughtUp();
    let rows = await readActivity(needs, query, EXPORTED_AT_ONCE);
    for (let last = rows.at(-1); last; last = rows.at(-1)) {
      yield rows;
      rows = await readActivity(needs, { ...query, beforeId: rowNumberOf(last.id) }, EXPORTED_AT_ONCE);
    }
  }

  return {
    async list({ limit, cursor, ...filter }, actor) {
      const beforeId = cursor === undefined ? undefined : rowNumberOf(cursor);
      if (cursor !== undefined && beforeId === undefined)
        throw invalidField('cursor', 'must be the nextCursor of an earlier page');
      const size = rowsOf({ limit });
      await needs.observer.caughtUp();
      const rows = await readActivity(needs, { ...toQuery(filter, actor), beforeId }, size + 1);
      const data = rows.slice(0, size);
      const hasMore = rows.length > size;
      return { object: 'list', data, hasMore, nextCursor: (hasMore && data.at(-1)?.id) || null };
    },

    get: ({ id }, actor) => find(id, actor),

    async undo({ id }, actor) {
      const row = await find(id, actor);
      await needs.undo.run({
        rowId: rowNumberOf(id) ?? 0,
        row,
        workspaceId: actor.workspaceId,
        by: actor.name,
      });
      return find(id, actor);
    },

    async summary(input, { workspaceId }) {
      const { store, clock, approvals, approvalViews, observer } = needs;
      const usual = store.records('absences').get('latest')?.since ?? clock.now() - DAY;
      const query = { workspaceId, since: input.since === undefined ? usual : Date.parse(input.since) };
      await observer.caughtUp();
      const totals = await sumUp(needs, totalActivityTask, query);
      const newest = async (count: number, which: Partial<ActivityQuery>): Promise<ActivityRow[]> =>
        count === 0 ? [] : readActivity(needs, { ...query, ...which }, Math.min(count, limits.pageRows));
      const changed = await newest(totals.changed, { write: true });
      const refused = await newest(totals.refused, { isRefused: true });
      const pending = approvals.pending().filter((approval) => approval.workspaceId === workspaceId);
      const waiting = pending.map((approval) => {
        const { id, createdAt, connectionId, connectionName, project, operationId, preview } =
          approvalViews.outline(approval);
        return {
          id,
          createdAt,
          connectionId,
          connectionName,
          project,
          operationId,
          subject: preview.subject,
        };
      });
      const counts = { ...totals, waiting: waiting.length };
      return { object: 'activity_summary', since: isoTime(query.since), counts, changed, refused, waiting };
    },

    async chart({ bucketMs, buckets: count, ...filter }, actor) {
      const query = toQuery(filter, actor);
      const since = Date.parse(filter.since);
      const until = Math.min(since + count * bucketMs, query.until ?? Infinity);
      const buckets = Array.from({ length: count }, (_, index): ActivityBucket => ({
        start: isoTime(since + index * bucketMs),
        counts: {},
        uncertain: {},
      }));
      for (const { bucket, outcome, count: calls, uncertain } of await sumUp(
        needs,
        countActivityTask,
        { ...query, until },
        bucketMs,
      )) {
        const span = buckets[bucket];
        if (span) span.counts[outcome] = calls;
        if (span && uncertain > 0) span.uncertain[outcome] = uncertain;
      }
      return { buckets };
    },

    groups: async ({ by, ...filter }, actor) => ({
      groups: await sumUp(needs, groupActivityTask, toQuery(filter, actor), by),
    }),

    deletedAssistants(_input, { workspaceId }) {
      const { store, activity } = needs;
      const own: string[] = Object.values(OWN_CONNECTIONS);
      activity.flush();
      const callers = callersIn(store.database, workspaceId).filter(({ name }) => name !== SAMPLE_ASSISTANT);
      return wholeList(callers.filter(({ id }) => !own.includes(id) && !store.connections.get(id)));
    },

    export({ format, ...filter }, actor) {
      const { contentType, write } = exportFormats[format];
      const filename = `nova-activity-${isoTime(needs.clock.now()).slice(0, 10)}.${format}`;
      const titleOf = (name: string): string =>
        needs.catalogue.sourceNamed(actor.workspaceId, name)?.displayName ?? name;
      return { contentType, filename, chunks: write(allRows(toQuery(filter, actor)), titleOf) };
    },
  };
}
