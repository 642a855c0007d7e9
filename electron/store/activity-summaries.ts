// What the log adds up to: counts for the chart, groups of calls, and who made them.
import {
  OWN_CONNECTIONS,
  type ActivityGroup,
  type Grouping,
  type Outcome,
} from '../../shared/contract/activity.ts';
import { isoTime } from '../platform/clock.ts';
import {
  bindings,
  IS_READ,
  IS_REFUSED,
  IS_SENT_WRITE,
  logTask,
  whereClause,
  type ActivityQuery,
  type LogReader,
} from './activity-queries.ts';

const MOST_GROUPS = 200;
const IS_FAILED_WRITE = `${IS_SENT_WRITE} AND outcome NOT IN ('ok', 'running')`;

interface OutcomeCount {
  bucket: number;
  outcome: Outcome;
  count: number;
  /** How many of them are writes that may have run. */
  uncertain: number;
}

function matching(query: ActivityQuery): string {
  return `activity ${query.text === undefined ? '' : 'LEFT JOIN activity_details USING (id)'} WHERE ${whereClause(query)}`;
}

function countActivity(reader: LogReader, query: ActivityQuery, bucketMs: number): OutcomeCount[] {
  return reader
    .sql<OutcomeCount>(
      `SELECT CAST((created_at - @since) / @bucketMs AS INTEGER) AS bucket, outcome, count(*) AS count,
         sum(write AND stage IS 'uncertain') AS uncertain
       FROM ${matching(query)} GROUP BY bucket, outcome`,
    )
    .all({ ...bindings(query), bucketMs });
}

/**
 * Ordered by their start, so that a call does not move them, with Nova's own look-ups last.
 * A group of a project has the assistant and the session of one of its calls.
 */
function groupActivity(reader: LogReader, query: ActivityQuery, by: Grouping): ActivityGroup[] {
  return reader
    .sql<Omit<ActivityGroup, 'firstAt' | 'lastAt'> & { firstAt: number; lastAt: number }>(
      `SELECT connection_id AS connectionId, connection_name AS connectionName, session_id AS sessionId, project,
         count(*) AS calls, sum(${IS_SENT_WRITE}) AS changes, sum(${IS_FAILED_WRITE}) AS failed, sum(${IS_READ}) AS reads,
         min(created_at) AS firstAt, max(created_at) AS lastAt
       FROM ${matching(query)} GROUP BY ${by === 'session' ? 'connection_id, session_id, project' : 'project'}
       ORDER BY min(connection_id = '${OWN_CONNECTIONS.nova}'), firstAt DESC LIMIT ${MOST_GROUPS}`,
    )
    .all(bindings(query))
    .map((group) => ({ ...group, firstAt: isoTime(group.firstAt), lastAt: isoTime(group.lastAt) }));
}

interface Totals {
  changed: number;
  failed: number;
  refused: number;
  reads: number;
}

function totalActivity(reader: LogReader, query: ActivityQuery): Totals {
  return reader
    .sql<Totals>(
      `SELECT total(${IS_SENT_WRITE}) AS changed, total(${IS_FAILED_WRITE}) AS failed, total(${IS_REFUSED}) AS refused,
         total(${IS_READ} AND outcome != 'refused' AND connection_id != '${OWN_CONNECTIONS.nova}') AS reads
       FROM ${matching(query)}`,
    )
    .get(bindings(query)) as Totals;
}

export function usesOfRule(reader: LogReader, ruleId: string): number {
  const query = 'SELECT count(*) AS uses FROM activity WHERE rule_id = ?';
  return reader.sql<{ uses: number }>(query).get(ruleId)?.uses ?? 0;
}

export interface DeniedRow {
  connectionId: string;
  sourceId: string;
  operationId: string;
  project: string | null;
  arguments: string;
}

/** The calls that the person or their hook denied, while the log has their arguments. Repeats count once. */
export function deniedCalls(reader: LogReader, workspaceId: string): DeniedRow[] {
  return reader
    .sql<DeniedRow>(
      `SELECT DISTINCT connection_id AS connectionId, source_id AS sourceId, operation_id AS operationId, project, arguments
       FROM activity INDEXED BY activity_denied JOIN activity_details USING (id)
       WHERE workspace_id = ? AND error_code = 'approval_denied' AND source_id IS NOT NULL AND arguments IS NOT NULL
       ORDER BY activity.id DESC LIMIT 1000`,
    )
    .all(workspaceId);
}

/** Everyone with a row in the workspace's log. It steps through the index from one to the next, and so reads few rows. */
export function callersIn(reader: LogReader, workspaceId: string): { id: string; name: string }[] {
  return reader
    .sql<{ id: string; name: string }>(
      `WITH RECURSIVE callers (caller) AS (
         SELECT min(connection_id) FROM activity
         UNION ALL SELECT (SELECT min(connection_id) FROM activity WHERE connection_id > caller) FROM callers WHERE caller IS NOT NULL
       )
       SELECT caller AS id, connection_name AS name FROM callers JOIN activity ON activity.id = (
         SELECT id FROM activity WHERE connection_id = caller ORDER BY kept_as DESC, id DESC LIMIT 1
       ) WHERE workspace_id = ? ORDER BY activity.id DESC LIMIT ${MOST_GROUPS}`,
    )
    .all(workspaceId);
}

export const countActivityTask = logTask('count-activity', countActivity);
export const groupActivityTask = logTask('group-activity', groupActivity);
export const totalActivityTask = logTask('total-activity', totalActivity);
