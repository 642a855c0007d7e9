import { setTimeout as sleep } from 'node:timers/promises';
import {
  CLIENT_CAPABILITIES_META_KEY,
  isSpecType,
  LOG_LEVEL_META_KEY,
  type CallToolResult,
  type Client,
  type ClientCapabilities,
  type RequestOptions,
  type Root,
  type StandardSchemaV1,
} from '@modelcontextprotocol/client';
import { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import { APP_EXTENSIONS } from '../../../shared/mcp-apps.ts';
import type { Clock } from '../../platform/clock.ts';
import { newId } from '../../platform/ids.ts';
import { giveInFlightMaps } from '../../platform/in-flight-map.ts';
import { cancelled, failure, withMayHaveRun } from '../failures.ts';
import type { Caller, Listing, OperationDefinition, ToolServerRecord } from '../types.ts';
import { CallerRouter } from './caller-router.ts';
import { ChangeListener } from './change-listener.ts';
import { LIST_METHODS, readListing } from './listing.ts';
import { assertWithinLimits, plainResult, toolResult } from './payloads.ts';
import { ProcessRoots } from './process-roots.ts';
import { causeOf } from './sdk-failures.ts';
import type { ServerChannel } from './transports/channel.ts';
import { argumentHeaders } from './transports/routing-headers.ts';
import { SessionLost } from './transports/session-lost.ts';

export interface SessionEvents {
  onListChanged(): void;
  onResourceUpdated(uri: string): void;
  /** The stream of change notifications has ended. Calls may still work. */
  onNotificationsEnded(): void;
  onClose(session: ServerSession): void;
}

export interface SessionParts {
  server: ToolServerRecord;
  client: Client;
  channel: ServerChannel;
  clock: Clock;
  /** For Nova's own requests, such as listings. */
  timeoutMs: number;
  hasOldSecrets(): boolean;
  /** The roots of the one client that the server's process works for. */
  roots: Root[] | undefined;
}

export interface CallOptions {
  caller: Caller;
  timeoutMs: number;
}

/** Turns off the SDK's validation, which rejects a whole list for one bad item, or a result after the tool ran. */
const UNCHECKED: StandardSchemaV1<JsonObject> = {
  '~standard': { version: 1, vendor: 'nova', validate: (value) => ({ value: value as JsonObject }) },
};
const RESULT_CHECKS = new Map<string, (result: unknown) => boolean>([
  ['resources/read', isSpecType.ReadResourceResult],
  ['prompts/get', isSpecType.GetPromptResult],
  ['completion/complete', isSpecType.CompleteResult],
]);
const VALIDATED_BY_NOVA = ['tools/call', ...LIST_METHODS, ...RESULT_CHECKS.keys()];

const ABOUT_CHARS = 8192;
const MOST_ROUNDS = 50;
/** The pause before repeating a request that the server answered with `input_required` but no questions. */
const IDLE_ROUND_MS = 250;

/** One MCP session with a tool server, in either protocol era. */
export class ServerSession {
  readonly id = newId('upstream');
  readonly changes: ChangeListener;
  events: SessionEvents | undefined;
  readonly #parts: SessionParts;
  readonly #router: CallerRouter;
  readonly #roots: ProcessRoots;
  #retired = false;

  /** Takes a client that has yet to connect, since a server may start asking during the handshake. */
  constructor(parts: SessionParts) {
    const { server, client, channel, clock, timeoutMs } = parts;
    this.#parts = parts;
    this.#roots = new ProcessRoots(
      { announceNewRoots: () => this.announceNewRoots(), ping: () => this.#ask('ping') },
      parts.roots,
    );
    this.#router = new CallerRouter(clock, server.allowSampling);
    const ask = (method: string, params: JsonObject): Promise<JsonObject> => this.#ask(method, params);
    this.changes = new ChangeListener({
      client,
      channel,
      timeoutMs,
      ask,
      onEnd: () => this.events?.onNotificationsEnded(),
    });
    giveInFlightMaps(client);
    for (const method of VALIDATED_BY_NOVA) client.acceptResultType(method, 'complete');
    channel.onInbound = (message, origin) => this.#router.observe(message, origin);
    channel.callerOf = (origin) => this.#router.callerOf(origin);
    client.fallbackRequestHandler = async (request) =>
      (request.method === 'roots/list' && this.#roots.answer()) || this.#router.answer(request);
    client.fallbackNotificationHandler = async ({ method, params }) => {
      if (method.endsWith('/list_changed')) this.events?.onListChanged();
      if (method === 'notifications/resources/updated' && typeof params?.uri === 'string') {
        if (params.uri.length <= limits.uriChars) this.events?.onResourceUpdated(params.uri);
      }
    };
    client.onclose = () => {
      this.changes.stop();
      this.events?.onClose(this);
    };
  }

  get isBusy(): boolean {
    return this.#router.callCount > 0;
  }

  get #isModern(): boolean {
    return this.#parts.client.getProtocolEra() === 'modern';
  }

  get #mirrorsArguments(): boolean {
    return this.#isModern && this.#parts.server.transport === 'http';
  }

  list(): Promise<Listing> {
    const { client, clock } = this.#parts;
    const { title, name, description } = client.getServerVersion() ?? {};
    return readListing({
      about: [title ?? name, description, client.getInstructions()]
        .filter(Boolean)
        .join('\n')
        .slice(0, ABOUT_CHARS)
        .toWellFormed(),
      capabilities: client.getServerCapabilities() ?? {},
      mirrorsArguments: this.#mirrorsArguments,
      clock,
      ask: (method, params) => this.#ask(method, params),
    });
  }

  /** Before 2026-07-28 all callers share one log level. So Nova asks for everything, and filters for each client. */
  askForAllLogs(): void {
    if (this.#isModern || !this.#parts.client.getServerCapabilities()?.logging) return;
    this.#ask('logging/setLevel', { level: 'debug' }).catch(() => {});
  }

  async callTool(
    definition: OperationDefinition,
    args: JsonObject,
    call: CallOptions,
  ): Promise<CallToolResult> {
    const headers = this.#mirrorsArguments ? argumentHeaders(definition.inputSchema, args) : undefined;
    return toolResult(
      await this.#call('tools/call', { name: definition.name, arguments: args }, call, headers),
    );
  }

  async request(method: string, params: JsonObject, call: CallOptions): Promise<JsonObject> {
    const result = await this.#call(method, params, call);
    if (RESULT_CHECKS.get(method)?.(result) !== false) return result;
    throw failure('upstream_error', `The server's answer to ${method} is malformed.`, { may_have_run: true });
  }

  async subscribe(uris: () => Iterable<string>, needed?: string): Promise<void> {
    await this.changes.update(uris, needed).catch((error: unknown) => {
      throw causeOf(error, this.#parts.channel, this.#parts.timeoutMs);
    });
  }

  /** Whether a secret has changed since the server's process was started with it. */
  hasOldSecrets(): boolean {
    return this.#parts.hasOldSecrets();
  }

  /** Resolves once the server has these roots. Undefined if there is nothing to wait for. */
  giveRoots(roots: Root[] | undefined): Promise<void> | undefined {
    this.#roots.replace(roots);
    // From 2026-07-28 a server asks during the call that needs them.
    return this.#isModern ? undefined : this.#roots.settled();
  }

  hasRootsFrom(connectionId: string): boolean {
    return this.#router.rootsFrom.has(connectionId);
  }

  announceNewRoots(): void {
    if (!this.#isModern) this.#parts.client.sendRootsListChanged().catch(() => {});
  }

  /** Takes no more calls, and closes once the running ones have their answers. */
  async retire(): Promise<void> {
    this.#retired = true;
    this.events = undefined;
    if (!this.isBusy) await this.#parts.channel.close();
  }

  async #ask(method: string, params?: JsonObject, options?: RequestOptions): Promise<JsonObject> {
    const { client, channel, timeoutMs } = this.#parts;
    if (channel.cause) throw new SessionLost(channel.cause);
    try {
      return await client.request({ method, params }, UNCHECKED, options ?? { timeout: timeoutMs });
    } catch (error) {
      throw options?.signal?.aborted
        ? cancelled(true)
        : causeOf(error, channel, options?.timeout ?? timeoutMs);
    }
  }

  async #call(
    method: string,
    given: JsonObject,
    { caller, timeoutMs }: CallOptions,
    headers?: Record<string, string>,
  ): Promise<JsonObject> {
    if (caller.signal.aborted) throw cancelled(false);
    const meta = this.#isModern ? this.#envelopeFor(caller) : caller.meta;
    const params = meta ? { ...given, _meta: meta } : given;
    const relatedRequestId = this.#router.begin(caller);
    const { signal, onProgress: onprogress } = caller;
    const options = {
      signal,
      onprogress,
      headers,
      relatedRequestId,
      timeout: timeoutMs,
      allowInputRequired: true,
    };
    let mayStillRun = false;
    try {
      let result = await this.#ask(method, params, options);
      for (let round = 1; ; round++) {
        assertWithinLimits(result);
        if (result.resultType !== 'input_required') return plainResult(result);
        result = await this.#nextRound(round, result, caller, (input) =>
          this.#ask(method, { ...params, ...input }, options),
        );
      }
    } catch (error) {
      if (!(error instanceof NovaError)) throw error;
      mayStillRun = error.code === 'call_cancelled' || error.code === 'upstream_timeout';
      this.#router.noteFailure(caller, error);
      throw error;
    } finally {
      this.#router.end(relatedRequestId, mayStillRun);
      if (this.#retired) void this.retire();
    }
  }

  async #nextRound(
    round: number,
    { inputRequests, requestState }: JsonObject,
    caller: Caller,
    resend: (input: JsonObject) => Promise<JsonObject>,
  ): Promise<JsonObject> {
    if (round > MOST_ROUNDS) {
      throw failure('upstream_error', `The server asked for input more than ${MOST_ROUNDS} times.`, {
        may_have_run: true,
      });
    }
    try {
      const asks = isJsonObject(inputRequests) && Object.keys(inputRequests).length > 0;
      const inputResponses = await (asks ? this.#gatherInput(caller, inputRequests) : sleep(IDLE_ROUND_MS));
      return await resend({
        ...(inputResponses && { inputResponses }),
        ...(requestState !== undefined && { requestState }),
      });
    } catch (error) {
      if (caller.signal.aborted) throw cancelled(true);
      // The first round reached the tool, so the call may have run even if this round was not sent.
      throw error instanceof NovaError ? withMayHaveRun(error, true) : error;
    }
  }

  /** Answers the requests for roots that Nova can answer itself, and asks the caller for the rest. */
  async #gatherInput(caller: Caller, requests: JsonObject): Promise<JsonObject> {
    const { own = [], others } = Object.groupBy(Object.entries(requests), ([, request]) =>
      this.#roots.areKnown && isJsonObject(request) && request.method === 'roots/list' ? 'own' : 'others',
    );
    return {
      ...(others && (await this.#router.ask(caller, Object.fromEntries(others)))),
      ...Object.fromEntries(own.map(([key]) => [key, this.#roots.answer()])),
    };
  }

  /** Builds a request's `_meta`, which from 2026-07-28 carries the calling client's capabilities and log level. */
  #envelopeFor({ meta, capabilities = {}, logLevel }: Caller): JsonObject {
    const { elicitation, roots, sampling } = capabilities;
    // The tools were listed with this extension declared, and a server may have other tools without it.
    const offered: ClientCapabilities = { extensions: APP_EXTENSIONS };
    if (elicitation) offered.elicitation = elicitation;
    if (roots || this.#roots.areKnown) offered.roots = {};
    if (sampling && this.#parts.server.allowSampling) offered.sampling = sampling;
    const envelope: JsonObject = { ...meta, [CLIENT_CAPABILITIES_META_KEY]: offered };
    if (logLevel) envelope[LOG_LEVEL_META_KEY] = logLevel;
    return envelope;
  }
}
