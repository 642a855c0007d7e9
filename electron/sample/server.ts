import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import readBody from 'raw-body';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { messageOf } from '../../shared/errors.ts';
import { retryWhileHeld } from '../../shared/held-files.ts';
import { MiB } from '../../shared/limits.ts';
import type { Books } from './books.ts';
import { operations } from './document.ts';
import { openingBooks } from './opening-books.ts';
import { Refusal } from './operation.ts';

// Not an import, for the reason that platform/node-http.ts gives.
const { createServer } = process.getBuiltinModule('node:http');

export interface SampleOptions {
  /** Where the records are kept between runs. */
  file: string;
  /** Tried first, so that the sample keeps its address. If it is taken, any free port is used. */
  port: number;
  now(): number;
}

export interface SampleServer {
  url: string;
  close(): Promise<void>;
}

const HOST = '127.0.0.1';

const patterns = operations.map((operation) => ({
  operation,
  pattern: new RegExp(`^${operation.path.replace(/\{\w+\}/, '([^/]+)')}$`),
}));

async function loadBooks({ file, ...clock }: SampleOptions): Promise<Books> {
  try {
    return JSON.parse(await readFile(file, 'utf8')) as Books;
  } catch {
    return openingBooks(clock.now());
  }
}

async function inputOf(request: IncomingMessage, query: URLSearchParams): Promise<unknown> {
  if (request.method === 'GET') return Object.fromEntries(query);
  try {
    return JSON.parse((await readBody(request, { encoding: 'utf8', limit: MiB })) || '{}');
  } catch (error) {
    throw new Refusal(400, `The body must be JSON: ${messageOf(error)}`);
  }
}

async function answer(
  request: IncomingMessage,
  books: Books,
  options: SampleOptions,
): Promise<[number, unknown]> {
  if (request.headers.origin || request.headers.host !== `${HOST}:${request.socket.localPort}`) {
    throw new Refusal(403, 'The sample does not answer web pages.');
  }
  const { pathname, searchParams } = new URL(request.url ?? '', `http://${HOST}`);
  const route = patterns.find(
    ({ operation, pattern }) => operation.method === request.method && pattern.test(pathname),
  );
  if (!route) throw new Refusal(404, `There is no route ${request.method} ${pathname}.`);
  const { operation, pattern } = route;
  const input = operation.input.safeParse(await inputOf(request, searchParams));
  if (!input.success) throw new Refusal(422, z.prettifyError(input.error));
  const id = pattern.exec(pathname)?.[1] ?? '';
  const result = operation.run({ books, now: options.now(), id, input: input.data });
  if (operation.method !== 'GET')
    await retryWhileHeld(() => writeFileAtomic(options.file, JSON.stringify(books), { mode: 0o600 }));
  return [operation.status ?? 200, result];
}

async function listen(server: Server, port: number): Promise<void> {
  await once(server.listen(port, HOST), 'listening');
}

export async function startSample(options: SampleOptions): Promise<SampleServer> {
  const books = await loadBooks(options);
  const server = createServer((request, response) => {
    void answer(request, books, options)
      .catch((error: unknown): [number, unknown] => [
        error instanceof Refusal ? error.status : 500,
        { error: messageOf(error) },
      ])
      .then(([status, body]) =>
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
      );
  });
  await listen(server, options.port).catch(() => listen(server, 0));
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
