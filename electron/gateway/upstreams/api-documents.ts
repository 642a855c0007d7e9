import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Api } from '../../../shared/contract/apis.ts';
import { NovaError, type Explain } from '../../../shared/errors.ts';
import { retryWhileHeld } from '../../../shared/held-files.ts';
import type { Background } from '../../platform/background.ts';
import type { Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { isOfKind } from '../../sources/kinds/kinds.ts';
import { accessTo } from '../../sources/openapi/access.ts';
import { fetchDocument, withItsFiles, type DocumentRequest } from '../../sources/openapi/fetch-document.ts';
import { READER_VERSION } from '../../sources/openapi/plan.ts';
import { readDocumentTask, unpackListing, type DocumentContent } from '../../sources/openapi/tasks.ts';
import type { Outbound } from '../../sources/outbound.ts';
import type { ApiRecord } from '../../sources/types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Finder } from '../catalogue/finder.ts';
import type { Jobs } from '../jobs/jobs.ts';
import { storeListing } from './api-listing.ts';
import type { SourceHealth } from './source-health.ts';

export interface ApiDocumentsNeeds {
  dataDir: string;
  store: Store;
  clock: Clock;
  events: Events;
  vault: Vault;
  outbound: Outbound;
  background: Background;
  catalogue: Catalogue;
  finder: Finder;
  jobs: Jobs;
  health: SourceHealth;
  explain: Explain;
}

interface Reading {
  /** True if the person supplied the document or its URL. Its operations then need no review. */
  supplied: boolean;
  isRetry?: boolean;
  isReread?: boolean;
  hasNewFiles?: boolean;
  /** The settings have been moved to this document's names. */
  hasNames?: boolean;
  progress: Api['progress'];
  stop: AbortController;
  done: Promise<void>;
}

/**
 * Keeps each API's document in a file and reads it in the background. A supplied document stays in its `pending` file
 * until it has been read, so reading resumes after a restart. An empty `pending` file means that the document has to
 * be fetched.
 */
export class ApiDocuments {
  readonly #needs: ApiDocumentsNeeds;
  readonly #folder: string;
  readonly #readings = new Map<string, Reading>();
  readonly #problems = new Map<string, string>();
  #isClosed = false;

  constructor(needs: ApiDocumentsNeeds) {
    this.#needs = needs;
    this.#folder = join(needs.dataDir, 'apis');
  }

  /** `problem` is why the latest supplied document could not be read. */
  stateOf(id: string): { processing: boolean; progress: Api['progress']; problem: string | undefined } {
    const reading = this.#readings.get(id);
    return {
      processing: reading?.supplied ?? false,
      progress: reading?.progress ?? null,
      problem: this.#problems.get(id),
    };
  }

  /** Whether the operations are about to get the names of a document that the person has supplied. */
  awaitsNames(id: string): boolean {
    const reading = this.#readings.get(id);
    return reading !== undefined && reading.supplied && !reading.hasNames;
  }

  /** The document that is waiting to be read or, if there is none, the one that was read last. */
  async content(id: string): Promise<Buffer | undefined> {
    for (const stage of ['pending', 'document'] as const) {
      const bytes = await readFile(this.#fileOf(id, stage)).catch(() => undefined);
      if (bytes?.length) return bytes;
    }
    return undefined;
  }

  /** Resolves once the document is on disk. Without one, the API's `documentUrl` is fetched. */
  async supply(api: ApiRecord, document: Buffer = Buffer.alloc(0)): Promise<void> {
    const saved = Promise.withResolvers<void>();
    const done = this.#startJob(api, async (reading) => {
      await this.#save(api.id, 'pending', document);
      saved.resolve();
      await this.#readPending(api.id, reading);
    });
    await Promise.race([saved.promise, done]);
  }

  /** Finishes or retries reading a supplied document. Otherwise fetches `documentUrl` again, and changes need review. */
  async refresh(api: ApiRecord): Promise<void> {
    const running = this.#readings.get(api.id);
    if (running?.isReread) return running.done.catch(() => undefined).then(() => this.refresh(api));
    if (running) return running.done;
    if (this.#isPending(api.id)) {
      return this.#startJob(api, (reading) => {
        reading.isRetry = true;
        return this.#readPending(api.id, reading);
      });
    }
    if (api.documentUrl === null) return;
    return this.#start(api.id, {}, async (reading) => {
      // Otherwise what only Nova reads differently would count as the API's changes.
      if (this.#isOutdated(api.id)) await this.#reread(api.id, { ...reading, isReread: true });
      await this.#fetchAndRead(api.id, reading);
    });
  }

  /** Gives another API the document that was read last. */
  async copy(fromId: string, toId: string): Promise<void> {
    await this.#save(toId, 'document', await readFile(this.#fileOf(fromId, 'document')));
  }

  resume(): void {
    for (const source of this.#needs.store.sources.all()) {
      if (isOfKind(source, 'api')) void this.#resumeOne(source);
    }
  }

  async forget(id: string): Promise<void> {
    await this.#stop(id, 'The API was deleted.');
    this.#problems.delete(id);
    await Promise.all([
      rm(this.#fileOf(id, 'pending'), { force: true }),
      rm(this.#fileOf(id, 'document'), { force: true }),
    ]);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#readings.keys()].map((id) => this.#stop(id, 'Nova is stopping.')));
  }

  /** A failure shows in the API's status, or leaves it as it was until the next start. */
  async #resumeOne(api: ApiRecord): Promise<void> {
    const { id } = api;
    if (this.#isPending(id)) await this.refresh(api).catch(() => undefined);
    await this.catchUp(id);
  }

  /** Reads again what an older Nova stored. That may fetch files, so an API that is off waits until it is on. */
  async catchUp(id: string): Promise<void> {
    if (this.#isClosed || this.#readings.has(id)) return;
    if (!this.#needs.store.sources.get(id)?.enabled || !this.#isOutdated(id)) return;
    await this.#start(id, { isReread: true }, (reading) => this.#reread(id, reading)).catch(() => undefined);
  }

  #startJob({ id, workspaceId }: ApiRecord, work: (reading: Reading) => Promise<void>): Promise<void> {
    const { store, jobs } = this.#needs;
    const done = this.#start(id, { supplied: true }, work);
    const job = jobs.start(workspaceId, done);
    store.database.tryWrite(() => store.sources.put({ ...this.#api(id), jobId: job.id }));
    return done;
  }

  /** Only one reading runs for each API, so this stops any earlier one. */
  #start(
    id: string,
    { supplied = false, isReread = false },
    work: (reading: Reading) => Promise<void>,
  ): Promise<void> {
    const replaced = this.#stop(id, 'A newer document replaced this one.');
    const done = replaced.then(() => this.#run(id, reading, work));
    const reading: Reading = { supplied, isReread, progress: null, stop: new AbortController(), done };
    this.#readings.set(id, reading);
    this.#needs.health.noteReading(id, supplied);
    return done;
  }

  async #run(id: string, reading: Reading, work: (reading: Reading) => Promise<void>): Promise<void> {
    const { signal } = reading.stop;
    try {
      await work(reading);
      if (!reading.isReread) this.#problems.delete(id);
    } catch (failure) {
      const error = this.#needs.explain(signal.aborted ? signal.reason : failure);
      if (reading.supplied && !signal.aborted) this.#noteProblem(id, error);
      throw error;
    } finally {
      if (this.#readings.get(id) === reading) this.#readings.delete(id);
      this.#needs.health.noteReading(id, this.stateOf(id).processing);
    }
  }

  /** Marks the API as failing only if it has no earlier document to keep working with. */
  #noteProblem(id: string, error: NovaError): void {
    const { store, vault, health } = this.#needs;
    const source = store.sources.get(id);
    if (!source) return;
    this.#problems.set(id, vault.mask(source.workspaceId, error.message));
    if (store.operations.offerings(id) === undefined) health.observe(source)(error);
  }

  async #stop(id: string, reason: string): Promise<void> {
    const reading = this.#readings.get(id);
    reading?.stop.abort(new NovaError('call_cancelled', reason));
    await reading?.done.catch(() => undefined);
  }

  async #readPending(id: string, reading: Reading): Promise<void> {
    const pending = this.#fileOf(id, 'pending');
    if ((await stat(pending)).size === 0) {
      await this.#fetchAndRead(id, reading);
      await rm(pending);
    } else {
      await this.#read(id, { file: pending }, reading);
      await retryWhileHeld(() => rename(pending, this.#fileOf(id, 'document')));
      this.#noteReader(id);
    }
  }

  async #fetchAndRead(id: string, reading: Reading): Promise<void> {
    const request = this.#requestFor(id, reading);
    if (!request) throw new NovaError('document_not_processed', 'Give it a document or a documentUrl.');
    const { content, passingFailure } = await fetchDocument(this.#needs, request);
    // Operations that work are not given up because a file is out of reach for now.
    if (passingFailure && !reading.supplied) throw passingFailure;
    await this.#read(id, content, reading);
    await this.#save(id, 'document', content);
    this.#noteReader(id);
  }

  /** Reads what an older Nova stored. That one fetched none of the files that a document refers to. */
  async #reread(id: string, reading: Reading): Promise<void> {
    const stored = await readFile(this.#fileOf(id, 'document'));
    const request = this.#requestFor(id, reading);
    const { content, passingFailure } = request
      ? await withItsFiles(this.#needs, request, stored)
      : { content: stored };
    reading.hasNewFiles = content !== stored;
    await this.#read(id, content, reading);
    if (passingFailure) throw passingFailure;
    if (reading.hasNewFiles) await this.#save(id, 'document', content);
    this.#noteReader(id);
  }

  #requestFor(id: string, { stop: { signal } }: Reading): DocumentRequest | undefined {
    const api = this.#api(id);
    const { documentUrl, allowPrivateNetwork } = api;
    if (documentUrl === null) return undefined;
    return { documentUrl, allowPrivateNetwork, access: accessTo(api, this.#needs.vault), signal };
  }

  #isOutdated(id: string): boolean {
    const source = this.#needs.store.sources.get(id);
    const isOld = isOfKind(source, 'api') && (source.readerVersion ?? 0) < READER_VERSION;
    return isOld && existsSync(this.#fileOf(id, 'document'));
  }

  #noteReader(id: string): void {
    const { store } = this.#needs;
    if (this.#isOutdated(id)) store.sources.put({ ...this.#api(id), readerVersion: READER_VERSION });
  }

  async #read(id: string, content: DocumentContent, reading: Reading): Promise<void> {
    const { background, finder, events } = this.#needs;
    const { signal } = reading.stop;
    const onProgress = (done: number, total: number): void => {
      reading.progress = { done, total };
      events.emit('changed', 'apis');
    };

    const listing = await unpackListing(
      await background.run(readDocumentTask, content, { signal, onProgress }),
    );
    signal.throwIfAborted();
    const onRenamed = (): void => {
      reading.hasNames = true;
    };
    await storeListing(this.#needs, () => this.#api(id), listing, {
      isRetry: false,
      ...reading,
      signal,
      onRenamed,
    });
    signal.throwIfAborted();
    await finder.prepare(id);
  }

  async #save(id: string, stage: 'pending' | 'document', document: Buffer): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await retryWhileHeld(() => writeFileAtomic(this.#fileOf(id, stage), document, { mode: 0o600 }));
  }

  #api(id: string): ApiRecord {
    const source = this.#needs.store.sources.get(id);
    if (!isOfKind(source, 'api')) throw new NovaError('api_not_found', 'The API was deleted.');
    return source;
  }

  #isPending(id: string): boolean {
    return existsSync(this.#fileOf(id, 'pending'));
  }

  #fileOf(id: string, stage: 'pending' | 'document'): string {
    return join(this.#folder, `${id}.${stage}`);
  }
}
