import { setTimeout as sleep } from 'node:timers/promises';
import type { CallToolResult, Root } from '@modelcontextprotocol/client';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { lifetimes } from '../../../shared/limits.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';
import { connectionClosed, unlessCancelled, unsent, withMayHaveRun, TryAgain } from '../failures.ts';
import type {
  Caller,
  Listing,
  Offerings,
  Outcome,
  ServerProcess,
  ToolServerRecord,
  SourceCall,
} from '../types.ts';
import type { Opening } from './connector.ts';
import type { Owner } from './owner.ts';
import { BackOff, Breaker, Repeater, type TimeBudget } from './pacing.ts';
import type { CallOptions, ServerSession, SessionEvents } from './session.ts';
import { SessionLost } from './transports/session-lost.ts';

type Report = (outcome: Outcome) => void;

export interface ServerConnectionOptions {
  clock: Clock;
  owner: Owner;
  /** Paces the listings that the server asks for by announcing a change. */
  listingBudget: TimeBudget;
  open(server: ToolServerRecord, opening: Opening): Promise<ServerSession>;
  /** The URIs of the resources that clients have subscribed to. */
  subscribed: () => string[];
  /** The roots to give the server for a caller. Undefined leaves it with those that it has. */
  rootsFor(caller: Caller): Root[] | undefined;
  /** Resolves to the part of the listing that only the owner may see, if any. */
  onListing(listing: Listing, process: ServerProcess | undefined): Promise<Offerings | undefined>;
  /** Called as a try begins. Returns the way to report how it ended. */
  observe(): Report;
  onResourceUpdated(uri: string): void;
}

/** The pause before a read is retried, so that other sockets that broke at the same time are noticed first. */
const RETRY_PAUSE_MS = 50;

/** Keeps one server usable: connects when needed, follows its lists, recovers, and disconnects when idle. */
export class ServerConnection {
  server: ToolServerRecord;
  /** Stays connected without calls, to follow the server's changes. */
  watched = false;
  ownOfferings: Offerings | undefined;
  readonly #options: ServerConnectionOptions;
  readonly #closing = new AbortController();
  readonly #breaker: Breaker;
  readonly #backOff: BackOff;
  readonly #reconnect: Repeater;
  readonly #relist: Repeater;
  #session: ServerSession | undefined;
  /** Stands for the session's process, if the server is local. */
  #process: ServerProcess | undefined;
  #syncing: Promise<ServerSession> | undefined;
  /** The stored listing may be out of date, so no call goes out before a new one. */
  #stale = true;
  #changedWhileSyncing = false;
  #resetWhileSyncing = false;
  #usedAt = 0;
  /** The latest caller's roots, which a new process starts with. */
  #roots: Root[] | undefined;
  #cancelIdleCheck: CancelTimer | undefined;

  constructor(server: ToolServerRecord, options: ServerConnectionOptions) {
    const { clock } = options;
    this.server = server;
    this.#options = options;
    this.#breaker = new Breaker(clock);
    this.#backOff = new BackOff(clock);
    this.#reconnect = new Repeater(clock, this.#backOff, () => this.#refresh());
    this.#relist = new Repeater(clock, options.listingBudget, () => this.#followChange());
  }

  get owner(): Owner {
    return this.#options.owner;
  }

  /** Identifies the session with the server, and so a local server's process. */
  get sessionId(): string | undefined {
    return this.#session?.id;
  }

  get isOpen(): boolean {
    return this.#session !== undefined || this.#syncing !== undefined;
  }

  /** When it was last used. Undefined while it is in use, or not open. */
  get idleSince(): number | undefined {
    return this.#session?.isBusy === false && !this.#syncing ? this.#usedAt : undefined;
  }

  get isHealthy(): boolean {
    return !this.#stale;
  }

  get isFailing(): boolean {
    return this.#stale && !this.#syncing;
  }

  get #staysConnected(): boolean {
    return !this.#closing.signal.aborted && (this.watched || this.#options.subscribed().length > 0);
  }

  /** Undefined when a call can be sent at once. */
  ready(caller: Caller): Promise<void> | undefined {
    this.#usedAt = this.#options.clock.now();
    const roots = this.#options.rootsFor(caller);
    this.#roots = roots ?? this.#roots;
    const session = this.#usable();
    const preparing = session ? session.giveRoots(roots) : this.#getReady(roots);
    return preparing && unlessCancelled(preparing, caller.signal);
  }

  callTool({ definition, arguments: args, readOnly }: SourceCall, caller: Caller): Promise<CallToolResult> {
    return this.#send(caller, readOnly, (session, call) => session.callTool(definition, args, call));
  }

  request(method: string, params: JsonObject, caller: Caller): Promise<JsonObject> {
    return this.#send(caller, true, (session, call) => session.request(method, params, call));
  }

  /** Asks the server for updates on a resource. It must already be in `subscribed()`. */
  subscribe(uri: string, caller: Caller): Promise<void> {
    return this.#send(caller, true, (session) => session.subscribe(this.#options.subscribed, uri));
  }

  dropUnwantedSubscriptions(): void {
    this.#session?.subscribe(this.#options.subscribed).catch(() => {});
  }

  rootsChanged(connectionId: string): void {
    if (this.#session?.hasRootsFrom(connectionId)) this.#session.announceNewRoots();
  }

  /** Connects in the background, if the server is watched or has subscriptions and is not connected. */
  keepConnected(): void {
    if (this.#staysConnected && !this.#usable()) this.#refresh();
  }

  /** Forgets past failures, and closes streams or processes that may depend on an old network or an old secret. */
  reset(): void {
    this.#breaker.reset();
    this.#stopReconnecting();
    this.#stale = true;
    this.#resetWhileSyncing = this.#syncing !== undefined;
    if (this.server.transport === 'http') this.#session?.changes.stop();
    else if (this.server.transport === 'sse' || this.#session?.hasOldSecrets()) void this.disconnect();
  }

  /** The next call gets a new session. Running calls finish on the old one. */
  async disconnect(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    this.#cancelIdleCheck?.();
    await session?.retire();
  }

  close(): Promise<void> {
    this.#closing.abort();
    this.#stopReconnecting();
    this.#relist.cancel();
    return this.disconnect();
  }

  #stopReconnecting(): void {
    this.#reconnect.cancel();
    this.#backOff.reset();
  }

  #usable(): ServerSession | undefined {
    if (this.#session?.hasOldSecrets()) void this.disconnect();
    return this.#stale || this.#syncing ? undefined : this.#session;
  }

  #refresh(): void {
    if (this.#syncing) this.#changedWhileSyncing = true;
    else if (this.#session || this.#staysConnected) this.#sync().catch(() => {});
  }

  #followChange(): void {
    const startedAt = performance.now();
    const charge = (): void => this.#options.listingBudget.noteWork(performance.now() - startedAt);
    this.#refresh();
    this.#syncing?.then(charge, charge);
  }

  async #getReady(roots: Root[] | undefined): Promise<void> {
    if (this.#breaker.error && !this.#syncing) throw this.#breaker.error;
    await this.#sync();
    // If the tools changed while they were being listed, a second listing has begun.
    await this.#syncing;
    await this.#session?.giveRoots(roots);
  }

  /** Sends once, on the session that `ready` has prepared. It never connects, and never repeats. */
  async #send<Result>(
    caller: Caller,
    readOnly: boolean,
    send: (session: ServerSession, call: CallOptions) => Promise<Result>,
  ): Promise<Result> {
    const session = this.#session;
    if (!session || this.#stale)
      throw new SessionLost({ message: 'The connection to the server was lost. Call again.', detail: {} });
    const report = this.#options.observe();
    try {
      return await send(session, {
        caller,
        timeoutMs: this.server.requestTimeoutMs ?? lifetimes.upstreamRequest,
      });
    } catch (error) {
      if (!(error instanceof NovaError)) throw error;
      if (session === this.#session) this.#noteCallFailure(error, report);
      else if (this.#endedDuringCall(error)) report(error);
      const isFailedRead = readOnly && error.code === 'upstream_unavailable';
      if (!isFailedRead || error instanceof TryAgain || caller.isLastTry) throw error;
      await sleep(RETRY_PAUSE_MS);
      throw new TryAgain(error);
    } finally {
      this.#usedAt = this.#options.clock.now();
    }
  }

  /** Whether the process or stream ended by itself. The next call gets a new one, and finds out whether that works. */
  #endedDuringCall(error: NovaError): boolean {
    const isReplaced = this.isOpen || this.#closing.signal.aborted;
    return !isReplaced && error.code === 'upstream_unavailable' && !(error instanceof SessionLost);
  }

  #noteCallFailure(error: NovaError, report: Report): void {
    if (error instanceof SessionLost) return void this.disconnect();
    if (error.code === 'upstream_timeout') report(error);
    // Makes the next call list the tools first. That renews an expired token, and shows whether the server is stuck.
    if (error instanceof TryAgain || error.code === 'upstream_timeout') this.#stale = true;
    else if (error.detail.upstream_status === 403) {
      // A 403 may apply to this tool alone, so the server is not marked as failing.
      if (error.detail.needs_sign_in) report(error);
    } else if (error.code === 'upstream_unavailable' || error.code === 'upstream_auth_required')
      this.#noteFailure(error, report);
  }

  #noteFailure(error: NovaError, report: Report): void {
    if (this.#closing.signal.aborted) return;
    const needsPerson = error.code === 'upstream_auth_required';
    this.#stale = true;
    report(error);
    // An unreachable remote server does not trip the breaker: trying is cheap, and finds it as soon as it is back.
    if (needsPerson || this.server.transport === 'stdio') this.#breaker.trip(withMayHaveRun(error, false));
    if (needsPerson) {
      this.#stopReconnecting();
      void this.disconnect();
    } else if (this.#staysConnected) this.#reconnect.request();
  }

  #sync(): Promise<ServerSession> {
    return (this.#syncing ??= this.#syncOnce());
  }

  async #syncOnce(): Promise<ServerSession> {
    this.#resetWhileSyncing = false;
    const report = this.#options.observe();
    try {
      const session = await this.#connectAndList().finally(() => (this.#syncing = undefined));
      this.#stale = false;
      this.#breaker.reset();
      report('working');
      if (this.#changedWhileSyncing || this.#resetWhileSyncing) this.#relist.request();
      return session;
    } catch (cause) {
      const error = unsent(cause);
      this.#noteFailure(error, report);
      if (this.#resetWhileSyncing && this.#staysConnected) this.#reconnect.request();
      throw error;
    }
  }

  async #connectAndList(): Promise<ServerSession> {
    const kept = this.#session;
    const session = kept ?? (await this.#open());
    try {
      await session.changes.start(this.#options.subscribed);
      this.#changedWhileSyncing = false;
      const process = this.#process;
      const listing = await session.list();
      if (this.#closing.signal.aborted) throw connectionClosed(false);
      this.ownOfferings = await this.#options.onListing(listing, process);
      return session;
    } catch (error) {
      const isLost = error instanceof SessionLost || session !== this.#session;
      const isStuck = error instanceof NovaError && error.code === 'upstream_timeout';
      if (isLost || isStuck || !kept) void this.disconnect();
      // A new session that the server ends would end again. An old one, or one that a reset ended, may be replaced.
      const mayReplace = (kept || this.#resetWhileSyncing) && !this.#closing.signal.aborted;
      if (!isLost || !mayReplace) throw error;
      this.#resetWhileSyncing = false;
      return this.#connectAndList();
    }
  }

  async #open(): Promise<ServerSession> {
    const { signal } = this.#closing;
    const opening = { signal, events: this.#events, project: this.owner.project, roots: this.#roots };
    const session = await this.#options.open(this.server, opening);
    this.#session = session;
    if (this.server.transport === 'stdio') this.#process = { isRunning: () => this.#session === session };
    if (signal.aborted) await this.disconnect();
    session.askForAllLogs();
    this.#checkIdleAfter(this.server.idleStopMs);
    return session;
  }

  readonly #events: SessionEvents = {
    onListChanged: () => (this.#syncing ? this.#refresh() : this.#relist.request()),
    onResourceUpdated: (uri) => this.#options.onResourceUpdated(uri),
    onNotificationsEnded: () => this.#reconnect.request(),
    onClose: (session) => {
      if (session !== this.#session) return;
      void this.disconnect();
      if (this.#staysConnected) this.#reconnect.request();
    },
  };

  /** Closes the session after `idleStopMs` without use. It re-arms one timer, so that calls need not set their own. */
  #checkIdleAfter(delayMs: number): void {
    const { clock, owner } = this.#options;
    if (this.watched || owner.clientSession || !this.#session) return;
    this.#cancelIdleCheck = clock.after(delayMs, () => {
      const { idleStopMs } = this.server;
      const inUse = this.#session?.isBusy || this.#syncing || this.#staysConnected;
      const leftMs = inUse ? idleStopMs : idleStopMs - Math.abs(clock.now() - this.#usedAt);
      if (leftMs > 0) return this.#checkIdleAfter(leftMs);
      void this.disconnect();
    });
  }
}
