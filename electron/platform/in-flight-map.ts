const RENEWED_EVERY = 64;

/**
 * A map for values that live as long as one call. Once a busy `Map` is in V8's old generation, so is each table that it
 * outgrows, and those keep deleted values alive until the next full collection. This one keeps moving to a new `Map`.
 */
export class InFlightMap<Key, Value extends object> {
  #values = new Map<Key, Value>();
  #added = 0;

  get size(): number {
    return this.#values.size;
  }

  get(key: Key): Value | undefined {
    return this.#values.get(key);
  }

  set(key: Key, value: Value): void {
    if (++this.#added % RENEWED_EVERY === 0) this.#values = new Map(this.#values);
    this.#values.set(key, value);
  }

  /** Removes a value, and returns it. */
  delete(key: Key): Value | undefined {
    const value = this.#values.get(key);
    this.#values.delete(key);
    return value;
  }

  clear(): void {
    this.#values.clear();
  }

  *entries(): Generator<[Key, Value]> {
    for (const entry of this.#values) if (this.#values.has(entry[0])) yield entry;
  }

  values(): Value[] {
    return [...this.#values.values()];
  }
}

/** Has an SDK client or server keep its open requests in such maps. The fields are not public, so a test pins them. */
export function giveInFlightMaps(protocol: object): void {
  for (const field of ['_requestHandlerAbortControllers', '_responseHandlers', '_timeoutInfo'])
    Object.assign(protocol, { [field]: new InFlightMap() });
}
