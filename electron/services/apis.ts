import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Api, ApiConfig, DocumentChanges, DocumentOutline } from '../../shared/contract/apis.ts';
import type { Reach } from '../../shared/contract/source-copies.ts';
import { invalidField, NovaError } from '../../shared/errors.ts';
import { MASK } from '../../shared/json.ts';
import { limits, MiB, SECOND } from '../../shared/limits.ts';
import { WITHHELD } from '../../shared/servers/withheld-urls.ts';
import { apiWithCurrentNames } from '../gateway/catalogue/carry-over/former-names.ts';
import { namedPolicyOf, strictestOf } from '../gateway/catalogue/carry-over/named-policy.ts';
import { ApiDocuments, type ApiDocumentsNeeds } from '../gateway/upstreams/api-documents.ts';
import { isoTime } from '../platform/clock.ts';
import { isOfKind } from '../sources/kinds/kinds.ts';
import { withUrlsWithheld } from '../sources/kinds/source-urls.ts';
import { fetchDocument } from '../sources/openapi/fetch-document.ts';
import { outlineDocumentTask } from '../sources/openapi/tasks.ts';
import type { ApiRecord } from '../sources/types.ts';
import { dropLostRules, rulesLostTo } from './api-hosts.ts';
import { Samples } from './sample.ts';
import { given, type Actor, type Service } from './service.ts';
import { copySource, missingFrom, reachIn } from './source-copies.ts';
import { SourceManagement, type SourceManagementNeeds } from './source-management.ts';
import { sourceState } from './source-views.ts';

type Needs = SourceManagementNeeds & ApiDocumentsNeeds;

type Input<Action extends keyof Service<'apis'>> = Parameters<Service<'apis'>[Action]>[0];

/** After a change to one of these, what was known of the API's health no longer holds. */
const ACCESS_FIELDS = ['baseUrl', 'auth', 'headers', 'allowPrivateNetwork'] as const;
const WANTED_HOSTS_SHOWN = 20;
const PROBE_TIMEOUT_MS = 15 * SECOND;

async function suppliedDocument({
  document,
  documentUrl,
}: Pick<Input<'update'>, 'document' | 'documentUrl'>): Promise<Buffer | undefined> {
  if (!document) return undefined;
  if (documentUrl) throw invalidField('document', 'cannot be given together with documentUrl');
  // Yields between parsing the request and encoding the document, so that a large one does not hold up calls.
  await setImmediate();
  const bytes = Buffer.from(document);
  if (bytes.length <= limits.documentBytes) return bytes;
  const message = `document: is larger than ${limits.documentBytes / MiB} MiB. Remove the operations that you do not need.`;
  throw new NovaError('payload_too_large', message, { field: 'document' });
}

function differ(before: ApiConfig, after: ApiConfig, fields: readonly (keyof ApiConfig)[]): boolean {
  return fields.some((field) => !isDeepStrictEqual(before[field], after[field]));
}

function presentChanges({
  readAt,
  listing,
  ...changes
}: NonNullable<ApiRecord['documentChanges']>): DocumentChanges {
  return { readAt: isoTime(readAt), ...changes };
}

/** A secret may have stood in a JSON document as a number, and a word in its place needs quotes. */
function withNumbersQuoted(document: string): string {
  if (!/^\s*\{/.test(document) || !document.includes(WITHHELD)) return document;
  return document.replaceAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[\w.+-]+/g, (token) =>
    token.startsWith('"') || !token.includes(WITHHELD) ? token : `"${token}"`,
  );
}

function noDocument(): NovaError {
  return invalidField('document', 'is required, unless documentUrl is given');
}

/** The `/v1/apis` routes, and their background work: reading documents and running the sample's server. */
export class Apis {
  readonly #needs: Needs;
  readonly #documents: ApiDocuments;
  readonly #samples: Samples;
  readonly #sources: SourceManagement<ApiRecord, Api, 'api'>;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#documents = new ApiDocuments(needs);
    this.#sources = new SourceManagement<ApiRecord, Api, 'api'>(needs, {
      kind: 'api',
      object: 'api',
      present: (api) => this.#present(api),
      refresh: (api) => this.#test(api),
      assertListed: (api) => this.#assertListed(api),
      release: async (id) => {
        await Promise.all([this.#documents.forget(id), this.#samples.remove(id)]);
      },
    });
    this.#samples = new Samples(needs, {
      newIdentity: (actor) => this.#sources.newIdentity(actor),
      register: (api, document) => this.#create(api, document),
    });
  }

  service(): Service<'apis'> {
    return {
      ...this.#sources.handlers(),
      register: (input, actor) => this.#register(input, actor),
      update: (input, actor) => this.#update(input, actor),
      copy: (input, actor) => this.#copy(input, actor),
      inspect: (input, actor) => this.#inspect(input, actor),
      document: async ({ id }, actor) => {
        const api = this.#sources.find(id, actor);
        const content = await this.#documents.content(id);
        if (!content) throw this.#notProcessed(api);
        return { document: this.#withheld(api, content) };
      },
      fetchDocument: async ({ id }, actor) => {
        await this.#documents.refresh(this.#sources.find(id, actor));
        return this.#present(this.#sources.find(id, actor));
      },
      addSample: async (_input, actor) => {
        const api = await this.#samples.add(actor);
        await this.#documents.refresh(api);
        this.#noteSamplesWorking();
        return this.#present(this.#sources.find(api.id, actor));
      },
    };
  }

  /** At start-up, starts the sample servers and reads the documents that the last run did not finish. */
  async resume(): Promise<void> {
    await this.#samples.resume();
    this.#noteSamplesWorking();
    this.#documents.resume();
  }

  async close(): Promise<void> {
    await Promise.all([this.#documents.close(), this.#samples.close()]);
  }

  #present(api: ApiRecord): Api {
    const {
      kind,
      readerVersion,
      awaitedPolicy,
      documentChanges: changes,
      ...settings
    } = withUrlsWithheld(api);
    const { store, catalogue } = this.#needs;
    const wantedHosts = catalogue.entry(api).wantedHosts.slice(0, WANTED_HOSTS_SHOWN);
    const config = {
      ...settings,
      missing: missingFrom(store, api),
      wantedHosts: wantedHosts.map(({ host, operationCount }) => ({
        host,
        operationCount,
        ruleCount: rulesLostTo(store, api, [...api.allowedHosts, host]).length,
      })),
      documentChanges: changes ? presentChanges(changes) : null,
    };
    const { processing, progress, problem } = this.#documents.stateOf(api.id);
    const state = sourceState(this.#needs, api);
    if (processing) return { object: 'api', ...config, ...awaitedPolicy?.given, ...state, progress };
    if (problem && problem !== state.problem)
      state.faults.unshift(`The latest document could not be read. ${problem}`);
    return { object: 'api', ...config, ...state, progress };
  }

  /** The document without the stored secrets in it. `MASK` would not do, since YAML reads its brackets as a list. */
  #withheld({ workspaceId }: ApiRecord, document: Buffer): string {
    const mask = (part: string): string =>
      this.#needs.vault.mask(workspaceId, part, 'name').replaceAll(MASK, WITHHELD);
    return withNumbersQuoted(document.toString().split(MASK).map(mask).join(MASK));
  }

  #assertListed(api: ApiRecord): void {
    const { offerings } = this.#needs.catalogue.entry(api);
    if (!offerings || this.#documents.stateOf(api.id).processing) throw this.#notProcessed(api);
  }

  #notProcessed({ id, name, jobId }: ApiRecord): NovaError {
    const { processing, problem = 'Give it a document.' } = this.#documents.stateOf(id);
    const state = processing
      ? 'is still being read. Try again in a moment.'
      : `could not be read. ${problem}`;
    return new NovaError('document_not_processed', `The document of ${name} ${state}`, { job_id: jobId });
  }

  async #register({ document: text, ...config }: Input<'register'>, actor: Actor): Promise<Api> {
    const document = await suppliedDocument({ document: text, documentUrl: config.documentUrl });
    if (!document && !config.documentUrl) throw noDocument();
    const api: ApiRecord = {
      kind: 'api',
      ...this.#sources.newIdentity(actor),
      ...config,
      sample: false,
      jobId: null,
    };
    await this.#create(api, document);
    return this.#present(this.#sources.find(api.id, actor));
  }

  async #create(api: ApiRecord, document: Buffer | undefined): Promise<void> {
    await this.#sources.create(api);
    try {
      await this.#documents.supply(api, document);
    } catch (error) {
      // Removes the new API, so that its name is free for another try.
      this.#needs.store.sources.delete(api.id);
      throw error;
    }
  }

  async #update({ id, document: text, ...fields }: Input<'update'>, actor: Actor): Promise<Api> {
    const api = this.#sources.find(id, actor);
    const document = await suppliedDocument({ document: text, documentUrl: fields.documentUrl });
    const stored = document || fields.documentUrl === null ? await this.#documents.content(id) : undefined;
    if (fields.documentUrl === null && !document && !stored) throw noDocument();
    // A document that was read back, as in a set-up file, must not replace the one that has the secrets in it.
    const isNew =
      document !== undefined &&
      !(stored && (stored.equals(document) || this.#withheld(api, stored) === text));
    const isGiven = Boolean(document ?? fields.documentUrl);
    const leavesSample = api.sample && (fields.baseUrl ?? api.baseUrl) !== api.baseUrl;
    const patch = {
      ...fields,
      ...(document && { documentUrl: null }),
      ...(leavesSample && { sample: false }),
    };
    const { before, after } = await this.#sources.update(id, actor, patch, {
      structural: isNew,
      settle: (old, changed) => {
        if (differ(old, changed, ['allowedHosts']))
          dropLostRules(this.#needs.store, old, changed.allowedHosts);
        return this.#settlePolicy(old, changed, fields, isNew || this.#needsReading(old, changed, isGiven));
      },
    });
    if (leavesSample) await this.#samples.remove(id);
    if (differ(before, after, ACCESS_FIELDS)) await this.#needs.upstreams.forget(after);
    if (isNew || this.#needsReading(before, after, isGiven)) {
      const content =
        after.documentUrl === null ? (isNew ? document : await this.#documents.content(id)) : undefined;
      await this.#documents.supply(after, content);
    }
    if (!before.enabled) void this.#documents.catchUp(id);
    return this.#present(this.#sources.find(id, actor));
  }

  /** Names that come with a new document may mean its operations, so until it is read the stricter policy holds. */
  #settlePolicy(
    old: ApiRecord,
    changed: ApiRecord,
    fields: Partial<Input<'update'>>,
    startsReading: boolean,
  ): ApiRecord {
    const { store, catalogue } = this.#needs;
    const { awaitedPolicy: awaited, ...api } = changed;
    const named = Object.entries(given(fields)).filter(([field]) => field in namedPolicyOf(api));
    if (named.length === 0 || !catalogue.entry(old).offerings) return changed;
    if (!startsReading && !this.#documents.awaitsNames(api.id)) return apiWithCurrentNames(store, api);
    const before = awaited?.before ?? namedPolicyOf(old);
    const wanted = { ...namedPolicyOf(awaited?.given ?? api), ...Object.fromEntries(named) };
    return { ...api, ...strictestOf(before, wanted), awaitedPolicy: { before, given: wanted } };
  }

  /** `isGiven` says that the PATCH has a document or its URL. An unchanged one is read again only after a failure. */
  #needsReading(before: ApiRecord, after: ApiRecord, isGiven: boolean): boolean {
    const { problem, processing } = this.#documents.stateOf(after.id);
    const failed = problem !== undefined;
    if (isGiven && (failed || before.documentUrl !== after.documentUrl)) return true;
    // A failed or unfinished reading used the old settings, so it is repeated with the new ones.
    return (failed || processing) && differ(before, after, [...ACCESS_FIELDS, 'documentUrl']);
  }

  /** The pins go along, so that the copy's policy means the same routes and an unreviewed change stays so. */
  async #copy(request: Input<'copy'>, actor: Actor): Promise<Api & { reachedBy: Reach[] }> {
    const { store } = this.#needs;
    const { original, copy } = this.#sources.draftCopy(request, actor);
    if (original.sample) throw invalidField('id', 'is the sample, which each workspace adds for itself');
    this.#assertListed(original);
    const { awaitedPolicy, documentChanges, ...settings } = copy;
    try {
      await this.#documents.copy(original.id, copy.id);
      const api = await copySource(this.#needs, { ...settings, jobId: null }, request, () => {
        if (store.sources.get(original.id) !== original)
          throw new NovaError('invalid_request_error', `${original.name} was changed meanwhile. Try again.`);
        store.operations.copyListing(original.id, copy.id);
      });
      return { ...this.#present(api), reachedBy: reachIn(store, api.workspaceId) };
    } catch (error) {
      await this.#documents.forget(copy.id);
      throw error;
    }
  }

  async #inspect(input: Input<'inspect'>, { signal }: Actor): Promise<DocumentOutline> {
    const { background, outbound } = this.#needs;
    const { documentUrl, allowPrivateNetwork } = input;
    let document = await suppliedDocument(input);
    if (!document) {
      if (!documentUrl) throw noDocument();
      await outbound.checkUrl(documentUrl, { allowPrivateNetwork }, 'documentUrl');
      document = (await fetchDocument(this.#needs, { documentUrl, allowPrivateNetwork, signal })).content;
    }
    return background.run(outlineDocumentTask, { content: document, documentUrl }, { signal });
  }

  async #test(api: ApiRecord): Promise<void> {
    const { outbound, health, explain } = this.#needs;
    await this.#documents.refresh(api).catch((error: NovaError) => {
      throw error.code === 'invalid_request_error'
        ? new NovaError('service_unavailable', error.message)
        : error;
    });
    const { baseUrl: url, allowPrivateNetwork } = api;
    const report = health.observe(api);
    try {
      // Any answer shows that the API is there. No operation is called, and no credential sent.
      await outbound.send({
        url,
        method: 'HEAD',
        follow: [],
        allowPrivateNetwork,
        timeoutMs: api.requestTimeoutMs ?? PROBE_TIMEOUT_MS,
      });
    } catch (error) {
      report(explain(error));
      throw error;
    }
    // Only a call shows whether the credentials are accepted, so what the last one showed stands.
    const known = health.current(api)?.health;
    if (known !== 'working' && known !== 'refused') report({ health: 'reachable', problem: null });
  }

  /** Nova runs the sample's server itself, so it knows that it works. */
  #noteSamplesWorking(): void {
    const { store, health } = this.#needs;
    for (const source of store.sources.all())
      if (isOfKind(source, 'api') && source.sample) health.observe(source)('working');
  }
}
