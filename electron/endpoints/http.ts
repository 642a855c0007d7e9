import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { messageOf, NovaError } from '../../shared/errors.ts';
import { textNestsDeeperThan } from '../../shared/json-text.ts';
import { assertExactNumbers, tooDeep } from '../../shared/json.ts';
import { limits, MiB } from '../../shared/limits.ts';

/** The handler for a group of paths. `LoopbackServer` checks Host and Origin before calling it. */
export interface Endpoint {
  serves(pathname: string): boolean;
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close?(): void | Promise<void>;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function bearerToken(request: IncomingMessage): string | undefined {
  return /^bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

export function readBody(request: IncomingMessage, maxBytes: number = limits.requestBytes): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const refuse = (): void => {
      // The rest is read and dropped, so that a client that is still sending gets the answer, not a reset.
      request.removeAllListeners('data').resume();
      chunks.length = 0;
      reject(
        new NovaError(
          'payload_too_large',
          `The request is larger than the limit of ${maxBytes / MiB} MiB. Send less at once.`,
        ),
      );
    };
    if (Number(request.headers['content-length']) > maxBytes) return refuse();
    request.on('data', (chunk: Buffer) =>
      (size += chunk.length) > maxBytes ? refuse() : chunks.push(chunk),
    );
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () =>
      reject(new NovaError('call_cancelled', 'The request ended before its body did.')),
    );
  });
}

/** Undefined for an empty body. */
export async function readJson(request: IncomingMessage, maxBytes?: number): Promise<unknown> {
  const body = await readBody(request, maxBytes);
  if (body.length === 0) return undefined;
  try {
    return parseExactly(utf8.decode(body));
  } catch (error) {
    if (error instanceof NovaError) throw error;
    // V8 quotes the text around a fault, which may be a secret.
    const place = /at position \d+.*$/.exec(messageOf(error))?.[0];
    throw new NovaError(
      'invalid_request_error',
      `The body is not valid JSON in UTF-8${place ? ` ${place}` : ''}.`,
    );
  }
}

function parseExactly(text: string): unknown {
  if (textNestsDeeperThan(text, limits.jsonDepth)) throw tooDeep();
  assertExactNumbers(text);
  return JSON.parse(text);
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: unknown,
  headers?: OutgoingHttpHeaders,
): void {
  const json = JSON.stringify(body);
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
  const retryAfter = typeof waitMs === 'number' && { 'retry-after': String(Math.ceil(waitMs / 1000)) };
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
