import { sha256 } from '../../platform/ids.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Gateway } from '../gateway.ts';
import { mayCall } from '../grants.ts';
import type { OperationSearch } from '../search/operation-search.ts';
import type { CatalogueEntry } from './catalogue.ts';
import { summarize, type Operation } from './operation.ts';

type Needs = Pick<Gateway, 'dataDir' | 'store' | 'catalogue'>;

/** Searches the catalogue on behalf of a connection, and keeps the index in step with it. */
export class Finder {
  readonly #gateway: Needs;
  readonly #indexed = new WeakSet<CatalogueEntry>();
  #search: Promise<OperationSearch> | undefined;

  constructor(gateway: Needs) {
    this.#gateway = gateway;
  }

  async find(
    connection: ConnectionRecord,
    query: string,
    limit: number,
    sourceName?: string,
  ): Promise<Operation[]> {
    const { catalogue } = this.#gateway;
    const wanted = (operation: Operation | undefined): boolean =>
      operation !== undefined &&
      (sourceName ?? operation.source.name) === operation.source.name &&
      mayCall(connection, operation);
    // With a source and no words, there is nothing to rank by, and browsing is what was meant.
    if (sourceName !== undefined && query.trim() === '')
      return catalogue.operations(connection.workspaceId).filter(wanted).slice(0, limit);
    const search = await this.#open();
    for (const entry of catalogue.entries(connection.workspaceId)) void this.#index(search, entry);
    const allows = (sourceId: string, name: string): boolean => wanted(catalogue.resolve({ sourceId, name }));
    const hits = await search.find(connection.workspaceId, query, { limit, allows });
    return hits.flatMap((hit) => catalogue.resolve(hit) ?? []);
  }

  /** Indexes a source now, so that the next search does not wait for it. */
  async prepare(sourceId: string): Promise<void> {
    const search = await this.#open();
    const source = this.#gateway.store.sources.get(sourceId);
    if (source) await this.#index(search, this.#gateway.catalogue.entry(source));
  }

  async forget(sourceId: string): Promise<void> {
    await (await this.#open()).remove(sourceId);
  }

  async close(): Promise<void> {
    await (await this.#search)?.close();
  }

  #open(): Promise<OperationSearch> {
    const { dataDir } = this.#gateway;
    return (this.#search ??= import('../search/operation-search.ts').then(
      ({ OperationSearch }) => new OperationSearch({ dataDir }),
    ));
  }

  async #index(search: OperationSearch, entry: CatalogueEntry): Promise<void> {
    if (this.#indexed.has(entry)) return;
    this.#indexed.add(entry);
    const { source, operations, offerings } = entry;
    const table = this.#gateway.store.operations;
    const about = offerings?.about ?? '';
    await search.update({
      id: source.id,
      workspaceId: source.workspaceId,
      name: source.name,
      about,
      revision: sha256(
        JSON.stringify([source.name, about, operations.map((it) => [it.name, it.pinnedHash, it.readOnly])]),
      ),
      *documents() {
        for (const operation of operations) {
          const definition = table.definition(source.id, operation.name, 'pinned');
          if (!definition) continue;
          const { name, title, description, inputSchema, http } = definition;
          const wide = `${source.name}:${operation.readOnly ? 'read' : 'write'}`;
          const permissions = [...summarize(operation).permissions, wide];
          yield {
            name,
            title,
            description,
            inputSchema,
            method: http?.method,
            path: http?.path,
            permissions,
          };
        }
      },
    });
  }
}
