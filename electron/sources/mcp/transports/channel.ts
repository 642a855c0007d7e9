import {
  INTERNAL_ERROR,
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  type RequestId,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import type { NovaError } from '../../../../shared/errors.ts';
import { inexactInteger, parseKeepingDigits, textNestsDeeperThan } from '../../../../shared/json-text.ts';
import { isJsonObject, nestsTooDeep, type JsonObject } from '../../../../shared/json.ts';
import { InFlightMap } from '../../../platform/in-flight-map.ts';
import { failure, connectionClosed } from '../../failures.ts';
import type { Caller } from '../../types.ts';
import { SessionLost } from './session-lost.ts';

/** A request that awaits its response. */
export interface PendingRequest {
  id: RequestId;
  method: string;
  /** The id that `CallerRouter` gave to the call that this request belongs to. */
  origin: RequestId | undefined;
  /** Who made that call. Nova's own requests have none. */
  caller: Caller | undefined;
  resolve(): void;
  reject(error: NovaError): void;
  /** Stops the HTTP request or timer that is waiting for the response. */
  abort?: () => void;
}

/** Far above the usual nesting limit, which is applied later so that one deep tool does not fail a whole list. */
const DEEPEST_PARSED = 100_000;

export function parseJson(text: string): unknown {
  try {
    if (textNestsDeeperThan(text, DEEPEST_PARSED)) return undefined;
    const parsed: unknown = JSON.parse(text);
    // Large integers keep their exact digits only in structured results. In a schema they must stay numbers.
    const hasData =
      isJsonObject(parsed) && isJsonObject(parsed.result) && 'structuredContent' in parsed.result;
    return hasData && inexactInteger(text) ? parseKeepingDigits(text) : parsed;
  } catch {
    return undefined;
  }
}

/**
 * The base of the three transports. `send` keeps a request pending until its response arrives, and rejects as soon
 * as none can come, so that the SDK does not wait for its time-out on a dead connection.
 */
export abstract class ServerChannel implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  /** Called before the SDK gets a server's request or notification. `origin` is the call whose stream carried it. */
  onInbound: ((message: JsonObject, origin: RequestId | undefined) => void) | undefined;
  callerOf: ((origin: RequestId) => Caller | undefined) | undefined;
  /** Why the channel closed, once it has. */
  cause: NovaError | undefined;
  readonly #pending = new InFlightMap<RequestId, PendingRequest>();
  readonly #released = Promise.withResolvers<void>();

  abstract start(): Promise<void>;
  protected abstract sendRequest(
    message: JSONRPCMessage,
    pending: PendingRequest,
    options?: TransportSendOptions,
  ): void;
  protected abstract sendOneWay(message: JSONRPCMessage): Promise<void>;
  /** Frees the sockets or processes. It never rejects. */
  protected abstract release(): Promise<void>;

  /**
   * Opens the stream for messages outside any request, where the transport needs one. Once it
   * is closed from this side, `onEnd` is not called.
   */
  listen?(onEnd: () => void): { opened: Promise<void>; close(): void };

  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (this.cause) return Promise.reject(new SessionLost(this.cause));
    if (!('method' in message)) return this.sendOneWay(message);
    if (!('id' in message)) {
      if (message.method === 'notifications/cancelled') this.#abandon(message.params?.requestId as RequestId);
      return this.sendOneWay(message);
    }
    return new Promise((resolve, reject) => {
      const origin = options?.relatedRequestId;
      const caller = origin === undefined ? undefined : this.callerOf?.(origin);
      const pending = { id: message.id, method: message.method, origin, caller, resolve, reject };
      this.#pending.set(pending.id, pending);
      this.sendRequest(message, pending, options);
    });
  }

  close(): Promise<void> {
    return this.end(connectionClosed(true));
  }

  /** Resolves once the channel has closed and holds no socket or process. */
  get released(): Promise<void> {
    return this.#released.promise;
  }

  end(cause: NovaError): Promise<void> {
    if (this.cause) return this.released;
    this.cause = cause;
    for (const pending of this.#pending.values()) this.fail(pending, cause);
    this.#released.resolve(this.release());
    this.onclose?.();
    return this.released;
  }

  protected isWaiting(pending: PendingRequest): boolean {
    return this.#pending.get(pending.id) === pending;
  }

  protected fail(pending: PendingRequest, error: NovaError): void {
    if (!this.#pending.take(pending.id)) return;
    pending.abort?.();
    pending.reject(error);
  }

  /** Takes one message or a batch. On a request's own stream, only that request can be answered. */
  protected receive(payload: unknown, stream?: PendingRequest): void {
    for (const message of Array.isArray(payload) ? payload : [payload]) {
      if (!isJsonObject(message) || this.cause) continue;
      if (typeof message.method === 'string') this.#receiveInbound(message, stream?.origin);
      else this.#receiveResponse(message, stream);
    }
  }

  #receiveInbound(message: JsonObject, origin: RequestId | undefined): void {
    if (nestsTooDeep(message)) return;
    this.onInbound?.(message, origin);
    this.onmessage?.(message as JSONRPCMessage);
  }

  #receiveResponse(message: JsonObject, stream: PendingRequest | undefined): void {
    // An error may have no id, and some servers return a numeric id as text.
    const id = (message.id ?? stream?.id) as RequestId;
    const pending = this.#pending.get(id) ?? this.#pending.get(Number(id));
    if (!pending || (stream && pending !== stream)) return;
    const response = wellFormed(message, pending.id);
    if (!response) {
      const problem = "The server's answer is not a valid MCP response.";
      return this.fail(pending, failure('upstream_error', problem, { may_have_run: true }));
    }
    this.#pending.take(pending.id);
    this.onmessage?.(response);
    pending.resolve();
  }

  #abandon(id: RequestId): void {
    const pending = this.#pending.take(id);
    pending?.abort?.();
    pending?.resolve();
  }
}

/** Repairs a response where possible, because the SDK ignores a malformed one and leaves its call waiting. */
function wellFormed({ result, error }: JsonObject, id: RequestId): JSONRPCMessage | undefined {
  if (isJsonObject(result)) {
    result.resultType ??= 'complete';
    const response = { jsonrpc: '2.0' as const, id, result };
    if (result._meta !== undefined && !isJSONRPCResultResponse(response)) delete result._meta;
    return response;
  }
  if (!isJsonObject(error)) return undefined;
  const code = Number.isSafeInteger(error.code) ? (error.code as number) : INTERNAL_ERROR;
  const message = typeof error.message === 'string' ? error.message : '';
  return {
    jsonrpc: '2.0',
    id,
    error: { code, message, data: nestsTooDeep(error.data) ? undefined : error.data },
  };
}
