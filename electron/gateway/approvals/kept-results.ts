import { OWN_CONNECTIONS } from '../../../shared/contract/activity.ts';
import { NovaError } from '../../../shared/errors.ts';
import { isoTime, type Clock } from '../../platform/clock.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Asked, CallRequest } from '../call/call.ts';
import { ranEarlierNote, withNotes } from '../call/notes.ts';
import type { Jobs } from '../jobs/jobs.ts';
import type { Approvals } from './approvals.ts';
import { awaitsPickUp } from './life-cycle.ts';

interface Needs {
  store: Store;
  clock: Clock;
  jobs: Jobs;
  approvals: Approvals;
}

/** What a run leaves. It is masked, and is capped and enveloped only when it is collected. */
export interface RunResult<Value> {
  value: Value;
  isError: boolean;
  errorCode?: string | null;
}

/** The collecting of one result. */
export interface PickUp<Value> {
  /** Undefined if the run sent nothing after all. It has no `value` if that is lost, and rejects if the run failed. */
  result: Promise<{ value?: Value; note: string; wasCutOff?: boolean } | undefined>;
  /** If the answer did not reach the assistant, the result goes on waiting. */
  reportDelivery: (delivered: boolean) => void;
}

const INTERRUPTED =
  'Nova stopped while it was running, and has not run it again. It may have taken effect: check before repeating it.';
const GONE = 'Its result is no longer kept. Do not repeat it.';

/** Keeps the result of what Nova ran for the person, until its assistant comes for it. */
export class KeptResults {
  readonly #needs: Needs;
  readonly #uncollected: () => ApprovalRecord[];
  readonly #running = new Map<string, Promise<void>>();
  /** Being handed over. They count as collected only once they have been delivered. */
  readonly #onTheirWay = new Set<string>();

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#uncollected = needs.store.approvals.derive((all) =>
      all.filter(({ run }) => run && !run.isCollected),
    );
  }

  /** Call at the start. A run that had not been committed leaves its yes unspent. */
  markInterrupted(): void {
    for (const { id, status, run } of this.#uncollected()) {
      if (run?.status === 'running')
        this.#needs.approvals.note(id, {
          run: status === 'used' ? { ...run, status: 'interrupted' } : undefined,
        });
    }
  }

  /** Oldest first, with those that are being handed over. */
  all(): ApprovalRecord[] {
    return this.#uncollected().filter((it) => awaitsPickUp(it, this.#needs.clock.now()));
  }

  /** What this assistant can collect. */
  for(connectionId: string): ApprovalRecord[] {
    return this.all().filter((it) => it.connectionId === connectionId && !this.#onTheirWay.has(it.id));
  }

  /** The approval whose result this call or plan would collect. */
  find(
    { connection, project, key, isTrial }: Asked,
    { approvalId, isPersonActing }: Pick<CallRequest, 'approvalId' | 'isPersonActing'>,
  ): ApprovalRecord | undefined {
    // That is the run itself.
    if (isPersonActing && approvalId !== undefined) return undefined;
    const isSame = ({ id, callKey, changedKey }: ApprovalRecord): boolean =>
      approvalId === undefined ? callKey === key || changedKey === key : id === approvalId;
    return this.for(connection.id).find((it) => !isTrial && (it.project ?? null) === project && isSame(it));
  }

  /** Records the run before it starts, so that an identical call waits for it. Resolves once its result is kept. */
  keep<Value>({ id, workspaceId }: ApprovalRecord, start: () => Promise<RunResult<Value>>): Promise<void> {
    const { clock, jobs, approvals } = this.#needs;
    const work = Promise.withResolvers<RunResult<Value>>();
    const { id: jobId } = jobs.start(workspaceId, work.promise, {
      connectionId: OWN_CONNECTIONS.nova,
      operationId: null,
    });
    const run = { jobId, startedAt: clock.now(), isCollected: false, errorCode: null };
    if (approvals.note(id, { run: { ...run, status: 'running' } })) work.resolve(Promise.try(start));
    else work.reject(new NovaError('storage_unavailable', 'Nova cannot save, so nothing was run.'));
    const finish = async (): Promise<void> => {
      const left = await work.promise.catch(() => undefined);
      await jobs.finished(jobId);
      const errorCode = jobs.get(jobId)?.error?.code ?? left?.errorCode ?? null;
      const status = left && !left.isError ? 'ok' : 'error';
      const wasSent = approvals.get(id)?.status === 'used';
      approvals.note(id, { run: wasSent ? { ...run, status, errorCode } : undefined });
    };
    const ended = finish().finally(() => this.#running.delete(id));
    this.#running.set(id, ended);
    return ended;
  }

  pickUp<Value>({ id }: ApprovalRecord, signal: AbortSignal): PickUp<Value> {
    const { jobs, approvals } = this.#needs;
    let isTaken = false;
    const take = async (): PickUp<Value>['result'] => {
      await this.#running.get(id);
      const { run } = approvals.get(id) ?? {};
      if (!run || signal.aborted) return undefined;
      isTaken = true;
      this.#onTheirWay.add(id);
      signal.addEventListener('abort', () => this.#onTheirWay.delete(id));
      const note = ranEarlierNote(isoTime(run.startedAt));
      const job = jobs.get(run.jobId);
      if (job?.error) throw withNotes(NovaError.fromBody({ error: job.error }), [note]);
      const kept = job && (await jobs.resultOf<RunResult<Value>>(job));
      if (kept) return { value: kept.value, note };
      const wasCutOff = run.status === 'interrupted';
      return { note: ranEarlierNote(isoTime(run.startedAt), wasCutOff ? INTERRUPTED : GONE), wasCutOff };
    };
    const reportDelivery = (delivered: boolean): void => {
      const run = isTaken && approvals.get(id)?.run;
      if (!run) return;
      if (run.isCollected !== delivered) approvals.note(id, { run: { ...run, isCollected: delivered } });
      this.#onTheirWay.delete(id);
    };
    return { result: take(), reportDelivery };
  }
}
