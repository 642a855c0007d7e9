import { z } from 'zod';
import { crudRoutes, displayName, id, timestamp } from './route.ts';

const fields = {
  name: displayName,
  storeResults: z.boolean().default(true).describe('False keeps results off the disk.'),
};

const workspace = z.object({ id, object: z.literal('workspace'), ...fields, createdAt: timestamp });
export type Workspace = z.infer<typeof workspace>;

export const workspaces = crudRoutes({
  path: '/v1/workspaces',
  object: 'workspace',
  words: ['a workspace', 'workspaces'],
  item: workspace,
  fields,
});
