const MOST_LOOSE = 1024;

/** Bytes that arrive in pieces. Pieces are merged as they pile up, since each costs far more memory than one byte. */
export class Chunks {
  bytes = 0;
  readonly #merged: Buffer[] = [];
  readonly #loose: Buffer[] = [];

  add(chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.#loose.push(chunk) >= MOST_LOOSE) this.#merged.push(Buffer.concat(this.#loose.splice(0)));
  }

  /** Returns all the bytes, and starts again with none. */
  take(): Buffer {
    this.bytes = 0;
    return Buffer.concat([...this.#merged.splice(0), ...this.#loose.splice(0)]);
  }
}
