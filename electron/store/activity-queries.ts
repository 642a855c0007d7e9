import Sqlite from 'better-sqlite3';
import type { ActivityRow, Outcome } from '../../shared/contract/activity.ts';
import type { Preview } from '../../shared/contract/previews.ts';
import type { Task } from '../platform/background.ts';
import { isoTime } from '../platform/clock.ts';
import { parseStoredJson, parseStoredTexts } from './damage.ts';

const ID_PREFIX = 'act_';

function activityId(rowNumber: number): string {
  return `${ID_PREFIX}${rowNumber}`;
}

export function rowNumberOf(id: string): number | undefined {
  const digits = id.slice(ID_PREFIX.length);
  return id.startsWith(ID_PREFIX) && /^\d{1,15}$/.test(digits) ? Number(digits) : undefined;
}

export interface ActivityQuery {
  workspaceId: string;
  connectionId?: string | undefined;
  operationId?: string | undefined;
  sourceId?: string | undefined;
  outcome?: Outcome | undefined;
  write?: boolean | undefined;
  project?: string | undefined;
  sessionId?: string | undefined;
  approvalId?: string | undefined;
  /** Refused for good, and not merely waiting for a yes. */
  isRefused?: true | undefined;
  since?: number | undefined;
  until?: number | undefined;
  text?: string | undefined;
  /** Ids of operations whose rows all count as matches for `text`. */
  alsoMatching?: string[] | undefined;
  afterId?: number | undefined;
  beforeId?: number | undefined;
}

export interface LogReader {
  sql<Row>(source: string): Sqlite.Statement<unknown[], Row>;
}

const searchedColumns = [
  'subject',
  'operation_id',
  'connection_name',
  'project',
  'error_code',
  'arguments',
  'result',
];

/** Format 1 kept no stage. There, a write has a key from the moment that it is sent. */
export const IS_SENT_WRITE =
  "write AND coalesce(stage IN ('sent', 'answered', 'delivered', 'uncertain'), sent_key IS NOT NULL)";
export const IS_READ = "NOT write AND stage IS NOT 'shared'";

export const IS_REFUSED = "outcome = 'refused' AND error_code IS NOT 'approval_required'";

const conditions: Record<Exclude<keyof ActivityQuery, 'alsoMatching'>, string> = {
  workspaceId: 'workspace_id = @workspaceId',
  connectionId: 'connection_id = @connectionId',
  operationId: 'operation_id = @operationId',
  sourceId: 'source_id = @sourceId',
  outcome: 'outcome = @outcome',
  write: `iif(@write, ${IS_SENT_WRITE}, ${IS_READ})`,
  project: "ifnull(project, '') = @project",
  sessionId: "ifnull(session_id, '') = @sessionId",
  approvalId: 'approval_id = @approvalId',
  isRefused: IS_REFUSED,
  since: 'created_at >= @since',
  until: 'created_at < @until',
  text: `(${searchedColumns.map((column) => `${column} GLOB @text OR ${column} GLOB @textInJson`).join(' OR ')}
    OR operation_id IN (SELECT value FROM json_each(@alsoMatching)))`,
  afterId: 'activity.id > @afterId',
  beforeId: 'activity.id < @beforeId',
};

export function whereClause(query: ActivityQuery): string {
  return Object.entries(conditions)
    .filter(([field]) => query[field as keyof ActivityQuery] !== undefined)
    .map(([, condition]) => condition)
    .join(' AND ');
}

/** A pattern for the text in any case. SQLite's LIKE knows the cases of ASCII letters alone. */
function containing(text: string): string {
  const parts = Array.from(text, (char) => {
    const cases = new Set(
      [char, char.toLowerCase(), char.toUpperCase()].filter((it) => it.length === char.length),
    );
    return cases.size > 1 || '*?['.includes(char) ? `[${[...cases].join('')}]` : char;
  });
  return `*${parts.join('')}*`;
}

export function bindings(query: ActivityQuery): object {
  const { text = '', write } = query;
  return {
    ...query,
    write: Number(write),
    text: containing(text),
    // Arguments and many results are JSON, which escapes quotes and backslashes.
    textInJson: containing(JSON.stringify(text).slice(1, -1)),
    alsoMatching: JSON.stringify(query.alsoMatching ?? []),
  };
}

/** A row as it is stored. Its title comes from the catalogue. */
export type LoggedRow = Omit<ActivityRow, 'title'> & { sourceId: string | null };

/** The columns that SQLite returns as another type than `LoggedRow` has. */
interface RawColumns {
  id: number;
  createdAt: number;
  write: number;
  wasChanged: number;
  argumentsUnchecked: number;
  missingPermissions: string | null;
  preview: string | null;
}

type RawRow = Omit<LoggedRow, keyof RawColumns | 'object' | 'held'> & RawColumns;

/** Newest first. */
export function findActivity(reader: LogReader, query: ActivityQuery, limit: number): LoggedRow[] {
  return reader
    .sql<RawRow>(
      `SELECT activity.id, created_at AS createdAt, connection_id AS connectionId, connection_name AS connectionName,
         operation_id AS operationId, source_id AS sourceId, write, outcome, error_code AS errorCode, missing_permissions AS missingPermissions, stage, project, approval_id AS approvalId, approved_by AS approvedBy, duration_ms AS durationMs,
         arguments, arguments_unchecked AS argumentsUnchecked, result, session_id AS sessionId, subject, rule_id AS ruleId, original_key IS NOT NULL AS wasChanged, preview,
         (SELECT state FROM undo WHERE undo.id = activity.id) AS undo
       FROM activity NOT INDEXED LEFT JOIN activity_details USING (id)
       WHERE ${whereClause(query)} ORDER BY activity.id DESC LIMIT @limit`,
    )
    .all({ ...bindings(query), limit })
    .map((row) => ({
      ...row,
      id: activityId(row.id),
      object: 'activity',
      createdAt: isoTime(row.createdAt),
      write: row.write === 1,
      wasChanged: row.wasChanged === 1,
      held: row.stage === 'held',
      argumentsUnchecked: row.argumentsUnchecked === 1,
      missingPermissions: parseStoredTexts(row.missingPermissions ?? '[]'),
      preview: row.preview === null ? null : (parseStoredJson(row.preview) as Preview),
    }));
}

/** A reading of the log. `read` does it in place, and as a task it opens the file in a worker. */
export interface LogTask<Args extends unknown[], Output> extends Task<{ file: string; args: Args }, Output> {
  read(reader: LogReader, ...args: Args): Output;
}

export function logTask<Args extends unknown[], Output>(
  name: string,
  read: (reader: LogReader, ...args: Args) => Output,
): LogTask<Args, Output> {
  const run = ({ file, args }: { file: string; args: Args }): Output => {
    const sqlite = new Sqlite(file, { readonly: true });
    try {
      return read({ sql: (source) => sqlite.prepare(source) }, ...args);
    } finally {
      sqlite.close();
    }
  };
  return { name, read, run };
}

export const findActivityTask = logTask('find-activity', findActivity);
