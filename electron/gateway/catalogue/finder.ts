import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256 } from '../../platform/ids.ts';
import { OperationSearch } from '../../search/operation-search.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import { mayCall } from './access.ts';
import type { Catalogue, CatalogueEntry } from './catalogue.ts';
import { summarize, type Operation } from './operation.ts';

interface Needs {
  dataDir: string;
  store: Store;
  catalogue: Catalogue;
}

/** Searches the catalogue on behalf of a connection, and keeps the index in step with it. */
export class Finder {
  readonly #needs: Needs;
  readonly #registered = new WeakSet<CatalogueEntry>();
  readonly #search = new OperationSearch();

  constructor(needs: Needs) {
    this.#needs = needs;
    // Earlier versions kept the index in these files. Nothing reads them, so failing to delete them is harmless.
    for (const file of ['search.db', 'search.db-wal', 'search.db-shm'])
      rm(join(needs.dataDir, file)).catch(() => undefined);
  }

  async find(
    connection: ConnectionRecord,
    query: string,
    limit: number,
    sourceName?: string,
  ): Promise<Operation[]> {
    const { catalogue } = this.#needs;
    const wanted = (operation: Operation | undefined): boolean =>
      operation !== undefined &&
      (sourceName ?? operation.source.name) === operation.source.name &&
      mayCall(connection, operation);
    // An empty query with a source lists that source's operations.
    if (sourceName !== undefined && query.trim() === '')
      return catalogue.operations(connection.workspaceId).filter(wanted).slice(0, limit);
    for (const entry of catalogue.entries(connection.workspaceId)) this.#register(entry);
    const allows = (sourceId: string, name: string): boolean => wanted(catalogue.resolve({ sourceId, name }));
    const hits = await this.#search.find(connection.workspaceId, query, { limit, allows });
    return hits.flatMap((hit) => catalogue.resolve(hit) ?? []);
  }

  /** Indexes a source now, so that the next search does not wait for it. */
  async prepare(sourceId: string): Promise<void> {
    const source = this.#needs.store.sources.get(sourceId);
    if (!source) return;
    this.#register(this.#needs.catalogue.entry(source));
    await this.#search.prepare(sourceId);
  }

  forget(sourceId: string): void {
    this.#search.remove(sourceId);
  }

  close(): void {
    this.#search.close();
  }

  /** Tells the search about a source. The catalogue makes a new entry whenever the source changes. */
  #register(entry: CatalogueEntry): void {
    if (this.#registered.has(entry)) return;
    this.#registered.add(entry);
    const { source, operations, offerings } = entry;
    const table = this.#needs.store.operations;
    const about = offerings?.about ?? '';
    this.#search.update({
      id: source.id,
      workspaceId: source.workspaceId,
      name: source.name,
      about,
      revision: sha256(JSON.stringify(operations.map((it) => [it.name, it.pinnedHash, it.readOnly]))),
      *documents() {
        for (const operation of operations) {
          const definition = table.definition(source.id, operation.name, 'pinned');
          if (!definition) continue;
          const sourcePermission = `${source.name}:${operation.readOnly ? 'read' : 'write'}`;
          const permissions = [...summarize(operation).permissions, sourcePermission];
          yield { ...definition, method: definition.http?.method, path: definition.http?.path, permissions };
        }
      },
    });
  }
}
