import { setTimeout as sleep } from 'node:timers/promises';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { lifetimes, MINUTE, SECOND } from '../../../shared/limits.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';
import { sha256 } from '../../platform/ids.ts';
import { failure, letGo, unlessCancelled, unsent, withMayHaveRun } from '../failures.ts';
import type { Caller, Listing, OperationDefinition, ToolServerRecord } from '../types.ts';
import type { Opening } from './connector.ts';
import { Breaker, Repeater } from './pacing.ts';
import { SessionLost } from './session-lost.ts';
import type { Call, Session, SessionEvents } from './session.ts';
import type { StandingRoots } from './standing-roots.ts';

export interface LinkOptions {
  clock: Clock;
  open(server: ToolServerRecord, opening: Opening): Promise<Session>;
  /** The resources that clients want to hear about. */
  subscribed: () => string[];
  /** Only for a process that works for a single assistant. */
  roots: StandingRoots | undefined;
  onListing(listing: Listing): Promise<void>;
  /** Null when all is well. */
  onHealth(error: NovaError | null): void;
  onResourceUpdated(uri: string): void;
}

export interface ToolCall {
  definition: OperationDefinition;
  arguments: JsonObject;
  readOnly: boolean;
}

/** Long enough to notice the other sockets that died with the one that failed. */
const RETRY_PAUSE_MS = 50;

const fingerprint = (definition: OperationDefinition): string => sha256(JSON.stringify(definition));

/** Keeps one server usable: connects when needed, follows its lists, recovers, and lets it go when idle. */
export class Link {
  server: ToolServerRecord;
  /** Stays connected without calls, to follow the server's changes. */
  watched = false;
  readonly #options: LinkOptions;
  readonly #closing = new AbortController();
  readonly #breaker: Breaker;
  readonly #reconnect: Repeater;
  readonly #relist: Repeater;
  #session: Session | undefined;
  #syncing: Promise<Session> | undefined;
  /** The stored listing may be out of date, so no call goes out before a new one. */
  #stale = true;
  #changedWhileSyncing = false;
  #resetWhileSyncing = false;
  #listed = new Map<string, string>();
  #usedAt = 0;
  #cancelIdleCheck: CancelTimer | undefined;

  constructor(server: ToolServerRecord, options: LinkOptions) {
    const { clock } = options;
    this.server = server;
    this.#options = options;
    this.#breaker = new Breaker(clock);
    this.#reconnect = new Repeater(clock, { calmMs: MINUTE, freeRuns: 0 }, () => this.#refresh());
    this.#relist = new Repeater(clock, { calmMs: SECOND, freeRuns: 5 }, () => this.#refresh());
  }

  get isWell(): boolean {
    return !this.#stale;
  }

  get isFailing(): boolean {
    return this.#stale && !this.#syncing;
  }

  get #isKept(): boolean {
    return !this.#closing.signal.aborted && (this.watched || this.#options.subscribed().length > 0);
  }

  /** Undefined when a call can be sent at once. */
  ready(caller: Caller): Promise<void> | undefined {
    this.#usedAt = this.#options.clock.now();
    const learning = this.#options.roots?.learn(caller, () => this.#session?.announceNewRoots());
    if (!learning && this.#usable()) return undefined;
    return unlessCancelled(
      Promise.resolve(learning).then(() => this.#usable() ?? this.#connect()),
      caller.signal,
    ).then(() => {});
  }

  callTool({ definition, arguments: args, readOnly }: ToolCall, caller: Caller): Promise<CallToolResult> {
    const known = this.#listed.get(definition.name);
    return this.#run(caller, readOnly, (session, call) => {
      const current = this.#listed.get(definition.name);
      if (known === undefined || current === known || current === fingerprint(definition)) {
        return session.callTool(definition, args, call);
      }
      const message =
        'The server changed or removed this tool just now, so the call was not sent. Call it again.';
      throw failure('upstream_error', message, { may_have_run: false });
    });
  }

  request(method: string, params: JsonObject, caller: Caller): Promise<JsonObject> {
    return this.#run(caller, true, (session, call) => session.request(method, params, call));
  }

  /** Has the server report a resource that is already among the subscribed. */
  subscribe(uri: string, caller: Caller): Promise<void> {
    return this.#run(caller, true, (session) => session.subscribe(this.#options.subscribed, uri));
  }

  dropUnwantedSubscriptions(): void {
    this.#session?.subscribe(this.#options.subscribed).catch(() => {});
  }

  rootsChanged(connectionId: string): void {
    this.#options.roots?.forget();
    if (this.#session?.hasRootsFrom(connectionId)) this.#session.announceNewRoots();
  }

  /** Connects in the background, if this is a server to stay connected to and it is not already. */
  keepConnected(): void {
    if (this.#isKept && !this.#usable()) this.#refresh();
  }

  /** Forgets past failures, and distrusts a stream that was opened on another network or with an old secret. */
  reset(): void {
    this.#breaker.reset();
    this.#reconnect.reset();
    this.#stale = true;
    this.#resetWhileSyncing = this.#syncing !== undefined;
    if (this.server.transport === 'http') this.#session?.follower.stop();
    else if (this.server.transport === 'sse' || this.#session?.hasOldSecrets()) void this.#drop();
  }

  /** The next call gets a new session. Running calls finish on the old one. */
  async #drop(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    this.#cancelIdleCheck?.();
    await session?.retire();
  }

  close(): Promise<void> {
    this.#closing.abort();
    this.#reconnect.reset();
    this.#relist.reset();
    return this.#drop();
  }

  #usable(): Session | undefined {
    if (this.#session?.hasOldSecrets()) void this.#drop();
    return this.#stale || this.#syncing ? undefined : this.#session;
  }

  #refresh(): void {
    if (this.#syncing) this.#changedWhileSyncing = true;
    else if (this.#session || this.#isKept) this.#sync().catch(() => {});
  }

  #connect(): Promise<Session> {
    const { error } = this.#breaker;
    return error && !this.#syncing ? Promise.reject(error) : this.#sync();
  }

  /** Sends again, once, only what provably did not run or changes nothing. */
  async #run<Result>(
    caller: Caller,
    readOnly: boolean,
    send: (session: Session, call: Call) => Promise<Result>,
  ): Promise<Result> {
    const call = { caller, timeoutMs: this.server.requestTimeoutMs ?? lifetimes.upstreamRequest };
    let earlier: NovaError | undefined;
    for (;;) {
      let session: Session | undefined;
      try {
        session = this.#usable() ?? (await unlessCancelled(this.#connect(), caller.signal));
        return await send(session, call);
      } catch (error) {
        if (!(error instanceof NovaError)) throw error;
        if (session && session === this.#session) this.#noteCallFailure(error);
        const mayRepeat = error instanceof SessionLost || (readOnly && error.code === 'upstream_unavailable');
        if (earlier || !session || !mayRepeat)
          throw earlier?.detail.may_have_run ? withMayHaveRun(error, true) : error;
        earlier = error;
        if (!(error instanceof SessionLost)) await sleep(RETRY_PAUSE_MS);
      } finally {
        this.#usedAt = this.#options.clock.now();
      }
    }
  }

  #noteCallFailure(error: NovaError): void {
    if (error instanceof SessionLost) return void this.#drop();
    // The next call begins with a listing, which shows whether the server is slow or stuck.
    if (error.code === 'upstream_timeout') this.#stale = true;
    else if (error.detail.upstream_status === 403) {
      // One forbidden tool says nothing about the others.
      if (error.detail.needs_sign_in) this.#options.onHealth(error);
    } else if (error.code === 'upstream_unavailable' || error.code === 'upstream_auth_required')
      this.#noteFailure(error);
  }

  #noteFailure(error: NovaError): void {
    if (this.#closing.signal.aborted) return;
    const needsPerson = error.code === 'upstream_auth_required';
    this.#stale = true;
    this.#options.onHealth(error);
    // Trying a remote server costs a call next to nothing, and finds it the moment it is back.
    if (needsPerson || this.server.transport === 'stdio') this.#breaker.trip(withMayHaveRun(error, false));
    if (needsPerson) {
      this.#reconnect.reset();
      void this.#drop();
    } else if (this.#isKept) this.#reconnect.request();
  }

  #sync(): Promise<Session> {
    return (this.#syncing ??= this.#syncOnce());
  }

  async #syncOnce(): Promise<Session> {
    this.#resetWhileSyncing = false;
    try {
      const session = await this.#connectAndList().finally(() => (this.#syncing = undefined));
      this.#stale = false;
      this.#breaker.reset();
      this.#options.onHealth(null);
      if (this.#changedWhileSyncing || this.#resetWhileSyncing) this.#relist.request();
      return session;
    } catch (cause) {
      const error = unsent(cause);
      this.#noteFailure(error);
      if (this.#resetWhileSyncing && this.#isKept) this.#reconnect.request();
      throw error;
    }
  }

  async #connectAndList(): Promise<Session> {
    const kept = this.#session;
    const session = kept ?? (await this.#open());
    try {
      await session.follower.start(this.#options.subscribed);
      this.#changedWhileSyncing = false;
      const listing = await session.list();
      if (this.#closing.signal.aborted) throw letGo(false);
      await this.#options.onListing(listing);
      this.#listed = new Map(listing.operations.map((operation) => [operation.name, fingerprint(operation)]));
      return session;
    } catch (error) {
      const isLost = error instanceof SessionLost || session !== this.#session;
      const isStuck = error instanceof NovaError && error.code === 'upstream_timeout';
      if (isLost || isStuck || !kept) void this.#drop();
      if (isLost && kept && !this.#closing.signal.aborted) return this.#connectAndList();
      throw error;
    }
  }

  async #open(): Promise<Session> {
    const { signal } = this.#closing;
    const session = await this.#options.open(this.server, { signal, events: this.#events });
    this.#session = session;
    if (signal.aborted) await this.#drop();
    session.askForAllLogs();
    this.#checkIdleAfter(this.server.idleStopMs);
    return session;
  }

  readonly #events: SessionEvents = {
    onListChanged: () => (this.#syncing ? this.#refresh() : this.#relist.request()),
    onResourceUpdated: (uri) => this.#options.onResourceUpdated(uri),
    onSilence: () => this.#reconnect.request(),
    onClose: (session) => {
      if (session !== this.#session) return;
      void this.#drop();
      if (this.#isKept) this.#reconnect.request();
    },
    standingRoots: () => this.#options.roots?.current,
  };

  /** One timer for the session rather than one for each call. */
  #checkIdleAfter(delayMs: number): void {
    const { clock, roots } = this.#options;
    if (this.watched || !this.#session) return;
    this.#cancelIdleCheck = clock.after(delayMs, () => {
      const { idleStopMs } = this.server;
      const inUse = this.#session?.isBusy || this.#syncing || this.#isKept;
      const leftMs = inUse ? idleStopMs : idleStopMs - Math.abs(clock.now() - this.#usedAt);
      if (leftMs > 0) return this.#checkIdleAfter(leftMs);
      roots?.forget();
      void this.#drop();
    });
  }
}
