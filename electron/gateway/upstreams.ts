import type { CallToolResult } from '@modelcontextprotocol/server';
import { NovaError } from '../../shared/errors.ts';
import type { JsonObject } from '../../shared/json.ts';
import { connectsAlike } from '../sources/mcp/connection-settings.ts';
import { ToolServerPool } from '../sources/mcp/pool.ts';
import { SignIns } from '../sources/oauth/sign-ins.ts';
import { ApiCaller } from '../sources/openapi/api-caller.ts';
import type { Caller, Health, SourceRecord, ToolServerRecord } from '../sources/types.ts';
import type { Operation } from './catalogue/operation.ts';
import type { AdmittedCall } from './gate/call.ts';
import { causeOf } from './gate/upstream-failure.ts';
import type { Foundations, Gateway } from './gateway.ts';

type Needs = Pick<
  Gateway,
  'store' | 'clock' | 'events' | 'vault' | 'outbound' | 'catalogue' | 'finder' | 'explain'
>;

/** Tool servers and APIs behind one face, and how each of them is doing. */
export class Upstreams {
  readonly pool: ToolServerPool;
  readonly signIns: SignIns;
  readonly #gateway: Needs;
  readonly #apis: ApiCaller;
  readonly #health = new Map<string, Health>();

  constructor(gateway: Needs, { openBrowser, env }: Pick<Foundations, 'openBrowser' | 'env'>) {
    this.#gateway = gateway;
    const { store, clock, events, vault, outbound, catalogue } = gateway;
    const shared = { clock, outbound, credentials: vault };
    this.signIns = new SignIns({
      ...shared,
      openBrowser,
      onSignedIn: (sourceId) => this.#onSignedIn(sourceId),
    });
    this.pool = new ToolServerPool({
      ...shared,
      env,
      signIns: this.signIns,
      onListing: (serverId, listing) => catalogue.record(serverId, listing),
      onHealth: (serverId, health) => this.noteHealth(serverId, health),
      onResourceUpdated: (serverId, uri) => events.emit('resourceUpdated', serverId, uri),
    });
    this.#apis = new ApiCaller({
      ...shared,
      signIns: this.signIns,
      routesOf(sourceId) {
        const source = store.sources.get(sourceId);
        return source ? catalogue.entry(source).operations : [];
      },
    });
  }

  /** Undefined when a call can be sent at once. */
  ready(source: SourceRecord, caller: Caller): Promise<void> | undefined {
    return source.kind === 'mcp' ? this.pool.ready(source, caller) : undefined;
  }

  /** Why arguments that fit the schema still cannot be sent. */
  problemsWith(operation: Operation, args: JsonObject): { path: string; message: string }[] {
    const { source } = operation;
    return source.kind === 'api'
      ? this.#apis.problems(source, this.#gateway.catalogue.definition(operation), args)
      : [];
  }

  async call({ operation, arguments: args }: AdmittedCall, caller: Caller): Promise<CallToolResult> {
    const { source, readOnly } = operation;
    const call = { definition: this.#gateway.catalogue.definition(operation), arguments: args, readOnly };
    if (source.kind === 'mcp') return this.pool.callTool(source, call, caller);
    try {
      const result = await this.#apis.call(source, call, caller);
      this.noteHealth(source.id, { status: 'ready', problem: null });
      return result;
    } catch (error) {
      if (error instanceof NovaError && /^upstream_(unavailable|auth_required)$/.test(error.code))
        this.noteFailure(source.id, error);
      throw error;
    }
  }

  /** Connects afresh, stores the listing, and stays connected to follow its changes. */
  async discover(server: ToolServerRecord): Promise<void> {
    const { store, catalogue, finder } = this.#gateway;
    const current = (): ToolServerRecord | undefined => {
      const source = store.sources.get(server.id);
      return source?.kind === 'mcp' && connectsAlike(source, server) ? source : undefined;
    };
    try {
      const listing = await this.pool.probe(server);
      if (!current()) return;
      await catalogue.record(server.id, listing);
      this.noteHealth(server.id, { status: 'ready', problem: null });
      this.pool.retryNow(server.id);
      await finder.prepare(server.id);
    } catch (error) {
      if (current()) this.noteFailure(server.id, this.#gateway.explain(error));
      throw error;
    } finally {
      const latest = current();
      if (latest?.enabled) this.pool.watch(latest);
    }
  }

  /** Nobody waits for it; a failure shows in the server's health. */
  discoverLater(source: SourceRecord): void {
    if (source.kind === 'mcp' && source.enabled) this.discover(source).catch(() => undefined);
  }

  /** After a start: follow every remote server, and list those that never have been. */
  resume(): void {
    const { store } = this.#gateway;
    for (const source of store.sources.all()) {
      if (store.operations.offerings(source.id) === undefined) this.discoverLater(source);
      else if (source.kind === 'mcp' && source.enabled) this.pool.watch(source);
    }
  }

  healthOf(sourceId: string): Health | undefined {
    return this.#health.get(sourceId);
  }

  noteFailure(sourceId: string, error: NovaError): void {
    const status = error.code === 'upstream_auth_required' ? 'auth_required' : 'unavailable';
    this.noteHealth(sourceId, { status, problem: causeOf(error) });
  }

  noteHealth(sourceId: string, health: Health): void {
    const { store, vault, events } = this.#gateway;
    const source = store.sources.get(sourceId);
    if (!source) return;
    const before = this.#health.get(sourceId);
    const problem = health.problem && vault.mask(source.workspaceId, health.problem);
    if (before?.status === health.status && before.problem === problem) return;
    this.#health.set(sourceId, { status: health.status, problem });
    events.emit('changed', source.kind === 'mcp' ? 'toolServers' : 'apis');
    events.emit('changed', 'settings');
    if (health.status !== 'auth_required' || before?.status === 'auth_required') return;
    events.emit('notice', {
      title: `${source.name} needs you to sign in`,
      body: 'It has not accepted its credential, so assistants cannot use it for now.',
      place: { screen: 'sources', workspaceId: source.workspaceId, id: source.id },
    });
  }

  /** Drops the connection and all that was known of it. */
  async forget(sourceId: string): Promise<void> {
    this.#health.delete(sourceId);
    await this.pool.forget(sourceId);
  }

  async close(): Promise<void> {
    await this.pool.close();
    await this.signIns.close();
  }

  #onSignedIn(sourceId: string): void {
    const source = this.#gateway.store.sources.get(sourceId);
    this.pool.retryNow(sourceId);
    if (source?.kind === 'mcp') this.discoverLater(source);
    else this.noteHealth(sourceId, { status: 'ready', problem: null });
  }
}
