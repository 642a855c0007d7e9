import { z } from 'zod';
import { id, noInput, patchOf, route, timestamp } from './route.ts';

/** These belong to the computer, not to a workspace. */
const fields = {
  paused: z.boolean().default(false).describe('Pauses every connection.'),
  away: z.boolean().default(false).describe('The person is not at the computer. The desktop app sets it.'),
  detailDays: z
    .int()
    .min(0)
    .max(3650)
    .default(30)
    .describe('How long arguments, results and reads are kept.'),
  detailMegabytes: z.number().min(0).max(100_000).default(200),
  writeDays: z.int().min(1).max(36_500).default(730).describe('How long the compact row of a write is kept.'),
  allowKeyFile: z
    .boolean()
    .default(false)
    .describe('Where there is no keychain, keep the key for secrets in a file.'),
  notifications: z.boolean().default(true),
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  firstRunDone: z.boolean().default(false),
};
export const settingsValues = z.object(fields);
export type Settings = z.infer<typeof settingsValues>;

/** The state of the whole app, across workspaces: what the tray and the window's frame show. */
const overview = z.object({
  version: z.string(),
  url: z.string(),
  dataDir: z.string(),
  paused: z.boolean(),
  away: z.boolean(),
  absence: z
    .object({ since: timestamp, until: timestamp.nullable() })
    .nullable()
    .describe('The latest time away.'),
  pendingApprovals: z.int(),
  pendingConsents: z.int(),
  assistants: z.array(
    z.object({
      id,
      workspaceId: id,
      name: z.string(),
      paused: z.boolean(),
      hasHours: z.boolean(),
      insideHours: z.boolean(),
    }),
  ),
  hoursChangeAt: timestamp.nullable().describe("When any assistant's hours next open or close."),
  troubledSources: z.array(z.object({ id, workspaceId: id, name: z.string(), problem: z.string() })),
  secretProtection: z.enum(['keychain', 'master-key', 'key-file', 'none']),
  secretProblem: z.string().nullable(),
  storageProblem: z.string().nullable(),
  recovery: z
    .object({
      damagedFile: z.string(),
      backup: z.object({ file: z.string(), takenAt: timestamp }).nullable(),
    })
    .nullable()
    .describe('Set when a damaged database was set aside at this start.'),
});
export type Overview = z.infer<typeof overview>;

export const settings = {
  get: route({
    method: 'GET',
    path: '/v1/settings',
    summary: 'Get the settings',
    input: noInput,
    output: settingsValues,
  }),
  update: route({
    method: 'PATCH',
    path: '/v1/settings',
    summary: 'Change the settings',
    input: z.strictObject(patchOf(fields)),
    output: settingsValues,
  }),
  overview: route({
    method: 'GET',
    path: '/v1/settings/overview',
    audience: 'window',
    summary: 'Get the state of the whole app',
    input: noInput,
    output: overview,
  }),
  unlockSecrets: route({
    method: 'POST',
    path: '/v1/settings/unlock-secrets',
    summary: 'Ask the keychain again for the keys that it did not give',
    input: noInput,
    output: overview.pick({ secretProtection: true, secretProblem: true }),
  }),
};
