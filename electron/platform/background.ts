import { addAbortListener } from 'node:events';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { Tinypool } from 'tinypool';
import { NovaError, type ErrorBody } from '../../shared/errors.ts';
import { SECOND } from '../../shared/limits.ts';
import { Slots } from './slots.ts';

export type ReportProgress = (done: number, total: number) => void;

/** Work for a worker thread. Input and output must survive structured cloning; list it in `worker.ts`. */
export interface Task<Input, Output> {
  name: string;
  run(input: Input, report: ReportProgress): Output | Promise<Output>;
}

export interface TaskRequest {
  name: string;
  input: unknown;
  progress: MessagePort | undefined;
}
export type TaskReply<Output> = { output: Output } | ErrorBody;

interface RunOptions {
  /** Tasks with the same lane run one at a time, and apart from Nova's own, so that they delay only each other. */
  lane?: string;
  signal?: AbortSignal;
  onProgress?: ReportProgress;
}

const OWN_TASKS_AT_ONCE = 3;
const MOST_THREADS = 10;

/** Runs long tasks in worker threads, so that they do not block calls or the tray. Idle threads exit. */
export class Background {
  readonly #workerFile: URL;
  readonly #own = new Slots(OWN_TASKS_AT_ONCE);
  readonly #lanes = new Slots(1);
  #pool: Tinypool | undefined;
  #isClosed = false;

  constructor(workerFile: URL) {
    this.#workerFile = workerFile;
  }

  async run<Input, Output>(
    task: Task<Input, Output>,
    input: Input,
    options: RunOptions = {},
  ): Promise<Output> {
    const { lane, signal } = options;
    const { ready, leave } = lane === undefined ? this.#own.enter('') : this.#lanes.enter(lane);
    const aborted = Promise.withResolvers<void>();
    const listener = signal && addAbortListener(signal, () => aborted.resolve());
    try {
      await Promise.race([ready, aborted.promise]);
      signal?.throwIfAborted();
      return await this.#runNow(task, input, options);
    } finally {
      listener?.[Symbol.dispose]();
      leave();
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#pool?.destroy();
  }

  async #runNow<Input, Output>(
    task: Task<Input, Output>,
    input: Input,
    { signal, onProgress }: RunOptions,
  ): Promise<Output> {
    if (this.#isClosed) throw new Error('Nova is stopping.');
    const pool = (this.#pool ??= this.#startPool());
    const channel = onProgress && new MessageChannel();
    channel?.port1.on('message', ([done, total]: [number, number]) => onProgress?.(done, total));
    try {
      const request: TaskRequest = { name: task.name, input, progress: channel?.port2 };
      const reply = (await pool.run(request, {
        signal,
        transferList: channel && [channel.port2],
      })) as TaskReply<Output>;
      if ('error' in reply) throw NovaError.fromBody(reply);
      return reply.output;
    } finally {
      channel?.port1.close();
    }
  }

  #startPool(): Tinypool {
    return new Tinypool({
      filename: this.#workerFile.href,
      minThreads: 0,
      maxThreads: MOST_THREADS,
      idleTimeout: 5 * SECOND,
    });
  }
}

/** The worker's side: runs the named task, and carries a NovaError across the thread boundary. */
export function serveTasks(
  loaders: Record<string, () => Promise<Task<never, unknown>>>,
): (request: TaskRequest) => Promise<TaskReply<unknown>> {
  return async ({ name, input, progress }) => {
    const task = await loaders[name]?.();
    if (!task) throw new Error(`No background task is named ${name}.`);
    try {
      return {
        output: await task.run(input as never, (done, total) => progress?.postMessage([done, total])),
      };
    } catch (error) {
      if (error instanceof NovaError) return error.toBody();
      throw error;
    }
  };
}
