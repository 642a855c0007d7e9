import type { IncomingHttpHeaders } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { createParser, type EventSourceMessage, type EventSourceParser } from 'eventsource-parser';
import type { NovaError } from '../../../../shared/errors.ts';
import { METHOD_PRESERVING } from '../../../../shared/http.ts';
import { KiB, limits } from '../../../../shared/limits.ts';
import { Chunks } from '../../../platform/chunks.ts';
import { takeTurn } from '../../../platform/turns.ts';
import type { Cookies } from '../../cookies.ts';
import { decompressed, isCompressed } from '../../decompression.ts';
import type { Exchange, Receiver } from '../../exchange.ts';
import { failure, tooLarge, unsent, tokenRejected } from '../../failures.ts';
import { LargeAnswer, peerOf } from '../../large-answer.ts';
import { challengeIn } from '../../oauth/challenge.ts';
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

/** One connection to a server. */
export interface RemoteLink extends Remote {
  cookies: Cookies;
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
  onId?(id: string): void;
  onRetry?(delayMs: number): void;
  /** A successful response is complete. An event stream leaves no text. */
  onEnd(text: string): void;
  /** After an HTTP error, the detail has `upstream_status`, and the body as `upstream_message`. */
  onError(error: NovaError): void;
}

const LINE_ENDS = [0x0a, 0x0d];
const SLICE_BYTES = 64 * KiB;
const NOT_RUN_STATUSES = new Set([400, 401, 403, 404, 405, 406, 413, 415, 429]);
const GATEWAY_FAILURES = new Set([502, 503, 504]);

/** One HTTP request to a tool server: adds its credentials, and reads the answer. */
export class RemoteRequest implements Receiver {
  readonly #remote: RemoteLink;
  readonly #message: Message;
  readonly #reader: Reader;
  readonly #peer: string;
  readonly #large: LargeAnswer;
  #exchange: Exchange | undefined;
  #aborted = false;
  #token: string | undefined;
  #renewed = false;
  #status = 0;
  #headers: IncomingHttpHeaders = {};
  #events: { parser: EventSourceParser; decoder: StringDecoder } | undefined;
  /** `packed` until it has been unpacked, and then `unread` until its first bytes have said what it is. */
  #body: 'packed' | 'unread' | 'reading' | 'ended' = 'unread';
  #chunks = new Chunks();
  /** The size of the body so far or, in an event stream, of the current event. */
  #bytes = 0;
  /** Resolves when the reader has been told all that has arrived. Undefined if it already has. */
  #telling: Promise<void> | undefined;

  constructor(remote: RemoteLink, message: Message, reader: Reader) {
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
    this.#headers = headers;
    this.#body = isCompressed(headers) ? 'packed' : 'unread';
    if (status < 300) this.#reader.onOpen?.(headers, isLabelledAsEvents(headers));
  }

  onData(chunk: Buffer): Promise<unknown> | undefined {
    const behind = this.#telling;
    this.#bytes += chunk.length;
    if (this.#bytes > limits.upstreamResponseBytes) {
      this.#exchange?.abort();
      this.onError(tooLarge(limits.upstreamResponseBytes));
      return undefined;
    }
    if (this.#body === 'unread' && this.#status < 300 && holdsEvents(this.#headers, chunk))
      this.#events = { parser: this.#eventParser(), decoder: new StringDecoder() };
    if (this.#body === 'unread') this.#body = 'reading';
    this.#chunks.add(chunk);
    if (this.#events && LINE_ENDS.some((end) => chunk.includes(end)))
      this.#events.parser.feed(this.#events.decoder.write(this.#chunks.take()));
    return this.#large.roomFor(this.#bytes) ?? behind;
  }

  onEnd(): void {
    if (this.#body === 'packed') return void this.#unpack().catch((error: NovaError) => this.onError(error));
    this.#body = 'ended';
    // Some servers leave out the blank line after their last event.
    this.#events?.parser.feed(`${this.#events.decoder.end(this.#chunks.take())}\n\n`);
    this.#bytes = 0;
    this.#tell(() => this.#finish(this.#events ? '' : new TextDecoder().decode(this.#chunks.take())));
  }

  onError(error: NovaError): void {
    this.#bytes = 0;
    this.#chunks = new Chunks();
    this.#tell(() => this.#reader.onError(error));
  }

  /** Some servers compress although Nova asks them not to. */
  async #unpack(): Promise<void> {
    const packed = { headers: this.#headers, body: this.#chunks.take() };
    const body = await decompressed(packed, limits.upstreamResponseBytes, this.#large);
    this.#body = 'unread';
    this.#bytes = 0;
    for (let at = 0; at < body.length && !this.#aborted; at += SLICE_BYTES)
      await this.onData(body.subarray(at, at + SLICE_BYTES));
    this.onEnd();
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
    if (!this.#lacksGoodToken() || this.#token === undefined || this.#renewed || caller?.isLastTry) {
      return this.#reader.onError(this.#refusal(text));
    }
    this.#remote.signIns.noteRejected(this.#remote.server, this.#token);
    // An assistant's call is retried only by the gate. Nova's own requests are resent here with a new token.
    if (caller) return this.#reader.onError(tokenRejected());
    this.#renewed = true;
    void this.#sendSignedIn();
  }

  /** Some servers answer 403 where the standard asks for 401. */
  #lacksGoodToken(): boolean {
    if (this.#status !== 403) return this.#status === 401;
    return this.#token === undefined || challengeIn(this.#headers).error === 'invalid_token';
  }

  #eventParser(): EventSourceParser {
    return createParser({
      onEvent: (event) => {
        this.#bytes = 0;
        this.#tell(() => this.#reader.onEvent?.(event));
      },
      // An unfinished last event may have been cut short, so it does not count as read.
      onId: (id) => this.#body !== 'ended' && this.#reader.onId?.(id),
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
    const { server, credentials, outbound, cookies } = this.#remote;
    const { url, method, body, caller } = this.#message;
    try {
      const headers = Object.assign(sourceHeaders(server, credentials), this.#message.headers);
      headers['accept-encoding'] ??= 'identity';
      if (this.#token !== undefined) headers.authorization = `Bearer ${this.#token}`;
      const follow = method === 'GET' ? undefined : METHOD_PRESERVING;
      const { allowPrivateNetwork } = server;
      const request = {
        url,
        method,
        headers,
        body,
        allowPrivateNetwork,
        follow,
        cookies,
        maySend: caller?.maySend,
      };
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
    const challenge = challengeIn(this.#headers);
    if (
      server.auth.type === 'oauth' &&
      (this.#lacksGoodToken() || challenge.error === 'insufficient_scope')
    ) {
      signIns.noteChallenge(server, challenge);
      const need = this.#lacksGoodToken() ? 'needs a sign-in' : 'needs more access than the sign-in gave';
      const message = `The server ${need} (HTTP ${status}). Sign in to it under Sources in Nova.`;
      return failure('upstream_auth_required', message, { ...detail, needs_sign_in: true });
    }
    const advice = server.auth.type === 'none' ? 'Give it a secret or a sign-in' : 'Check its credentials';
    const message = `The server refused access (HTTP ${status}). ${advice} under Sources in Nova.`;
    return failure('upstream_auth_required', message, detail);
  }
}

function isLabelledAsEvents(headers: IncomingHttpHeaders): boolean {
  return /^text\/event-stream/i.test(headers['content-type'] ?? '');
}

/** Servers send JSON labelled as events and events labelled as anything, so the first bytes have the last word. */
function holdsEvents(headers: IncomingHttpHeaders, first: Buffer): boolean {
  const start = first.toString('utf8', 0, 16).trimStart();
  return isLabelledAsEvents(headers) ? !/^[{[]/.test(start) : /^(data|event|id|retry)?:/.test(start);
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
