import { once } from 'node:events';
import { createServer, request as forward, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

/**
 * The suite can send no token and knows its tools and prompts by fixed names. This proxy adds the token and
 * Nova's prefix to each request, and passes every answer back untouched.
 */
export async function startShim(novaUrl: string, token: string, serverName: string) {
  const prefixes = new Map([
    ['tools/call', `mcp__${serverName}__`],
    ['prompts/get', `${serverName}__`],
    ['completion/complete', `${serverName}__`],
  ]);

  async function relay(request: IncomingMessage, response: ServerResponse) {
    const headers = { ...request.headers, authorization: `Bearer ${token}` } as Record<string, string>;
    let body = await text(request);
    const message = body ? JSON.parse(body) : {};
    const prefix = prefixes.get(message.method);
    const named = message.params?.ref ?? message.params;
    if (prefix && typeof named?.name === 'string') {
      named.name = prefix + named.name;
      headers['mcp-name'] &&= prefix + headers['mcp-name'];
      body = JSON.stringify(message);
      headers['content-length'] = `${Buffer.byteLength(body)}`;
    }
    // The shim's own address stands for Nova's; a foreign one is passed on for Nova to judge.
    if (headers.host === address) headers.host = new URL(novaUrl).host;
    if (headers.origin === `http://${address}`) headers.origin = novaUrl;

    const onward = forward(new URL('/mcp', novaUrl), { method: request.method, headers }).end(body);
    response.on('close', () => onward.destroy());
    const [answer] = (await once(onward, 'response')) as [IncomingMessage];
    response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
    await pipeline(answer, response);
  }

  const server = createServer((request, response) => {
    relay(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `http://${address}/mcp`,
    close() {
      server.close().closeAllConnections();
    },
  };
}
