import { z } from 'zod';
import { DAY, MINUTE } from '../limits.ts';
import { preview } from './previews.ts';
import { byId, download, id, noInput, pageOf, paging, route, timestamp } from './route.ts';

const outcome = z.enum(['running', 'ok', 'error', 'refused', 'cancelled', 'interrupted']);
export type Outcome = z.infer<typeof outcome>;

/** How far a call has got. `gateway/call/life-cycle.ts` says what each stage means, and which may follow which. */
const stage = z.enum([
  'checking',
  'held',
  'sent',
  'answered',
  'delivered',
  'not_sent',
  'uncertain',
  'shared',
]);
export type Stage = z.infer<typeof stage>;

/** The `connectionId` of rows that no assistant made: Nova's own look-ups, and what the person does in the window. */
export const OWN_CONNECTIONS = { nova: 'conn_nova', person: 'conn_you' } as const;

/** The name of the connections that make the calls of the sample's tour, one each. */
export const SAMPLE_ASSISTANT = 'Sample assistant';

/** The `operationId` of the row that an undo leaves. */
export const UNDO_OPERATION = 'undo';

export const activityRow = z.object({
  id,
  object: z.literal('activity'),
  createdAt: timestamp,
  connectionId: id,
  connectionName: z.string(),
  project: z.string().nullable().describe('The folder that the assistant was working in.'),
  sessionId: id.nullable().describe('The same for the calls of one bridge process or MCP session.'),
  operationId: z.string(),
  title: z.string().nullable().describe("The operation's title, while its source still has it."),
  subject: z.string().nullable().describe('What the call was about. Null before database format 5.'),
  write: z.boolean(),
  outcome,
  stage: stage.nullable().describe('How far the call has got. Null in rows from database format 1.'),
  held: z.boolean().describe('It is waiting for approval, and has not been sent.'),
  errorCode: z.string().nullable(),
  missingPermissions: z
    .array(z.string())
    .describe("Under the source's current name. None once it is deleted."),
  approvalId: id.nullable().describe('The request that it waited for, or was sent under.'),
  approvedBy: z.string().nullable(),
  wasChanged: z
    .boolean()
    .describe("The arguments are the person's, who changed the assistant's before approving."),
  ruleId: id.nullable().describe('The standing rule that it was sent under, or that denied it.'),
  durationMs: z.number().nullable(),
  arguments: z
    .string()
    .nullable()
    .describe('JSON text, masked, with long values cut. Null once retention has removed it.'),
  argumentsUnchecked: z.boolean().describe('Some of the arguments could not be checked against the schema.'),
  result: z.string().nullable().describe("The result's or the error's text, capped and masked."),
  preview: preview
    .nullable()
    .describe(
      "A write's preview, with the earlier values of fields but not of files. It goes with the details.",
    ),
  undo: z
    .enum(['available', 'done'])
    .nullable()
    .describe('Whether the files that it changed can be put back.'),
});
export type ActivityRow = z.infer<typeof activityRow>;

const moment = z.union([timestamp, z.iso.date()]).describe('A date alone is its midnight in UTC.');

const filter = z.strictObject({
  connectionId: id.optional(),
  operationId: z.string().optional(),
  source: z.string().optional().describe("A source's name."),
  outcome: outcome.optional(),
  write: z
    .union([z.boolean(), z.stringbool()])
    .optional()
    .describe('True lists the writes that were sent, and false the reads.'),
  project: z.string().optional().describe("A project's folder. Empty is none."),
  sessionId: z.string().optional().describe('Empty is none.'),
  since: moment.optional(),
  until: moment.optional(),
  query: z
    .string()
    .max(500)
    .optional()
    .describe('Text in the names, subject, project, error code, arguments or result.'),
});
export type ActivityFilter = z.infer<typeof filter>;

const byOutcome = z.partialRecord(outcome, z.int());
const bucket = z.object({
  start: timestamp,
  counts: byOutcome,
  uncertain: byOutcome.describe('Of `counts`, the writes that may have run.'),
});
export type ActivityBucket = z.infer<typeof bucket>;

const grouping = z.enum(['session', 'project']);
export type Grouping = z.infer<typeof grouping>;

const failed = z.int().describe('How many of the writes that were sent failed, or got no answer.');

const group = activityRow
  .pick({ connectionId: true, connectionName: true, sessionId: true, project: true })
  .extend({
    calls: z.int(),
    changes: z.int().describe('The writes that were sent.'),
    failed,
    reads: z.int(),
    firstAt: timestamp,
    lastAt: timestamp,
  });
export type ActivityGroup = z.infer<typeof group>;

const waiting = activityRow
  .pick({
    id: true,
    createdAt: true,
    connectionId: true,
    connectionName: true,
    project: true,
    operationId: true,
    subject: true,
  })
  .describe('A pending approval.');

const summary = z.object({
  object: z.literal('activity_summary'),
  since: timestamp,
  counts: z.object({ changed: z.int(), failed, refused: z.int(), waiting: z.int(), reads: z.int() }),
  changed: z.array(activityRow).describe('The newest writes that were sent, whether or not they worked.'),
  refused: z.array(activityRow).describe('The newest calls that Nova refused. Asking is no refusal.'),
  waiting: z.array(waiting),
});
export type ActivitySummary = z.infer<typeof summary>;

export const activity = {
  list: route({
    method: 'GET',
    path: '/v1/activity',
    summary: 'List calls and refusals, newest first',
    input: filter.extend(paging.shape),
    output: pageOf(activityRow),
  }),
  get: route({
    method: 'GET',
    path: '/v1/activity/:id',
    summary: 'Get one call',
    input: byId,
    output: activityRow,
  }),
  undo: route({
    method: 'POST',
    path: '/v1/activity/:id/undo',
    summary: 'Put back the files that a call changed; also needs nova/approvals:write',
    alsoNeeds: ['nova/approvals:write'],
    input: byId,
    output: activityRow,
  }),
  summary: route({
    method: 'GET',
    path: '/v1/activity/summary',
    summary: 'Sum up what was changed, what was refused and what waits',
    input: z.strictObject({
      since: moment.optional().describe('By default, when the person last went away, or a day ago.'),
    }),
    output: summary,
  }),
  chart: route({
    method: 'GET',
    path: '/v1/activity/chart',
    summary: 'Count calls by outcome, in equal spans that begin at `since`',
    input: filter.extend({
      since: timestamp,
      bucketMs: z.coerce
        .number<number>()
        .int()
        .min(MINUTE)
        .max(366 * DAY),
      buckets: z.coerce.number<number>().int().min(1).max(400),
    }),
    output: z.object({ buckets: z.array(bucket) }),
  }),
  groups: route({
    method: 'GET',
    path: '/v1/activity/groups',
    audience: 'window',
    summary: 'Count calls by session or by project, the latest first',
    input: filter.extend({ by: grouping }),
    output: z.object({ groups: z.array(group) }),
  }),
  deletedAssistants: route({
    method: 'GET',
    path: '/v1/activity/deleted-assistants',
    audience: 'window',
    summary: 'List the connections that are in the log and no longer exist, apart from the sample’s',
    input: noInput,
    output: pageOf(z.object({ id, name: z.string() })),
  }),
  export: route({
    method: 'GET',
    path: '/v1/activity/export',
    summary: 'Export as CSV or JSON Lines',
    input: filter.extend({ format: z.enum(['csv', 'jsonl']).default('csv') }),
    output: download,
  }),
};
