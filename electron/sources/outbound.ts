import { lookup } from 'node:dns/promises';
import type { IncomingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { invalidField, type NovaError } from '../../shared/errors.ts';
import { limits, SECOND } from '../../shared/limits.ts';
import {
  addressesOf,
  addressRefusal,
  urlRefusal,
  type NetworkAccess,
  type Resolver,
} from './address-guard.ts';
import type { Dialer, DialerOptions } from './dialer.ts';
import { Exchange, type HttpRequest, type Receiver } from './exchange.ts';
import { cancelled, failure, connectionClosed, timedOut, tooLarge } from './failures.ts';

export type { Resolver } from './address-guard.ts';

export interface OutboundRequest extends Omit<HttpRequest, 'url' | 'headers'> {
  url: string | URL;
  headers?: Record<string, string>;
  timeoutMs: number;
  signal?: AbortSignal;
  maxBytes?: number;
}

export interface OutboundResponse {
  status: number;
  /** With names in lower case. */
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** After a redirect, even a refusal does not prove that the first request did nothing. */
  redirected: boolean;
}

const REGISTRATION_LOOKUP_MS = SECOND;

const DECOMPRESSORS = new Map([
  ['gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
]);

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

  constructor(options: Partial<DialerOptions> & Pick<DialerOptions, 'ownPort'>) {
    this.#options = {
      ...options,
      resolve: options.resolve ?? systemResolver,
      env: options.env ?? process.env,
    };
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
    const { maxBytes = limits.upstreamResponseBytes } = request;
    const response = await this.#collect(request, maxBytes);
    const decompress = DECOMPRESSORS.get(String(response.headers['content-encoding']).toLowerCase());
    if (!decompress || response.body.length === 0) return response;
    const body = await decompress(response.body, { maxOutputLength: maxBytes }).catch((error: unknown) => {
      if (error instanceof RangeError) throw tooLarge(maxBytes);
      throw failure('upstream_error', 'The answer could not be decompressed.', { may_have_run: true });
    });
    return { ...response, body };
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

  #knownAddresses(url: URL): Promise<string[]> {
    const found = addressesOf(url, this.#options.resolve).catch(() => []);
    return Promise.race([found, sleep(REGISTRATION_LOOKUP_MS, [], { ref: false })]);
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

  #collect(request: OutboundRequest, maxBytes: number): Promise<OutboundResponse> {
    const { signal, timeoutMs } = request;
    if (signal?.aborted) return Promise.reject(cancelled(false));
    const { promise, resolve, reject } = Promise.withResolvers<OutboundResponse>();
    const chunks: Buffer[] = [];
    let size = 0;
    let head: Omit<OutboundResponse, 'body'>;
    const stop = (error: NovaError): void => {
      exchange.abort();
      reject(error);
    };
    const exchange = this.open(prepared(request), {
      onResponse: (status, headers) => (head = { status, headers, redirected: exchange.redirected }),
      onData: (chunk) => ((size += chunk.length) > maxBytes ? stop(tooLarge(maxBytes)) : chunks.push(chunk)),
      onEnd: () => resolve({ ...head, body: Buffer.concat(chunks.splice(0), size) }),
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
