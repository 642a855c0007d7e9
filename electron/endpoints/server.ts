import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { NovaError, type Explain } from '../../shared/errors.ts';
import { MINUTE } from '../../shared/limits.ts';
import { createServer } from '../platform/node-http.ts';
import { StartError } from '../platform/start-error.ts';
import { sendError, type Endpoint } from './http.ts';
import { Sockets } from './sockets.ts';

const LOOPBACK = '127.0.0.1';

/** Nova's HTTP server, on loopback only. It refuses requests from other sites, and routes the rest to endpoints. */
export class LoopbackServer {
  readonly port: number;
  readonly url: string;
  readonly #server: Server;
  readonly #hosts: ReadonlySet<string>;
  readonly #sockets = new Sockets();
  #endpoints: Endpoint[] = [];

  static async listen(port: number): Promise<LoopbackServer> {
    // A long keep-alive makes it rare for a client to send a write into a socket that is being closed.
    const server = createServer({ keepAliveTimeout: 5 * MINUTE });
    try {
      await once(server.listen({ port, host: LOOPBACK, backlog: 1024 }), 'listening');
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'EADDRINUSE' && code !== 'EACCES') throw error;
      const state =
        code === 'EADDRINUSE' ? 'is already in use by another program' : 'may not be used by this user';
      throw new StartError(
        'port_taken',
        `Port ${port} ${state}. Choose another with --port or NOVA_PORT; 0 picks a free one.`,
      );
    }
    return new LoopbackServer(server);
  }

  private constructor(server: Server) {
    this.#server = server.on('connection', (socket: Socket) => this.#sockets.add(socket));
    this.port = (server.address() as AddressInfo).port;
    this.url = `http://${LOOPBACK}:${this.port}`;
    this.#hosts = new Set(
      [LOOPBACK, 'localhost', '[::1]'].map((name) => new URL(`http://${name}:${this.port}`).host),
    );
  }

  serve(endpoints: Endpoint[], explain: Explain): void {
    this.#endpoints = endpoints;
    this.#server.on('request', (request: IncomingMessage, response: ServerResponse) => {
      this.#handle(request, response).catch((error: unknown) => {
        if (response.headersSent) response.destroy();
        else sendError(response, explain(error));
      });
    });
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), 'close');
    for (const endpoint of this.#endpoints) await endpoint.close?.();
    this.#server.closeAllConnections();
    await closed;
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const earlier = this.#sockets.use(response);
    if (earlier) await earlier;
    const { host = '', origin } = request.headers;
    const isOwnOrigin =
      origin === undefined ||
      (origin.startsWith('http://') && this.#hosts.has(origin.slice('http://'.length)));
    if (!this.#hosts.has(host.toLowerCase()) || !isOwnOrigin) {
      throw new NovaError(
        'forbidden_origin',
        `Nova answers only programs on this computer, at ${this.url}, and no web page.`,
      );
    }
    const [pathname = ''] = (request.url ?? '').split('?', 1);
    const endpoint = this.#endpoints.find((candidate) => candidate.serves(pathname));
    if (!endpoint)
      throw new NovaError(
        'route_not_found',
        `Nothing is here. Assistants connect to ${this.url}/mcp, and scripts to /v1.`,
      );
    await endpoint.handle(request, response);
  }
}
