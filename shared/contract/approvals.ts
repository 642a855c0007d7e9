import { z } from 'zod';
import { activityRow } from './activity.ts';
import { effect, preview, previewBrief } from './previews.ts';
import { byId, id, jsonObject, noInput, pageOf, paging, route, timestamp } from './route.ts';
import { ruleTerms, suggestion } from './rules.ts';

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
  'rule',
  'doubt',
  'already_sent',
  'turned_down',
]);
export type AskReason = z.infer<typeof askReason>;

/** The `operationId` of an approval that is for a plan. */
export const PLAN_OPERATION = 'propose_plan';

const stepStatus = z.enum(['ok', 'error', 'skipped', 'not_run']);
export type StepStatus = z.infer<typeof stepStatus>;

const sourceTitle = z.string().describe("The source's display name, or else its name.");

const planStep = z.object({
  operationId: z.string(),
  operationName: z.string(),
  sourceName: z.string(),
  sourceTitle,
  title: z.string().nullable(),
  effect,
  arguments: jsonObject,
  preview,
  why: askReason.nullable().describe('Null if the step alone would need no yes.'),
  needs: z.array(z.int()).describe('The earlier steps whose results it uses, counted from 1.'),
  status: stepStatus.nullable().describe('Null while it is still to run, or running.'),
});
export type PlanStep = z.infer<typeof planStep>;

const outcome = z.object({
  status: z.enum(['running', 'ok', 'error', 'interrupted']),
  errorCode: z.string().nullable().describe('Null also if the tool itself reported the failure.'),
  startedAt: timestamp,
  awaitsPickUp: z.boolean().describe('Nova keeps the result for the assistant.'),
});
export type RunOutcome = z.infer<typeof outcome>;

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
  sourceTitle,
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
  askingRule: z.string().nullable().describe('The rule that asks, or is in doubt, as a sentence.'),
  steps: z.array(planStep).nullable().describe('Null unless it is for a plan.'),
  suggestions: z.array(suggestion).describe('Rules that would spare such prompts, the likeliest first.'),
  callerWaiting: z.boolean().describe('Any yes runs the call at once. Otherwise only one with `run` does.'),
  cancelled: z.boolean().describe('The assistant cancelled the call, so `run` does not send it.'),
  processGone: z.boolean().describe("The session's process has ended, so `run` starts a fresh one."),
  outcome: outcome.nullable().describe('How a plan went, or a call that Nova ran for the person.'),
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
const outline = approval
  .omit({ arguments: true, originalArguments: true, steps: true, suggestions: true })
  .extend({
    sourceNames: z.array(z.string()),
    argumentBytes: z.int(),
    edits,
    preview: previewBrief,
    previewVersion: z.int().describe('Rises when the preview changes.'),
  });
export type ApprovalOutline = z.infer<typeof outline>;

const run = z.boolean().optional().describe('Send it now, also if its assistant has stopped waiting.');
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
      suggestion: z.string().optional().describe('The `text` of the suggestion to save as a rule.'),
      arguments: jsonObject.optional().describe("To send in place of the assistant's."),
      skip: z
        .array(z.int().min(1))
        .max(1000)
        .optional()
        .describe("A plan's steps to leave out, counted from 1."),
      run,
    }),
    output: approval,
  }),
  run: route({
    method: 'POST',
    path: '/v1/approvals/:id/run',
    summary: 'Send an approved call or plan now',
    input: byId,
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
      run,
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
    input: z.strictObject({
      id,
      seen: z.record(z.string(), z.string()),
      arguments: jsonObject.optional(),
      run,
    }),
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
  inputSchema: route({
    method: 'GET',
    path: '/v1/approvals/:id/input-schema',
    audience: 'window',
    summary: 'Get the schema that other arguments for a waiting call must fit; empty if its tool is gone',
    input: byId,
    output: jsonObject,
  }),
  calls: route({
    method: 'GET',
    path: '/v1/approvals/:id/calls',
    audience: 'window',
    summary: 'List the calls that were sent under a yes, oldest first',
    input: byId,
    output: pageOf(activityRow),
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
