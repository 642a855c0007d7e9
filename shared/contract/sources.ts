import { z } from 'zod';
import { HEADER_NAME, HEADER_VALUE } from '../http.ts';
import { KiB, limits } from '../limits.ts';
import {
  byId,
  displayName,
  durationMs,
  id,
  jsonObject,
  pageOf,
  paging,
  route,
  timestamp,
  type Route,
} from './route.ts';

/** What tool servers and APIs have in common. */

export const sourceName = z
  .string()
  .regex(/^[A-Za-z0-9_-]{1,56}$/, 'must be 1 to 56 letters, digits, _ or -')
  .refine((name) => !name.includes('__'), 'must not contain __');

const secretRef = z.strictObject({ secretId: id });
export const textOrSecret = z.union([
  z.string().regex(/^[^\0]*$/, 'must not contain a NUL character'),
  secretRef,
]);
export type TextOrSecret = z.infer<typeof textOrSecret>;

export const headerName = z.string().regex(HEADER_NAME, 'must be a valid HTTP header name');
const headerValue = z.union([z.string().regex(HEADER_VALUE, 'must be one line of plain text'), secretRef]);

export const noAuth = z.strictObject({ type: z.literal('none') });
export const bearerAuth = z.strictObject({ type: z.literal('bearer'), secretId: id });

const toolNames = z.array(z.string().min(1)).max(limits.operationsPerWorkspace).nullable().default(null);
const override = z.strictObject({
  readOnly: z.boolean().optional(),
  approval: z.enum(['ask', 'allow']).optional(),
});

export const policyFields = {
  name: sourceName,
  displayName: displayName.nullable().default(null).describe('What people see in place of `name`.'),
  headers: z.record(headerName, headerValue).default({}),
  allowPrivateNetwork: z.boolean().default(false),
  allowedTools: toolNames,
  blockedTools: toolNames,
  writes: z
    .enum(['ask', 'ask_if_risky', 'blocked'])
    .default('ask')
    .describe(
      '`ask_if_risky` spares plain edits the prompt. `blocked` leaves only the operations that read.',
    ),
  approval: z.enum(['once', 'always', 'never']).nullable().default(null),
  gatedTools: toolNames,
  overrides: z.record(z.string(), override).default({}),
  trusted: z.boolean().default(false),
  reviewChanges: z.boolean().default(true),
  checkArguments: z.boolean().default(true).describe('false sends arguments that do not fit the schema.'),
  defer: z.boolean().nullable().default(null),
  requiredSkills: z
    .union([z.string().min(1), z.array(z.string().min(1))])
    .nullable()
    .default(null),
  resultCapBytes: z
    .int()
    .min(KiB)
    .max(limits.upstreamResponseBytes)
    .default(64 * KiB),
  requestTimeoutMs: durationMs().nullable().default(null),
  asyncTools: toolNames,
  writeCost: z.number().min(0).default(1),
  enabled: z.boolean().default(true),
  metadata: z.record(z.string(), z.string()).default({}),
};
export type SourcePolicy = z.infer<z.ZodObject<typeof policyFields>>;

export const metadataPatch = z.record(z.string(), z.string().nullable()).optional();

/** A PATCH merges metadata, so replacing it has to name the keys that are to go. */
export function replacingMetadata(
  before: object,
  after: Record<string, string>,
): Record<string, string | null> {
  return { ...Object.fromEntries(Object.keys(before).map((key) => [key, null])), ...after };
}

const sourceStatus = z.enum(['unknown', 'processing', 'ready', 'unavailable', 'auth_required', 'disabled']);
export type SourceStatus = z.infer<typeof sourceStatus>;

const health = z.enum([
  'off',
  /** It is off, and lacks a credential that it needs. */
  'incomplete',
  'reading',
  'unchecked',
  /** It answers, but nothing shows yet that it accepts its credentials. */
  'reachable',
  'working',
  'signed_out',
  'refused',
  'failing',
]);
export type Health = z.infer<typeof health>;

export const stateFields = {
  id,
  workspaceId: id,
  health: health.describe('How it is doing with its present address and credentials.'),
  status: sourceStatus.describe(
    '`health` in fewer values. `ready` also covers a listed source that is unchecked.',
  ),
  problem: z.string().nullable().describe('Why it does not work, or could not be checked.'),
  signedIn: z.boolean().describe('Nova holds an OAuth sign-in for it.'),
  faults: z.array(z.string()).describe('Withheld operations and missing skills, each with its reason.'),
  toolCount: z.int(),
  pendingChanges: z.int().describe('Changed or added operations that the person has yet to accept.'),
  configVersion: z.int(),
  createdAt: timestamp,
  updatedAt: timestamp,
};

/** An operation as the person sees it. Blocked operations are included. */
const sourceOperation = z.object({
  id: z.string(),
  object: z.literal('operation'),
  name: z.string(),
  title: z.string().nullable(),
  summary: z.string(),
  method: z.string().nullable(),
  path: z.string().nullable(),
  permissions: z.array(z.string()),
  readOnly: z.boolean(),
  destructive: z.boolean(),
  plainEdit: z.boolean().describe('Its source has `writes: ask_if_risky`, which spares it the prompt.'),
  blocked: z.boolean(),
  review: z.enum(['accepted', 'changed', 'added']),
});
export type SourceOperation = z.infer<typeof sourceOperation>;

const pinnedText = z.object({
  title: z.string().optional(),
  description: z.string(),
  inputSchema: jsonObject,
  outputSchema: jsonObject.optional(),
  annotations: jsonObject.optional(),
});

export const sourceOperationDetail = sourceOperation.extend({
  definition: pinnedText.describe('What assistants see.'),
  latest: pinnedText.nullable().describe('What the source says now, while that differs.'),
  latestHash: z.string(),
});
export type SourceOperationDetail = z.infer<typeof sourceOperationDetail>;

const testReport = z.object({
  connected: z.literal(true),
  latencyMs: z.number(),
  toolCount: z.int(),
  tools: z.array(z.object({ name: z.string(), namespacedName: z.string() })),
});
export type TestReport = z.infer<typeof testReport>;

const operationFilter = paging.extend({
  id,
  query: z.string().optional(),
  review: z.enum(['pending']).optional().describe('Only changed and added operations.'),
});
const operationByName = z.strictObject({ id, name: z.string().min(1) });
const acceptance = z.strictObject({
  id,
  seen: z
    .record(z.string(), z.string())
    .optional()
    .describe(
      'Operation names with the latestHash that was reviewed. Only those are accepted; all without it.',
    ),
});
const signInStarted = z.object({
  authorizationUrl: z.string().nullable().describe('Null when already signed in.'),
});

interface SourceRoutes<Item extends z.ZodType> {
  test: Route<typeof byId, typeof testReport>;
  operations: Route<typeof operationFilter, ReturnType<typeof pageOf<typeof sourceOperation>>>;
  operation: Route<typeof operationByName, typeof sourceOperationDetail>;
  acceptChanges: Route<typeof acceptance, Item>;
  signIn: Route<typeof byId, typeof signInStarted>;
  signOut: Route<typeof byId, Item>;
}

export function sourceRoutes<Item extends z.ZodType>(path: Route['path'], item: Item): SourceRoutes<Item> {
  return {
    test: route({
      method: 'POST',
      path: `${path}/:id/test`,
      summary: 'Connect afresh and list the operations',
      input: byId,
      output: testReport,
    }),
    operations: route({
      method: 'GET',
      path: `${path}/:id/operations`,
      summary: 'List the stored operations',
      input: operationFilter,
      output: pageOf(sourceOperation),
    }),
    operation: route({
      method: 'GET',
      path: `${path}/:id/operations/:name`,
      summary: 'Get an operation with its pinned and latest definitions',
      input: operationByName,
      output: sourceOperationDetail,
    }),
    acceptChanges: route({
      method: 'POST',
      path: `${path}/:id/accept-changes`,
      summary: 'Accept changed and added operations',
      input: acceptance,
      output: item,
    }),
    signIn: route({
      method: 'POST',
      path: `${path}/:id/sign-in`,
      summary: 'Start signing in through the browser',
      input: byId,
      output: signInStarted,
    }),
    signOut: route({
      method: 'POST',
      path: `${path}/:id/sign-out`,
      summary: 'Forget the sign-in',
      input: byId,
      output: item,
    }),
  };
}
