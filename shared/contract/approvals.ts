import { z } from 'zod';
import { effect, preview, previewBrief } from './previews.ts';
import { byId, id, jsonObject, noInput, pageOf, paging, route, timestamp } from './route.ts';
import { ruleTerms } from './rules.ts';

/** `approved` is "approved, not sent yet"; it becomes `used`, or `lapsed` after 15 minutes. */
const approvalStatus = z.enum(['pending', 'approved', 'used', 'denied', 'expired', 'lapsed', 'void']);
export type ApprovalStatus = z.infer<typeof approvalStatus>;

export const askReason = z.enum([
  'outside_hours',
  'changed_tool',
  'uncertain_write',
  'always',
  'once',
  'write',
]);
export type AskReason = z.infer<typeof askReason>;

const approval = z.object({
  id,
  object: z.literal('approval'),
  status: approvalStatus,
  workspaceId: id,
  workspaceName: z.string(),
  connectionId: id,
  connectionName: z.string(),
  project: z.string().nullable().describe('The folder that the assistant works in. A yes holds only there.'),
  sourceName: z.string(),
  operationId: z.string(),
  operationName: z.string(),
  title: z.string().nullable(),
  summary: z.string(),
  arguments: jsonObject.describe('What is sent on a yes.'),
  originalArguments: jsonObject
    .nullable()
    .describe('What the assistant asked for, if the person changed it.'),
  preview,
  lookingUp: z.boolean().describe('Nova is still reading records or files, which may add to the preview.'),
  argumentsUnchecked: z.boolean().describe('Some of the arguments could not be checked against the schema.'),
  effect: effect.describe('What the source says that the operation does.'),
  why: askReason,
  callerWaiting: z.boolean().describe('A yes runs the call at once; otherwise the assistant must ask again.'),
  ruleWouldApply: z.boolean().describe('A standing rule can waive this kind of prompt.'),
  reason: z.string().nullable().describe("The person's reason for a denial."),
  notSentBecause: z
    .string()
    .nullable()
    .describe('The error code of what kept an approved call from being sent.'),
  wasChanged: z.boolean().describe('The person approved other arguments than the assistant gave.'),
  takenBack: z.boolean().describe('It is `void` because the person withdrew their yes.'),
  decidedBy: z.string().nullable(),
  decidedAt: timestamp.nullable(),
  expiresAt: timestamp,
  createdAt: timestamp,
});
export type Approval = z.infer<typeof approval>;

/** The values that the person has corrected and not yet approved, by JSON Pointer. */
const edits = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));
export type Edits = z.infer<typeof edits>;

/** For the window's lists, which would otherwise carry megabytes of arguments at every change. */
const outline = approval.omit({ arguments: true, originalArguments: true }).extend({
  argumentBytes: z.int(),
  edits,
  preview: previewBrief,
  previewVersion: z.int().describe('Rises when the preview changes.'),
});
export type ApprovalOutline = z.infer<typeof outline>;

const reason = z.string().max(2000).nullish();
const listing = paging.extend({ status: approvalStatus.optional(), connectionId: id.optional() });

export const approvals = {
  list: route({
    method: 'GET',
    path: '/v1/approvals',
    summary: 'List approvals, newest first; a page of large requests ends early',
    input: listing,
    output: pageOf(approval),
  }),
  get: route({
    method: 'GET',
    path: '/v1/approvals/:id',
    summary: 'Get an approval',
    input: byId,
    output: approval,
  }),
  approve: route({
    method: 'POST',
    path: '/v1/approvals/:id/approve',
    summary: 'Approve a call; a standing rule made with it needs nova/rules:write',
    input: z.strictObject({
      id,
      rule: ruleTerms.optional(),
      arguments: jsonObject.optional().describe("To send in place of the assistant's."),
    }),
    output: approval,
  }),
  withdraw: route({
    method: 'POST',
    path: '/v1/approvals/:id/withdraw',
    summary: 'Take back a yes that has not been used',
    input: byId,
    output: approval,
  }),
  deny: route({
    method: 'POST',
    path: '/v1/approvals/:id/deny',
    summary: 'Deny a call',
    input: z.strictObject({ id, reason }),
    output: approval,
  }),
  decide: route({
    method: 'POST',
    path: '/v1/approvals/decide',
    summary: 'Decide several at once; those already decided are left as they are',
    input: z.strictObject({
      ids: z.array(id).min(1).max(1000),
      decision: z.enum(['approve', 'deny']),
      reason,
    }),
    output: pageOf(approval),
  }),
  inbox: route({
    method: 'GET',
    path: '/v1/approvals/inbox',
    audience: 'window',
    summary: 'List what is pending in every workspace, oldest first',
    input: noInput,
    output: pageOf(outline),
  }),
  approveAndAccept: route({
    method: 'POST',
    path: '/v1/approvals/:id/approve-and-accept',
    audience: 'window',
    summary: "Approve a call, and accept the definitions of its source's tools that were reviewed with it",
    input: z.strictObject({ id, seen: z.record(z.string(), z.string()), arguments: jsonObject.optional() }),
    output: outline,
  }),
  keepEdits: route({
    method: 'POST',
    path: '/v1/approvals/:id/edits',
    audience: 'window',
    summary: "Keep the person's corrections of a waiting call, in memory, for every window",
    input: z.strictObject({ id, edits }),
    output: outline,
  }),
  previewChanged: route({
    method: 'POST',
    path: '/v1/approvals/:id/preview',
    audience: 'window',
    summary: 'Check and preview other arguments for a waiting call, and change nothing',
    input: z.strictObject({ id, arguments: jsonObject }),
    output: preview,
  }),
  history: route({
    method: 'GET',
    path: '/v1/approvals/history',
    audience: 'window',
    summary: 'List approvals without their arguments, newest first',
    input: listing,
    output: pageOf(outline),
  }),
};
