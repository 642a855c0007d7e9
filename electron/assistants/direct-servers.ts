import { isAbsolute, join } from 'node:path';
import { urlHoldsCredential } from '../../shared/servers/credential-hints.ts';
import { messageOf } from '../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../shared/json.ts';
import {
  draftValue,
  isServerEntry,
  readServerEntry,
  type DraftValue,
  type ServerDraft,
} from '../../shared/servers/server-entry.ts';
import { readDocument } from './config/config-file.ts';
import { valueAt } from './config/format.ts';
import type { AssistantHost } from './host.ts';
import type { KnownAssistant } from './known-assistants.ts';
import { expandPath } from './locate.ts';

export const HIDDEN = '••••••';

/** A server that an assistant uses without Nova. It is ready to import, or says why it cannot be. */
export type DirectServer = { name: string; target: string } & (
  | { draft: ServerDraft; cannotImport: null }
  | { draft?: undefined; cannotImport: string }
);

const REFERENCE = /\$\{([^}]{1,200})\}|^(Bearer )?\$([A-Z_]\w*)$/g;

function describeTarget({ url, command, args }: ServerDraft): string {
  if (url === null)
    return [command, ...args.map(({ value, credential }) => (credential ? HIDDEN : value))].join(' ');
  const parsed = URL.parse(url);
  if (!parsed) return 'An address with variables in it';
  const path = urlHoldsCredential(parsed.origin + parsed.pathname) ? `/${HIDDEN}` : parsed.pathname;
  return `${parsed.protocol}//${parsed.host}${path}`;
}

/** Fills in `${NAME}`, `${env:NAME}` and `${NAME:-fallback}` as the assistant would have. */
function fillVariables(draft: ServerDraft, { env, home }: AssistantHost): ServerDraft {
  const lookUp = (reference: string): string => {
    const [name = '', fallback] = reference.replace(/^env:/, '').split(':-');
    // A config is easy to edit, so it must not be a way to read Nova's own keys.
    const isAvailable = Object.hasOwn(env, name) && !/^NOVA_/i.test(name);
    const value = /^(userHome|HOME)$/.test(name) ? home : isAvailable ? env[name] : fallback;
    if (value !== undefined) return value;
    throw new Error(`It uses \${${name}}, whose value Nova does not know. Add it under Sources instead.`);
  };
  const fill = (text: string): string =>
    text.replaceAll(REFERENCE, (_, braced?: string, scheme?: string, bare?: string) => {
      return (scheme ?? '') + lookUp(braced ?? bare ?? '');
    });
  const fillValue = (given: DraftValue): DraftValue => {
    const filled = draftValue([given.name, fill(given.value)]);
    const fromVariables = [...given.value.matchAll(REFERENCE)].map(([all]) => draftValue([all, fill(all)]));
    return { ...filled, credential: [filled, ...fromVariables].some(({ credential }) => credential) };
  };
  return {
    ...draft,
    url: draft.url && fill(draft.url),
    command: draft.command && fill(draft.command),
    cwd: draft.cwd && fill(draft.cwd),
    args: draft.args.map(fillValue),
    env: draft.env.map(fillValue),
    headers: draft.headers.map(fillValue),
  };
}

function assertMovable({ url, command, args, cwd }: ServerDraft, entry: unknown): void {
  if (url !== null && urlHoldsCredential(url)) {
    throw new Error('Its address holds a credential, and Nova keeps only headers and variables as secrets.');
  }
  if (valueAt(entry, ['envFile']) !== undefined) {
    throw new Error('It takes variables from a file. Add it under Sources, with those as secrets.');
  }
  const words = [command ?? '', ...args.map(({ value }) => value)];
  if (cwd === null ? words.some((word) => /(^|=)\.{1,2}([\\/]|$)/.test(word)) : !isAbsolute(cwd)) {
    throw new Error(
      'It depends on the folder that the assistant runs in. Add it under Sources, with full paths.',
    );
  }
}

function leadsToNova({ url, env }: ServerDraft, novaUrl: string): boolean {
  const origin = URL.parse(url ?? '')?.origin.replace('//localhost:', '//127.0.0.1:');
  return origin === novaUrl || env.some(({ name }) => name.startsWith('NOVA_TOKEN'));
}

function inspect(name: string, entry: unknown, host: AssistantHost, novaUrl: string): DirectServer[] {
  if (!isJsonObject(entry) || entry.enabled === false || entry.disabled === true) return [];
  if (!isServerEntry(entry))
    return [{ name, target: '', cannotImport: 'The assistant runs it as an extension.' }];
  let target = '';
  try {
    const written = readServerEntry(name, entry);
    if (leadsToNova(written, novaUrl)) return [];
    target = describeTarget(written);
    const draft = fillVariables(written, host);
    assertMovable(draft, entry);
    return [{ name, target, draft, cannotImport: null }];
  } catch (error) {
    return [{ name, target, cannotImport: messageOf(error) }];
  }
}

/** Finds the servers that assistants reach on their own. */
export class DirectServers {
  readonly #host: AssistantHost;
  readonly #novaUrl: string;

  constructor(host: AssistantHost, novaUrl: string) {
    this.#host = host;
    this.#novaUrl = novaUrl;
  }

  in(document: JsonObject, keys: string[]): DirectServer[] {
    const servers = valueAt(document, keys);
    const entries = Object.entries(isJsonObject(servers) ? servers : {});
    return entries.flatMap(([name, entry]) => inspect(name, entry, this.#host, this.#novaUrl));
  }

  /** Servers in projects and other programs' files. Importing one would widen who can use it. */
  async elsewhere(
    assistant: KnownAssistant,
    own: JsonObject,
    connectedProjects: string[],
  ): Promise<DirectServer[]> {
    const { project, key, alsoReads = [] } = assistant;
    const found: DirectServer[] = [];
    const files = alsoReads.flatMap((other) =>
      expandPath(this.#host, other.file).map((path) => ({ ...other, path })),
    );
    if (project && 'file' in project) {
      files.push(
        ...connectedProjects.map((folder) => ({ ...project, key, path: join(folder, project.file) })),
      );
    } else if (project) {
      const folders = Object.keys(valueAt(own, [project.key]) ?? {});
      found.push(...folders.flatMap((folder) => this.#reportOnly(own, [project.key, folder, key], folder)));
    }
    for (const file of files) {
      found.push(...this.#reportOnly(await readDocument(file.path).catch(() => ({})), [file.key], file.path));
    }
    return found;
  }

  #reportOnly(document: JsonObject, keys: string[], place: string): DirectServer[] {
    return this.in(document, keys).map(({ name, target }) => ({
      name: `${name} (${place})`,
      target,
      cannotImport: 'It is set up outside the main config. Add it under Sources, then remove it there.',
    }));
  }
}
