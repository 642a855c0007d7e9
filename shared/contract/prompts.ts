import { z } from 'zod';
import { MiB } from '../limits.ts';
import { id, patchOf, readAndDelete, route, timestamp } from './route.ts';
import { sourceName } from './sources.ts';

const argument = z.strictObject({
  name: z.string().regex(/^[\w-]{1,64}$/, 'must be 1 to 64 letters, digits, _ or -'),
  description: z.string().max(2048).default(''),
  required: z.boolean().default(false),
});

const fields = {
  // The rule for source names keeps these apart from upstream prompts, which are `{server}__{prompt}`.
  name: sourceName,
  description: z.string().max(2048).default(''),
  arguments: z.array(argument).max(50).default([]),
  content: z.string().min(1).max(MiB).describe('`{{name}}` stands for an argument.'),
};
export const promptFields = z.strictObject(fields);
export type PromptFields = z.infer<typeof promptFields>;

export const prompt = z.object({
  id,
  object: z.literal('prompt'),
  workspaceId: id,
  ...fields,
  createdAt: timestamp,
});
export type Prompt = z.infer<typeof prompt>;

export const prompts = {
  ...readAndDelete({ path: '/v1/prompts', object: 'prompt', words: ['a prompt', 'prompts'], item: prompt }),
  create: route({
    method: 'POST',
    path: '/v1/prompts',
    status: 201,
    summary: 'Create a prompt',
    input: promptFields,
    output: prompt,
  }),
  update: route({
    method: 'PATCH',
    path: '/v1/prompts/:id',
    summary: 'Change a prompt',
    input: z.strictObject({ id, ...patchOf(fields) }),
    output: prompt,
  }),
};
