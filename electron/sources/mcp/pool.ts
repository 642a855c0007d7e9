import type { CallToolResult } from '@modelcontextprotocol/client';
import type { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Clock } from '../../platform/clock.ts';
import { letGo, unsent } from '../failures.ts';
import type { SignIns } from '../oauth/sign-ins.ts';
import type { Outbound } from '../outbound.ts';
import type { Caller, Credentials, Health, Listing, ToolServerRecord } from '../types.ts';
import { connectsAlike } from './connection-settings.ts';
import type { Connector, Opening } from './connector.ts';
import { Link, type ToolCall } from './link.ts';
import { Stagger } from './pacing.ts';
import type { Session } from './session.ts';
import { StandingRoots } from './standing-roots.ts';
import { StderrLog } from './stdio/stderr-log.ts';
import { Subscriptions } from './subscriptions.ts';

interface PoolOptions {
  clock: Clock;
  outbound: Outbound;
  credentials: Credentials;
  signIns: SignIns;
  /** What local servers' environment and the login shell are taken from. */
  env?: NodeJS.ProcessEnv;
  onListing(serverId: string, listing: Listing): Promise<void>;
  onHealth(serverId: string, health: Health): void;
  onResourceUpdated(serverId: string, uri: string): void;
}

/** The owner of a link that every assistant uses. Any other owner is a connection's id. */
const SHARED = '';
const QUOTED_CHARS = 500;

function ownerOf(server: ToolServerRecord, caller: Caller): string {
  return server.transport === 'stdio' && server.isolation === 'connection' ? caller.connectionId : SHARED;
}

/** Every connection to a tool server. Each lives on its own, so one that hangs or dies holds up no other. */
export class ToolServerPool {
  readonly #options: PoolOptions;
  /** By server, then by owner. */
  readonly #links = new Map<string, Map<string, Link>>();
  /** With the server that each is for. */
  readonly #probes = new Map<AbortController, string>();
  readonly #logs = new Map<string, StderrLog>();
  readonly #subscriptions = new Subscriptions();
  readonly #background = new Stagger();
  #connector: Promise<Connector> | undefined;
  #closed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
  }

  /** Connects afresh, lists and closes. */
  async probe(server: ToolServerRecord): Promise<Listing> {
    const probe = new AbortController();
    this.#probes.set(probe, server.id);
    let session: Session | undefined;
    probe.signal.addEventListener('abort', () => void session?.retire());
    try {
      session = await this.#open(server, probe);
      const listing = await session.list();
      this.#reportProbe(server, null);
      return listing;
    } catch (error) {
      if (probe.signal.aborted) throw letGo(false);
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
    const link = this.#link(server, SHARED);
    if (link.watched) return;
    link.watched = true;
    this.#background.add(() => link.keepConnected());
  }

  /** Undefined when a call can be sent at once. Otherwise resolves when the server is connected and listed. */
  ready(server: ToolServerRecord, caller: Caller): Promise<void> | undefined {
    return this.#link(server, ownerOf(server, caller)).ready(caller);
  }

  async callTool(server: ToolServerRecord, call: ToolCall, caller: Caller): Promise<CallToolResult> {
    return await this.#link(server, ownerOf(server, caller)).callTool(call, caller);
  }

  /** For requests that change nothing: reading a resource, getting a prompt, completing. */
  async request(
    server: ToolServerRecord,
    method: string,
    params: JsonObject,
    caller: Caller,
  ): Promise<JsonObject> {
    return await this.#link(server, ownerOf(server, caller)).request(method, params, caller);
  }

  /** Resolves with the way to unsubscribe. The server is told once, however many clients ask. */
  async subscribe(server: ToolServerRecord, uri: string, caller: Caller): Promise<() => void> {
    const owner = ownerOf(server, caller);
    const link = this.#link(server, owner);
    const remove = this.#subscriptions.add(server.id, owner, uri);
    const unsubscribe = (): void => {
      remove();
      this.#links.get(server.id)?.get(owner)?.dropUnwantedSubscriptions();
    };
    await link.subscribe(uri, caller).catch((error: unknown) => {
      unsubscribe();
      throw error;
    });
    return unsubscribe;
  }

  rootsChanged(connectionId: string): void {
    for (const links of this.#links.values()) {
      for (const owner of [SHARED, connectionId]) links.get(owner)?.rootsChanged(connectionId);
    }
  }

  /** For a server that was changed, disabled or deleted. Calls that are running still get their answers. */
  async forget(serverId: string): Promise<void> {
    const links = this.#linksOf(serverId);
    this.#links.delete(serverId);
    this.#logs.delete(serverId);
    for (const [probe, id] of this.#probes) if (id === serverId) probe.abort();
    await Promise.all(links.map((link) => link.close()));
  }

  /** Ends the processes that worked for this connection alone. */
  forgetConnection(connectionId: string): void {
    for (const links of this.#links.values()) {
      void links.get(connectionId)?.close();
      links.delete(connectionId);
    }
  }

  /** After a new secret, a sign-in or a wake: ends all waiting, for one server or all. */
  retryNow(serverId?: string): void {
    for (const id of serverId === undefined ? this.#links.keys() : [serverId]) {
      for (const link of this.#linksOf(id)) this.#retry(link);
    }
  }

  stderr(serverId: string): string {
    return this.#logs.get(serverId)?.read() ?? '';
  }

  /** Resolves when no session and no process is left. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#background.clear();
    const forgotten = [...this.#links.keys()].map((serverId) => this.forget(serverId));
    await Promise.all([...forgotten, this.#connector?.then((connector) => connector.close())]);
  }

  #linksOf(serverId: string): Link[] {
    return [...(this.#links.get(serverId)?.values() ?? [])];
  }

  #retry(link: Link): void {
    link.reset();
    this.#background.add(() => link.keepConnected());
  }

  #link(server: ToolServerRecord, owner: string): Link {
    const known = this.#links.get(server.id)?.get(owner);
    const newerBy = known ? server.configVersion - known.server.configVersion : 0;
    if (known && (newerBy === 0 || connectsAlike(known.server, server))) {
      if (newerBy >= 0) known.server = server;
      return known;
    }
    if (this.#closed || newerBy < 0) throw letGo(false);
    void known?.close();
    const link = this.#newLink(server, owner);
    this.#links.set(server.id, (this.#links.get(server.id) ?? new Map<string, Link>()).set(owner, link));
    if (known?.watched) this.watch(server);
    return link;
  }

  #newLink(server: ToolServerRecord, owner: string): Link {
    const options = this.#options;
    return new Link(server, {
      clock: options.clock,
      roots: owner === SHARED ? undefined : new StandingRoots(),
      open: (current, opening) => this.#open(current, opening),
      subscribed: () => this.#subscriptions.uris(server.id, owner),
      onListing: (listing) => options.onListing(server.id, listing),
      onHealth: (error) => this.#report(server, error),
      onResourceUpdated: (uri) => options.onResourceUpdated(server.id, uri),
    });
  }

  async #open(server: ToolServerRecord, opening: Opening): Promise<Session> {
    if (this.#closed) throw letGo(false);
    const { env = process.env } = this.#options;
    const stderrOf = (local: ToolServerRecord): StderrLog => this.#logOf(local);
    this.#connector ??= import('./connector.ts').then(
      ({ Connector }) => new Connector({ ...this.#options, env, stderrOf }),
    );
    return (await this.#connector).open(server, opening);
  }

  #logOf({ id, workspaceId }: ToolServerRecord): StderrLog {
    const log =
      this.#logs.get(id) ?? new StderrLog((text) => this.#options.credentials.mask(workspaceId, text));
    this.#logs.set(id, log);
    return log;
  }

  /** A link that has seen otherwise looks again, so that the health shown does not stay at odds with it. */
  #reportProbe(server: ToolServerRecord, error: NovaError | null): void {
    this.#report(server, error);
    for (const link of this.#linksOf(server.id)) if (error ? link.isWell : link.isFailing) this.#retry(link);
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
