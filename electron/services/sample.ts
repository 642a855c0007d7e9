import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { apis } from '../../shared/contract/apis.ts';
import type { Clock } from '../platform/clock.ts';
import { newId } from '../platform/ids.ts';
import { oneAtATime } from '../platform/one-at-a-time.ts';
import { sampleDocument } from '../sample/document.ts';
import { samplePrompts } from '../sample/prompts.ts';
import { startSample, type SampleServer } from '../sample/server.ts';
import { isOfKind } from '../sources/kinds/kinds.ts';
import type { ApiRecord } from '../sources/types.ts';
import type { Store } from '../store/store.ts';
import type { Actor } from './service.ts';
import type { Identity } from './source-management.ts';

interface Needs {
  dataDir: string;
  store: Store;
  clock: Clock;
}

/** The two steps of registering an API that the sample also uses. */
interface Registrar {
  newIdentity(actor: Actor): Identity;
  register(api: ApiRecord, document: Buffer): Promise<void>;
}

const SETTINGS = {
  name: 'field',
  displayName: 'Field service',
  allowPrivateNetwork: true,
  listedOperations: ['list_accounts', 'create_quote', 'send_invoice', 'schedule_work_order'],
  metadata: { label: 'Sample: a made-up field-service business' },
};

/** Runs the sample's server for each workspace that has added it. */
export class Samples {
  readonly #needs: Needs;
  readonly #registrar: Registrar;
  readonly #running = new Map<string, { workspaceId: string; server: SampleServer }>();
  readonly #inTurn = oneAtATime();

  constructor(needs: Needs, registrar: Registrar) {
    this.#needs = needs;
    this.#registrar = registrar;
  }

  /** One at a time, so that asking twice adds it once. */
  add(actor: Actor): Promise<ApiRecord> {
    const find = (): ApiRecord | undefined =>
      this.#stored().find(({ workspaceId }) => workspaceId === actor.workspaceId);
    return this.#inTurn(async () => find() ?? this.#create(actor));
  }

  async resume(): Promise<void> {
    const { store } = this.#needs;
    for (const api of this.#stored()) {
      const baseUrl = await this.#start(api, Number(new URL(api.baseUrl).port));
      // Saves the new port directly, because a normal update of the URL would drop the sample's standing rules.
      if (baseUrl !== api.baseUrl) store.database.tryWrite(() => store.sources.put({ ...api, baseUrl }));
    }
  }

  /** Stops a sample and deletes its data, and also its prompts unless the person has edited them. */
  async remove(id: string): Promise<void> {
    const running = this.#running.get(id);
    if (!running) return;
    await this.#stop(id);
    await rm(this.#fileOf(id), { force: true });
    this.#needs.store.prompts.deleteWhere(
      ({ workspaceId, content }) =>
        workspaceId === running.workspaceId && samplePrompts.some((prompt) => prompt.content === content),
    );
  }

  async close(): Promise<void> {
    await this.#inTurn(() => Promise.all([...this.#running.keys()].map((id) => this.#stop(id))));
  }

  async #create(actor: Actor): Promise<ApiRecord> {
    const identity = this.#registrar.newIdentity(actor);
    const config = apis.register.input.parse({ ...SETTINGS, baseUrl: await this.#start(identity, 0) });
    const api: ApiRecord = { kind: 'api', ...identity, ...config, sample: true, jobId: null };
    try {
      await this.#registrar.register(api, Buffer.from(sampleDocument()));
    } catch (error) {
      await this.#stop(api.id);
      throw error;
    }
    this.#addPrompts(actor.workspaceId);
    return api;
  }

  #addPrompts(workspaceId: string): void {
    const { store, clock } = this.#needs;
    const taken = new Set(store.prompts.in(workspaceId).map(({ name }) => name));
    for (const prompt of samplePrompts.filter(({ name }) => !taken.has(name))) {
      store.prompts.put({ id: newId('prompt'), workspaceId, ...prompt, createdAt: clock.now() });
    }
  }

  async #start({ id, workspaceId }: Pick<ApiRecord, 'id' | 'workspaceId'>, port: number): Promise<string> {
    const server = await startSample({ file: this.#fileOf(id), port, now: () => this.#needs.clock.now() });
    this.#running.set(id, { workspaceId, server });
    return server.url;
  }

  async #stop(id: string): Promise<void> {
    const running = this.#running.get(id);
    this.#running.delete(id);
    await running?.server.close();
  }

  #stored(): ApiRecord[] {
    return this.#needs.store.sources
      .all()
      .filter((source): source is ApiRecord => isOfKind(source, 'api') && source.sample);
  }

  #fileOf(id: string): string {
    return join(this.#needs.dataDir, 'apis', `${id}.sample`);
  }
}
