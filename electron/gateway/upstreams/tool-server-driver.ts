import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Explain } from '../../../shared/errors.ts';
import { mayNeedProject } from '../../../shared/project-paths.ts';
import type { Events } from '../../platform/events.ts';
import { isOfKind } from '../../sources/kinds/kinds.ts';
import { connectsAlike } from '../../sources/mcp/connection-settings.ts';
import { isIsolated, runsInProjects } from '../../sources/mcp/owner.ts';
import type { ToolServerPool } from '../../sources/mcp/pool.ts';
import type {
  Caller,
  Lister,
  Listing,
  Offerings,
  SourceCall,
  ToolServerRecord,
} from '../../sources/types.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import { causeOf } from '../call/upstream-failure.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Finder } from '../catalogue/finder.ts';
import { holdsSource } from '../connections/grants.ts';
import { existingProject, ProjectListings, UntriedInProject } from './project-listings.ts';
import type { SourceDriver } from './source-driver.ts';
import type { SourceHealth } from './source-health.ts';

interface Needs {
  store: Store;
  events: Events;
  pool: ToolServerPool;
  catalogue: Catalogue;
  finder: Finder;
  health: SourceHealth;
  explain: Explain;
}

export class ToolServerDriver implements SourceDriver<ToolServerRecord> {
  readonly #needs: Needs;
  readonly #inProjects: ProjectListings;
  readonly #discovering = new Set<{ serverId: string }>();

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#inProjects = new ProjectListings(needs);
  }

  needsRoots(server: ToolServerRecord): boolean {
    return isIsolated(server);
  }

  ready(server: ToolServerRecord, caller: Caller): Promise<void> | undefined {
    return this.#needs.pool.ready(server, caller);
  }

  send(server: ToolServerRecord, call: SourceCall, caller: Caller): Promise<CallToolResult> {
    return this.#needs.pool.callTool(server, call, caller);
  }

  signedIn(server: ToolServerRecord): void {
    this.#needs.pool.retryNow(server.id);
    this.discoverLater(server);
  }

  /** Lists a server's tools if they have never been listed. Otherwise watches the server for changes. */
  resume(server: ToolServerRecord): void {
    const { store, pool, catalogue } = this.#needs;
    if (store.operations.offerings(server.id) === undefined || catalogue.hasMaskedNames(server))
      this.discoverLater(server);
    else if (server.enabled) pool.watch(server);
  }

  forget({ id }: ToolServerRecord): Promise<void> {
    this.#inProjects.forget(id);
    return this.#needs.pool.forget(id);
  }

  /** Connects afresh, stores the listing, and stays connected to follow its changes. */
  async discover(server: ToolServerRecord, folder?: string): Promise<void> {
    const project = folder === undefined ? undefined : await existingProject(folder);
    const { store, pool, catalogue, finder, health, explain } = this.#needs;
    const current = (): ToolServerRecord | undefined => {
      const source = store.sources.get(server.id);
      return isOfKind(source, 'mcp') && connectsAlike(source, server) ? source : undefined;
    };
    const report = health.observe(server);
    const run = { serverId: server.id };
    this.#discovering.add(run);
    try {
      const listing = await (runsInProjects(server)
        ? this.#inProjects.probe(server, project)
        : pool.probe(server));
      if (!current()) return;
      await catalogue.record(server.id, listing);
      report('working');
      pool.retryNow(server.id);
      await finder.prepare(server.id);
    } catch (error) {
      report(
        error instanceof UntriedInProject ? { health: 'unchecked', problem: causeOf(error) } : explain(error),
      );
      throw error;
    } finally {
      this.#discovering.delete(run);
      const latest = current();
      if (latest?.enabled) pool.watch(latest);
    }
  }

  /** Runs `discover` in the background. A failure shows in the server's health. */
  discoverLater(server: ToolServerRecord): void {
    if (server.enabled) this.discover(server).catch(() => undefined);
  }

  /** `discoverLater`, unless the server has been tried or is being tried. */
  checkIfUntried(serverId: string): void {
    const { store, health } = this.#needs;
    const source = store.sources.get(serverId);
    const isBeingTried = [...this.#discovering].some((run) => run.serverId === serverId);
    if (isOfKind(source, 'mcp') && !health.current(source) && !isBeingTried) this.discoverLater(source);
  }

  /** Lists the connection's servers that could not be listed outside a project. It never rejects. */
  async discoverIn(project: string, connection: ConnectionRecord): Promise<void> {
    const { store, catalogue } = this.#needs;
    const unlisted = store.sources
      .in(connection.workspaceId)
      .filter((source) => isOfKind(source, 'mcp'))
      .filter((server) => server.enabled && runsInProjects(server) && mayNeedProject(server))
      .filter((server) => holdsSource(connection, server, 'read') || holdsSource(connection, server, 'write'))
      .filter((server) => catalogue.entry(server).offerings === undefined);
    await Promise.allSettled(unlisted.map((server) => this.discover(server, project)));
  }

  /** Stores what a running server lists. Resolves to the part that only the client of that process may see. */
  async record(server: ToolServerRecord, listing: Listing, lister: Lister): Promise<Offerings | undefined> {
    if (runsInProjects(server)) return this.#inProjects.record(server, listing, lister);
    await this.#needs.catalogue.record(server.id, listing, { process: lister.process });
    return undefined;
  }
}
