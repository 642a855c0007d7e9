import {
  METHOD_NOT_FOUND,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import type { NovaError } from '../../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../../shared/json.ts';
import { MINUTE, SECOND } from '../../../../shared/limits.ts';
import { routingHeaders } from '../../../../shared/mcp-headers.ts';
import { failure, withMayHaveRun } from '../../failures.ts';
import { ServerChannel, type PendingRequest } from './channel.ts';
import { parseMessages } from './messages.ts';
import {
  deliver,
  messageIn,
  RemoteRequest,
  type Message,
  type Reader,
  type Remote,
} from './remote-request.ts';
import { saysSessionIsUnknown, SessionLost } from './session-lost.ts';

const END_SESSION_MS = SECOND;
const RESUME_MS = { least: 50, usual: SECOND, most: MINUTE };
/** How long a server may leave a stream open after the response on it. */
const LINGER_MS = SECOND;
/** The error codes that the MCP SDKs' server transports use when they reject a request before handling it. */
const TRANSPORT_CODES = new Set<unknown>([-32000, -32001, -32600]);

interface ErrorResponse {
  id: unknown;
  error: JsonObject;
}

/** After these statuses, or a network error, the notification stream is tried again. Others mean there is none. */
const TEMPORARY_STATUSES = new Set<unknown>([undefined, 409, 429, 502, 503, 504]);

/** The Streamable HTTP transport, for both protocol eras. */
export class HttpChannel extends ServerChannel {
  readonly #remote: Remote;
  readonly #url: URL;
  #sessionId: string | undefined;
  #version: string | undefined;
  #isModern = false;
  /** The server has forgotten or refused the session, so there is no need to end it. */
  #sessionRejected = false;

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
      onError: (error) => finish(TEMPORARY_STATUSES.has(error.detail.upstream_status)),
    });
    return { opened, close: () => request.abort() };
  }

  protected sendRequest(
    message: JSONRPCRequest,
    pending: PendingRequest,
    options?: TransportSendOptions,
  ): void {
    const post = this.#post(message);
    post.caller = pending.caller;
    const version = message.params?._meta?.[PROTOCOL_VERSION_META_KEY];
    if (typeof version === 'string') {
      post.headers['mcp-protocol-version'] = version;
      Object.assign(post.headers, options?.headers, routingHeaders(message.method, message.params));
    }
    const request = new RemoteRequest(this.#remote, post, this.#readerFor(pending));
    pending.abort = () => request.abort();
  }

  protected async sendOneWay(message: JSONRPCMessage): Promise<void> {
    // From 2026-07-28 a request is cancelled by closing its stream, and Nova has no other one-way messages.
    if (this.#isModern) return;
    await deliver(this.#remote, this.#post(message));
  }

  protected release(): Promise<void> {
    if (this.#sessionId === undefined || this.#sessionRejected) return Promise.resolve();
    const request = { url: this.#url, method: 'DELETE' as const, headers: this.#sessionHeaders({}) };
    return deliver(this.#remote, request, END_SESSION_MS).catch(() => {});
  }

  #sessionHeaders(headers: Record<string, string>): Record<string, string> {
    if (this.#sessionId !== undefined) headers['mcp-session-id'] = this.#sessionId;
    if (this.#version !== undefined) headers['mcp-protocol-version'] = this.#version;
    return headers;
  }

  #post(message: JSONRPCMessage): Message {
    const headers = this.#sessionHeaders({
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    });
    return { url: this.#url, method: 'POST', headers, body: JSON.stringify(message) };
  }

  #get(lastEventId: string | undefined, reader: Reader): RemoteRequest {
    const headers = this.#sessionHeaders({ accept: 'text/event-stream' });
    if (lastEventId !== undefined) headers['last-event-id'] = lastEventId;
    return new RemoteRequest(this.#remote, { url: this.#url, method: 'GET', headers }, reader);
  }

  #readerFor(pending: PendingRequest, resumedFrom?: string): Reader {
    let lastEventId = resumedFrom;
    let resumeMs = RESUME_MS.usual;
    let linger: NodeJS.Timeout | undefined;
    return {
      onOpen: ({ 'mcp-session-id': sessionId }) => {
        if (pending.method === 'initialize' && typeof sessionId === 'string') this.#sessionId = sessionId;
      },
      onRetry: (delayMs) => (resumeMs = Math.min(Math.max(delayMs, RESUME_MS.least), RESUME_MS.most)),
      onEvent: (event) => {
        lastEventId = event.id || lastEventId;
        this.receive(messageIn(event), pending);
        if (!this.isWaiting(pending)) linger ??= setTimeout(() => pending.abort?.(), LINGER_MS).unref();
      },
      onEnd: (text) => {
        clearTimeout(linger);
        this.receive(text, pending);
        if (!this.isWaiting(pending)) return;
        if (lastEventId !== undefined && !this.#isModern) this.#resume(pending, lastEventId, resumeMs);
        else this.#failOrFallBack(pending, unanswered(text));
      },
      onError: (error) => {
        clearTimeout(linger);
        if (resumedFrom === undefined) this.#onRefusal(pending, error);
        else this.fail(pending, withMayHaveRun(error, true));
      },
    };
  }

  /** A server may close a long call's stream on purpose. A GET with `Last-Event-ID` fetches the rest. */
  #resume(pending: PendingRequest, lastEventId: string, delayMs: number): void {
    const timer = setTimeout(() => {
      const request = this.#get(lastEventId, this.#readerFor(pending, lastEventId));
      pending.abort = () => request.abort();
    }, delayMs);
    pending.abort = () => clearTimeout(timer);
  }

  #onRefusal(pending: PendingRequest, error: NovaError): void {
    const { upstream_status: status, upstream_message: body = '' } = error.detail;
    if (status === 401) this.#sessionRejected = true;
    if (typeof body !== 'string' || status === undefined || error.code === 'upstream_auth_required') {
      return this.fail(pending, error);
    }
    const answer = errorResponseIn(body);
    if (this.#version !== undefined && this.#lostSession(pending, status, body, answer)) {
      this.#sessionRejected = true;
      const message = "The server no longer knows Nova's session.";
      return this.fail(pending, new SessionLost({ message, detail: error.detail }));
    }
    if (answer && (answer.id === pending.id || pending.method === 'server/discover')) {
      this.receiveResponse({ ...answer, id: pending.id }, pending);
    } else this.#failOrFallBack(pending, error);
  }

  /** Whether the server lost the session. True lets the gate resend a write, so a tool's own error must never match. */
  #lostSession(
    pending: PendingRequest,
    status: unknown,
    body: string,
    answer: ErrorResponse | undefined,
  ): boolean {
    const code = answer?.error.code;
    if (status === 400 && code === ProtocolErrorCode.UnsupportedProtocolVersion) return true;
    const hasSession = this.#sessionId !== undefined;
    if (answer?.id === pending.id && !(hasSession && TRANSPORT_CODES.has(code))) return false;
    if (status === 404) return hasSession;
    return status === 400 && (hasSession || TRANSPORT_CODES.has(code)) && saysSessionIsUnknown(body);
  }

  /** Older servers refuse `server/discover` in many ways, so any refusal of it is taken to mean an older server. */
  #failOrFallBack(pending: PendingRequest, error: NovaError): void {
    if (pending.method !== 'server/discover') return this.fail(pending, error);
    this.receiveResponse({ id: pending.id, error: { code: METHOD_NOT_FOUND } }, pending);
  }
}

function errorResponseIn(body: string): ErrorResponse | undefined {
  const messages = parseMessages(body);
  const [message] = Array.isArray(messages) ? messages : [];
  return isJsonObject(message?.error) ? { id: message.id, error: message.error } : undefined;
}

function unanswered(text: string): NovaError {
  if (!text)
    return failure('upstream_unavailable', 'The server ended its reply without an answer.', {
      may_have_run: true,
    });
  const message = "The server's answer is not an MCP response. Check that the URL is its MCP endpoint.";
  return failure('upstream_error', message, { may_have_run: true, upstream_message: text });
}
