import { lookup } from 'node:dns/promises';
import type { IncomingHttpHeaders } from 'node:http';
import type { Dispatcher } from 'undici';
import { invalidField, type NovaError } from '../../shared/errors.ts';
import { limits, SECOND } from '../../shared/limits.ts';
import { Chunks } from '../platform/chunks.ts';
import { takeTurn } from '../platform/turns.ts';
import { waitAtMost } from '../platform/wait-at-most.ts';
import {
  addressesOf,
  addressRefusal,
  urlRefusal,
  type NetworkAccess,
  type Resolver,
} from './address-guard.ts';
import { decompressed } from './decompression.ts';
import type { Dialer, DialerOptions } from './dialer.ts';
import { Exchange, type HttpRequest, type Receiver } from './exchange.ts';
import { cancelled, connectionClosed, timedOut, tooLarge } from './failures.ts';
import { LargeAnswer } from './large-answer.ts';

export interface OutboundRequest extends Omit<HttpRequest, 'url' | 'headers'> {
  url: string | URL;
  headers?: Record<string, string>;
  timeoutMs: number;
  signal?: AbortSignal;
  maxBytes?: number;
  /** Whose share of memory and time the answer takes. By default, that of its host. */
  peer?: string;
}

export interface OutboundResponse {
  status: number;
  /** With names in lower case. */
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** After a redirect, even a refusal does not prove that the first request did nothing. */
  redirected: boolean;
  /** The address that answered. */
  url: URL;
}

interface OutboundOptions extends Pick<DialerOptions, 'ownPort' | 'systemProxy'> {
  resolve?: Resolver;
  env?: DialerOptions['env'];
}

const REGISTRATION_LOOKUP_MS = SECOND;

const systemResolver: Resolver = async (hostname) =>
  (await lookup(hostname, { all: true })).map(({ address }) => address);

/** All of the gateway's outgoing HTTP goes through here. Every request and redirect passes the address guard. */
export class Outbound {
  readonly #options: DialerOptions;
  /** By `allowPrivateNetwork`, so that a socket admitted for one source never serves a stricter one. */
  readonly #dialers = new Map<boolean, Dialer>();
  readonly #draining = new Set<Dialer>();
  #Dialer: typeof Dialer | undefined;
  #closed = false;

  constructor({ resolve = systemResolver, env = async () => ({}), ...options }: OutboundOptions) {
    this.#options = { ...options, resolve, env };
  }

  /** Validates a URL that the person entered. A name that does not resolve passes, and is checked when dialled. */
  async checkUrl(text: string, access: NetworkAccess, field: string): Promise<void> {
    const url = URL.parse(text);
    if (!url) throw invalidField(field, 'must be a full URL, such as https://example.com/path');
    const reason =
      urlRefusal(url, access) ??
      addressRefusal(url, await this.#knownAddresses(url), access, this.#options.ownPort());
    if (reason) throw invalidField(field, reason);
  }

  /** Sends a request once and reads its whole answer, whatever the status. */
  async send(request: OutboundRequest): Promise<OutboundResponse> {
    const { maxBytes = limits.upstreamResponseBytes, peer = new URL(request.url).host } = request;
    const large = new LargeAnswer(peer);
    try {
      const response = await this.#collect(request, maxBytes, large);
      const body = await decompressed(response, maxBytes, large);
      await takeTurn(peer);
      return { ...response, body };
    } finally {
      large.release();
    }
  }

  /** Sends a request and hands over its answer as it arrives, with no deadline and no cap. */
  open(request: HttpRequest, receiver: Receiver): Exchange {
    return new Exchange(this.#route, request, receiver);
  }

  /** Stops reusing sockets, which may be dead after sleep or a change of network. */
  networkChanged(): void {
    for (const dialer of this.#dialers.values()) {
      this.#draining.add(dialer);
      void dialer.drain().then(() => this.#draining.delete(dialer));
    }
    this.#dialers.clear();
  }

  async close(): Promise<void> {
    this.#closed = true;
    const dialers = [...this.#dialers.values(), ...this.#draining];
    this.#dialers.clear();
    await Promise.all(dialers.map((dialer) => dialer.destroy()));
  }

  async #knownAddresses(url: URL): Promise<string[]> {
    const found = addressesOf(url, this.#options.resolve).catch(() => []);
    return (await waitAtMost(REGISTRATION_LOOKUP_MS, found)) ?? [];
  }

  readonly #route = (url: URL, { allowPrivateNetwork }: NetworkAccess): Dispatcher | Promise<Dispatcher> => {
    if (this.#closed) return Promise.reject(connectionClosed(false));
    if (!this.#Dialer) return this.#loadDialer().then(() => this.#route(url, { allowPrivateNetwork }));
    const dialer =
      this.#dialers.get(allowPrivateNetwork) ?? new this.#Dialer(this.#options, { allowPrivateNetwork });
    this.#dialers.set(allowPrivateNetwork, dialer);
    return dialer.routeTo(url);
  };

  /** Undici takes memory that a Nova with only local servers can do without. */
  async #loadDialer(): Promise<void> {
    this.#Dialer = (await import('./dialer.ts')).Dialer;
  }

  #collect(request: OutboundRequest, maxBytes: number, large: LargeAnswer): Promise<OutboundResponse> {
    const { signal, timeoutMs } = request;
    if (signal?.aborted) return Promise.reject(cancelled(false));
    const { promise, resolve, reject } = Promise.withResolvers<OutboundResponse>();
    const chunks = new Chunks();
    let head: Omit<OutboundResponse, 'body'>;
    const stop = (error: NovaError): void => {
      exchange.abort();
      reject(error);
    };
    const exchange = this.open(prepared(request), {
      onResponse: (status, headers) =>
        (head = { status, headers, redirected: exchange.redirected, url: exchange.url }),
      onData(chunk) {
        if (chunks.bytes + chunk.length > maxBytes) stop(tooLarge(maxBytes));
        else chunks.add(chunk);
        return large.roomFor(chunks.bytes);
      },
      onEnd: () => resolve({ ...head, body: chunks.take() }),
      onError: reject,
    });
    const timer = setTimeout(() => stop(timedOut(timeoutMs, exchange.sent)), timeoutMs);
    const cancel = (): void => stop(cancelled(exchange.sent));
    signal?.addEventListener('abort', cancel);
    return promise.finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    });
  }
}

function prepared(request: OutboundRequest): HttpRequest {
  const given = Object.entries(request.headers ?? {}).map(
    ([name, value]) => [name.toLowerCase(), value] as const,
  );
  const headers = { 'user-agent': 'Nova', 'accept-encoding': 'gzip, br', ...Object.fromEntries(given) };
  return { ...request, url: new URL(request.url), headers };
}
