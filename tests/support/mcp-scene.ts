import { setTimeout as sleep } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { expect, onTestFinished } from 'vitest';
import { TestClock } from './clock.ts';
import { clientForTest, toolServerForTest } from './for-test.ts';
import { eras, type ClientOptions } from './mcp-client.ts';
import { startTestNova } from './nova.ts';
import type { ToolServerOptions } from './tool-server.ts';

/** Each era of client with each era of tool server. */
export const eraPairs = eras.flatMap((era) =>
  (['legacy', 'modern'] as const).map((upstream) => ({ era, upstream })),
);

/** A running Nova for one test of the MCP endpoint, with ways to add servers and clients. All are closed afterwards. */
export async function startScene() {
  const clock = new TestClock();
  const nova = await startTestNova({ clock });
  onTestFinished(async () => {
    await nova.close();
    expect(nova.logged.filter((line) => line.includes('    at '))).toEqual([]);
  });

  async function addServer(name: string, serverOptions: ToolServerOptions, fields: object = {}) {
    const server = await toolServerForTest(serverOptions);
    const { id } = await nova.admin.toolServers.register({ name, ...server.registration, ...fields });
    await nova.admin.toolServers.test({ id });
    return { ...server, id };
  }

  async function addConnection(fields: object = {}) {
    const connection = await nova.addConnection({ askBeforeWrites: false, ...fields });
    async function connect(clientOptions?: ClientOptions) {
      return clientForTest(nova.url, connection.token, clientOptions);
    }
    return { ...connection, connect, ...rawClient(nova.url, connection.token) };
  }

  return { nova, clock, addServer, addConnection };
}

export const initialize = (protocolVersion = '2025-11-25') => ({
  id: 0,
  method: 'initialize',
  params: { protocolVersion, capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
});

type Post = (message: any, init?: RequestInit) => Promise<Response>;

/** Speaks the wire by hand, for what an SDK client would never send or would hide. */
export function rawClient(novaUrl: string, token: string) {
  const send = (init: RequestInit) =>
    fetch(`${novaUrl}/mcp`, {
      ...init,
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...(init.headers as object),
      },
    });

  const post: Post = (message, init) => {
    const body = Array.isArray(message)
      ? message.map((each) => ({ jsonrpc: '2.0', ...each }))
      : { jsonrpc: '2.0', ...message };
    return send({ method: 'POST', body: JSON.stringify(body), ...init });
  };

  async function openSession(protocolVersion?: string) {
    const response = await post(initialize(protocolVersion));
    const { result } = await response.json();
    const headers = { 'mcp-session-id': response.headers.get('mcp-session-id')! };
    const postInSession: Post = (message, init) =>
      post(message, { ...init, headers: { ...headers, ...(init?.headers as object) } });
    return { result, headers, post: postInSession };
  }

  const postStateless: Post = ({ capabilities = {}, params = {}, ...message }, init) => {
    const name = params.name ?? params.uri;
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': '2026-07-28',
      'io.modelcontextprotocol/clientCapabilities': capabilities,
      ...params._meta,
    };
    const headers = {
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': message.method,
      ...(name && { 'mcp-name': name }),
    };
    return post(
      { id: 1, ...message, params: { ...params, _meta } },
      { ...init, headers: { ...headers, ...(init?.headers as object) } },
    );
  };

  return { send, post, openSession, postStateless };
}

/** The messages of a response as they arrive, be it JSON or a stream. */
export async function* messagesOf(response: Response): AsyncGenerator<any> {
  if (!response.headers.get('content-type')?.includes('event-stream')) return yield await response.json();
  const events = response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) yield JSON.parse(data);
}

export async function answerOf(response: Response | Promise<Response>) {
  return (await Array.fromAsync(messagesOf(await response))).at(-1);
}

/** Long enough for a message that should not come to have come. */
export const settle = () => sleep(300);
