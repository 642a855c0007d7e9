import { isDeepStrictEqual } from 'node:util';

const LISTS = ['tools', 'prompts', 'resources'] as const;
export type ListName = (typeof LISTS)[number];
export type Lists = Record<ListName, unknown>;

interface Watched {
  lists: Lists;
  listeners: Set<(list: ListName) => void>;
}

/** Tells a connection's clients of a change only when what that connection is shown has changed. */
export class ListWatch {
  readonly #listsOf: (connectionId: string) => Lists | undefined;
  readonly #watched = new Map<string, Watched>();
  #isDue = false;

  /** `listsOf` gives undefined where the lists cannot be had, as for a deleted connection. */
  constructor(listsOf: (connectionId: string) => Lists | undefined) {
    this.#listsOf = listsOf;
  }

  watch(connectionId: string, listener: (list: ListName) => void): () => void {
    const lists = this.#watched.has(connectionId) ? undefined : this.#listsOf(connectionId);
    if (lists) this.#watched.set(connectionId, { lists, listeners: new Set() });
    const listeners = this.#watched.get(connectionId)?.listeners.add(listener);
    return () => {
      if (listeners?.delete(listener) && listeners.size === 0) this.#watched.delete(connectionId);
    };
  }

  /** Changes that come together are looked at once. */
  recheck(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      for (const [connectionId, watched] of this.#watched) this.#compare(connectionId, watched);
    });
  }

  #compare(connectionId: string, watched: Watched): void {
    const before = watched.lists;
    watched.lists = this.#listsOf(connectionId) ?? before;
    for (const list of LISTS) {
      if (isDeepStrictEqual(before[list], watched.lists[list])) continue;
      for (const listener of watched.listeners) listener(list);
    }
  }
}
