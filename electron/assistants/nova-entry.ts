import { isJsonObject, type JsonObject } from '../../shared/json.ts';
import { textsAt, valueAt } from './config/format.ts';
import type { Command } from './host.ts';
import type { KnownAssistant } from './known-assistants.ts';

/** How assistants can reach this Nova right now. */
export interface NovaLocation {
  url: string;
  dataDir: string;
  bridge: Command;
}

export type Credential = { token: string } | { tokenFile: string };

/** Nova's entry for an assistant's config. The token is never in `args`, which any process can read. */
export function novaEntry(assistant: KnownAssistant, nova: NovaLocation, credential: Credential): JsonObject {
  if ('token' in credential && assistant.httpEntry) {
    return assistant.httpEntry(`${nova.url}/mcp`, { Authorization: `Bearer ${credential.token}` });
  }
  const { command, args, env } = nova.bridge;
  const access =
    'token' in credential ? { NOVA_TOKEN: credential.token } : { NOVA_TOKEN_FILE: credential.tokenFile };
  return { ...assistant.stdioFields, command, args, env: { ...env, NOVA_DATA_DIR: nova.dataDir, ...access } };
}

/** What says how to reach a server. Codex, for one, refuses an entry that mixes two ways. */
const CONNECTION_FIELDS =
  /^(type|transport(Type)?|command|args|env|url|serverUrl|httpUrl|((env_)?http_)?headers|headersHelper|bearer_token(_env_var)?|oauth)$/;
const OWN_VARIABLES = /^(NOVA_|ELECTRON_RUN_AS_NODE$)/;

/** A new entry, with the fields and variables that the person has added to the current one. */
export function withAdditions(entry: JsonObject, current: unknown): JsonObject {
  const without = (fields: unknown, pattern: RegExp): JsonObject =>
    Object.fromEntries(
      Object.entries(isJsonObject(fields) ? fields : {}).filter(([key]) => !pattern.test(key)),
    );
  const env = isJsonObject(entry.env) && {
    env: { ...without(valueAt(current, ['env']), OWN_VARIABLES), ...entry.env },
  };
  return { ...without(current, CONNECTION_FIELDS), ...entry, ...env };
}

const TOKEN_PLACES = [
  ['env', 'NOVA_TOKEN'],
  ['headers', 'Authorization'],
  // The first release wrote HTTP entries for Codex and Cline too.
  ['http_headers', 'Authorization'],
  // Cline's command line keeps a server's address and headers one level down.
  ['transport', 'headers', 'Authorization'],
];

export function tokenIn(entry: unknown): string | undefined {
  const found = TOKEN_PLACES.map((keys) => valueAt(entry, keys)).find((value) => typeof value === 'string');
  return found?.replace(/^Bearer /, '');
}

/** Whether a config's entry leads to Nova, as one does that Nova wrote or the person made by hand. */
export function isNovaEntry(entry: unknown, novaUrl: string): boolean {
  const addresses = ['url', 'serverUrl', 'httpUrl'].map((field) => String(valueAt(entry, [field])));
  const hasEnv = (name: string): boolean => valueAt(entry, ['env', name]) !== undefined;
  return (
    tokenIn(entry)?.startsWith('nova_') === true ||
    (hasEnv('NOVA_TOKEN_FILE') && hasEnv('NOVA_DATA_DIR')) ||
    ((hasEnv('NOVA_TOKEN') || hasEnv('NOVA_TOKEN_FILE')) && textsAt(entry, ['args']).includes('bridge')) ||
    addresses.some((url) => isNovaAddress(url, novaUrl))
  );
}

export function isNovaAddress(url: string | null, novaUrl: string): boolean {
  return URL.parse(url ?? '')?.origin.replace('//localhost:', '//127.0.0.1:') === novaUrl;
}
