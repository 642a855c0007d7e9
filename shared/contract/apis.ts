import { z } from 'zod';
import { limits } from '../limits.ts';
import { oauthAuth } from './oauth-settings.ts';
import { byId, id, noInput, patchOf, readAndDelete, route, timestamp } from './route.ts';
import { copyRoute, missingValues } from './source-copies.ts';
import {
  bearerAuth,
  headerName,
  metadataPatch,
  noAuth,
  policyFields,
  sourceRoutes,
  stateFields,
} from './sources.ts';

const url = z.string().trim().min(1).max(8192);

const auth = z.discriminatedUnion('type', [
  noAuth,
  bearerAuth,
  oauthAuth.extend({ authorizationUrl: url.optional(), tokenUrl: url.optional() }),
  z.strictObject({ type: z.literal('basic'), username: z.string(), secretId: id }),
  z.strictObject({ type: z.literal('header'), name: headerName, secretId: id }),
  z.strictObject({ type: z.literal('query'), name: z.string().min(1), secretId: id }),
]);

const fields = {
  ...policyFields,
  baseUrl: url,
  documentUrl: url.nullable().default(null),
  allowedHosts: z
    .array(z.string().trim().min(1).max(300))
    .max(100)
    .default([])
    .describe("Hosts besides `baseUrl`'s to which operations with `servers` of their own may go."),
  listedOperations: z.array(z.string().min(1)).max(1000).default([]),
  auth: auth.default({ type: 'none' }),
};
const document = z.string().min(1).nullish().describe('The OpenAPI document, as JSON or YAML text.');

export type ApiConfig = z.infer<z.ZodObject<typeof fields>>;

const routed = z.object({ name: z.string(), route: z.string().describe('Such as `DELETE /pets/{id}`.') });

const documentChanges = z.object({
  readAt: timestamp,
  counts: z.object({ added: z.int(), removed: z.int(), renamed: z.int(), changed: z.int() }),
  added: z.array(routed),
  removed: z.array(routed),
  renamed: z.array(routed.extend({ was: z.string() })),
  changed: z.array(routed),
});
export type DocumentChanges = z.infer<typeof documentChanges>;

const api = z.object({
  object: z.literal('api'),
  ...stateFields,
  ...fields,
  missing: missingValues,
  wantedHosts: z
    .array(
      z.object({
        host: z.string(),
        operationCount: z.int(),
        ruleCount: z.int().describe('Standing rules that allowing it takes away.'),
      }),
    )
    .describe('Hosts whose operations are withheld until they are in `allowedHosts`.'),
  sample: z.boolean(),
  jobId: id.nullable().describe('The latest reading of the document.'),
  progress: z.object({ done: z.int(), total: z.int() }).nullable(),
  documentChanges: documentChanges
    .nullable()
    .describe(`How the latest document differs from the one before. Each list stops at ${limits.pageRows}.`),
});
export type Api = z.infer<typeof api>;

/** What a document says about reaching its API: enough to fill in the registration form. */
const documentOutline = z.object({
  title: z.string(),
  baseUrls: z.array(z.string()),
  operationCount: z.int().describe('Those that Nova can use.'),
  withheldCount: z.int().describe('Operations and paths that it cannot, such as those in a missing file.'),
  authOptions: z.array(
    z.object({
      type: z.enum(['bearer', 'basic', 'header', 'query', 'oauth']),
      label: z.string(),
      name: z.string().optional(),
      authorizationUrl: z.string().optional(),
      tokenUrl: z.string().optional(),
      scopes: z.array(z.string()).optional(),
    }),
  ),
});
export type DocumentOutline = z.infer<typeof documentOutline>;

const path = '/v1/apis';
/** Room for the largest document once its quotes and line breaks are escaped. */
const maxBodyBytes = 1.5 * limits.documentBytes;

export const apis = {
  ...readAndDelete({ path, object: 'api', words: ['an API', 'APIs'], item: api }),
  ...sourceRoutes(path, api),
  register: route({
    method: 'POST',
    path,
    status: 202,
    maxBodyBytes,
    summary: 'Register an API; its document is read in the background',
    input: z.strictObject({ ...fields, document }),
    output: api,
  }),
  update: route({
    method: 'PATCH',
    path: `${path}/:id`,
    maxBodyBytes,
    summary: 'Change an API',
    input: z.strictObject({ id, ...patchOf(fields), document, metadata: metadataPatch }),
    output: api,
  }),
  copy: copyRoute(path, api),
  document: route({
    method: 'GET',
    path: `${path}/:id/document`,
    summary: 'Get the stored document, with WITHHELD in place of any stored secret',
    input: byId,
    output: z.object({ document: z.string() }),
  }),
  fetchDocument: route({
    method: 'POST',
    path: `${path}/:id/fetch-document`,
    audience: 'window',
    summary: 'Fetch the document from its URL again; what differs waits for a review',
    input: byId,
    output: api,
  }),
  inspect: route({
    method: 'POST',
    path: `${path}/inspect`,
    maxBodyBytes,
    summary: "Read a document's title, base URLs and ways to authenticate, without registering it",
    input: z.strictObject({
      document,
      documentUrl: url.optional(),
      allowPrivateNetwork: z.boolean().default(false),
    }),
    output: documentOutline,
  }),
  addSample: route({
    method: 'POST',
    path: `${path}/sample`,
    alsoNeeds: ['nova/prompts:write'],
    summary: 'Add the sample field-service API and its prompts, unless it is there; answers once it is ready',
    input: noInput,
    output: api,
  }),
};
