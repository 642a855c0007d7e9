import type { Outcome, Stage } from '../../shared/contract/activity.ts';
import type { Database } from './database.ts';

/** Roughly what a row and its index entries take besides their texts. */
const ROW_BYTES = 200;

export interface ActivityRecord {
  id: number;
  workspaceId: string;
  createdAt: number;
  connectionId: string;
  connectionName: string;
  project: string | null;
  sessionId: string | null;
  operationId: string;
  sourceId: string | null;
  subject: string | null;
  write: boolean;
  outcome: Outcome;
  stage: Stage;
  errorCode: string | null;
  missingPermissions: string[];
  approvalId: string | null;
  approvedBy: string | null;
  ruleId: string | null;
  durationMs: number | null;
  /** The call's key, from just before a write is sent. */
  sentKey: string | null;
  /** The key of the call that the assistant made, if the person changed it before it was sent. */
  originalKey: string | null;
  uncertainUntil: number | null;
  arguments: string | null;
  argumentsUnchecked: boolean;
  result: string | null;
  /** JSON text. */
  preview: string | null;
}

type WriteKeys = Pick<ActivityRecord, 'sentKey' | 'originalKey'>;
const WRITE_KEYS = 'sent_key AS sentKey, original_key AS originalKey';

/** The calls that would repeat this write. None until it is about to be sent. */
export function keysOfWrite({ sentKey, originalKey }: WriteKeys): string[] {
  return sentKey === null ? [] : [sentKey, originalKey].filter((key) => key !== null);
}

/** Writes the activity log. `activity-queries.ts` reads it, and `activity-pruning.ts` keeps it bounded. */
export class ActivityTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  lastId(): number {
    return this.#database.sql<{ id: number | null }>('SELECT max(id) AS id FROM activity').get()?.id ?? 0;
  }

  /** A row's age is counted from the calendar's date, if the clock is behind that. */
  save(row: ActivityRecord): void {
    this.#database
      .sql(
        `INSERT INTO activity VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
           (SELECT believed FROM calendar WHERE believed > ?), 'whole', ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET kept_as = 'whole', operation_id = excluded.operation_id, source_id = excluded.source_id,
           write = excluded.write, outcome = excluded.outcome, error_code = excluded.error_code,
           missing_permissions = excluded.missing_permissions, approved_by = excluded.approved_by,
           duration_ms = excluded.duration_ms, sent_key = excluded.sent_key, uncertain_until = excluded.uncertain_until,
           stage = excluded.stage, approval_id = excluded.approval_id, arguments_unchecked = excluded.arguments_unchecked, project = excluded.project,
           subject = excluded.subject, rule_id = excluded.rule_id, original_key = excluded.original_key`,
      )
      .run(
        row.id,
        row.workspaceId,
        Math.round(row.createdAt),
        row.connectionId,
        row.connectionName,
        row.operationId,
        row.sourceId,
        Number(row.write),
        row.outcome,
        row.errorCode,
        row.missingPermissions.length > 0 ? JSON.stringify(row.missingPermissions) : null,
        row.approvedBy,
        row.durationMs,
        row.sentKey,
        row.uncertainUntil,
        row.stage,
        row.approvalId,
        Number(row.argumentsUnchecked),
        row.project,
        row.createdAt,
        row.sessionId,
        row.subject,
        row.ruleId,
        row.originalKey,
      );
    this.#database
      .sql(
        `INSERT INTO activity_details VALUES (?, ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET bytes = excluded.bytes, arguments = excluded.arguments, result = excluded.result,
           preview = excluded.preview`,
      )
      .run(row.id, countedBytes(row), row.arguments, row.result, row.preview);
  }

  /** Replaces the error and result of the rows that were answered `approval_required` for this approval. */
  restateAsking(approvalId: string, errorCode: string, result: string): void {
    const asking = "approval_id = @approvalId AND error_code = 'approval_required'";
    const values = { approvalId, errorCode, result };
    this.#database
      .sql(
        `UPDATE activity_details SET result = @result, bytes = bytes + octet_length(@result) - octet_length(result)
         WHERE id IN (SELECT id FROM activity WHERE ${asking}) AND result IS NOT NULL`,
      )
      .run(values);
    this.#database.sql(`UPDATE activity SET error_code = @errorCode WHERE ${asking}`).run(values);
  }

  /** The keys of the writes that the last run sent without recording that their answers were delivered. */
  undeliveredWrites(): string[] {
    return this.#database
      .sql<WriteKeys>(
        `SELECT ${WRITE_KEYS} FROM activity WHERE outcome = 'running' AND sent_key IS NOT NULL
         UNION SELECT ${WRITE_KEYS} FROM activity WHERE stage = 'answered' AND sent_key IS NOT NULL`,
      )
      .all()
      .flatMap(keysOfWrite);
  }

  /** Marks the last run's unfinished calls as interrupted, and its undelivered writes as uncertain. */
  closeInterrupted(uncertainUntil: number): void {
    const markUncertain =
      "UPDATE activity SET stage = 'uncertain', uncertain_until = ? WHERE sent_key IS NOT NULL";
    for (const open of ["outcome = 'running'", "stage = 'answered'"])
      this.#database.sql(`${markUncertain} AND ${open}`).run(uncertainUntil);
    this.#database
      .sql(
        `UPDATE activity_details SET bytes = ${ROW_BYTES} + ifnull(octet_length(arguments), 0)
         WHERE id IN (SELECT id FROM activity WHERE outcome = 'running')`,
      )
      .run();
    this.#database
      .sql(
        `UPDATE activity SET outcome = 'interrupted',
           stage = CASE WHEN stage IN ('checking', 'held') THEN 'not_sent' WHEN stage = 'sent' THEN 'uncertain' ELSE stage END
         WHERE outcome = 'running'`,
      )
      .run();
  }

  uncertainWrites(now: number): { key: string; until: number }[] {
    return this.#database
      .sql<WriteKeys & { until: number }>(
        `SELECT ${WRITE_KEYS}, uncertain_until AS until FROM activity WHERE uncertain_until > ? ORDER BY until`,
      )
      .all(now)
      .flatMap((row) => keysOfWrite(row).map((key) => ({ key, until: row.until })));
  }

  detailBytes(): number {
    return this.#database.sql<{ bytes: number }>('SELECT bytes FROM activity_size').get()?.bytes ?? 0;
  }
}

/** A running call counts for nothing. It cannot be pruned, so its size would push out the rows of others. */
function countedBytes(row: ActivityRecord): number {
  if (row.outcome === 'running') return 0;
  const texts = [
    row.operationId,
    row.project,
    row.subject,
    row.arguments,
    row.result,
    row.preview,
    ...row.missingPermissions,
  ];
  return texts.reduce((bytes, text) => bytes + Buffer.byteLength(text ?? ''), ROW_BYTES);
}
