import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isIndexFailure, SearchIndex } from '../../store/search-index.ts';
import { Corpus } from './corpus.ts';
import type { Entry, SearchSource } from './documents.ts';
import { ExactMatcher } from './exact-matches.ts';
import { dropSource, indexSource, readSegment } from './indexer.ts';
import { QUERY_CHARS } from './query.ts';
import { compareTies, rank } from './ranking.ts';

export type { SearchDocument, SearchSource } from './documents.ts';

export interface Found {
  sourceId: string;
  name: string;
}

interface FindOptions {
  limit: number;
  allows(sourceId: string, name: string): boolean;
}

/** What is kept in memory of one workspace's index. */
interface Loaded {
  corpus: Corpus<Entry>;
  exactMatcher: ExactMatcher;
}

const FILE_ATTEMPTS = 2;

/** Finds a workspace's operations by plain words, route, name or permission. */
export class OperationSearch {
  readonly #file: string;
  readonly #sources = new Map<string, SearchSource>();
  /** Each source's latest work on the index; earlier work finishes first. */
  readonly #work = new Map<string, Promise<unknown>>();
  readonly #loaded = new Map<string, Promise<Loaded>>();
  #index: SearchIndex | undefined;
  #failures = 0;
  #closed = false;

  constructor({ dataDir }: { dataDir: string }) {
    this.#file = join(dataDir, 'search.db');
  }

  /** Never rejects: a source that could not be indexed is tried again by the next search. */
  async update(source: SearchSource): Promise<void> {
    const known = this.#sources.get(source.id);
    this.#sources.set(source.id, source);
    if (known?.revision !== source.revision || known.name !== source.name || known.about !== source.about) {
      this.#loaded.delete(source.workspaceId);
    }
    await this.#withIndex((index) => this.#inTurn(source.id, () => indexSource(index, source))).catch(ignore);
  }

  async remove(sourceId: string): Promise<void> {
    const source = this.#sources.get(sourceId);
    this.#sources.delete(sourceId);
    if (source) this.#loaded.delete(source.workspaceId);
    await this.#withIndex((index) => this.#inTurn(sourceId, () => dropSource(index, sourceId))).catch(ignore);
  }

  find(workspaceId: string, query: string, options: FindOptions): Promise<Found[]> {
    return this.#withIndex(async (index) => {
      const loaded = await this.#loadedFor(index, workspaceId);
      return this.#search(loaded, query.slice(0, QUERY_CHARS), options);
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#index?.close();
    await Promise.allSettled(this.#work.values());
  }

  #search({ corpus, exactMatcher }: Loaded, query: string, options: FindOptions): Found[] {
    const allowed = (entry: Entry): boolean => options.allows(entry.sourceId, entry.name);
    const sourceName = (id: string): string => this.#sources.get(id)?.name ?? '';
    const exact = exactMatcher.find(query, sourceName).filter(allowed).sort(compareTies);
    // A bare word may be a name by chance, so only then do other operations follow an exact match.
    const settled = exact.length > 0 && /[/.:]|__/.test(query);
    const ranked = settled ? [] : rank(corpus, query, { limit: options.limit, allows: allowed });
    const found = new Set([...exact, ...ranked]);
    return [...found].slice(0, options.limit).map(({ sourceId, name }) => ({ sourceId, name }));
  }

  async #loadedFor(index: SearchIndex, workspaceId: string): Promise<Loaded> {
    const loading = this.#loaded.get(workspaceId) ?? this.#load(index, workspaceId);
    this.#loaded.set(workspaceId, loading);
    try {
      const loaded = await loading;
      // A source that changed meanwhile has made this out of date.
      if (this.#loaded.get(workspaceId) === loading) return loaded;
    } catch (error) {
      this.#loaded.delete(workspaceId);
      throw error;
    }
    return this.#loadedFor(index, workspaceId);
  }

  async #load(index: SearchIndex, workspaceId: string): Promise<Loaded> {
    const segments = [];
    for (const source of this.#sources.values()) {
      if (source.workspaceId !== workspaceId) continue;
      segments.push(
        await this.#inTurn(source.id, async () => readSegment(index, await indexSource(index, source))),
      );
      await nextTurn();
    }
    const corpus = new Corpus(index, segments);
    return { corpus, exactMatcher: new ExactMatcher(corpus.entries) };
  }

  #inTurn<Result>(sourceId: string, work: () => Promise<Result>): Promise<Result> {
    const turn = (this.#work.get(sourceId) ?? nextTurn()).then(work, work);
    this.#work.set(sourceId, turn.then(ignore, ignore));
    return turn;
  }

  /** A file that fails is erased and made again. If that fails too, as on a full disk, memory serves. */
  async #withIndex<Result>(use: (index: SearchIndex) => Promise<Result>): Promise<Result> {
    for (;;) {
      const failures = this.#failures;
      try {
        return await use((this.#index ??= this.#open()));
      } catch (error) {
        if (this.#closed) throw error;
        // Other work met the failure first, and has closed the index under this.
        if (failures < this.#failures) continue;
        if (!isIndexFailure(error) || failures >= FILE_ATTEMPTS) throw error;
        this.#failures++;
        this.#index?.close();
        this.#index = undefined;
        this.#loaded.clear();
      }
    }
  }

  #open(): SearchIndex {
    if (this.#closed) throw new Error('Search has been closed.');
    if (this.#failures > 0) SearchIndex.erase(this.#file);
    return this.#failures < FILE_ATTEMPTS ? new SearchIndex(this.#file) : new SearchIndex();
  }
}

function ignore(): void {}
