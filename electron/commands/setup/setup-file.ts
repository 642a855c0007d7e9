import { z } from 'zod';
import { apis } from '../../../shared/contract/apis.ts';
import { connections } from '../../../shared/contract/connections.ts';
import { promptFields } from '../../../shared/contract/prompts.ts';
import { displayName } from '../../../shared/contract/route.ts';
import { rules } from '../../../shared/contract/rules.ts';
import { settings } from '../../../shared/contract/settings.ts';
import { skills } from '../../../shared/contract/skills.ts';
import { toolServerConfig } from '../../../shared/contract/tool-servers.ts';
import { webhooks } from '../../../shared/contract/webhooks.ts';
import { invalidField } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { WITHHELD } from '../../../shared/servers/withheld-urls.ts';
import type { Named } from '../id-lookup.ts';

export const FORMAT = 'nova-setup';
export const VERSION = 1;

function namedList<Item extends z.ZodType<{ name: string }>>(item: Item): z.ZodDefault<z.ZodArray<Item>> {
  return z
    .array(item)
    .refine(
      (items) => new Set(items.map(({ name }) => name)).size === items.length,
      'must not use a name twice',
    )
    .default([]);
}

/** Entries are the REST API's own bodies, except that every field ending in `Id` holds a name. */
export const entries = {
  webhook: webhooks.create.input,
  skill: skills.create.input,
  prompt: promptFields,
  toolServer: toolServerConfig,
  api: apis.register.input.extend({
    sample: z.boolean().default(false),
    /** What `documentUrl` gave last, which says what the file's operation names mean. */
    fetchedDocument: z.string().min(1).optional(),
  }),
  rule: rules.create.input.omit({ connectionId: true }),
  connection: connections.create.input.omit({ workspaceId: true }),
  settings: settings.update.input.omit({ paused: true, away: true, allowKeyFile: true, firstRunDone: true }),
};

const setup = z.strictObject({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  settings: entries.settings.default({}),
  storeResults: z.boolean().optional(),
  secrets: z.array(displayName).default([]).describe('For the reader: the names that need a value.'),
  webhooks: namedList(entries.webhook),
  skills: namedList(entries.skill),
  prompts: namedList(entries.prompt),
  toolServers: namedList(entries.toolServer),
  apis: namedList(entries.api),
  connections: namedList(entries.connection.extend({ rules: z.array(entries.rule).default([]) })),
  rules: z.array(entries.rule).default([]).describe('Those for every assistant.'),
});
export type Setup = z.output<typeof setup>;
export type SourceEntry = Setup['toolServers'][number] | Setup['apis'][number];

const namesOnly = namedList(z.looseObject({ name: z.string().trim() }));

/** An entry may leave fields out, so only its name is checked until the workspace has filled in the rest. */
const outline = setup.extend({
  webhooks: namedList(z.looseObject({ name: entries.webhook.shape.name })),
  skills: namesOnly,
  prompts: namesOnly,
  toolServers: namesOnly,
  apis: namesOnly,
  connections: namesOnly,
});

export interface SetupFile {
  /** What to call it in a message. */
  file: string;
  content: z.output<typeof outline>;
}

function parse<Schema extends z.ZodType>(schema: Schema, file: string, data: unknown): z.output<Schema> {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw invalidField(file, `has mistakes, so nothing was changed.\n${z.prettifyError(parsed.error)}`);
}

export function checkSetup(file: string, data: unknown): Setup {
  return parse(setup, file, data);
}

export function readSetup(data: unknown, file: string): SetupFile {
  if (!isJsonObject(data) || data.format !== FORMAT) {
    throw invalidField(file, `is not a set-up from "nova export": it lacks "format": "${FORMAT}".`);
  }
  if (typeof data.version === 'number' && data.version > VERSION) {
    throw invalidField(
      file,
      `is of version ${data.version}, and this Nova reads version ${VERSION}. Update Nova.`,
    );
  }
  return { file, content: parse(outline, file, data) };
}

/** Picks the fields of a resource that belong in a set-up file. */
export function entryOf<Entry extends z.ZodObject>(entry: Entry, resource: object): z.output<Entry> {
  const fields = Object.entries(resource).filter(([field]) => Object.hasOwn(entry.shape, field));
  return Object.fromEntries(fields) as z.output<Entry>;
}

/** The fields of an entry whose URL has `WITHHELD` in it. */
export function withheldUrlFields(entry: JsonObject): string[] {
  return ['url', 'baseUrl', 'documentUrl'].filter((field) => String(entry[field]).includes(WITHHELD));
}

/** Oldest first. Where a name is used more than once, the later ones become "name (2)" and so on. */
export function byName<Item extends Named & { createdAt: string }>(items: Item[]): Map<string, Item> {
  const named = new Map<string, Item>();
  for (const item of items.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt))) {
    let name = item.name;
    for (let count = 2; named.has(name); count += 1) name = `${item.name.slice(0, 90)} (${count})`;
    named.set(name, item);
  }
  return named;
}
