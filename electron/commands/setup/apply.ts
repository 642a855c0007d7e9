import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { NovaClient } from '../../../shared/client/client.ts';
import type { Api } from '../../../shared/contract/apis.ts';
import type { Secret } from '../../../shared/contract/secrets.ts';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Named } from '../id-lookup.ts';
import { whenRead } from '../when-read.ts';
import { mapSecrets, mapUrls, valueAt, WITHHELD, withheldUrl, type SourceEntry } from './credentials.ts';
import { readCurrent, type WorkspaceContents } from './current.ts';
import { entries, entryOf, type Setup } from './setup-file.ts';

interface Step {
  kind: string;
  name: string;
  outcome: 'created' | 'updated' | 'unchanged' | 'failed';
  problem: string | null;
}

export interface Applied {
  steps: Step[];
  /** Secrets that still need a value. Their sources stay disabled until the file is applied again. */
  secretsToSupply: string[];
  /** The tokens and signing secrets of the connections and webhooks that were created. */
  credentials: { name: string; kind: 'token' | 'signingSecret'; value: string }[];
}

type Outcome = Promise<Step['outcome']>;

interface Writer<Entry, Item> {
  create(entry: Entry): Promise<Item>;
  update(change: Partial<Entry> & { id: string }): Promise<Item>;
}

/** Marks a secret that has no real value yet. It lets the source, and the grants on it, be created. */
const PLACEHOLDER = 'application/x-nova-placeholder';

function lacksValue({ contentType, rotatedAt }: Secret): boolean {
  return contentType === PLACEHOLDER && rotatedAt === null;
}

function changedFields<Entry extends object>(entry: Entry, item: object): Partial<Entry> {
  const changed = Object.entries(entry).filter(
    ([field, value]) => !isDeepStrictEqual(value, (item as JsonObject)[field]),
  );
  return Object.fromEntries(changed) as Partial<Entry>;
}

/** Restores the withheld parts of a URL from the existing source, if the rest of the URL matches. */
function withFullUrls<Entry extends object>(entry: Entry, existing: object | undefined): Entry {
  return mapUrls(entry, (url, field) => {
    if (!url.includes(WITHHELD)) return url;
    const present = (existing as JsonObject | undefined)?.[field];
    if (typeof present === 'string' && withheldUrl(present) === url) return present;
    throw new NovaError(
      'invalid_request_error',
      `Replace ${WITHHELD} in its ${field}, then apply the file again.`,
    );
  });
}

/** Creates what is missing and changes what differs, by name. It deletes nothing. */
class SetupApplier {
  readonly applied: Applied = { steps: [], secretsToSupply: [], credentials: [] };
  readonly #nova: NovaClient;
  readonly #current: WorkspaceContents;

  constructor(nova: NovaClient, current: WorkspaceContents) {
    this.#nova = nova;
    this.#current = current;
  }

  async run(setup: Setup): Promise<void> {
    const nova = this.#nova;
    const { skills, prompts } = this.#current;
    await this.#each('webhook', setup.webhooks, (hook) => this.#webhook(hook));
    await this.#each('skill', setup.skills, (skill) => this.#put(skills, skill, nova.skills));
    await this.#each('prompt', setup.prompts, (prompt) => this.#put(prompts, prompt, nova.prompts));
    await this.#each('tool server', setup.toolServers, (server) => this.#toolServer(server));
    await this.#each('API', setup.apis, (api) => this.#api(api));
    await this.#each('connection', setup.connections, (connection) => this.#connection(connection));
    await this.#each('settings', [{ name: 'this computer' }], () => this.#settings(setup));
  }

  async #each<Entry extends { name: string }>(
    kind: string,
    list: Entry[],
    apply: (entry: Entry) => Outcome,
  ): Promise<void> {
    for (const entry of list) {
      const step: Step = { kind, name: entry.name, outcome: 'failed', problem: null };
      this.applied.steps.push(step);
      try {
        step.outcome = await apply(entry);
      } catch (error) {
        if (!(error instanceof NovaError)) throw error;
        step.problem = error.message;
      }
    }
  }

  async #put<Entry extends { name: string }, Item extends Named>(
    items: Map<string, Item>,
    entry: Entry,
    writer: Writer<Entry, Item>,
  ): Outcome {
    const existing = items.get(entry.name);
    if (!existing) {
      items.set(entry.name, await writer.create(entry));
      return 'created';
    }
    const change = changedFields(entry, { ...existing, name: entry.name });
    if (Object.keys(change).length === 0) return 'unchanged';
    items.set(entry.name, await writer.update({ ...change, id: existing.id }));
    return 'updated';
  }

  #webhook(hook: Setup['webhooks'][number]): Outcome {
    const { webhooks } = this.#current;
    return this.#put(webhooks, withFullUrls(hook, webhooks.get(hook.name)), {
      update: this.#nova.webhooks.update,
      create: async (entry) => {
        const created = await this.#nova.webhooks.create(entry);
        this.applied.credentials.push({
          name: entry.name,
          kind: 'signingSecret',
          value: created.signingSecret,
        });
        return created;
      },
    });
  }

  async #toolServer(server: Setup['toolServers'][number]): Outcome {
    const { toolServers } = this.#current;
    const { register: create, update } = this.#nova.toolServers;
    return this.#put(toolServers, await this.#resolved(server, toolServers.get(server.name)), {
      create,
      update,
    });
  }

  async #api(entry: Setup['apis'][number]): Outcome {
    const nova = this.#nova;
    const apis: Map<string, Api & { document?: string }> = this.#current.apis;
    const existing = apis.get(entry.name);
    const { sample, document, ...config } = await this.#resolved(entry, existing);
    if (sample) return this.#sample(config);
    if (existing && document && existing.documentUrl === null) {
      apis.set(entry.name, { ...existing, ...(await nova.apis.document({ id: existing.id })) });
    }
    return this.#put(
      apis,
      { ...config, ...(document && { document }) },
      {
        create: async (body) => whenRead(nova, await nova.apis.register(body)),
        update: async (change) => whenRead(nova, await nova.apis.update(change)),
      },
    );
  }

  /** Applies only the sample's policy, because its address and document differ on each computer. */
  async #sample({
    baseUrl,
    documentUrl,
    ...policy
  }: Omit<Setup['apis'][number], 'sample' | 'document'>): Outcome {
    const known = this.#current.apis.values().find(({ sample }) => sample);
    const sample = known ?? (await this.#nova.apis.addSample());
    this.#current.apis.set(policy.name, sample);
    const change = changedFields(policy, sample);
    const differs = Object.keys(change).length > 0;
    if (differs) await this.#nova.apis.update({ ...change, id: sample.id });
    if (!known) return 'created';
    return differs ? 'updated' : 'unchanged';
  }

  /** Replaces the names of secrets with their ids. */
  async #resolved<Entry extends SourceEntry>(
    entry: Entry,
    existing: SourceEntry | undefined,
  ): Promise<Entry> {
    const { secrets } = this.#current;
    const needed = new Set<string>();
    const source = mapSecrets(withFullUrls(entry, existing), (value, slot) => {
      if (typeof value === 'string') return value;
      // On the computer that made the export, the source still has the value that the export left out.
      const present = slot.field === 'auth' ? undefined : valueAt(existing, slot);
      if (typeof present === 'string' && !secrets.has(value.secretId)) return present;
      needed.add(value.secretId);
      return value;
    });
    let complete = true;
    for (const name of needed) {
      const secret =
        secrets.get(name) ??
        (await this.#nova.secrets.create({ name, value: randomUUID(), contentType: PLACEHOLDER }));
      secrets.set(name, secret);
      if (!lacksValue(secret)) continue;
      complete = false;
      if (!this.applied.secretsToSupply.includes(name)) this.applied.secretsToSupply.push(name);
    }
    const withIds = mapSecrets(source, (value) =>
      typeof value === 'string' ? value : { secretId: secrets.get(value.secretId)?.id ?? value.secretId },
    );
    // A PATCH merges metadata, so keys that the file lacks do not count as a change.
    const metadata = { ...existing?.metadata, ...source.metadata };
    return { ...withIds, metadata, enabled: source.enabled && complete };
  }

  #webhookId(name: string | null): string | null {
    const id = name === null ? null : this.#current.webhooks.get(name)?.id;
    if (id === undefined) throw new NovaError('webhook_not_found', `There is no webhook named "${name}".`);
    return id;
  }

  async #connection({ rules, ...connection }: Setup['connections'][number]): Outcome {
    const { connections } = this.#current;
    const entry = {
      ...connection,
      approvalHookId: this.#webhookId(connection.approvalHookId),
      resultHandlerId: this.#webhookId(connection.resultHandlerId),
    };
    const outcome = await this.#put(connections, entry, {
      update: this.#nova.connections.update,
      create: async (body) => {
        const created = await this.#nova.connections.create(body);
        this.applied.credentials.push({ name: body.name, kind: 'token', value: created.token });
        return created;
      },
    });
    const added = await this.#addRules(connections.get(entry.name)?.id ?? '', rules);
    return outcome === 'unchanged' && added > 0 ? 'updated' : outcome;
  }

  async #addRules(connectionId: string, rules: Setup['connections'][number]['rules']): Promise<number> {
    const present = this.#current.rules.filter((rule) => rule.connectionId === connectionId);
    const missing = rules
      .filter(({ expiresAt }) => expiresAt === null || Date.parse(expiresAt) > Date.now())
      .filter((rule) => !present.some((other) => isDeepStrictEqual(entryOf(entries.rule, other), rule)));
    for (const rule of missing) await this.#nova.rules.create({ ...rule, connectionId });
    return missing.length;
  }

  async #settings({ settings, storeResults }: Setup): Outcome {
    const nova = this.#nova;
    const change = changedFields(settings, await nova.settings.get());
    let changed = Object.keys(change).length > 0;
    if (changed) await nova.settings.update(change);
    const { toolServers, apis, connections } = this.#current;
    const id = [...toolServers.values(), ...apis.values(), ...connections.values()][0]?.workspaceId;
    if (
      id &&
      storeResults !== undefined &&
      (await nova.workspaces.get({ id })).storeResults !== storeResults
    ) {
      await nova.workspaces.update({ id, storeResults });
      changed = true;
    }
    return changed ? 'updated' : 'unchanged';
  }
}

export async function applySetup(nova: NovaClient, setup: Setup): Promise<Applied> {
  const application = new SetupApplier(nova, await readCurrent(nova));
  await application.run(setup);
  return application.applied;
}
