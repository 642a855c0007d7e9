import { z } from 'zod';
import { MiB } from '../limits.ts';
import { crudRoutes, displayName, id, route, timestamp } from './route.ts';

const fields = {
  name: displayName,
  description: z.string().max(2048).default(''),
  content: z.string().min(1).max(MiB),
};
export const skillFields = z.object(fields);
export type SkillFields = z.infer<typeof skillFields>;

const skill = z.object({
  id,
  object: z.literal('skill'),
  workspaceId: id,
  ...fields,
  createdAt: timestamp,
});
export type Skill = z.infer<typeof skill>;

export const skills = {
  ...crudRoutes({ path: '/v1/skills', object: 'skill', words: ['a skill', 'skills'], item: skill, fields }),
  import: route({
    method: 'POST',
    path: '/v1/skills/import',
    status: 201,
    summary: 'Create a skill from the text of a SKILL.md',
    input: z.strictObject({ markdown: z.string().min(1).max(MiB) }),
    output: skill,
  }),
};
