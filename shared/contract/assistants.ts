import { z } from 'zod';
import { permissionList } from './connections.ts';
import { id, noInput, pageOf, route, timestamp } from './route.ts';

const link = z.object({
  id,
  connectionId: id,
  configPath: z.string(),
  projectDir: z.string().nullable(),
  confirmedAt: timestamp.nullable().describe('Set once the assistant has made a real request.'),
  problem: z.string().nullable().describe('Why it no longer works. Connecting again repairs it.'),
  importedServers: z.array(z.string()),
});

const directServer = z.object({
  name: z.string(),
  target: z.string().describe('Its URL or command, without credentials.'),
  cannotImport: z.string().nullable().describe('The reason, if so.'),
});

/** An assistant program that Nova knows how to connect. */
const assistant = z.object({
  id: id.describe('Such as claude-code.'),
  object: z.literal('assistant'),
  name: z.string(),
  installed: z.boolean(),
  configPath: z.string(),
  supportsProjects: z.boolean(),
  restartHint: z.string(),
  problem: z.string().nullable().describe('Why its config cannot be read.'),
  links: z.array(link),
  connectedElsewhere: z
    .boolean()
    .describe('Another workspace has it, so this one can connect it only for a project.'),
  bypassing: z.array(directServer).describe('Servers that it still reaches without Nova.'),
});
export type Assistant = z.infer<typeof assistant>;

const target = z.strictObject({ id, projectDir: z.string().min(1).optional() });

const importOutcome = z.object({
  name: z.string(),
  assistantIds: z.array(id),
  status: z.enum(['imported', 'merged', 'failed']),
  sourceId: id.nullable(),
  problem: z.string().nullable(),
});
export type ImportOutcome = z.infer<typeof importOutcome>;

export const assistants = {
  list: route({
    method: 'GET',
    path: '/v1/assistants',
    summary: 'Find the assistants on this computer',
    input: noInput,
    output: pageOf(assistant),
  }),
  preview: route({
    method: 'POST',
    path: '/v1/assistants/:id/preview',
    summary: 'Show the edit that connecting would make',
    input: target,
    output: z.object({
      configPath: z.string(),
      createsFile: z.boolean(),
      removed: z.string(),
      added: z.string(),
    }),
  }),
  connect: route({
    method: 'POST',
    path: '/v1/assistants/:id/connect',
    alsoNeeds: ['nova/connections:write'],
    summary: "Create a connection and write it into the assistant's config",
    input: target.extend({ permissions: permissionList.default(['mcp:connect', '*:read', '*:write']) }),
    output: assistant,
  }),
  disconnect: route({
    method: 'POST',
    path: '/v1/assistants/:id/disconnect',
    alsoNeeds: ['nova/connections:write'],
    summary: 'Delete the connection and put the config back, imported servers included',
    input: target,
    output: assistant,
  }),
  import: route({
    method: 'POST',
    path: '/v1/assistants/import',
    alsoNeeds: ['nova/tool-servers:write', 'nova/secrets:write', 'nova/connections:write'],
    summary: "Move servers from connected assistants' configs into Nova",
    input: z.strictObject({
      servers: z
        .array(z.strictObject({ assistantId: id, name: z.string() }))
        .min(1)
        .max(500),
    }),
    output: pageOf(importOutcome),
  }),
};
