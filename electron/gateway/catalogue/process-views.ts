import type { ServerProcess } from '../../sources/types.ts';
import type { PinState } from '../../store/operation-table.ts';

/** The hash that a process last listed under each tool's name. */
type View = Map<string, string>;

/** Judges the tools of one listing. */
export interface NewsFilter {
  /** Whether the listed hash is to be stored. Ask once for each tool. */
  isNews(name: string, hash: string, row: PinState | undefined, isAsPinned: () => boolean): boolean;
  /** Whether a stored tool that the listing lacks has gone. If this process never had it, it is another's. */
  hasGone(name: string): boolean;
  /** Call it once the listing is stored. */
  remember(): void;
}

/**
 * What each running process of a local server has listed. After an upgrade an old process and a new one list different
 * tools, and without this each would undo what the other had stored.
 */
export class ProcessViews {
  /** By source. */
  readonly #views = new Map<string, Map<ServerProcess, View>>();

  /** `process` is undefined for a remote server, and for a process that was started only to be listed. */
  filterFor(sourceId: string, process: ServerProcess | undefined): NewsFilter {
    this.#dropEnded();
    const views = this.#views.get(sourceId) ?? new Map<ServerProcess, View>();
    const earlier = process && views.get(process);
    // Until the listing is stored whole, nothing that this process said before can be relied on.
    if (process) views.delete(process);
    const others = [...views.values()];
    const listed: View = new Map();
    return {
      isNews(name, hash, row, isAsPinned) {
        listed.set(name, hash);
        if (!row || hash === row.latestHash) return true;
        if (row.present && earlier?.get(name) === hash) return false;
        if (row.latestHash === row.pinnedHash) return true;
        const unreviewed = others.filter((view) => view.get(name) === row.latestHash);
        // A change stays up for review for as long as a process that has it runs.
        if (row.present && isAsPinned()) return unreviewed.length === 0;
        // This takes the place of theirs, so theirs is news again when they repeat it.
        for (const view of unreviewed) view.delete(name);
        return true;
      },
      hasGone: (name) => earlier?.has(name) ?? true,
      remember: () => {
        if (process) this.#views.set(sourceId, views.set(process, listed));
      },
    };
  }

  #dropEnded(): void {
    for (const [sourceId, views] of this.#views) {
      for (const process of views.keys()) if (!process.isRunning()) views.delete(process);
      if (views.size === 0) this.#views.delete(sourceId);
    }
  }
}
