import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createServer } from '../../platform/node-http.ts';

/** The preferred port. It is fixed because some providers require the exact redirect URL that was registered. */
const USUAL_PORT = 16682;

export interface CallbackPage {
  status: number;
  text: string;
}

export interface CallbackServer {
  redirectUri: string;
  close(): void;
}

/** Listens on loopback for the browser's return from a sign-in. */
export async function listenForCallbacks(
  answer: (query: URLSearchParams) => Promise<CallbackPage>,
): Promise<CallbackServer> {
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(request.url ?? '', 'http://127.0.0.1');
    const isCallback = request.method === 'GET' && url?.pathname === '/callback';
    const { status, text } = isCallback
      ? await answer(url.searchParams)
      : { status: 404, text: 'Not found.' };
    response.writeHead(status, {
      'content-type': 'text/plain; charset=utf-8',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
      connection: 'close',
    });
    response.end(text);
  }

  const server = createServer((request, response) => void serve(request, response)).unref();
  server.on('connection', (socket) => socket.unref());
  const listen = (port: number): Promise<unknown> => once(server.listen(port, '127.0.0.1'), 'listening');
  await listen(USUAL_PORT).catch(() => listen(0));
  const { port } = server.address() as AddressInfo;
  return { redirectUri: `http://127.0.0.1:${port}/callback`, close: () => void server.close() };
}
