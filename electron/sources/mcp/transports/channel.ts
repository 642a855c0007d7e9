import type {
  JSONRPCMessage,
  RequestId,
  Transport,
  TransportSendOptions,
} from '@modelcontextprotocol/client';
import { NovaError } from '../../../../shared/errors.ts';
import { nestsTooDeep, type JsonObject } from '../../../../shared/json.ts';
import { KiB, limits } from '../../../../shared/limits.ts';
import { InFlightMap } from '../../../platform/in-flight-map.ts';
import { failure, connectionClosed } from '../../failures.ts';
import type { Caller } from '../../types.ts';
import { outlineOf, parseMessages, wellFormed } from './messages.ts';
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

/** A request's id is kept until it is answered, and then sent back. */
const LONGEST_ID = KiB;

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
  /** Nova's answers to the server's own requests that the server has yet to take. */
  #untakenAnswers = 0;

  abstract start(): Promise<void>;
  protected abstract sendRequest(
    message: JSONRPCMessage,
    pending: PendingRequest,
    options?: TransportSendOptions,
  ): void;
  /** Resolves when the server has taken the message. */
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
    if (!('method' in message)) return this.#sendAnswer(message);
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
    if (!this.#pending.delete(pending.id)) return;
    pending.abort?.();
    pending.reject(error);
  }

  /**
   * Takes one message or a batch, and returns false if the text is not JSON. On a request's own stream, only that
   * request can be answered.
   */
  protected receive(text: string, stream?: PendingRequest): boolean {
    const messages = parseMessages(text);
    if (messages === undefined) return false;
    if (messages instanceof NovaError) this.refuse(text, messages, stream);
    else {
      for (const message of messages) {
        if (typeof message.method === 'string') this.#receiveInbound(message, stream?.origin);
        else this.receiveResponse(message, stream);
      }
    }
    return true;
  }

  /** Fails the call whose answer is past a limit. If the text does not say which call that is, the channel closes. */
  protected refuse(text: string, error: NovaError, stream?: PendingRequest): void {
    const { id, isResponse } = outlineOf(text);
    if (!isResponse) return;
    const pending = stream ?? (id === undefined ? undefined : this.#pending.get(id));
    if (pending) this.fail(pending, error);
    else if (id === undefined) void this.end(error);
  }

  protected receiveResponse(message: JsonObject, stream: PendingRequest | undefined): void {
    // An error may have no id, and some servers return a numeric id as text.
    const id = (message.id ?? stream?.id) as RequestId;
    const pending = this.#pending.get(typeof id === 'string' && !this.#pending.get(id) ? Number(id) : id);
    if (!pending || (stream && pending !== stream)) return;
    const response = wellFormed(message, pending.id);
    if (!response) {
      const problem = "The server's answer is not a valid MCP response.";
      return this.fail(pending, failure('upstream_error', problem, { may_have_run: true }));
    }
    this.#pending.delete(pending.id);
    this.onmessage?.(response);
    pending.resolve();
  }

  #receiveInbound(message: JsonObject, origin: RequestId | undefined): void {
    if (this.cause || nestsTooDeep(message) || (JSON.stringify(message.id)?.length ?? 0) > LONGEST_ID) return;
    this.onInbound?.(message, origin);
    this.onmessage?.(message as JSONRPCMessage);
  }

  async #sendAnswer(answer: JSONRPCMessage): Promise<void> {
    if (this.#untakenAnswers >= limits.callsInFlight) {
      const message = `The server kept sending requests while ${limits.callsInFlight} answers were waiting for it.`;
      return this.end(failure('upstream_unavailable', message, { may_have_run: true }));
    }
    this.#untakenAnswers++;
    await this.sendOneWay(answer).finally(() => this.#untakenAnswers--);
  }

  #abandon(id: RequestId): void {
    const pending = this.#pending.delete(id);
    pending?.abort?.();
    pending?.resolve();
  }
}
