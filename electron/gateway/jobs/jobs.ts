import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { OWN_CONNECTIONS } from '../../../shared/contract/activity.ts';
import type { Job, JobStarted } from '../../../shared/contract/operations.ts';
import { NovaError, type Explain } from '../../../shared/errors.ts';
import { parseKeepingDigits } from '../../../shared/json-text.ts';
import { MiB } from '../../../shared/limits.ts';
import { isoTime, type Clock } from '../../platform/clock.ts';
import { newId } from '../../platform/ids.ts';
import { writeAtOnce } from '../../platform/write-at-once.ts';
import type { CallOrigin } from '../../sources/types.ts';
import { beyondBudget } from '../../store/over-budget.ts';
import type { JobRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { AdmittedCall } from '../call/call.ts';

const KEPT = { count: 5000, bytes: 256 * MiB };

interface Needs {
  dataDir: string;
  store: Store;
  clock: Clock;
  explain: Explain;
}

/** Work that goes on after its request was answered: slow calls, and the reading of API documents. */
export class Jobs {
  readonly #needs: Needs;
  readonly #folder: string;
  /** Jobs whose latest state could not be written to the store. */
  readonly #unsaved = new Map<string, JobRecord>();
  readonly #running = new Map<string, Promise<void>>();
  /** Results that are not on disk, because the workspace stores none or the write failed. */
  readonly #inMemory = new LRUCache<string, string>({
    maxSize: KEPT.bytes / 2,
    sizeCalculation: (json) => Buffer.byteLength(json),
  });
  #closed = false;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#folder = join(needs.dataDir, 'jobs');
    for (const job of needs.store.jobs.all()) {
      if (job.status === 'running')
        this.#save({ ...job, status: 'interrupted', finishedAt: needs.clock.now() });
    }
  }

  /** Turns a running call into a job, so that its result can be fetched later. */
  follow(
    { connection, project }: AdmittedCall,
    operationId: string,
    result: Promise<CallToolResult>,
  ): JobStarted {
    const { id } = this.start(connection.workspaceId, result, {
      connectionId: connection.id,
      operationId,
      project,
    });
    return stillRunning(id);
  }

  start(
    workspaceId: string,
    work: Promise<object | void>,
    owner: Pick<JobRecord, 'connectionId' | 'operationId' | 'project'> = {
      connectionId: null,
      operationId: null,
    },
  ): JobRecord {
    const createdAt = this.#needs.clock.now();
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
    return this.#unsaved.get(id) ?? this.#needs.store.jobs.get(id);
  }

  /** Throws `job_not_found` for another connection's or project's job too, so as not to reveal that it exists. */
  ownedBy({ connectionId, project }: CallOrigin, id: string): JobRecord {
    const job = this.get(id);
    if (job?.connectionId !== connectionId || (job.project && job.project !== project)) throw jobNotFound();
    return job;
  }

  async finished(id: string): Promise<void> {
    await this.#running.get(id);
  }

  /** Resolves when the job finishes or after `waitMs`, whichever comes first. */
  async waitFor(id: string, waitMs: number): Promise<void> {
    const timeUp = Promise.withResolvers<void>();
    const cancel = this.#needs.clock.after(waitMs, timeUp.resolve);
    await Promise.race([this.#running.get(id), timeUp.promise]);
    cancel();
  }

  async resultOf<Result = CallToolResult>({ id, resultBytes }: JobRecord): Promise<Result | null> {
    if (resultBytes === 0) return null;
    const json = this.#inMemory.get(id) ?? (await readFile(this.#fileOf(id), 'utf8').catch(() => null));
    return json === null ? null : (parseKeepingDigits(json) as Result);
  }

  async present(job: JobRecord): Promise<Job> {
    const { id, status, operationId, error } = job;
    const times = { createdAt: isoTime(job.createdAt), finishedAt: isoTime(job.finishedAt) };
    return { id, object: 'job', status, operationId, result: await this.resultOf(job), error, ...times };
  }

  /** Deletes the finished jobs that exceed the storage limits, or match `alsoDelete`. */
  async sweep(alsoDelete: (job: JobRecord) => boolean = () => false): Promise<void> {
    const { store } = this.#needs;
    const finished = store.jobs.all().filter(({ finishedAt }) => finishedAt !== null);
    // What Nova ran for the person has a budget of its own, so that a busy assistant cannot crowd it out.
    const kinds = Map.groupBy(finished, ({ connectionId }) => connectionId === OWN_CONNECTIONS.nova);
    const surplus = new Set(
      [...kinds.values()].flatMap((jobs) => beyondBudget(jobs, KEPT, ({ resultBytes }) => resultBytes)),
    );
    const gone = new Set(finished.filter((job) => surplus.has(job) || alsoDelete(job)));
    store.database.tryWrite(() => store.jobs.deleteWhere((job) => gone.has(job)));
    for (const { id } of gone) {
      this.#inMemory.delete(id);
      await rm(this.#fileOf(id), { force: true });
    }
  }

  /** Jobs that are still running stay `running` in the store, and the next start marks them as interrupted. */
  close(): void {
    this.#closed = true;
  }

  async #finish(job: JobRecord, work: Promise<object | void>): Promise<void> {
    let outcome: Partial<JobRecord>;
    try {
      const result = await work;
      outcome = {
        status: 'completed',
        resultBytes: result ? await this.#keep(job, JSON.stringify(result)) : 0,
      };
    } catch (error) {
      outcome = { status: 'failed', error: this.#needs.explain(error).toBody().error };
    }
    this.#running.delete(job.id);
    if (this.#closed || !this.#needs.store.workspaces.get(job.workspaceId)) return;
    this.#save({ ...job, ...outcome, finishedAt: this.#needs.clock.now() });
    await this.sweep().catch((error: unknown) => this.#needs.explain(error));
  }

  async #keep({ id, workspaceId }: JobRecord, json: string): Promise<number> {
    const onDisk =
      this.#needs.store.workspaces.get(workspaceId)?.storeResults && (await this.#write(id, json));
    if (!onDisk) this.#inMemory.set(id, json);
    return Buffer.byteLength(json);
  }

  async #write(id: string, json: string): Promise<boolean> {
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeAtOnce(this.#fileOf(id), json, { mode: 0o600 });
      return true;
    } catch {
      return false;
    }
  }

  #save(job: JobRecord): void {
    const { jobs, database } = this.#needs.store;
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
