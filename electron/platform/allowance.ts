import { KiB } from '../../shared/limits.ts';

/** Anything this small fits, so that a cancellation or a short call still gets through beside large ones. */
const SMALL_BYTES = 64 * KiB;

/** Whether something of `bytes` must be refused. Its own size does not count, so that the largest thing fits once. */
export function isCrowdedOut(bytes: number, heldByOthers: number, limit: number): boolean {
  return bytes > SMALL_BYTES && heldByOthers > limit;
}

interface Amount {
  count: number;
  bytes: number;
}

/** One thing's part of an allowance. */
export interface Claim {
  /** Throws the allowance's refusal if there is no room. */
  grow(bytes: number): void;
  release: () => void;
}

/** Limits how many things each holder has in memory at once, and their size. */
export class Allowance {
  readonly #most: Amount;
  readonly #refusal: () => Error;
  readonly #held = new Map<string, Amount>();

  constructor(most: Amount, refusal: () => Error) {
    this.#most = most;
    this.#refusal = refusal;
  }

  /** Throws the refusal if there is no room. */
  claim(holder: string, bytes = 0, count = 1): Claim {
    const held = this.#held.get(holder) ?? { count: 0, bytes: 0 };
    if (held.count + count > this.#most.count || isCrowdedOut(bytes, held.bytes, this.#most.bytes))
      throw this.#refusal();
    this.#held.set(holder, held);
    held.count += count;
    held.bytes += bytes;
    let own: number | undefined = bytes;
    return {
      grow: (more) => {
        if (own === undefined) return;
        if (isCrowdedOut(own + more, held.bytes - own, this.#most.bytes)) throw this.#refusal();
        own += more;
        held.bytes += more;
      },
      release: () => {
        if (own === undefined) return;
        held.count -= count;
        held.bytes -= own;
        own = undefined;
        if (held.count === 0) this.#held.delete(holder);
      },
    };
  }

  async during<Result>(holder: string, bytes: number, work: () => Promise<Result>): Promise<Result> {
    const { release } = this.claim(holder, bytes);
    try {
      return await work();
    } finally {
      release();
    }
  }
}
