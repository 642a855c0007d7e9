/**
 * Finds a workspace's operations by plain words, route, name or permission.
 *
 * Each source is indexed on its own, in memory, so a change to one leaves the others' indexes alone. The first
 * search after a change merges the workspace's indexes into one corpus, and builds any that are missing.
 */
import { Corpus } from './corpus.ts';
import { documentsOf, type IndexedOperation, type SearchSource } from './documents.ts';
import { ExactMatcher } from './exact-matches.ts';
import { QUERY_CHARS } from './query.ts';
import { compareTies, rank } from './ranking.ts';
import { buildIndexes, mergeIndexes, type IndexEntry, type TermIndex } from './term-index.ts';

interface FindOptions {
  limit: number;
  allows(sourceId: string, name: string): boolean;
}

interface SourceState {
  source: SearchSource;
  /** Aborted when the source changes or is removed, to stop a build that is under way. */
  outdated: AbortController;
  indexes?: Promise<TermIndex<IndexedOperation>[]> | undefined;
}

interface WorkspaceIndex {
  corpus: Corpus<IndexedOperation>;
  exactMatcher: ExactMatcher;
}

const INDEXED_PARTS = ['revision', 'name', 'about'] as const;

export class OperationSearch {
  readonly #sources = new Map<string, SourceState>();
  readonly #workspaces = new Map<string, Promise<WorkspaceIndex>>();

  /** Adds or replaces a source, without reading it yet. Its index is kept unless one of INDEXED_PARTS changed. */
  update(source: SearchSource): void {
    const state = this.#sources.get(source.id);
    if (state && INDEXED_PARTS.every((part) => state.source[part] === source[part])) {
      state.source = source;
      return;
    }
    this.remove(source.id);
    this.#sources.set(source.id, { source, outdated: new AbortController() });
    this.#workspaces.delete(source.workspaceId);
  }

  remove(sourceId: string): void {
    const state = this.#sources.get(sourceId);
    if (!state) return;
    state.outdated.abort();
    this.#sources.delete(sourceId);
    this.#workspaces.delete(state.source.workspaceId);
  }

  /** Indexes a source now. It never rejects: after a failure, the next search tries again and reports the error. */
  async prepare(sourceId: string): Promise<void> {
    const state = this.#sources.get(sourceId);
    if (state) await this.#indexesOf(state).catch(() => undefined);
  }

  async find(workspaceId: string, fullQuery: string, options: FindOptions): Promise<IndexEntry[]> {
    const { corpus, exactMatcher } = await this.#workspace(workspaceId);
    const query = fullQuery.slice(0, QUERY_CHARS);
    const allowed = (entry: IndexEntry): boolean => options.allows(entry.sourceId, entry.name);
    const sourceName = (id: string): string => this.#sources.get(id)?.source.name ?? '';
    const exact = exactMatcher.find(query, sourceName).filter(allowed).sort(compareTies);
    // A route, id or permission gets only its exact matches. A plain word may equal a name by chance, so
    // ranked results follow it.
    const exactOnly = exact.length > 0 && /[/.:]|__/.test(query);
    const ranked = exactOnly ? [] : rank(corpus, query, { limit: options.limit, allows: allowed });
    const found = new Set([...exact, ...ranked]);
    return [...found].slice(0, options.limit).map(({ sourceId, name }) => ({ sourceId, name }));
  }

  /** Stops all indexing. */
  close(): void {
    for (const sourceId of this.#sources.keys()) this.remove(sourceId);
  }

  async #workspace(workspaceId: string): Promise<WorkspaceIndex> {
    const loading = this.#workspaces.get(workspaceId) ?? this.#load(workspaceId);
    this.#workspaces.set(workspaceId, loading);
    const loaded = await loading.catch((error: unknown) => {
      this.#workspaces.delete(workspaceId);
      throw error;
    });
    // If a source changed while this was loading, the result is already out of date.
    return this.#workspaces.get(workspaceId) === loading ? loaded : this.#workspace(workspaceId);
  }

  async #load(workspaceId: string): Promise<WorkspaceIndex> {
    const indexes: TermIndex<IndexedOperation>[] = [];
    for (const state of this.#sources.values()) {
      if (state.source.workspaceId === workspaceId) indexes.push(...(await this.#indexesOf(state)));
    }
    const corpus = new Corpus(await mergeIndexes(indexes));
    return { corpus, exactMatcher: new ExactMatcher(corpus.entries) };
  }

  #indexesOf(state: SourceState): Promise<TermIndex<IndexedOperation>[]> {
    const { signal } = state.outdated;
    return (state.indexes ??= buildIndexes(documentsOf(state.source), signal).catch((error: unknown) => {
      state.indexes = undefined;
      if (signal.aborted) return [];
      throw error;
    }));
  }
}
