import type {
  CompleteResult,
  ContentBlock,
  GetPromptResult,
  ReadResourceResult,
} from '@modelcontextprotocol/server';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { ToolServerRecord } from '../../sources/types.ts';
import type { AssistantCaller } from '../gate/call.ts';
import type { Gateway } from '../gateway.ts';
import { envelopedBlock, masked } from '../results/content.ts';
import type { Target } from './offers.ts';
import { relayed } from './relay.ts';

interface Results {
  'resources/read': ReadResourceResult;
  'prompts/get': GetPromptResult;
  'completion/complete': CompleteResult;
}

/** Finds what a request is for. A name that leads nowhere is refused through the gate, so a pause comes first and the log has it. */
export async function locateFor(
  { gate }: Gateway,
  caller: AssistantCaller,
  label: string,
  locate: () => Target | undefined,
): Promise<Target | undefined> {
  try {
    return locate();
  } catch (error) {
    return gate.passThrough(caller, null, { label, anyHour: true }, () => Promise.reject(error));
  }
}

/** Sends one request through the gate to a server. The result has the right shape, but is not yet fit to show. */
export function askUpstream<Method extends keyof Results>(
  gateway: Gateway,
  caller: AssistantCaller,
  { server, name }: Target,
  method: Method,
  params: JsonObject,
): Promise<Results[Method]> {
  return gateway.gate.passThrough(
    caller,
    server,
    { label: `${method} ${server.name}: ${name}`, params },
    async () => {
      const result = await gateway.upstreams.pool.request(server, method, params, relayed(gateway, caller));
      const { resultShapes } = await import('./result-shapes.ts');
      if (resultShapes[method](result)) return result as Results[Method];
      const message = `${server.name} answered ${method} with something that is not valid MCP.`;
      throw new NovaError('upstream_error', message, { may_have_run: true });
    },
  );
}

/** A server's content as a model may read it: secrets masked and, unless the server is trusted, text enveloped. */
export function presentBlock(
  { vault }: Gateway,
  server: ToolServerRecord,
  block: ContentBlock,
): ContentBlock {
  const [clean = block] = masked({ content: [block] }, (text) =>
    vault.mask(server.workspaceId, text),
  ).content;
  return server.trusted ? clean : envelopedBlock(server.name, clean);
}
