import {
  METHOD_NOT_FOUND,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import type { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { MINUTE, SECOND } from '../../../shared/limits.ts';
import { failure, withMayHaveRun } from '../failures.ts';
import { Channel, parseJson, type Flight } from './channel.ts';
import { deliver, messageIn, RemoteRequest, type Reader, type Remote } from './remote-request.ts';
import { addRoutingHeaders } from './routing-headers.ts';
import { saysSessionIsUnknown, SessionLost } from './session-lost.ts';

const FAREWELL_MS = SECOND;
const RESUME_MS = { least: 50, usual: SECOND, most: MINUTE };
/** How long a server may leave a stream open after the response on it. */
const LINGER_MS = SECOND;
/** Many servers answer an unknown session with 400 rather than the 404 that the protocol asks for. */
/** The error codes with which the SDKs' transports turn a request away. */
const TRANSPORT_CODES = new Set<unknown>([-32000, -32001, -32600]);

interface ErrorResponse {
  id: unknown;
  error: JsonObject;
}
/** A stream refused in one of these ways may be had later. Otherwise the server offers none. */
const PASSING_REFUSALS = new Set<unknown>([undefined, 409, 429, 502, 503, 504]);

/** Streamable HTTP in both protocol eras, straight on keep-alive sockets. */
export class HttpChannel extends Channel {
  readonly #remote: Remote;
  readonly #url: URL;
  #sessionId: string | undefined;
  #version: string | undefined;
  #isModern = false;
  /** Set when saying goodbye would be pointless. */
  #shutOut = false;

  constructor(remote: Remote, url: URL) {
    super();
    this.#remote = remote;
    this.#url = url;
  }

  async start(): Promise<void> {}

  setProtocolVersion(version: string): void {
    this.#version = version;
    this.#isModern = version >= '2026';
  }

  override listen(onEnd: () => void): { opened: Promise<void>; close(): void } {
    const { promise: opened, resolve } = Promise.withResolvers<void>();
    let isStream = false;
    const finish = (mayReturn: boolean): void => {
      resolve();
      if (mayReturn) onEnd();
    };
    const request = this.#get(undefined, {
      onOpen: (_headers, isEventStream) => {
        isStream = isEventStream;
        resolve();
      },
      onEvent: (event) => this.receive(messageIn(event)),
      onEnd: () => finish(isStream),
      onError: (error) => finish(PASSING_REFUSALS.has(error.detail.upstream_status)),
    });
    return { opened, close: () => request.abort() };
  }

  protected sendRequest(message: JSONRPCRequest, flight: Flight, options?: TransportSendOptions): void {
    const headers = this.#postHeaders();
    const version = message.params?._meta?.[PROTOCOL_VERSION_META_KEY];
    if (typeof version === 'string') {
      headers['mcp-protocol-version'] = version;
      addRoutingHeaders(Object.assign(headers, options?.headers), message.method, message.params);
    }
    const post = { url: this.#url, method: 'POST' as const, headers, body: JSON.stringify(message) };
    const request = new RemoteRequest(this.#remote, post, this.#readerFor(flight));
    flight.abort = () => request.abort();
  }

  protected async sendOneWay(message: JSONRPCMessage): Promise<void> {
    // Without sessions, closing a request's stream is its cancellation, and nothing else is sent one way.
    if (this.#isModern) return;
    await deliver(this.#remote, {
      url: this.#url,
      method: 'POST',
      headers: this.#postHeaders(),
      body: JSON.stringify(message),
    });
  }

  protected release(): Promise<void> {
    if (this.#sessionId === undefined || this.#shutOut) return Promise.resolve();
    const farewell = { url: this.#url, method: 'DELETE' as const, headers: this.#sessionHeaders({}) };
    return deliver(this.#remote, farewell, FAREWELL_MS).catch(() => {});
  }

  #sessionHeaders(headers: Record<string, string>): Record<string, string> {
    if (this.#sessionId !== undefined) headers['mcp-session-id'] = this.#sessionId;
    if (this.#version !== undefined) headers['mcp-protocol-version'] = this.#version;
    return headers;
  }

  #postHeaders(): Record<string, string> {
    return this.#sessionHeaders({
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    });
  }

  #get(lastEventId: string | undefined, reader: Reader): RemoteRequest {
    const headers = this.#sessionHeaders({ accept: 'text/event-stream' });
    if (lastEventId !== undefined) headers['last-event-id'] = lastEventId;
    return new RemoteRequest(this.#remote, { url: this.#url, method: 'GET', headers }, reader);
  }

  #readerFor(flight: Flight, resumedFrom?: string): Reader {
    let lastEventId = resumedFrom;
    let resumeMs = RESUME_MS.usual;
    let linger: NodeJS.Timeout | undefined;
    return {
      onOpen: ({ 'mcp-session-id': sessionId }) => {
        if (flight.method === 'initialize' && typeof sessionId === 'string') this.#sessionId = sessionId;
      },
      onRetry: (delayMs) => (resumeMs = Math.min(Math.max(delayMs, RESUME_MS.least), RESUME_MS.most)),
      onEvent: (event) => {
        lastEventId = event.id || lastEventId;
        this.receive(messageIn(event), flight);
        if (!this.isWaiting(flight)) linger ??= setTimeout(() => flight.abort?.(), LINGER_MS).unref();
      },
      onEnd: (text) => {
        clearTimeout(linger);
        if (text) this.receive(parseJson(text), flight);
        if (!this.isWaiting(flight)) return;
        if (lastEventId !== undefined && !this.#isModern) this.#resume(flight, lastEventId, resumeMs);
        else this.#failOrFallBack(flight, unanswered(text));
      },
      onError: (error) => {
        clearTimeout(linger);
        if (resumedFrom === undefined) this.#onRefusal(flight, error);
        else this.fail(flight, withMayHaveRun(error, true));
      },
    };
  }

  /** A server may end a long call's stream on purpose, and expects to be asked for the rest. */
  #resume(flight: Flight, lastEventId: string, delayMs: number): void {
    const timer = setTimeout(() => {
      const request = this.#get(lastEventId, this.#readerFor(flight, lastEventId));
      flight.abort = () => request.abort();
    }, delayMs);
    flight.abort = () => clearTimeout(timer);
  }

  #onRefusal(flight: Flight, error: NovaError): void {
    const { upstream_status: status, upstream_message: body = '' } = error.detail;
    if (status === 401) this.#shutOut = true;
    if (typeof body !== 'string' || status === undefined || error.code === 'upstream_auth_required') {
      return this.fail(flight, error);
    }
    const answer = errorResponseIn(body);
    if (this.#version !== undefined && this.#lostSession(flight, status, body, answer)) {
      this.#shutOut = true;
      const message = "The server no longer knows Nova's session.";
      return this.fail(flight, new SessionLost({ message, detail: error.detail }));
    }
    if (answer && (answer.id === flight.id || flight.method === 'server/discover')) {
      this.receive({ ...answer, id: flight.id }, flight);
    } else this.#failOrFallBack(flight, error);
  }

  /** Saying yes has a write sent again, so an error that a tool could have raised must never count. */
  #lostSession(flight: Flight, status: unknown, body: string, answer: ErrorResponse | undefined): boolean {
    const code = answer?.error.code;
    if (status === 400 && code === ProtocolErrorCode.UnsupportedProtocolVersion) return true;
    const hasSession = this.#sessionId !== undefined;
    if (answer?.id === flight.id && !(hasSession && TRANSPORT_CODES.has(code))) return false;
    if (status === 404) return hasSession;
    return status === 400 && (hasSession || TRANSPORT_CODES.has(code)) && saysSessionIsUnknown(body);
  }

  /** Older servers meet the question about their era in every imaginable way. Each means: an older one. */
  #failOrFallBack(flight: Flight, error: NovaError): void {
    if (flight.method !== 'server/discover') return this.fail(flight, error);
    this.receive({ id: flight.id, error: { code: METHOD_NOT_FOUND } }, flight);
  }
}

function errorResponseIn(body: string): ErrorResponse | undefined {
  const parsed = parseJson(body);
  return isJsonObject(parsed) && isJsonObject(parsed.error)
    ? { id: parsed.id, error: parsed.error }
    : undefined;
}

function unanswered(text: string): NovaError {
  if (!text)
    return failure('upstream_unavailable', 'The server ended its reply without an answer.', {
      may_have_run: true,
    });
  const message = "The server's answer is not an MCP response. Check that the URL is its MCP endpoint.";
  return failure('upstream_error', message, { may_have_run: true, upstream_message: text });
}
