/** Lets each holder do only so many things at once. The rest wait in order, and delay no other holder. */
export class Slots {
  readonly #each: number;
  /** For each holder, those that have a slot and then those that wait. */
  readonly #lines = new Map<string, (() => void)[]>();

  constructor(each: number) {
    this.#each = each;
  }

  /** `ready` resolves once a slot is free. `leave` frees that slot, or gives up waiting for it. */
  enter(holder: string): { ready: Promise<void>; leave: () => void } {
    const { promise: ready, resolve } = Promise.withResolvers<void>();
    const line = this.#lines.get(holder) ?? [];
    this.#lines.set(holder, line);
    if (line.push(resolve) <= this.#each) resolve();
    const leave = (): void => {
      if (!line.includes(resolve)) return;
      line.splice(line.indexOf(resolve), 1);
      line[this.#each - 1]?.();
      if (line.length === 0) this.#lines.delete(holder);
    };
    return { ready, leave };
  }

  async during<Result>(holder: string, work: () => Promise<Result>): Promise<Result> {
    const { ready, leave } = this.enter(holder);
    return ready.then(work).finally(leave);
  }
}
