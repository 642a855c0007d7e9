/**
 * A tool server that does as little as MCP allows, so that the time measured is the gateway's.
 * Its path is `/<protocol version>/<number of tools>`, or `/hung` for one that never answers.
 */
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const MODERN = '2026-07-28';
const serverInfo = { name: 'bench', version: '1.0.0' };
const capabilities = { tools: {} };
const cacheable = { ttlMs: 0, cacheScope: 'private' };

function toolsOf(count: number) {
  const properties = {
    message: { type: 'string', description: 'The text to send back.' },
    repeat: { type: 'integer', minimum: 1, description: 'How many times to send it.' },
  };
  return Array.from({ length: count }, (_, index) => ({
    name: ['echo', 'write'][index] ?? `report_${index}`,
    description: `Sends a message back unchanged, so that a client can check its connection to service ${index}.`,
    inputSchema: { type: 'object', properties, required: ['message'] },
    annotations: { readOnlyHint: index !== 1 },
  }));
}

function resultOf({ method, params }: any, version: string, toolCount: number) {
  const modern = version === MODERN;
  if (method === 'tools/call') {
    return {
      content: [{ type: 'text', text: params.arguments.message.repeat(params.arguments.repeat ?? 1) }],
    };
  }
  if (method === 'tools/list') return { tools: toolsOf(toolCount), ...(modern && cacheable) };
  if (method === 'initialize' && !modern)
    return { protocolVersion: params.protocolVersion, capabilities, serverInfo };
  if (method === 'server/discover' && modern)
    return { supportedVersions: [MODERN], capabilities, ...cacheable };
  return undefined;
}

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  const [, version = '', toolCount] = request.url!.split('/');
  if (version === 'hung') return;
  if (request.method !== 'POST') return void response.writeHead(405).end();
  let body = '';
  request.on('data', (chunk) => (body += chunk));
  request.on('end', () => {
    const message = JSON.parse(body);
    if (message.id === undefined) return void response.writeHead(202).end();
    const result = resultOf(message, version, Number(toolCount));
    const answer = result
      ? { result: version === MODERN ? { ...result, resultType: 'complete' } : result }
      : { error: { code: -32601, message: 'Method not found' } };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ jsonrpc: '2.0', id: message.id, ...answer }));
  });
});
server.listen(0, '127.0.0.1', () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
