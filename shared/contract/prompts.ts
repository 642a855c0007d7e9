import { z } from 'zod';
import { MiB } from '../limits.ts';
import { crudRoutes, id, timestamp } from './route.ts';
import { sourceName } from './sources.ts';

const argument = z.strictObject({
  name: z.string().regex(/^[\w-]{1,64}$/, 'must be 1 to 64 letters, digits, _ or -'),
  description: z.string().max(2048).default(''),
  required: z.boolean().default(false),
});

const fields = {
  // Source names cannot contain `__`, so these names never clash with servers' prompts (`{server}__{prompt}`).
  name: sourceName,
  description: z.string().max(2048).default(''),
  arguments: z.array(argument).max(50).default([]),
  content: z.string().min(1).max(MiB).describe('`{{name}}` stands for an argument.'),
};
export const promptFields = z.strictObject(fields);
export type PromptFields = z.infer<typeof promptFields>;

const prompt = z.object({
  id,
  object: z.literal('prompt'),
  workspaceId: id,
  ...fields,
  createdAt: timestamp,
});
export type Prompt = z.infer<typeof prompt>;

export const prompts = crudRoutes({
  path: '/v1/prompts',
  object: 'prompt',
  words: ['a prompt', 'prompts'],
  item: prompt,
  fields,
});
