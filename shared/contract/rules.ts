import { z } from 'zod';
import { activityRow } from './activity.ts';
import { id, pageOf, paging, readAndDelete, route, timestamp } from './route.ts';

const argument = z
  .string()
  .min(1)
  .describe("An argument's name, a JSON Pointer such as /body/amount, or * for all of the test's kind.");

const HOST = /^(\*\.)?([\p{L}\d_-]+(\.[\p{L}\d_-]+)*|\[[\da-f:.]+\])(:\d{1,5})?$/iu;

const condition = z.discriminatedUnion('test', [
  z.strictObject({ argument, test: z.literal('equals'), value: z.unknown() }),
  z.strictObject({ argument, test: z.literal('oneOf'), value: z.array(z.unknown()).min(1).max(1000) }),
  z.strictObject({ argument, test: z.literal('below'), value: z.number() }),
  z.strictObject({
    argument,
    test: z.literal('totalBelow'),
    value: z.number(),
    fields: z.array(z.string().min(1)).min(1).max(5).describe('Multiplied for each item of the list.'),
  }),
  z.strictObject({
    argument,
    test: z.literal('under'),
    value: z.string().regex(/^([/\\]|[A-Za-z]:[/\\])/, 'must be an absolute path'),
  }),
  z.strictObject({ argument, test: z.literal('inProject'), value: z.literal(true).optional() }),
  z.strictObject({ argument, test: z.literal('matches'), value: z.string().min(1).max(2000) }),
  z.strictObject({
    argument,
    test: z.literal('host'),
    value: z.string().regex(HOST, 'must be a host, such as localhost or docs.example.com'),
  }),
  z.strictObject({ argument, test: z.literal('readsOnly'), value: z.literal(true).optional() }),
]);
export type Condition = z.infer<typeof condition>;

export const ruleTerms = z.strictObject({
  conditions: z.array(condition).max(50).default([]).describe('All must hold.'),
  except: z.array(condition).max(50).default([]).describe('If any holds, the rule does not apply.'),
  expiresAt: timestamp.nullable().default(null),
});
export type RuleTerms = z.infer<typeof ruleTerms>;

const ruleBody = z.strictObject({
  effect: z.enum(['allow', 'ask', 'deny']).default('allow'),
  connectionId: id.nullable().describe('Null is every assistant in the workspace.'),
  operationIds: z
    .array(z.string())
    .min(1)
    .max(1000)
    .describe('Also mcp__files__* for a whole source, and * for all.'),
  ...ruleTerms.shape,
});
export type RuleBody = z.infer<typeof ruleBody>;
export type RuleEffect = RuleBody['effect'];

const neverMatches = z.array(z.string()).describe('The operations that it names, and can never apply to.');

const toolTitles = z.record(z.string(), z.string()).describe('By operation id, for those that have a title.');
export type ToolTitles = z.infer<typeof toolTitles>;

const rule = z.object({
  id,
  object: z.literal('rule'),
  ...ruleBody.shape,
  connectionName: z.string().describe('Empty if it is for every assistant.'),
  sentence: z.string().describe('The whole rule in plain words.'),
  uses: z.int().describe('How many of the calls in the log it has decided.'),
  neverMatches,
  toolTitles,
  createdAt: timestamp,
});
export type Rule = z.infer<typeof rule>;

export const suggestion = z.object({ text: z.string(), rule: ruleBody });
export type Suggestion = z.infer<typeof suggestion>;

const rankedSuggestion = suggestion.extend({ promptsSaved: z.int() });
export type RankedSuggestion = z.infer<typeof rankedSuggestion>;

const dryRun = z.object({
  object: z.literal('list'),
  data: z.array(activityRow).describe('The calls that it would have covered, newest first.'),
  hasMore: z.boolean(),
  nextCursor: z.null(),
  examined: z.int().describe('How many logged calls of its operations were looked at.'),
  covered: z.int(),
  denied: z.int().describe('Of those covered, how many were denied.'),
  doubts: z.int().describe('For these, it would have ended in a prompt.'),
  neverMatches,
  toolTitles,
});
export type DryRun = z.infer<typeof dryRun>;

export const rules = {
  ...readAndDelete({
    path: '/v1/rules',
    object: 'rule',
    words: ['a standing rule', 'standing rules'],
    item: rule,
  }),
  list: route({
    method: 'GET',
    path: '/v1/rules',
    summary: 'List standing rules',
    input: paging.extend({
      all: z
        .union([z.boolean(), z.stringbool()])
        .optional()
        .describe('Also those that ask, deny or have exceptions.'),
    }),
    output: pageOf(rule),
  }),
  create: route({
    method: 'POST',
    path: '/v1/rules',
    status: 201,
    summary: 'Allow some calls without asking, always ask for them, or deny them',
    input: ruleBody,
    output: rule,
  }),
  suggestions: route({
    method: 'GET',
    path: '/v1/rules/suggestions',
    summary: 'Suggest rules, by the prompts that they would have saved; also needs nova/approvals:read',
    alsoNeeds: ['nova/approvals:read'],
    input: paging.pick({ limit: true }),
    output: pageOf(rankedSuggestion),
  }),
  dryRun: route({
    method: 'POST',
    path: '/v1/rules/dry-run',
    summary: 'List the logged calls that a rule would have covered; also needs nova/activity:read',
    alsoNeeds: ['nova/activity:read'],
    input: ruleBody,
    output: dryRun,
  }),
};
