import {
  INTERNAL_ERROR,
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  type RequestId,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import type { NovaError } from '../../../shared/errors.ts';
import { inexactInteger, parseKeepingDigits, textNestsDeeperThan } from '../../../shared/json-text.ts';
import { isJsonObject, nestsTooDeep, type JsonObject } from '../../../shared/json.ts';
import { failure, letGo } from '../failures.ts';
import { SessionLost } from './session-lost.ts';

/** A request that awaits its response. */
export interface Flight {
  id: RequestId;
  method: string;
  /** Names the call that the request belongs to. */
  origin: RequestId | undefined;
  resolve(): void;
  reject(error: NovaError): void;
  /** Gives up whatever is waiting for the response on the wire. */
  abort?: () => void;
}

/** Far past the limit on nesting, which is applied after parsing so that one deep tool costs only itself. */
const DEEPEST_PARSED = 100_000;

export function parseJson(text: string): unknown {
  try {
    if (textNestsDeeperThan(text, DEEPEST_PARSED)) return undefined;
    const parsed: unknown = JSON.parse(text);
    // An id in a result must keep its digits, whereas the bounds in a schema must stay numbers.
    const hasData =
      isJsonObject(parsed) && isJsonObject(parsed.result) && 'structuredContent' in parsed.result;
    return hasData && inexactInteger(text) ? parseKeepingDigits(text) : parsed;
  } catch {
    return undefined;
  }
}

/**
 * What Nova's three transports share. Sending a request stays pending until its response, and rejects as soon
 * as none can come, so the SDK never waits out its time-out on a dead connection.
 */
export abstract class Channel implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  /** Sees each request and notification from the server first, with the call on whose stream it came. */
  onInbound: ((message: JsonObject, origin: RequestId | undefined) => void) | undefined;
  /** Why the channel closed, once it has. */
  cause: NovaError | undefined;
  readonly #flights = new Map<RequestId, Flight>();
  readonly #released = Promise.withResolvers<void>();

  abstract start(): Promise<void>;
  protected abstract sendRequest(
    message: JSONRPCMessage,
    flight: Flight,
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
      const flight = {
        id: message.id,
        method: message.method,
        origin: options?.relatedRequestId,
        resolve,
        reject,
      };
      this.#flights.set(flight.id, flight);
      this.sendRequest(message, flight, options);
    });
  }

  close(): Promise<void> {
    return this.end(letGo(true));
  }

  /** Resolves once the channel has closed and holds no socket or process. */
  get released(): Promise<void> {
    return this.#released.promise;
  }

  end(cause: NovaError): Promise<void> {
    if (this.cause) return this.released;
    this.cause = cause;
    for (const flight of this.#flights.values()) this.fail(flight, cause);
    this.#released.resolve(this.release());
    this.onclose?.();
    return this.released;
  }

  protected isWaiting(flight: Flight): boolean {
    return this.#flights.get(flight.id) === flight;
  }

  protected fail(flight: Flight, error: NovaError): void {
    if (!this.#flights.delete(flight.id)) return;
    flight.abort?.();
    flight.reject(error);
  }

  /** Takes one message or a batch. On a request's own stream, only that request can be answered. */
  protected receive(payload: unknown, stream?: Flight): void {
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

  #receiveResponse(message: JsonObject, stream: Flight | undefined): void {
    // An error may have no id, and some servers return a numeric id as text.
    const id = (message.id ?? stream?.id) as RequestId;
    const flight = this.#flights.get(id) ?? this.#flights.get(Number(id));
    if (!flight || (stream && flight !== stream)) return;
    const response = wellFormed(message, flight.id);
    if (!response) {
      const problem = "The server's answer is not a valid MCP response.";
      return this.fail(flight, failure('upstream_error', problem, { may_have_run: true }));
    }
    this.#flights.delete(flight.id);
    this.onmessage?.(response);
    flight.resolve();
  }

  #abandon(id: RequestId): void {
    const flight = this.#flights.get(id);
    this.#flights.delete(id);
    flight?.abort?.();
    flight?.resolve();
  }
}

/** The SDK ignores a response with any flaw, which would leave its call waiting. */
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
