import type { IncomingHttpHeaders } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { createParser, type EventSourceMessage, type EventSourceParser } from 'eventsource-parser';
import type { NovaError } from '../../../../shared/errors.ts';
import { limits, SECOND } from '../../../../shared/limits.ts';
import { Chunks } from '../../../platform/chunks.ts';
import { takeTurn } from '../../../platform/turns.ts';
import type { Exchange, Receiver } from '../../exchange.ts';
import { failure, timedOut, tooLarge, unsent, tokenRejected } from '../../failures.ts';
import { LargeAnswer, peerOf } from '../../large-answer.ts';
import type { SignIns } from '../../oauth/sign-ins.ts';
import type { Outbound } from '../../outbound.ts';
import { sourceHeaders } from '../../source-headers.ts';
import type { Credentials, ToolServerRecord, Caller } from '../../types.ts';

export interface Remote {
  server: ToolServerRecord;
  outbound: Outbound;
  credentials: Credentials;
  signIns: SignIns;
}

export interface Message {
  url: URL;
  method: 'GET' | 'POST' | 'DELETE';
  headers: Record<string, string>;
  body?: string;
  /** Set where the message is an assistant's call, and not one of Nova's own requests. */
  caller?: Caller | undefined;
}

export interface Reader {
  /** A successful response has begun. */
  onOpen?(headers: IncomingHttpHeaders, isEventStream: boolean): void;
  onEvent?(event: EventSourceMessage): void;
  onRetry?(delayMs: number): void;
  /** A successful response is complete. An event stream leaves no text. */
  onEnd(text: string): void;
  /** After an HTTP error, the detail has `upstream_status`, and the body as `upstream_message`. */
  onError(error: NovaError): void;
}

const LINE_ENDS = [0x0a, 0x0d];
const DELIVERY_MS = 15 * SECOND;
/** The only redirects that keep the method and body. The others would turn a POST into a GET. */
const METHOD_PRESERVING = [307, 308];
const NOT_RUN_STATUSES = new Set([400, 401, 403, 404, 405, 406, 413, 415, 429]);
const GATEWAY_FAILURES = new Set([502, 503, 504]);

/** One HTTP request to a tool server: adds its credentials, and reads the answer. */
export class RemoteRequest implements Receiver {
  readonly #remote: Remote;
  readonly #message: Message;
  readonly #reader: Reader;
  readonly #peer: string;
  readonly #large: LargeAnswer;
  #exchange: Exchange | undefined;
  #aborted = false;
  #token: string | undefined;
  #renewed = false;
  #status = 0;
  #challenge = '';
  #events: { parser: EventSourceParser; decoder: StringDecoder } | undefined;
  #chunks = new Chunks();
  /** The size of the body so far or, in an event stream, of the current event. */
  #bytes = 0;
  /** Resolves when the reader has been told all that has arrived. Undefined if it already has. */
  #telling: Promise<void> | undefined;

  constructor(remote: Remote, message: Message, reader: Reader) {
    this.#remote = remote;
    this.#message = message;
    this.#reader = reader;
    this.#peer = peerOf(remote.server, message.caller);
    this.#large = new LargeAnswer(this.#peer);
    if (remote.server.auth.type === 'oauth') void this.#sendSignedIn();
    else this.#send();
  }

  abort(): void {
    this.#aborted = true;
    this.#exchange?.abort();
    this.#large.release();
  }

  onResponse(status: number, headers: IncomingHttpHeaders): void {
    this.#status = status;
    if (status >= 300) {
      this.#challenge = String(headers['www-authenticate'] ?? '');
      return;
    }
    const isEventStream = /^text\/event-stream/i.test(headers['content-type'] ?? '');
    if (isEventStream) this.#events = { parser: this.#eventParser(), decoder: new StringDecoder() };
    this.#reader.onOpen?.(headers, isEventStream);
  }

  onData(chunk: Buffer): Promise<unknown> | undefined {
    const behind = this.#telling;
    this.#bytes += chunk.length;
    if (this.#bytes > limits.upstreamResponseBytes) {
      this.#exchange?.abort();
      this.onError(tooLarge(limits.upstreamResponseBytes));
      return undefined;
    }
    this.#chunks.add(chunk);
    if (this.#events && LINE_ENDS.some((end) => chunk.includes(end)))
      this.#events.parser.feed(this.#events.decoder.write(this.#chunks.take()));
    return this.#large.roomFor(this.#bytes) ?? behind;
  }

  onEnd(): void {
    this.#bytes = 0;
    this.#tell(() => this.#finish(this.#events ? '' : new TextDecoder().decode(this.#chunks.take())));
  }

  onError(error: NovaError): void {
    this.#bytes = 0;
    this.#chunks = new Chunks();
    this.#tell(() => this.#reader.onError(error));
  }

  /** Passes something on to the reader in the server's turn, in the order in which it arrived. */
  #tell(news: () => void): void {
    const telling = takeTurn(this.#peer).then(() => {
      if (this.#telling === telling) this.#telling = undefined;
      if (this.#bytes <= limits.largeAnswerBytes && !this.#telling) this.#large.release();
      return this.#aborted ? undefined : news();
    });
    this.#telling = telling;
  }

  #finish(text: string): void {
    if (this.#status < 300) return this.#reader.onEnd(text);
    const { caller } = this.#message;
    if (this.#status !== 401 || this.#token === undefined || this.#renewed || caller?.isLastTry) {
      return this.#reader.onError(this.#refusal(text));
    }
    this.#remote.signIns.noteRejected(this.#remote.server, this.#token);
    // An assistant's call is retried only by the gate. Nova's own requests are resent here with a new token.
    if (caller) return this.#reader.onError(tokenRejected());
    this.#renewed = true;
    void this.#sendSignedIn();
  }

  #eventParser(): EventSourceParser {
    return createParser({
      onEvent: (event) => {
        this.#bytes = 0;
        this.#tell(() => this.#reader.onEvent?.(event));
      },
      onRetry: (delayMs) => this.#reader.onRetry?.(delayMs),
    });
  }

  async #sendSignedIn(): Promise<void> {
    try {
      this.#token = await this.#remote.signIns.tokenIfSignedIn(this.#remote.server);
      if (!this.#aborted) this.#send();
    } catch (error) {
      this.onError(unsent(error));
    }
  }

  #send(): void {
    const { server, credentials, outbound } = this.#remote;
    const { url, method, body, caller } = this.#message;
    try {
      const headers = Object.assign(sourceHeaders(server, credentials), this.#message.headers);
      if (this.#token !== undefined) headers.authorization = `Bearer ${this.#token}`;
      const follow = method === 'GET' ? undefined : METHOD_PRESERVING;
      const { allowPrivateNetwork } = server;
      const request = { url, method, headers, body, allowPrivateNetwork, follow, maySend: caller?.maySend };
      this.#exchange = outbound.open(request, this);
    } catch (error) {
      this.onError(unsent(error));
    }
  }

  #refusal(text: string): NovaError {
    const status = this.#status;
    const { server, signIns } = this.#remote;
    const detail = {
      may_have_run: !NOT_RUN_STATUSES.has(status),
      upstream_status: status,
      upstream_message: text,
    };
    if (status !== 401 && status !== 403) {
      const code = GATEWAY_FAILURES.has(status) ? 'upstream_unavailable' : 'upstream_error';
      return failure(code, `The server answered HTTP ${status}.${hintFor(status, server)}`, detail);
    }
    if (server.auth.type === 'oauth' && (status === 401 || this.#challenge.includes('insufficient_scope'))) {
      signIns.noteChallenge(server, this.#challenge);
      const need = status === 401 ? 'needs a sign-in' : 'needs more access than the sign-in gave';
      const message = `The server ${need} (HTTP ${status}). Sign in to it under Sources in Nova.`;
      return failure('upstream_auth_required', message, { ...detail, needs_sign_in: true });
    }
    const advice = server.auth.type === 'none' ? 'Give it a secret or a sign-in' : 'Check its credentials';
    const message = `The server refused access (HTTP ${status}). ${advice} under Sources in Nova.`;
    return failure('upstream_auth_required', message, detail);
  }
}

/** Sends a message that needs no reply, and resolves when the server has accepted it. */
export function deliver(remote: Remote, message: Message, timeoutMs = DELIVERY_MS): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const request = new RemoteRequest(remote, message, { onEnd: () => resolve(), onError: reject });
  const timer = setTimeout(() => {
    request.abort();
    reject(timedOut(timeoutMs, true));
  }, timeoutMs).unref();
  return promise.finally(() => clearTimeout(timer));
}

export function messageIn({ event = 'message', data }: EventSourceMessage): string {
  return event === 'message' ? data : '';
}

function hintFor(status: number, { transport }: ToolServerRecord): string {
  if (status < 400) return ' It has moved: give Nova its new URL.';
  if (status === 429) return ' It is limiting requests: try again later.';
  if (status !== 404 && status !== 405) return '';
  return ` Check the URL, and whether it uses the ${transport === 'sse' ? 'http' : 'sse'} transport instead.`;
}
