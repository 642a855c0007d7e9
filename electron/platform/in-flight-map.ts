/**
 * A map for values that live as long as one call. A busy `Map` leaves its outgrown tables in V8's old generation,
 * where they keep deleted values alive until the next full collection. Here those tables hold only empty boxes.
 */
export class InFlightMap<Key, Value extends object> {
  readonly #boxes = new Map<Key, { value: Value | undefined }>();

  get size(): number {
    return this.#boxes.size;
  }

  get(key: Key): Value | undefined {
    return this.#boxes.get(key)?.value;
  }

  set(key: Key, value: Value): void {
    this.#boxes.set(key, { value });
  }

  /** Removes a value, and returns it. */
  take(key: Key): Value | undefined {
    const box = this.#boxes.get(key);
    const value = box?.value;
    if (box) box.value = undefined;
    this.#boxes.delete(key);
    return value;
  }

  *entries(): Generator<[Key, Value]> {
    for (const [key, { value }] of this.#boxes) if (value) yield [key, value];
  }

  values(): Value[] {
    return Array.from(this.entries(), ([, value]) => value);
  }
}
