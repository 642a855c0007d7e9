import { z } from 'zod';
import { MiB } from '../limits.ts';
import { displayName, id, patchOf, readAndDelete, route, timestamp } from './route.ts';

const fields = {
  name: displayName,
  description: z.string().max(2048).default(''),
  content: z.string().min(1).max(MiB),
};
export const skillFields = z.object(fields);
export type SkillFields = z.infer<typeof skillFields>;

export const skill = z.object({
  id,
  object: z.literal('skill'),
  workspaceId: id,
  ...fields,
  createdAt: timestamp,
});
export type Skill = z.infer<typeof skill>;

export const skills = {
  ...readAndDelete({ path: '/v1/skills', object: 'skill', words: ['a skill', 'skills'], item: skill }),
  create: route({
    method: 'POST',
    path: '/v1/skills',
    status: 201,
    summary: 'Create a skill',
    input: z.strictObject(fields),
    output: skill,
  }),
  update: route({
    method: 'PATCH',
    path: '/v1/skills/:id',
    summary: 'Change a skill',
    input: z.strictObject({ id, ...patchOf(fields) }),
    output: skill,
  }),
  import: route({
    method: 'POST',
    path: '/v1/skills/import',
    status: 201,
    summary: 'Create a skill from the text of a SKILL.md',
    input: z.strictObject({ markdown: z.string().min(1).max(MiB) }),
    output: skill,
  }),
};
