import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import type { Job, JobStarted } from '../../shared/contract/operations.ts';
import { NovaError } from '../../shared/errors.ts';
import { parseKeepingDigits } from '../../shared/json-text.ts';
import { lifetimes, MiB } from '../../shared/limits.ts';
import { isoTime } from '../platform/clock.ts';
import { newId } from '../platform/ids.ts';
import type { JobRecord } from '../store/record-types.ts';
import { beyondBudget } from './budget.ts';
import type { AdmittedCall } from './gate/call.ts';
import type { Gateway } from './gateway.ts';

const KEPT = { count: 5000, bytes: 256 * MiB };

type Needs = Pick<Gateway, 'dataDir' | 'store' | 'clock' | 'explain'>;

/** Work that goes on after its request was answered: slow calls, and the reading of API documents. */
export class Jobs {
  readonly #gateway: Needs;
  readonly #folder: string;
  /** This run's jobs, for as long as the store is behind or would not take them. */
  readonly #unsaved = new Map<string, JobRecord>();
  readonly #running = new Map<string, Promise<void>>();
  /** Results that may not or could not go to the disk. */
  readonly #inMemory = new LRUCache<string, string>({
    maxSize: KEPT.bytes / 2,
    sizeCalculation: (json) => json.length,
  });
  #closed = false;

  constructor(gateway: Needs) {
    this.#gateway = gateway;
    this.#folder = join(gateway.dataDir, 'jobs');
    for (const job of gateway.store.jobs.all()) {
      if (job.status === 'running')
        this.#save({ ...job, status: 'interrupted', finishedAt: gateway.clock.now() });
    }
  }

  /** Keeps a call's outcome for whoever asks later. */
  follow({ connection, operation }: AdmittedCall, result: Promise<CallToolResult>): JobStarted {
    const { id } = this.start(connection.workspaceId, result, {
      connectionId: connection.id,
      operationId: operation.id,
    });
    return stillRunning(id);
  }

  start(
    workspaceId: string,
    work: Promise<CallToolResult | void>,
    owner: Pick<JobRecord, 'connectionId' | 'operationId'> = { connectionId: null, operationId: null },
  ): JobRecord {
    const createdAt = this.#gateway.clock.now();
    const job: JobRecord = {
      id: newId('job'),
      workspaceId,
      ...owner,
      status: 'running',
      error: null,
      resultBytes: 0,
      createdAt,
      finishedAt: null,
    };
    this.#save(job);
    this.#running.set(job.id, this.#finish(job, work));
    return job;
  }

  get(id: string): JobRecord | undefined {
    return this.#unsaved.get(id) ?? this.#gateway.store.jobs.get(id);
  }

  /** Another connection's job looks like one that never was. */
  ownedBy(connectionId: string, id: string): JobRecord {
    const job = this.get(id);
    if (job?.connectionId !== connectionId) throw jobNotFound();
    return job;
  }

  /** Resolves when the job has finished, or sooner once the time is up. */
  async waitFor(id: string, waitMs: number): Promise<void> {
    const timeUp = Promise.withResolvers<void>();
    const cancel = this.#gateway.clock.after(waitMs, timeUp.resolve);
    await Promise.race([this.#running.get(id), timeUp.promise]);
    cancel();
  }

  async resultOf({ id, resultBytes }: JobRecord): Promise<CallToolResult | null> {
    if (resultBytes === 0) return null;
    const json = this.#inMemory.get(id) ?? (await readFile(this.#fileOf(id), 'utf8').catch(() => null));
    return json === null ? null : (parseKeepingDigits(json) as CallToolResult);
  }

  async present(job: JobRecord): Promise<Job> {
    const { id, status, operationId, error } = job;
    const times = { createdAt: isoTime(job.createdAt), finishedAt: isoTime(job.finishedAt) };
    return { id, object: 'job', status, operationId, result: await this.resultOf(job), error, ...times };
  }

  /** Drops finished jobs that are too old, or too many, or whose connection is gone. */
  async sweep(doomed: (job: JobRecord) => boolean = () => false): Promise<void> {
    const { store, clock } = this.#gateway;
    const finished = store.jobs.all().filter(({ finishedAt }) => finishedAt !== null);
    const surplus = new Set(beyondBudget(finished, KEPT, ({ resultBytes }) => resultBytes));
    const oldest = clock.now() - lifetimes.storedResult;
    const gone = new Set(
      finished.filter((job) => surplus.has(job) || (job.finishedAt ?? 0) < oldest || doomed(job)),
    );
    store.database.tryWrite(() => store.jobs.deleteWhere((job) => gone.has(job)));
    for (const { id } of gone) {
      this.#inMemory.delete(id);
      await rm(this.#fileOf(id), { force: true });
    }
  }

  /** Jobs that are running stay so in the store, and the next start reads them as interrupted. */
  close(): void {
    this.#closed = true;
  }

  async #finish(job: JobRecord, work: Promise<CallToolResult | void>): Promise<void> {
    let ending: Partial<JobRecord>;
    try {
      const result = await work;
      ending = {
        status: 'completed',
        resultBytes: result ? await this.#keep(job, JSON.stringify(result)) : 0,
      };
    } catch (error) {
      ending = { status: 'failed', error: this.#gateway.explain(error).toBody().error };
    }
    this.#running.delete(job.id);
    if (this.#closed || !this.#gateway.store.workspaces.get(job.workspaceId)) return;
    this.#save({ ...job, ...ending, finishedAt: this.#gateway.clock.now() });
    await this.sweep().catch((error: unknown) => this.#gateway.explain(error));
  }

  async #keep({ id, workspaceId }: JobRecord, json: string): Promise<number> {
    const onDisk =
      this.#gateway.store.workspaces.get(workspaceId)?.storeResults && (await this.#write(id, json));
    if (!onDisk) this.#inMemory.set(id, json);
    return json.length;
  }

  async #write(id: string, json: string): Promise<boolean> {
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeFile(this.#fileOf(id), json, { mode: 0o600 });
      return true;
    } catch {
      return false;
    }
  }

  #save(job: JobRecord): void {
    const { jobs, database } = this.#gateway.store;
    if (database.tryWrite(() => jobs.put(job))) this.#unsaved.delete(job.id);
    else this.#unsaved.set(job.id, job);
  }

  #fileOf(id: string): string {
    return join(this.#folder, `${id}.json`);
  }
}

export function stillRunning(jobId: string): JobStarted {
  return {
    job_id: jobId,
    status: 'running',
    next_step: `The call is still running; do not repeat it. Call get_job with {"job_id": "${jobId}"} for its result.`,
  };
}

export function jobNotFound(): NovaError {
  return new NovaError('job_not_found', 'There is no such job here. A finished job is kept for 24 hours.');
}
