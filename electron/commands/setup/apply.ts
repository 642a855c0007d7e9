import { isDeepStrictEqual } from 'node:util';
import type { NovaClient } from '../../../shared/client/client.ts';
import type { Api } from '../../../shared/contract/apis.ts';
import { replacingMetadata } from '../../../shared/contract/sources.ts';
import type { ToolServer } from '../../../shared/contract/tool-servers.ts';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Named } from '../id-lookup.ts';
import { whenRead } from '../when-read.ts';
import { changesBetween, type FieldChange } from './changes.ts';
import { connectionEntry, readCurrent, sourceEntry, type WorkspaceContents } from './current.ts';
import { documentNotes } from './document-notes.ts';
import { assertFullUrls, withSecretIds } from './missing-secrets.ts';
import { completeSetup } from './overlay.ts';
import { entries, entryOf, type Setup, type SetupFile, type SourceEntry } from './setup-file.ts';
import { StandingRules } from './standing-rules.ts';

interface Step {
  kind: string;
  name: string;
  outcome: 'created' | 'updated' | 'unchanged' | 'failed';
  problem: string | null;
  /** What was changed, beyond creating the entry, even if the step then failed. */
  changes: FieldChange[];
  /** What the person should know besides. */
  notes: string[];
}

export interface Applied {
  steps: Step[];
  /** Secrets that still need a value. Their sources stay disabled until the file is applied again. */
  secretsToSupply: string[];
  /** The tokens and signing secrets of the connections and webhooks that were created. */
  credentials: { name: string; kind: 'token' | 'signingSecret'; value: string }[];
}

interface Writer<Entry, Item> {
  create(entry: Entry): Promise<Item>;
  update(change: Partial<Entry> & { id: string }): Promise<Item>;
  /** The item in the words of a set-up file, to say what changed. */
  asEntry(item: Item): JsonObject;
}

/** In the metadata of a source that `apply` turned off for want of a secret, so that it turns on no other. */
const WAITING = 'nova.waitsForSecrets';

function changedFields<Entry extends object>(entry: Entry, item: object): Partial<Entry> {
  const changed = Object.entries(entry).filter(
    ([field, value]) => !isDeepStrictEqual(value, (item as JsonObject)[field]),
  );
  return Object.fromEntries(changed) as Partial<Entry>;
}

function asPatch<Patch extends { metadata?: SourceEntry['metadata'] | undefined }>(
  change: Patch,
  existing?: SourceEntry,
): Patch {
  if (!change.metadata) return change;
  return { ...change, metadata: replacingMetadata(existing?.metadata ?? {}, change.metadata) };
}

async function attempt(step: Step, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
    if (step.outcome === 'unchanged' && step.changes.length > 0) step.outcome = 'updated';
  } catch (error) {
    if (!(error instanceof NovaError)) throw error;
    step.outcome = 'failed';
    step.problem = error.message;
  }
}

/** Creates what is missing and changes what differs, by name. It deletes no entry. */
class SetupApplier {
  readonly applied: Applied = { steps: [], secretsToSupply: [], credentials: [] };
  readonly #nova: NovaClient;
  readonly #current: WorkspaceContents;
  readonly #file: SetupFile;
  readonly #rules: StandingRules;
  readonly #lastly: [Step, () => Promise<void>][] = [];

  constructor(nova: NovaClient, current: WorkspaceContents, file: SetupFile) {
    this.#nova = nova;
    this.#current = current;
    this.#file = file;
    this.#rules = new StandingRules(nova, current.rules);
  }

  async run(): Promise<void> {
    const nova = this.#nova;
    const setup = completeSetup(this.#file, this.#current);
    const { skills, prompts } = this.#current;
    await this.#each('webhook', setup.webhooks, (hook, step) => this.#webhook(hook, step));
    await this.#each('skill', setup.skills, (skill, step) =>
      this.#put(step, skills, skill, { ...nova.skills, asEntry: (it) => entryOf(entries.skill, it) }),
    );
    await this.#each('prompt', setup.prompts, (prompt, step) =>
      this.#put(step, prompts, prompt, { ...nova.prompts, asEntry: (it) => entryOf(entries.prompt, it) }),
    );
    await this.#each('tool server', setup.toolServers, (server, step) => this.#toolServer(server, step));
    await this.#each('API', setup.apis, (api, step) => this.#api(api, step));
    await this.#each('connection', setup.connections, (entry, step) => this.#connection(entry, step));
    const forAll = setup.rules.length > 0 ? [{ id: null, name: 'every assistant' }] : [];
    await this.#each('rules', forAll, (all, step) => this.#rules.add(all, setup.rules, step.changes));
    for (const [step, work] of this.#lastly) await attempt(step, work);
    await this.#each('settings', [{ name: 'this computer' }], (_entry, step) => this.#settings(setup, step));
  }

  async #each<Entry extends { name: string }>(
    kind: string,
    list: Entry[],
    apply: (entry: Entry, step: Step) => Promise<unknown>,
  ): Promise<void> {
    for (const entry of list) {
      const step: Step = {
        kind,
        name: entry.name,
        outcome: 'unchanged',
        problem: null,
        changes: [],
        notes: [],
      };
      this.applied.steps.push(step);
      await attempt(step, () => apply(entry, step));
    }
  }

  /** Sends only the fields that differ from what was read at the start, so that it undoes no change made since. */
  async #put<Entry extends { name: string }, Item extends Named>(
    step: Step,
    items: Map<string, Item>,
    entry: Entry,
    writer: Writer<Entry, Item>,
  ): Promise<Item> {
    let item = items.get(entry.name);
    if (!item) {
      item = await writer.create(entry);
      step.outcome = 'created';
    } else {
      const before = item;
      const change = changedFields(entry, { ...before, name: entry.name });
      if (Object.keys(change).length > 0) item = await writer.update({ ...change, id: before.id });
      step.changes.push(...changesBetween(writer.asEntry(before), writer.asEntry(item)));
    }
    items.set(entry.name, item);
    return item;
  }

  async #webhook(hook: Setup['webhooks'][number], step: Step): Promise<void> {
    const { webhooks } = this.#current;
    if (!webhooks.has(hook.name)) assertFullUrls(hook);
    await this.#put(step, webhooks, hook, {
      asEntry: (item) => entryOf(entries.webhook, item),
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

  async #toolServer(server: Setup['toolServers'][number], step: Step): Promise<void> {
    const { toolServers } = this.#current;
    const { register: create, update } = this.#nova.toolServers;
    await this.#putSource(step, toolServers, await this.#resolved(server, toolServers.get(server.name)), {
      create,
      update,
    });
    if (step.changes.length > 0) await this.#rules.noteLosses(step.changes);
  }

  async #api(entry: Setup['apis'][number], step: Step): Promise<void> {
    const nova = this.#nova;
    const { apis } = this.#current;
    if (entry.sample) await this.#adoptSample(entry.name, step);
    const existing = apis.get(entry.name);
    const { sample, document, fetchedDocument, ...config } = await this.#resolved(entry, existing);
    const { documentUrl } = config;
    if (!existing && documentUrl && fetchedDocument) {
      // The URL may give other names by now. Fetched last, it takes the policy, grants and rules along to those.
      const first = await nova.apis.register({ ...config, documentUrl: null, document: fetchedDocument });
      step.outcome = 'created';
      this.#lastly.push([
        step,
        async () => this.#read(await nova.apis.update({ id: first.id, documentUrl }), step),
      ]);
      await whenRead(nova, first);
      return;
    }
    // The sample's address and document differ on each computer, so only its policy is applied.
    const wanted =
      sample && existing
        ? { ...config, baseUrl: existing.baseUrl, documentUrl: null }
        : { ...config, ...(document && { document }) };
    // Nova ignores a document that it has already.
    const saved = await this.#putSource(step, apis, wanted, {
      create: nova.apis.register,
      update: nova.apis.update,
    });
    if (saved.jobId === existing?.jobId) return this.#rules.noteLosses(step.changes);
    if (existing && document) step.changes.push({ field: 'document' });
    await this.#read(saved, step);
  }

  /** Waits for the API's document, whose reading moves the names in its policy along with their routes. */
  async #read(saved: Api, step: Step): Promise<void> {
    try {
      const read = await whenRead(this.#nova, saved);
      step.changes.push(
        ...changesBetween(sourceEntry(this.#current, saved), sourceEntry(this.#current, read)),
      );
      step.notes.push(...(await documentNotes(this.#nova, read)));
    } finally {
      await this.#rules.noteLosses(step.changes);
    }
  }

  async #putSource<Entry extends Pick<SourceEntry, 'name' | 'metadata'>, Source extends ToolServer | Api>(
    step: Step,
    sources: Map<string, Source>,
    entry: Entry,
    writer: NoInfer<Omit<Writer<Entry, Source>, 'asEntry'>>,
  ): Promise<Source> {
    const existing = sources.get(entry.name);
    const source = await this.#put(step, sources, entry, {
      ...writer,
      asEntry: (item) => sourceEntry(this.#current, item),
      update: (change) => writer.update(asPatch(change, existing)),
    });
    if (!existing || source.configVersion === existing.configVersion) return source;
    // A URL reads the same before and after if only its credential is new.
    const urls = Object.keys(changedFields(entry, existing)).filter((field) => /url$/i.test(field));
    for (const field of urls)
      if (!step.changes.some((change) => change.field === field)) step.changes.push({ field });
    return source;
  }

  /** Finds or adds the sample, and gives it the entry's name. */
  async #adoptSample(name: string, step: Step): Promise<void> {
    const { apis } = this.#current;
    const known = apis.values().find(({ sample }) => sample);
    const sample = known ?? (await this.#nova.apis.addSample());
    if (!known) step.outcome = 'created';
    else if (known.name !== name) step.changes.push({ field: 'name', before: known.name, after: name });
    apis.set(name, sample.name === name ? sample : await this.#nova.apis.update({ id: sample.id, name }));
  }

  /** The source with the ids of its secrets, and turned off while any of them has no value. */
  async #resolved<Entry extends SourceEntry>(
    entry: Entry,
    existing: SourceEntry | undefined,
  ): Promise<Entry> {
    const { source, blanks } = await withSecretIds(this.#nova, this.#current.secrets, entry, existing);
    this.applied.secretsToSupply = [...new Set([...this.applied.secretsToSupply, ...blanks])];
    const { toolServers, apis } = this.#file.content;
    const saysEnabled = [...toolServers, ...apis].some((it) => it.name === entry.name && 'enabled' in it);
    const { [WAITING]: waited, ...metadata } = source.metadata;
    const wanted = source.enabled || (waited !== undefined && !saysEnabled);
    const waits = wanted && blanks.length > 0;
    return {
      ...source,
      enabled: wanted && !waits,
      metadata: waits && !saysEnabled ? { ...metadata, [WAITING]: 'yes' } : metadata,
    };
  }

  #webhookId(name: string | null): string | null {
    const id = name === null ? null : this.#current.webhooks.get(name)?.id;
    if (id === undefined) throw new NovaError('webhook_not_found', `There is no webhook named "${name}".`);
    return id;
  }

  async #connection({ rules, ...connection }: Setup['connections'][number], step: Step): Promise<void> {
    const entry = {
      ...connection,
      approvalHookId: this.#webhookId(connection.approvalHookId),
      resultHandlerId: this.#webhookId(connection.resultHandlerId),
    };
    const { id } = await this.#put(step, this.#current.connections, entry, {
      asEntry: (item) => connectionEntry(this.#current, item),
      update: this.#nova.connections.update,
      create: async (body) => {
        const created = await this.#nova.connections.create(body);
        this.applied.credentials.push({ name: body.name, kind: 'token', value: created.token });
        return created;
      },
    });
    await this.#rules.add({ id, name: entry.name }, rules, step.changes);
  }

  async #settings({ settings, storeResults }: Setup, step: Step): Promise<void> {
    const nova = this.#nova;
    const before = await nova.settings.get();
    const change = changedFields(settings, before);
    if (Object.keys(change).length > 0)
      step.changes.push(...changesBetween(before, await nova.settings.update(change)));
    if (storeResults === undefined) return;
    const id = this.#current.workspaceId ?? (await readCurrent(nova)).workspaceId;
    if (id === undefined) {
      const advice = 'Add a source or a connection, then apply the file again.';
      throw new NovaError(
        'invalid_request_error',
        `storeResults cannot be set in an empty workspace. ${advice}`,
      );
    }
    if ((await nova.workspaces.get({ id })).storeResults === storeResults) return;
    await nova.workspaces.update({ id, storeResults });
    step.changes.push({ field: 'storeResults', before: !storeResults, after: storeResults });
  }
}

export async function applySetup(nova: NovaClient, file: SetupFile): Promise<Applied> {
  const application = new SetupApplier(nova, await readCurrent(nova), file);
  await application.run();
  return application.applied;
}
