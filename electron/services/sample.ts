import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { apis } from '../../shared/contract/apis.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { newId } from '../platform/ids.ts';
import { samplePrompts } from '../sample/prompts.ts';
import type { SampleServer } from '../sample/server.ts';
import type { ApiRecord } from '../sources/types.ts';
import type { Actor } from './service.ts';

/** The sample is added as any other API is. */
interface Registrar {
  newIdentity(
    actor: Actor,
  ): Pick<ApiRecord, 'id' | 'workspaceId' | 'configVersion' | 'createdAt' | 'updatedAt'>;
  register(api: ApiRecord, document: Buffer): Promise<void>;
}

const SETTINGS = {
  name: 'field',
  allowPrivateNetwork: true,
  listedOperations: ['list_accounts', 'create_quote', 'send_invoice', 'schedule_work_order'],
  metadata: { label: 'Sample: a made-up field-service business' },
};

/** Runs the sample's server for each workspace that has added it, and only then loads its code. */
export class Samples {
  readonly #gateway: Gateway;
  readonly #registrar: Registrar;
  readonly #running = new Map<string, { workspaceId: string; server: SampleServer }>();
  #adding: Promise<unknown> = Promise.resolve();

  constructor(gateway: Gateway, registrar: Registrar) {
    this.#gateway = gateway;
    this.#registrar = registrar;
  }

  /** One at a time, so that asking twice adds it once. */
  add(actor: Actor): Promise<ApiRecord> {
    const find = (): ApiRecord | undefined =>
      this.#stored().find(({ workspaceId }) => workspaceId === actor.workspaceId);
    const added = this.#adding.then(() => find() ?? this.#create(actor));
    this.#adding = added.catch(() => undefined);
    return added;
  }

  async resume(): Promise<void> {
    const { store } = this.#gateway;
    for (const api of this.#stored()) {
      const baseUrl = await this.#start(api, Number(new URL(api.baseUrl).port));
      // It is the same sample on another port, so its standing rules stay.
      if (baseUrl !== api.baseUrl) store.database.tryWrite(() => store.sources.put({ ...api, baseUrl }));
    }
  }

  /** Also takes away its records, and its prompts unless the person has rewritten them. */
  async remove(id: string): Promise<void> {
    const running = this.#running.get(id);
    if (!running) return;
    await this.#stop(id);
    await rm(this.#fileOf(id), { force: true });
    this.#gateway.store.prompts.deleteWhere(
      ({ workspaceId, content }) =>
        workspaceId === running.workspaceId && samplePrompts.some((prompt) => prompt.content === content),
    );
  }

  async close(): Promise<void> {
    await this.#adding;
    await Promise.all([...this.#running.keys()].map((id) => this.#stop(id)));
  }

  async #create(actor: Actor): Promise<ApiRecord> {
    const { sampleDocument } = await import('../sample/document.ts');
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
    const { store, clock } = this.#gateway;
    const taken = new Set(store.prompts.in(workspaceId).map(({ name }) => name));
    for (const prompt of samplePrompts.filter(({ name }) => !taken.has(name))) {
      store.prompts.put({ id: newId('prompt'), workspaceId, ...prompt, createdAt: clock.now() });
    }
  }

  async #start({ id, workspaceId }: Pick<ApiRecord, 'id' | 'workspaceId'>, port: number): Promise<string> {
    const { startSample } = await import('../sample/server.ts');
    const server = await startSample({ file: this.#fileOf(id), port, now: () => this.#gateway.clock.now() });
    this.#running.set(id, { workspaceId, server });
    return server.url;
  }

  async #stop(id: string): Promise<void> {
    const running = this.#running.get(id);
    this.#running.delete(id);
    await running?.server.close();
  }

  #stored(): ApiRecord[] {
    return this.#gateway.store.sources
      .all()
      .filter((source): source is ApiRecord => source.kind === 'api' && source.sample);
  }

  #fileOf(id: string): string {
    return join(this.#gateway.dataDir, 'apis', `${id}.sample`);
  }
}
