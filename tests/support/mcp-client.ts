import {
  Client,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type ClientCapabilities,
} from '@modelcontextprotocol/client';
import { errorBody } from '../../shared/contract/error-body.ts';
import type { ErrorBody } from '../../shared/errors.ts';

/** One revision of each protocol era: with sessions, and without. */
export const eras = ['2025-11-25', '2026-07-28'] as const;
export type Era = (typeof eras)[number];

export interface ClientOptions {
  era?: Era;
  capabilities?: ClientCapabilities;
  /** Runs before connecting: the place to set request and notification handlers. */
  prepare?: (client: Client) => void;
}

/** Connects a real SDK client to the `/mcp` of the Nova at `novaUrl`. The caller closes it. */
export async function connectClient(novaUrl: string, token: string, options: ClientOptions = {}) {
  const { era = '2025-11-25', capabilities = {}, prepare } = options;
  const client = new Client(
    { name: 'nova-tests', version: '1.0.0' },
    { capabilities, versionNegotiation: { mode: era === '2026-07-28' ? { pin: era } : 'legacy' } },
  );
  prepare?.(client);
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', novaUrl), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
  return client;
}

/** Every text block of a result as the model gets it, envelope included. */
export function textOf(result: Pick<CallToolResult, 'content'>): string {
  return result.content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

/** The text inside an `<untrusted-data>` envelope, or the text itself if it has none. */
export function unwrap(text: string): string {
  return /<untrusted-data[^>]*>\n?(.*?)\n?<\/untrusted-data[^>]*>/s.exec(text)?.[1] ?? text;
}

/** A result's text as JSON, taken out of its envelope if it is in one. */
export function jsonOf(result: Pick<CallToolResult, 'content'>) {
  const text = textOf(result);
  return JSON.parse(text.startsWith('<untrusted-data') ? unwrap(text) : text);
}

/** Nova's error in an `isError` result. Throws if the result is anything else. */
export function errorOf(result: Pick<CallToolResult, 'content' | 'isError'>): ErrorBody['error'] {
  if (!result.isError) throw new Error(`Expected an error, but got: ${textOf(result)}`);
  return errorBody.parse(JSON.parse(textOf(result))).error;
}

/** Nova's error in the `data` of a protocol error: for unknown tool names, resources and prompts. */
export async function protocolErrorOf(request: Promise<unknown>): Promise<ErrorBody['error']> {
  const answer = await request.then(
    (result) => new Error(`Expected a protocol error, but got: ${JSON.stringify(result)}`),
    (error: Error & { data?: unknown }) => errorBody.safeParse(error.data).data?.error ?? error,
  );
  if (answer instanceof Error) throw answer;
  return answer;
}
