/** Bounds the work of one check. It counts steps rather than time, so a call gets the same answer under any load. */
export class Budget {
  #stepsLeft = 0;

  refill(steps: number): void {
    this.#stepsLeft = steps;
  }

  spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) throw new RangeError('Checking these arguments takes too long.');
  }

  /** Spends the cost of checking one value. The values nested in it are charged separately. */
  spendOn(value: unknown, extraSteps: number): void {
    this.spend(1 + extraSteps + breadthOf(value));
  }
}

export const CHARACTERS_PER_STEP = 100;

function breadthOf(value: unknown): number {
  if (typeof value === 'string') return value.length / CHARACTERS_PER_STEP;
  if (Array.isArray(value)) return value.length;
  return typeof value === 'object' && value !== null ? Object.keys(value).length : 0;
}
