import {
  isSpecType,
  METHOD_NOT_FOUND,
  ProtocolError,
  type InputRequests,
  type InputResponses,
  type RequestId,
} from '@modelcontextprotocol/client';
import { LRUCache } from 'lru-cache';
import { messageOf, NovaError } from '../../../shared/errors.ts';
import { isJsonObject, sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { KiB, limits, MINUTE } from '../../../shared/limits.ts';
import { Allowance } from '../../platform/allowance.ts';
import type { Clock } from '../../platform/clock.ts';
import { InFlightMap } from '../../platform/in-flight-map.ts';
import { failure, withMayHaveRun } from '../failures.ts';
import type { Caller } from '../types.ts';

/** For this long after a call was given up, the server may still send messages about it. */
const LATE_MESSAGES_MS = MINUTE;
const REMEMBERED_URLS = 64;
const INPUT_METHODS: unknown[] = ['elicitation/create', 'roots/list', 'sampling/createMessage'];

function refuse(message: string): NovaError {
  return failure('upstream_error', message, { may_have_run: true });
}

/** Routes a server's logs and input requests to the client whose call caused them, and to no other. */
export class CallerRouter {
  /** The connections that have told this server their roots. */
  readonly rootsFrom = new Set<string>();
  readonly #clock: Clock;
  readonly #allowSampling: boolean;
  readonly #calls = new InFlightMap<RequestId, Caller>();
  /** When each connection last gave up a call. */
  readonly #givenUp = new Map<string, number>();
  /** The caller for each server request, by request id. `observe` records it, and `answer` takes it. */
  readonly #callerByRequest = new LRUCache<RequestId, Caller>({ max: limits.batchMessages });
  readonly #openQuestions = new Allowance({ count: limits.callsInFlight, bytes: limits.heldBytes }, () =>
    refuse(`The server has too many questions waiting for an answer. The limit is ${limits.callsInFlight}.`),
  );
  /** By elicitation id: the callback for when the server reports that the person has finished at its URL. */
  readonly #urlListeners = new LRUCache<string, (elicitationId: string) => void>({
    max: REMEMBERED_URLS,
    maxEntrySize: KiB,
    sizeCalculation: (_listener, id) => id.length + 1,
  });
  #nextCall = 0;

  constructor(clock: Clock, allowSampling: boolean) {
    this.#clock = clock;
    this.#allowSampling = allowSampling;
  }

  get callCount(): number {
    return this.#calls.size;
  }

  begin(caller: Caller): number {
    this.#calls.set(this.#nextCall, caller);
    return this.#nextCall++;
  }

  callerOf(call: RequestId): Caller | undefined {
    return this.#calls.get(call);
  }

  end(call: number, mayStillRun: boolean): void {
    const caller = this.#calls.delete(call);
    if (caller && mayStillRun) this.#givenUp.set(caller.connectionId, this.#clock.now());
    if (this.#calls.size === 0 && this.#callerByRequest.size > 0) this.#callerByRequest.clear();
  }

  observe({ id, method, params }: JsonObject, origin: RequestId | undefined): void {
    if (method === 'notifications/elicitation/complete') return this.#reportCompletion(params);
    if (id === undefined && method !== 'notifications/message') return;
    const caller = origin === undefined ? this.#onlyCaller() : this.#calls.get(origin);
    if (!caller) return;
    if (id === undefined) {
      if (isSpecType.LoggingMessageNotificationParams(params)) caller.onLog?.(params);
    } else if (INPUT_METHODS.includes(method)) this.#callerByRequest.set(id as RequestId, caller);
  }

  /** Answers a request that an older server sent in the middle of a call. */
  async answer({
    id,
    method,
    params,
  }: {
    id: RequestId;
    method: string;
    params?: JsonObject;
  }): Promise<JsonObject> {
    const caller = this.#callerByRequest.get(id);
    this.#callerByRequest.delete(id);
    if (!caller)
      throw new ProtocolError(METHOD_NOT_FOUND, `There is no client that Nova can ask for ${method}.`);
    const { input } = await this.ask(caller, { input: { method, ...(params && { params }) } }).catch(
      (error: unknown) => {
        throw new ProtocolError(METHOD_NOT_FOUND, messageOf(error));
      },
    );
    if (!isJsonObject(input))
      throw new ProtocolError(METHOD_NOT_FOUND, `The client did not answer ${method}.`);
    if (method === 'roots/list') this.rootsFrom.add(caller.connectionId);
    return input;
  }

  /** Asks a caller for one round of input. */
  async ask(caller: Caller, requests: JsonObject): Promise<InputResponses> {
    const methods = Object.values(requests).map((request) => isJsonObject(request) && request.method);
    if (!methods.every((method) => INPUT_METHODS.includes(method))) {
      throw refuse('The server asked for a kind of input that MCP does not have.');
    }
    if (!this.#allowSampling && methods.includes('sampling/createMessage')) {
      throw refuse("The server asked to use the assistant's model, which needs allowSampling.");
    }
    if (!caller.requestInput) throw refuse('The server asked for input, which this client cannot give.');
    const { release } = this.#openQuestions.claim(
      caller.connectionId,
      sizeInMemory(requests),
      methods.length,
    );
    try {
      for (const { params } of Object.values(requests as InputRequests))
        this.#expectCompletion(caller, params);
      return await caller.requestInput(requests as InputRequests);
    } catch (error) {
      if (error instanceof NovaError) throw withMayHaveRun(error, true);
      throw refuse(`The server asked for input and got none: ${messageOf(error)}`);
    } finally {
      release();
    }
  }

  /** An error may list URLs for the person to visit. Registers the caller to hear when each visit is done. */
  noteFailure(caller: Caller, { detail: { upstream_data: data } }: NovaError): void {
    if (!isJsonObject(data) || !Array.isArray(data.elicitations)) return;
    for (const params of data.elicitations.slice(0, REMEMBERED_URLS)) this.#expectCompletion(caller, params);
  }

  #expectCompletion({ onElicitationComplete }: Caller, params: unknown): void {
    if (!onElicitationComplete || !isSpecType.ElicitRequestURLParams(params)) return;
    this.#urlListeners.set(params.elicitationId, onElicitationComplete);
  }

  #reportCompletion(params: unknown): void {
    if (!isSpecType.ElicitationCompleteNotificationParams(params)) return;
    this.#urlListeners.get(params.elicitationId)?.(params.elicitationId);
    this.#urlListeners.delete(params.elicitationId);
  }

  /** The caller for a message that is not tied to a call. Undefined if another call could have caused the message. */
  #onlyCaller(): Caller | undefined {
    const [caller] = this.#calls.values();
    if (!caller || this.#calls.size > 1) return undefined;
    for (const [connectionId, time] of this.#givenUp) {
      if (this.#clock.now() - time > LATE_MESSAGES_MS) this.#givenUp.delete(connectionId);
      else if (connectionId !== caller.connectionId) return undefined;
    }
    return caller;
  }
}
