import type { CallToolResult } from '@modelcontextprotocol/client';
import type { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Clock } from '../../platform/clock.ts';
import { connectionClosed, unsent } from '../failures.ts';
import type { SignIns } from '../oauth/sign-ins.ts';
import type { Outbound } from '../outbound.ts';
import type { Caller, Credentials, Health, Listing, ToolServerRecord, SourceCall } from '../types.ts';
import { connectsAlike } from './connection-settings.ts';
import type { Connector, Opening } from './connector.ts';
import { KeptRoots } from './kept-roots.ts';
import { Stagger } from './pacing.ts';
import { ServerConnection } from './server-connection.ts';
import type { ServerSession } from './session.ts';
import { StderrLog } from './transports/stderr-log.ts';
import { WantedResources } from './wanted-resources.ts';

interface PoolOptions {
  clock: Clock;
  outbound: Outbound;
  credentials: Credentials;
  signIns: SignIns;
  /** The environment from which local servers inherit variables, and which names the login shell. */
  env?: NodeJS.ProcessEnv;
  onListing(serverId: string, listing: Listing): Promise<void>;
  onHealth(serverId: string, health: Health): void;
  onResourceUpdated(serverId: string, uri: string): void;
}

/** The owner of a `ServerConnection` that all assistants share. Otherwise the owner is an assistant's connection id. */
const SHARED = '';
const QUOTED_CHARS = 500;

function ownerOf(server: ToolServerRecord, caller: Caller): string {
  return server.transport === 'stdio' && server.isolation === 'connection' ? caller.connectionId : SHARED;
}

/** All connections to tool servers. They are independent, so a server that hangs or dies delays no other. */
export class ToolServerPool {
  readonly #options: PoolOptions;
  /** By server, then by owner. */
  readonly #connections = new Map<string, Map<string, ServerConnection>>();
  /** The probes in progress, each with its server's id. */
  readonly #probes = new Map<AbortController, string>();
  readonly #logs = new Map<string, StderrLog>();
  readonly #subscriptions = new WantedResources();
  readonly #background = new Stagger();
  /** Loaded by the first connection, since it brings the SDK's client into memory. */
  #connector: Promise<Connector> | undefined;
  #closed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
  }

  /** Connects afresh, lists and closes. */
  async probe(server: ToolServerRecord): Promise<Listing> {
    const probe = new AbortController();
    this.#probes.set(probe, server.id);
    let session: ServerSession | undefined;
    probe.signal.addEventListener('abort', () => void session?.retire());
    try {
      session = await this.#open(server, probe);
      const listing = await session.list();
      this.#reportProbe(server, null);
      return listing;
    } catch (error) {
      if (probe.signal.aborted) throw connectionClosed(false);
      const failed = unsent(error);
      this.#reportProbe(server, failed);
      throw failed;
    } finally {
      this.#probes.delete(probe);
      await session?.retire();
    }
  }

  /** Keeps a remote server connected in the background, to follow its changes. */
  watch(server: ToolServerRecord): void {
    if (server.transport === 'stdio' || this.#closed) return;
    const connection = this.#connection(server, SHARED);
    if (connection.watched) return;
    connection.watched = true;
    this.#background.add(() => connection.keepConnected());
  }

  /** Undefined when a call can be sent at once. Otherwise resolves when the server is connected and listed. */
  ready(server: ToolServerRecord, caller: Caller): Promise<void> | undefined {
    return this.#connection(server, ownerOf(server, caller)).ready(caller);
  }

  async callTool(server: ToolServerRecord, call: SourceCall, caller: Caller): Promise<CallToolResult> {
    return await this.#connection(server, ownerOf(server, caller)).callTool(call, caller);
  }

  /** For requests that change nothing: reading a resource, getting a prompt, completing. */
  async request(
    server: ToolServerRecord,
    method: string,
    params: JsonObject,
    caller: Caller,
  ): Promise<JsonObject> {
    return await this.#connection(server, ownerOf(server, caller)).request(method, params, caller);
  }

  /** Resolves with the way to unsubscribe. The server is told once, however many clients ask. */
  async subscribe(server: ToolServerRecord, uri: string, caller: Caller): Promise<() => void> {
    const owner = ownerOf(server, caller);
    const connection = this.#connection(server, owner);
    const remove = this.#subscriptions.add(server.id, owner, uri);
    const unsubscribe = (): void => {
      remove();
      this.#connections.get(server.id)?.get(owner)?.dropUnwantedSubscriptions();
    };
    await connection.subscribe(uri, caller).catch((error: unknown) => {
      unsubscribe();
      throw error;
    });
    return unsubscribe;
  }

  rootsChanged(connectionId: string): void {
    for (const connections of this.#connections.values()) {
      for (const owner of [SHARED, connectionId]) connections.get(owner)?.rootsChanged(connectionId);
    }
  }

  /** For a server that was changed, disabled or deleted. Calls that are running still get their answers. */
  async forget(serverId: string): Promise<void> {
    const connections = this.#connectionsTo(serverId);
    this.#connections.delete(serverId);
    this.#logs.delete(serverId);
    for (const [probe, id] of this.#probes) if (id === serverId) probe.abort();
    await Promise.all(connections.map((connection) => connection.close()));
  }

  /** Ends the local servers that were started for this assistant's connection alone. */
  forgetConnection(connectionId: string): void {
    for (const connections of this.#connections.values()) {
      void connections.get(connectionId)?.close();
      connections.delete(connectionId);
    }
  }

  /** Clears the back-off of one server or all, and reconnects. For a new secret, a sign-in or a wake from sleep. */
  retryNow(serverId?: string): void {
    for (const id of serverId === undefined ? this.#connections.keys() : [serverId]) {
      for (const connection of this.#connectionsTo(id)) this.#retry(connection);
    }
  }

  stderr(serverId: string): string {
    return this.#logs.get(serverId)?.read() ?? '';
  }

  /** Resolves when no session and no process is left. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#background.clear();
    const forgotten = [...this.#connections.keys()].map((serverId) => this.forget(serverId));
    await Promise.all([...forgotten, this.#connector?.then((connector) => connector.close())]);
  }

  #connectionsTo(serverId: string): ServerConnection[] {
    return [...(this.#connections.get(serverId)?.values() ?? [])];
  }

  #retry(connection: ServerConnection): void {
    connection.reset();
    this.#background.add(() => connection.keepConnected());
  }

  #connection(server: ToolServerRecord, owner: string): ServerConnection {
    const known = this.#connections.get(server.id)?.get(owner);
    const newerBy = known ? server.configVersion - known.server.configVersion : 0;
    if (known && (newerBy === 0 || connectsAlike(known.server, server))) {
      if (newerBy >= 0) known.server = server;
      return known;
    }
    if (this.#closed || newerBy < 0) throw connectionClosed(false);
    void known?.close();
    const connection = this.#newConnection(server, owner);
    this.#connections.set(
      server.id,
      (this.#connections.get(server.id) ?? new Map<string, ServerConnection>()).set(owner, connection),
    );
    if (known?.watched) this.watch(server);
    return connection;
  }

  #newConnection(server: ToolServerRecord, owner: string): ServerConnection {
    const options = this.#options;
    return new ServerConnection(server, {
      clock: options.clock,
      roots: owner === SHARED ? undefined : new KeptRoots(),
      open: (current, opening) => this.#open(current, opening),
      subscribed: () => this.#subscriptions.uris(server.id, owner),
      onListing: (listing) => options.onListing(server.id, listing),
      onHealth: (error) => this.#report(server, error),
      onResourceUpdated: (uri) => options.onResourceUpdated(server.id, uri),
    });
  }

  async #open(server: ToolServerRecord, opening: Opening): Promise<ServerSession> {
    if (this.#closed) throw connectionClosed(false);
    const { env = process.env } = this.#options;
    this.#connector ??= import('./connector.ts').then(
      ({ Connector }) => new Connector({ ...this.#options, env, stderrOf: (it) => this.#logOf(it) }),
    );
    return (await this.#connector).open(server, opening);
  }

  #logOf({ id, workspaceId }: ToolServerRecord): StderrLog {
    const log =
      this.#logs.get(id) ?? new StderrLog((text) => this.#options.credentials.mask(workspaceId, text));
    this.#logs.set(id, log);
    return log;
  }

  /** Reports a probe's result, and resets any connection whose state disagrees, so that the health shown is true. */
  #reportProbe(server: ToolServerRecord, error: NovaError | null): void {
    this.#report(server, error);
    for (const connection of this.#connectionsTo(server.id))
      if (error ? connection.isHealthy : connection.isFailing) this.#retry(connection);
  }

  #report({ id, workspaceId }: ToolServerRecord, error: NovaError | null): void {
    if (this.#closed) return;
    if (!error) return this.#options.onHealth(id, { status: 'ready', problem: null });
    const { upstream_message: said } = error.detail;
    const quote =
      typeof said === 'string'
        ? this.#options.credentials.mask(workspaceId, said).slice(0, QUOTED_CHARS)
        : '';
    this.#options.onHealth(id, {
      status: error.code === 'upstream_auth_required' ? 'auth_required' : 'unavailable',
      problem: quote ? `${error.message} It said: ${quote.toWellFormed()}` : error.message,
    });
  }
}
