import { isDeepStrictEqual } from 'node:util';
import type { Explain } from '../../../shared/errors.ts';
import type { Prompts } from '../../gateway/passthrough/prompts.ts';
import type { Resources } from '../../gateway/passthrough/resources.ts';
import type { Tools } from '../../gateway/tools/tools.ts';
import type { Events } from '../../platform/events.ts';
import type { Store } from '../../store/store.ts';

const LISTS = ['tools', 'prompts', 'resources'] as const;
type ListName = (typeof LISTS)[number];
type Lists = Record<ListName, unknown>;

interface Needs {
  store: Store;
  events: Events;
  tools: Tools;
  prompts: Prompts;
  resources: Resources;
  explain: Explain;
}

interface Watched {
  lists: Lists;
  listeners: Set<(list: ListName) => void>;
}

/** Notifies a connection's clients when the tools, prompts or resources that this connection sees have changed. */
export class ListWatch {
  readonly #needs: Needs;
  readonly #watched = new Map<string, Watched>();
  #isDue = false;

  constructor(needs: Needs) {
    this.#needs = needs;
    needs.events.on('listsChanged', () => this.#recheck());
  }

  watch(connectionId: string, listener: (list: ListName) => void): () => void {
    const lists = this.#watched.has(connectionId) ? undefined : this.#listsOf(connectionId);
    if (lists) this.#watched.set(connectionId, { lists, listeners: new Set() });
    const listeners = this.#watched.get(connectionId)?.listeners.add(listener);
    return () => {
      if (listeners?.delete(listener) && listeners.size === 0) this.#watched.delete(connectionId);
    };
  }

  /** Compares on the next turn of the event loop, so that a burst of changes costs one comparison. */
  #recheck(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      for (const [connectionId, watched] of this.#watched) this.#compare(connectionId, watched);
    });
  }

  /** Undefined if the connection has been deleted or listing fails. */
  #listsOf(connectionId: string): Lists | undefined {
    const { store, tools, prompts, resources, explain } = this.#needs;
    if (!store.connections.get(connectionId)) return undefined;
    try {
      return {
        tools: tools.list(connectionId),
        prompts: prompts.list(connectionId),
        resources: [resources.list(connectionId), resources.templates(connectionId)],
      };
    } catch (error) {
      // No request is waiting for this, so the failure is only logged. The next change tries again.
      explain(error);
      return undefined;
    }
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
