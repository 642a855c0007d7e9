const SLICE_MS = 4;

interface Work {
  steps: Iterator<unknown>;
  bytes: number;
}

interface Options {
  /** Runs a slice of steps, for instance inside a transaction. */
  around: (slice: () => void) => void;
  /** Given what a step throws. The rest of that piece of work is dropped. */
  report: (error: unknown) => void;
}

/** Work that can wait a moment, done between calls in short slices. Each queue keeps its order, and they take turns. */
export class WorkQueues {
  readonly #options: Options;
  readonly #queues = new Map<string, { work: (Work | undefined)[]; next: number; bytes: number }>();
  #nextSlice: NodeJS.Immediate | undefined;
  #isClosed = false;

  constructor(options: Options) {
    this.#options = options;
  }

  /** What a queue's work holds in memory, or all of them together. */
  bytes(name?: string): number {
    const queues = name === undefined ? this.#queues.values() : [this.#queues.get(name)].values();
    return queues.reduce((sum, queue) => sum + (queue?.bytes ?? 0), 0);
  }

  add(name: string, steps: Iterator<unknown>, bytes: number): void {
    if (this.#isClosed) return;
    const queue = this.#queues.get(name) ?? { work: [], next: 0, bytes: 0 };
    this.#queues.set(name, queue);
    queue.work.push({ steps, bytes });
    queue.bytes += bytes;
  }

  /** Does one slice of the work now, and the rest in later turns. Work that is added waits for this, or for `done`. */
  start(): void {
    this.#slice();
  }

  /** Resolves once the work that is now in that queue, or in all, is done. Undefined if there is none. */
  done(name?: string): Promise<unknown> | undefined {
    const names = [...this.#queues.keys()].filter((other) => (name ?? other) === other);
    if (names.length === 0) return undefined;
    const ends = names.map(
      (each) =>
        new Promise<void>((resolve) => this.add(each, { next: () => ({ done: true, value: resolve() }) }, 0)),
    );
    this.#nextSlice ??= setImmediate(() => this.#slice());
    return Promise.all(ends);
  }

  /** Does what is left, for at most that long, and drops the rest. */
  close(withinMs: number): void {
    this.#slice(withinMs);
    clearImmediate(this.#nextSlice);
    this.#queues.clear();
    this.#isClosed = true;
  }

  #slice(lengthMs = SLICE_MS): void {
    clearImmediate(this.#nextSlice);
    const end = performance.now() + lengthMs;
    if (this.#queues.size > 0) {
      this.#options.around(() => {
        do for (const name of this.#queues.keys()) this.#step(name);
        while (this.#queues.size > 0 && performance.now() < end);
      });
    }
    this.#nextSlice = this.#queues.size > 0 ? setImmediate(() => this.#slice()) : undefined;
  }

  #step(name: string): void {
    const queue = this.#queues.get(name);
    const work = queue?.work[queue.next];
    if (!queue || !work) return;
    try {
      if (!work.steps.next().done) return;
    } catch (error) {
      this.#options.report(error);
    }
    queue.bytes -= work.bytes;
    // Finished work is let go of in place, because `shift` takes as long as the list is.
    queue.work[queue.next++] = undefined;
    if (queue.next === queue.work.length) this.#queues.delete(name);
  }
}
