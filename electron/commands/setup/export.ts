import type { NovaClient } from '../../../shared/client/client.ts';
import type { Api } from '../../../shared/contract/apis.ts';
import { NovaError } from '../../../shared/errors.ts';
import { looksLikeCredential } from '../../../shared/servers/credential-hints.ts';
import {
  mapPlainTexts,
  mapSecrets,
  mayBeCredential,
  plainTextsOf,
  withheldText,
} from '../../../shared/servers/source-values.ts';
import { WITHHELD } from '../../../shared/servers/withheld-urls.ts';
import {
  connectionEntry,
  nameOf,
  namesOperationsOf,
  readCurrent,
  type WorkspaceContents,
} from './current.ts';
import {
  entries,
  entryOf,
  FORMAT,
  VERSION,
  withheldUrlFields,
  type Setup,
  type SourceEntry,
} from './setup-file.ts';

/** Builds a set-up from what a workspace holds, noting whatever it leaves out for safety. */
class Export {
  readonly notes: string[] = [];
  readonly #nova: NovaClient;
  readonly #current: WorkspaceContents;
  readonly #secrets: Setup['secrets'];

  constructor(nova: NovaClient, current: WorkspaceContents) {
    this.#nova = nova;
    this.#current = current;
    this.#secrets = [...current.secrets.keys()];
  }

  async build(): Promise<Setup> {
    const { workspaceId, webhooks, skills, prompts, toolServers, apis } = this.#current;
    const workspace = workspaceId ? await this.#nova.workspaces.get({ id: workspaceId }) : undefined;
    return {
      format: FORMAT,
      version: VERSION,
      settings: entryOf(entries.settings, await this.#nova.settings.get()),
      storeResults: workspace?.storeResults,
      secrets: this.#secrets,
      webhooks: [...webhooks].map(([name, hook]) =>
        this.#notingUrls({ ...entryOf(entries.webhook, hook), name }),
      ),
      skills: [...skills.values()].map((skill) => entryOf(entries.skill, skill)),
      prompts: [...prompts.values()].map((prompt) => entryOf(entries.prompt, prompt)),
      toolServers: [...toolServers.values()].map((server) =>
        this.#source(entryOf(entries.toolServer, server)),
      ),
      apis: await Array.fromAsync(apis.values(), (api) => this.#api(api)),
      connections: this.#connections(),
      rules: this.#rulesOf(null),
    };
  }

  async #api(api: Api): Promise<Setup['apis'][number]> {
    const entry = this.#source(entryOf(entries.api, api));
    // The sample's port differs on each computer.
    if (api.sample) return { ...entry, baseUrl: 'http://127.0.0.1' };
    if (api.documentUrl === null) return { ...entry, document: await this.#document(api) };
    if (!namesOperationsOf(this.#current, api)) return entry;
    const fetchedDocument = await this.#document(api).catch((error: unknown) => {
      if (!(error instanceof NovaError) || error.code !== 'document_not_processed') throw error;
    });
    return fetchedDocument ? { ...entry, fetchedDocument } : entry;
  }

  async #document({ id, name }: Api): Promise<string> {
    const { document } = await this.#nova.apis.document({ id });
    if (document.includes(WITHHELD))
      this.notes.push(`${name}: its document has ${WITHHELD} in place of a secret.`);
    return document;
  }

  #connections(): Setup['connections'] {
    const { connections } = this.#current;
    return [...connections].map(([name, connection]) => ({
      ...connectionEntry(this.#current, connection),
      name,
      rules: this.#rulesOf(connection.id),
    }));
  }

  #rulesOf(connectionId: string | null): Setup['rules'] {
    const rules = this.#current.rules.filter((rule) => rule.connectionId === connectionId);
    return rules.map((rule) => entryOf(entries.rule, rule));
  }

  #source<Entry extends SourceEntry>(source: Entry): Entry {
    const named = mapSecrets(source, (value, slot) => {
      if (typeof value !== 'string') return { secretId: nameOf(this.#current.secrets, value.secretId) };
      if (!mayBeCredential(slot, value)) return value;
      const where = slot.field === 'args' ? `argument ${Number(slot.key) + 1}` : slot.key;
      const name = this.#newSecret(`${source.name} ${where}`);
      this.notes.push(
        `${source.name}: ${where} may be a credential, so the file has the secret "${name}" in its place.`,
      );
      return { secretId: name };
    });
    const metadata = Object.entries(source.metadata).filter(([key, value]) => {
      if (!looksLikeCredential(key, value)) return true;
      this.notes.push(`${source.name}: the metadata ${key} may be a credential, and is left out.`);
      return false;
    });
    const safe = mapPlainTexts(named, withheldText);
    for (const [field, text] of plainTextsOf(safe))
      if (text.includes(WITHHELD)) this.#noteWithheld(source.name, field);
    return this.#notingUrls({ ...safe, metadata: Object.fromEntries(metadata) });
  }

  #newSecret(wanted: string): string {
    let name = wanted.slice(0, 90).trim();
    while (this.#secrets.includes(name)) name += '_';
    this.#secrets.push(name);
    return name;
  }

  /** Nova withholds a URL's credentials from every reader, so they only need a note. */
  #notingUrls<Entry extends { name: string }>(entry: Entry): Entry {
    for (const field of withheldUrlFields(entry)) this.#noteWithheld(entry.name, field);
    return entry;
  }

  #noteWithheld(name: string, field: string): void {
    this.notes.push(
      `${name}: its ${field} may hold a credential. Fill in ${WITHHELD} before you apply the file elsewhere.`,
    );
  }
}

export async function exportSetup(nova: NovaClient): Promise<{ setup: Setup; notes: string[] }> {
  const work = new Export(nova, await readCurrent(nova));
  return { setup: await work.build(), notes: work.notes };
}
