import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface ReceivedRequest {
  method: string;
  /** The path and query exactly as they arrived. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer<ArrayBuffer>;
}

type Respond = (response: ServerResponse, request: ReceivedRequest) => unknown;

export function answerWith(
  status: number,
  body: string | Buffer = '',
  headers: Record<string, string> = {},
): Respond {
  return (response) => response.writeHead(status, headers).end(body);
}

/** A loopback HTTP API that records what it receives. Replace `respond` to change its answer. */
export async function startApiServer() {
  const requests: ReceivedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    const request = { method, url, headers, body: await buffer(incoming) };
    requests.push(request);
    api.respond(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const api = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    respond: answerWith(200, '{"ok":true}', { 'content-type': 'application/json' }),
    last: () => requests.at(-1)!,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return api;
}
export type ApiServer = Awaited<ReturnType<typeof startApiServer>>;

export function openApi(paths: object, rest: object = {}): string {
  return JSON.stringify({ openapi: '3.0.3', info: { title: 'Test', version: '1' }, paths, ...rest });
}

export function parameter(place: string, name: string, rest: object = {}) {
  return { name, in: place, schema: {}, ...rest };
}

export function bodyOf(schema: object, mediaType = 'application/json', encoding?: object) {
  return { required: true, content: { [mediaType]: { schema, encoding } } };
}
