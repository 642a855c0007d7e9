import { z } from 'zod';
import { id, readAndDelete, route, timestamp } from './route.ts';

const argument = z.string().min(1).describe("An argument's name, or a JSON Pointer such as /body/amount.");

const condition = z.discriminatedUnion('test', [
  z.strictObject({ argument, test: z.literal('equals'), value: z.unknown() }),
  z.strictObject({
    argument,
    test: z.literal('under'),
    value: z.string().regex(/^([/\\]|[A-Za-z]:[/\\])/, 'must be an absolute path'),
  }),
  z.strictObject({ argument, test: z.literal('below'), value: z.number() }),
]);
export type Condition = z.infer<typeof condition>;

export const ruleTerms = z.strictObject({
  conditions: z.array(condition).max(50).default([]).describe('All must hold.'),
  expiresAt: timestamp.nullable().default(null),
});
export type RuleTerms = z.infer<typeof ruleTerms>;

const fields = { connectionId: id, operationIds: z.array(z.string()).min(1).max(1000), ...ruleTerms.shape };

const rule = z.object({
  id,
  object: z.literal('rule'),
  ...fields,
  connectionName: z.string(),
  createdAt: timestamp,
});
export type Rule = z.infer<typeof rule>;

export const rules = {
  ...readAndDelete({
    path: '/v1/rules',
    object: 'rule',
    words: ['a standing rule', 'standing rules'],
    item: rule,
  }),
  create: route({
    method: 'POST',
    path: '/v1/rules',
    status: 201,
    summary: 'Let an assistant use some operations without asking',
    input: z.strictObject(fields),
    output: rule,
  }),
};
