import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { NovaError } from '../../shared/errors.ts';
import { KiB, SECOND } from '../../shared/limits.ts';

const SHORT_CHARS = 64 * KiB;

/** The handler for a group of paths. `LoopbackServer` checks Host and Origin before calling it. */
export interface Endpoint {
  serves(pathname: string): boolean;
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close?(): void | Promise<void>;
}

export function bearerToken(request: IncomingMessage): string | undefined {
  return /^bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

/** A socket would keep both a string and its bytes until they are read, so a long text is handed over as bytes. */
export function encodeJson(value: unknown): string | Buffer {
  const json = JSON.stringify(value);
  return json.length > SHORT_CHARS ? Buffer.from(json) : json;
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: unknown,
  headers?: OutgoingHttpHeaders,
): void {
  const json = encodeJson(body);
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(json),
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
    ...headers,
  });
  response.end(json);
}

export function sendError(response: ServerResponse, error: NovaError, headers?: OutgoingHttpHeaders): void {
  const waitMs = error.detail.retry_after_ms;
  const retryAfter = typeof waitMs === 'number' && { 'retry-after': String(Math.ceil(waitMs / SECOND)) };
  sendJson(response, error.status, error.toBody(), { ...retryAfter, ...headers });
}

/** An endpoint whose code is loaded by its first request, so that Nova starts sooner and idles in less memory. */
export function lazyEndpoint(
  serves: Endpoint['serves'],
  load: () => Promise<Omit<Endpoint, 'serves'>>,
): Endpoint {
  let loaded: ReturnType<typeof load> | undefined;
  return {
    serves,
    handle: async (request, response) => (await (loaded ??= load())).handle(request, response),
    close: async () => (await loaded)?.close?.(),
  };
}
