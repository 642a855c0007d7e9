/** MCP clients on bare `node:http`: an SDK client would cost more than what is being measured. */
import { Agent, request, type IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';

export const eras = ['2025-11-25', '2026-07-28'] as const;
export type Era = (typeof eras)[number];

export interface Wire {
  ask(method: string, params?: Record<string, unknown>): Promise<any>;
  close(): Promise<void>;
}

// Idle sockets go before mcp-hub's five seconds are up, or a request could meet one that is closing.
const agent = new Agent({ keepAlive: true, timeout: 3000 });
const clientInfo = { name: 'bench', version: '1.0.0' };

function send(url: URL, method: string, headers: Record<string, string>, message?: object) {
  return new Promise<IncomingMessage>((resolve, reject) => {
    const all = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
    };
    request(url, { method, headers: all, agent }, resolve)
      .on('error', reject)
      .end(message && JSON.stringify({ jsonrpc: '2.0', ...message }));
  });
}

function bodyOf(response: IncomingMessage) {
  return new Promise<string>((resolve) => {
    const chunks: Buffer[] = [];
    response
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', () => resolve(Buffer.concat(chunks).toString()));
  });
}

function resultOf(message: any) {
  if (!message.result || message.result.isError) throw new Error(JSON.stringify(message).slice(0, 500));
  return message.result;
}

export async function connectStreamable(address: string, era: Era, token?: string): Promise<Wire> {
  const url = new URL(address);
  const headers: Record<string, string> = {
    'mcp-protocol-version': era,
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': era,
    'io.modelcontextprotocol/clientCapabilities': {},
    'io.modelcontextprotocol/clientInfo': clientInfo,
  };
  let id = 0;

  async function ask(method: string, params: any = {}) {
    const response = await (era === '2026-07-28'
      ? send(
          url,
          'POST',
          { ...headers, 'mcp-method': method, ...(params.name && { 'mcp-name': params.name }) },
          { id: ++id, method, params: { ...params, _meta } },
        )
      : send(url, 'POST', headers, { id: ++id, method, params }));
    const session = response.headers['mcp-session-id'];
    if (typeof session === 'string') headers['mcp-session-id'] = session;
    const body = await bodyOf(response);
    return resultOf(
      JSON.parse(body.startsWith('{') ? body : body.slice(body.lastIndexOf('\ndata:') + '\ndata:'.length)),
    );
  }

  if (era === '2025-11-25') {
    await ask('initialize', { protocolVersion: era, capabilities: {}, clientInfo });
    await bodyOf(await send(url, 'POST', headers, { method: 'notifications/initialized' }));
  }
  return {
    ask,
    async close() {
      if (headers['mcp-session-id']) await bodyOf(await send(url, 'DELETE', headers));
    },
  };
}

/** HTTP+SSE, the only transport that mcp-hub serves. */
export async function connectSse(address: string): Promise<Wire> {
  const stream = await send(new URL(address), 'GET', {});
  if (stream.statusCode !== 200) throw new Error(`${address} answered ${stream.resume().statusCode}.`);
  const endpoint = Promise.withResolvers<URL>();
  const waiting = new Map<number, (message: unknown) => void>();
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === 'endpoint') return endpoint.resolve(new URL(data, address));
      const message = JSON.parse(data);
      waiting.get(message.id)?.(message);
      waiting.delete(message.id);
    },
  });
  stream
    .setEncoding('utf8')
    .on('data', (chunk: string) => parser.feed(chunk))
    .on('error', () => {});
  const url = await endpoint.promise;
  let id = 0;

  async function ask(method: string, params = {}) {
    const answer = new Promise((resolve) => waiting.set(++id, resolve));
    (await send(url, 'POST', {}, { id, method, params })).resume();
    return resultOf(await answer);
  }

  await ask('initialize', { protocolVersion: '2025-03-26', capabilities: {}, clientInfo });
  await bodyOf(await send(url, 'POST', {}, { method: 'notifications/initialized' }));
  return { ask, close: async () => void stream.destroy() };
}
