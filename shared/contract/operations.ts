import { z } from 'zod';
import { askReason } from './approvals.ts';
import { byId, id, jsonObject, pageOf, paging, route, timestamp } from './route.ts';
import { sourceOperationDetail } from './sources.ts';

/** An operation as an assistant sees it, on REST and from `find_operations` alike. */
const operationSummary = z.object({
  operationId: z.string(),
  source: z.string(),
  name: z.string(),
  summary: z.string(),
  method: z.string().nullable(),
  path: z.string().nullable(),
  pathParams: z.array(z.string()),
  permissions: z.array(z.string()),
  readOnly: z.boolean(),
  destructive: z.boolean(),
});
export type OperationSummary = z.infer<typeof operationSummary>;

const operation = operationSummary.extend({ id: z.string(), object: z.literal('operation') });

const callResult = z.object({
  content: z.array(jsonObject).describe('MCP content blocks.'),
  isError: z.boolean().optional(),
  structuredContent: z.unknown().optional(),
  _meta: jsonObject.optional(),
});

const jobStarted = z.object({ job_id: id, status: z.literal('running'), next_step: z.string() });
export type JobStarted = z.infer<typeof jobStarted>;

export const callAnswer = z.union([callResult, jobStarted]);

const job = z.object({
  id,
  object: z.literal('job'),
  status: z.enum(['running', 'completed', 'failed', 'interrupted']),
  operationId: z.string().nullable().describe('Null for the reading of an API document.'),
  result: callResult.nullable(),
  error: jsonObject.nullable(),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});
export type Job = z.infer<typeof job>;

export const operations = {
  list: route({
    method: 'GET',
    path: '/v1/operations',
    audience: 'assistant',
    summary: 'List or search the operations that this connection may call',
    input: paging.extend({ query: z.string().optional(), source: z.string().optional() }),
    output: pageOf(operation),
  }),
  call: route({
    method: 'POST',
    path: '/v1/operations/:id/call',
    audience: 'assistant',
    summary: 'Call an operation through the gate',
    input: z.strictObject({ id: z.string().min(1), arguments: jsonObject.default({}) }),
    output: callAnswer,
  }),
  try: route({
    method: 'POST',
    path: '/v1/operations/:id/try',
    audience: 'window',
    summary: 'Call an operation through the gate, for the person to read the result',
    input: z.strictObject({
      id: z.string().min(1),
      arguments: jsonObject.default({}),
      connectionId: id.optional().describe("Whose terms apply. Without it, only the source's own do."),
      yesTo: askReason
        .optional()
        .describe('Without a connection: the question that the person has said yes to.'),
    }),
    output: callResult.extend({ shortened: z.boolean() }),
  }),
  changes: route({
    method: 'GET',
    path: '/v1/operations/:id/changes',
    audience: 'window',
    summary:
      "List the unreviewed operations of an operation's source, that one first, as many as can be read at once",
    input: z.strictObject({ id: z.string().min(1) }),
    output: z.object({ tools: z.array(sourceOperationDetail), total: z.int() }),
  }),
};

export const jobs = {
  get: route({
    method: 'GET',
    path: '/v1/jobs/:id',
    audience: 'anyone',
    summary: "Get one of this connection's jobs or, with nova/apis:read, the reading of a document",
    input: byId,
    output: job,
  }),
};
