import { z } from 'zod';
import { isJsonObject, MASK, type JsonObject } from '../../shared/json.ts';
import { flag, jsonObject, mapOf, number, text, texts } from './stored-json.ts';

/** The stored format of sources and what they offer. The rules at the top of `record-types.ts` apply. */

const textOrSecret = z.union([text, z.object({ secretId: text })]);

const noAuth = z.object({ type: z.literal('none') });
const bearerAuth = z.object({ type: z.literal('bearer'), secretId: text });
// These two refuse unknown keys. Otherwise an optional key with a damaged name would look like an absent one.
const oauthAuth = z.strictObject({
  type: z.literal('oauth'),
  clientId: text.optional(),
  clientSecretId: text.optional(),
  scopes: texts.optional(),
  issuer: text.optional(),
  assumePkce: flag.optional(),
  authorizationParams: mapOf(text).optional(),
  redirectUri: text.optional(),
  clientSecretIn: z.enum(['header', 'body']).optional(),
  omitResource: flag.optional(),
});

const override = z.strictObject({ readOnly: flag.optional(), approval: z.enum(['ask', 'allow']).optional() });

const common = z.object({
  id: text,
  workspaceId: text,
  configVersion: number,
  createdAt: number,
  updatedAt: number,
  name: text,
  displayName: text.nullable(),
  headers: mapOf(textOrSecret),
  allowPrivateNetwork: flag,
  allowedTools: texts.nullable(),
  blockedTools: texts.nullable(),
  writes: z.enum(['ask', 'ask_if_risky', 'blocked']),
  approval: z.enum(['once', 'always', 'never']).nullable(),
  gatedTools: texts.nullable(),
  overrides: mapOf(override),
  trusted: flag,
  reviewChanges: flag,
  checkArguments: flag,
  defer: flag.nullable(),
  requiredSkills: z.union([z.null(), text, texts]),
  resultCapBytes: number,
  requestTimeoutMs: number.nullable(),
  asyncTools: texts.nullable(),
  writeCost: number,
  enabled: flag,
  metadata: mapOf(text),
});

const toolServer = common.extend({
  kind: z.literal('mcp'),
  transport: z.enum(['http', 'sse', 'stdio']),
  url: text.nullable(),
  command: text.nullable(),
  args: z.array(textOrSecret),
  env: mapOf(textOrSecret),
  cwd: text.nullable(),
  isolation: z.enum(['shared', 'connection', 'session']),
  keepToFolders: flag,
  /** The person has answered the suggestion of `session` isolation. */
  isolationChosen: flag.optional(),
  idleStopMs: number,
  auth: z.discriminatedUnion('type', [noAuth, bearerAuth, oauthAuth]),
  allowSampling: flag,
  protocolVersion: z.enum(['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28']).nullable(),
});
export type ToolServerRecord = z.infer<typeof toolServer>;

const namedPolicy = common
  .pick({ allowedTools: true, blockedTools: true, gatedTools: true, asyncTools: true, overrides: true })
  .extend({ listedOperations: texts });
export type NamedPolicy = z.infer<typeof namedPolicy>;

const routed = z.object({ name: text, route: text });

const api = common.extend({
  kind: z.literal('api'),
  baseUrl: text,
  documentUrl: text.nullable(),
  allowedHosts: texts,
  listedOperations: texts,
  auth: z.discriminatedUnion('type', [
    noAuth,
    bearerAuth,
    oauthAuth.extend({ authorizationUrl: text.optional(), tokenUrl: text.optional() }),
    z.object({ type: z.literal('basic'), username: text, secretId: text }),
    z.object({ type: z.literal('header'), name: text, secretId: text }),
    z.object({ type: z.literal('query'), name: text, secretId: text }),
  ]),
  sample: flag,
  /** The job that last read the API's document. */
  jobId: text.nullable(),
  /** The `READER_VERSION` that its operations were read with. */
  readerVersion: number.optional(),
  /** A policy that was given with a document that has not been read yet, and the policy before it. */
  awaitedPolicy: z.object({ before: namedPolicy, given: namedPolicy }).optional(),
  documentChanges: z
    .object({
      readAt: number,
      /** A hash of the operations that it led to. */
      listing: text,
      counts: z.object({ added: number, removed: number, renamed: number, changed: number }),
      added: z.array(routed),
      removed: z.array(routed),
      renamed: z.array(routed.extend({ was: text })),
      changed: z.array(routed),
    })
    .optional(),
});
export type ApiRecord = z.infer<typeof api>;

export const source = z.discriminatedUnion('kind', [toolServer, api]);
export type SourceRecord = z.infer<typeof source>;

const httpBinding = z.object({
  /** In upper case. */
  method: text,
  path: text,
  pathParams: texts,
  /** The operation's `x-permissions`. */
  permissions: texts,
  /** Its own servers, where they are on other hosts than the document's. */
  servers: texts.optional(),
  /** How arguments become a request. Only `sources/openapi` reads it. */
  plan: z.unknown(),
});
export type HttpBinding = z.infer<typeof httpBinding>;

/** Listings are stored masked, keys included. A key that masking has renamed is not damage. */
function unlessMasked<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  const hasMaskedKey = (value: unknown): boolean =>
    isJsonObject(value) && Object.keys(value).some((key) => key.includes(MASK));
  return z.union([schema, z.custom<Value>(hasMaskedKey)]);
}

/** One operation as its source describes it. This is what gets pinned. */
export const storedDefinition = unlessMasked(
  z.object({
    name: text,
    title: text.optional(),
    description: text,
    /** Always of type object, and complete by itself: every `$ref` points inside it. */
    inputSchema: jsonObject,
    /** Any value passes: a server's very long number is an object in memory, but is stored as a number. */
    outputSchema: z.custom<JsonObject>().optional(),
    annotations: jsonObject.optional(),
    icons: z.array(jsonObject).optional(),
    _meta: jsonObject.optional(),
    http: httpBinding.optional(),
  }),
);
export type OperationDefinition = z.infer<typeof storedDefinition>;

/** The part of a definition that stays in memory. */
export const storedBrief = z.object({
  title: text.nullable(),
  summary: text,
  readOnlyHint: flag,
  destructiveHint: flag.nullable(),
  method: text.nullable(),
  path: text.nullable(),
  pathParams: texts,
  permissions: texts,
  servers: texts.optional(),
});

const list = z.custom<unknown[]>(Array.isArray);

/** What a source has besides its operations. The contents are the source's own, and are not checked. */
export const storedOfferings = unlessMasked(
  z.object({
    about: z.unknown(),
    capabilities: z.unknown(),
    resources: list,
    resourceTemplates: list,
    prompts: list,
    withheld: list,
  }),
);
