import { z } from 'zod';
import { displayName, id, patchOf, readAndDelete, route, timestamp } from './route.ts';

const fields = {
  name: displayName,
  storeResults: z.boolean().default(true).describe('False keeps results off the disk.'),
};

export const workspace = z.object({ id, object: z.literal('workspace'), ...fields, createdAt: timestamp });
export type Workspace = z.infer<typeof workspace>;

export const workspaces = {
  ...readAndDelete({
    path: '/v1/workspaces',
    object: 'workspace',
    words: ['a workspace', 'workspaces'],
    item: workspace,
  }),
  create: route({
    method: 'POST',
    path: '/v1/workspaces',
    status: 201,
    summary: 'Create a workspace',
    input: z.strictObject(fields),
    output: workspace,
  }),
  update: route({
    method: 'PATCH',
    path: '/v1/workspaces/:id',
    summary: 'Change a workspace',
    input: z.strictObject({ id, ...patchOf(fields) }),
    output: workspace,
  }),
};
