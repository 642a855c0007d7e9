import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { createMcpHandler, ProtocolError, Server, type ServerContext } from '@modelcontextprotocol/server';

export interface TestTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: unknown;
  outputSchema?: unknown;
  annotations?: Record<string, unknown>;
  /** Short for `annotations: {readOnlyHint: true}`. */
  readOnly?: boolean;
  /** Returns a result, or the text of one. Without it, the tool echoes its arguments as JSON. */
  run?: (args: any, context: ServerContext) => unknown;
}

export interface ToolServerOptions {
  tools?: TestTool[];
  /** `legacy` (the default) is 2025-11-25 with sessions, `modern` is 2026-07-28, `sse` is HTTP+SSE. */
  era?: 'legacy' | 'modern' | 'sse';
  port?: number;
  pageSize?: number;
  instructions?: string;
  /** Demands this bearer token. */
  token?: string;
  /** Adds capabilities and handlers, such as for resources and prompts, to each server instance. */
  setUp?: (server: Server) => void;
  /** Sees each HTTP request first, and returns true where it has dealt with it. */
  intercept?: (
    request: IncomingMessage,
    response: ServerResponse,
    message: any,
  ) => boolean | Promise<boolean>;
}

export type TestToolServer = Awaited<ReturnType<typeof startToolServer>>;

const REQUEST_BYTES = 64 * 1024 * 1024;

/** A real MCP server on a loopback port, which records what it is sent and whose tools can change. */
export async function startToolServer(options: ToolServerOptions = {}) {
  const { era = 'legacy', pageSize = Infinity } = options;
  let { tools = [], token } = options;
  const calls: { name: string; arguments: any; meta: any; headers: IncomingHttpHeaders }[] = [];
  const requests: { method: string; message: any; headers: IncomingHttpHeaders }[] = [];
  const sessions = new Map<string, { server: Server; transport: any }>();

  function build(): Server {
    const server = new Server(
      { name: 'test-tools', version: '1.0.0' },
      { capabilities: { tools: { listChanged: true }, logging: {} }, instructions: options.instructions },
    );
    server.setRequestHandler('tools/list', ({ params }): any => {
      const start = Number(params?.cursor ?? 0);
      const end = start + pageSize;
      return {
        tools: tools.slice(start, end).map(describe),
        ...(end < tools.length && { nextCursor: `${end}` }),
      };
    });
    server.setRequestHandler('tools/call', async ({ params }, context): Promise<any> => {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new ProtocolError(-32602, `Unknown tool ${params.name}`);
      const args = params.arguments ?? {};
      const headers = Object.fromEntries(context.http?.req?.headers ?? []);
      calls.push({ name: tool.name, arguments: args, meta: params._meta, headers });
      const result = await (tool.run ? tool.run(args, context) : JSON.stringify(args));
      return typeof result === 'string' ? { content: [{ type: 'text', text: result }] } : result;
    });
    options.setUp?.(server);
    return server;
  }

  const modern = createMcpHandler(build, { legacy: 'reject', maxRequestBodySize: REQUEST_BYTES });
  const serveModern = toNodeHandler(modern, { maxRequestBodySize: REQUEST_BYTES });

  async function serveLegacy(request: IncomingMessage, response: ServerResponse, message: any) {
    const id = request.headers['mcp-session-id'] as string | undefined;
    if (id !== undefined) {
      const session = sessions.get(id);
      return session
        ? session.transport.handleRequest(request, response, message)
        : response.writeHead(404).end();
    }
    const server = build();
    const transport: NodeStreamableHTTPServerTransport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (sessionId) => void sessions.set(sessionId, { server, transport }),
      onsessionclosed: (sessionId) => void sessions.delete(sessionId),
    });
    await server.connect(transport);
    return transport.handleRequest(request, response, message);
  }

  async function serveSse(request: IncomingMessage, response: ServerResponse, message: any) {
    if (request.method === 'POST') {
      const session = sessions.get(new URL(request.url!, 'http://host').searchParams.get('sessionId') ?? '');
      return session
        ? session.transport.handlePostMessage(request, response, message)
        : response.writeHead(404).end();
    }
    const server = build();
    const transport = new SSEServerTransport('/messages', response);
    sessions.set(transport.sessionId, { server, transport });
    response.on('close', () => sessions.delete(transport.sessionId));
    return server.connect(transport as any);
  }

  const serve = { legacy: serveLegacy, modern: serveModern, sse: serveSse }[era];

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const body = await text(request);
    const message = request.headers['content-type']?.includes('json') && body ? JSON.parse(body) : undefined;
    requests.push({ method: request.method!, message, headers: request.headers });
    if (await options.intercept?.(request, response, message)) return;
    if (token !== undefined && request.headers.authorization !== `Bearer ${token}`) {
      response.writeHead(401, { 'www-authenticate': 'Bearer' }).end('The token is not valid.');
    } else await serve(request, response, message);
  }

  const http = createServer(
    (request, response) => void handle(request, response).catch(() => response.destroy()),
  );
  await once(http.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  const { port } = http.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}/${era === 'sse' ? 'sse' : 'mcp'}`;

  async function tellSessions(tell: (server: Server) => Promise<void>) {
    await Promise.allSettled([...sessions.values()].map(({ server }) => tell(server)));
  }

  return {
    url,
    port,
    /** The fields that register it: `{name, ...server.registration}`. */
    registration: { transport: era === 'sse' ? 'sse' : 'http', url, allowPrivateNetwork: true } as const,
    /** Every tool call that ran. */
    calls,
    /** Every HTTP request, with its JSON-RPC message. */
    requests,
    sessionCount: () => sessions.size,
    setToken(next: string | undefined) {
      token = next;
    },
    /** Replaces the tools and, unless told not to, announces it. */
    async setTools(next: TestTool[], { notify = true } = {}) {
      tools = next;
      if (!notify) return;
      modern.notify.toolsChanged();
      await tellSessions((server) => server.sendToolListChanged());
    },
    async promptsChanged() {
      modern.notify.promptsChanged();
      await tellSessions((server) => server.sendPromptListChanged());
    },
    async resourcesChanged() {
      modern.notify.resourcesChanged();
      await tellSessions((server) => server.sendResourceListChanged());
    },
    async resourceUpdated(uri: string) {
      modern.notify.resourceUpdated(uri);
      await tellSessions((server) => server.sendResourceUpdated({ uri }));
    },
    visitComplete: (elicitationId: string) =>
      tellSessions((server) => server.createElicitationCompletionNotifier(elicitationId)()),
    /** As after a restart: every session id is answered with a bare 404. */
    forgetSessions: () => sessions.clear(),
    cutConnections: () => http.closeAllConnections(),
    async close() {
      const closed = new Promise((resolve) => http.close(resolve));
      http.closeAllConnections();
      await Promise.all([closed, modern.close(), tellSessions((server) => server.close())]);
    },
  };
}

function describe({ run: _run, readOnly, ...tool }: TestTool) {
  return {
    description: `The ${tool.name} tool.`,
    inputSchema: { type: 'object' },
    ...(readOnly && { annotations: { readOnlyHint: true } }),
    ...tool,
  };
}
