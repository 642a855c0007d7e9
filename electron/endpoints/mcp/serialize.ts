import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { encodeJson } from '../http.ts';

/** A tool list stays the same array until it changes. Encoding it only once halves the time of a long `tools/list`. */
const toolListBytes = new WeakMap<unknown[], Buffer>();

/** A message's JSON, in pieces to be written one after another. */
export type Pieces = (string | Buffer)[];

export function serialize(message: JSONRPCMessage): Pieces {
  if (!('result' in message) || !Array.isArray(message.result.tools)) return [encodeJson(message)];
  const { tools, ...rest } = message.result;
  let bytes = toolListBytes.get(tools as unknown[]);
  if (!bytes) toolListBytes.set(tools as unknown[], (bytes = Buffer.from(JSON.stringify(tools))));
  const withoutTools = JSON.stringify({ jsonrpc: '2.0', id: message.id, result: { ...rest, tools: 0 } });
  return [withoutTools.slice(0, -'0}}'.length), bytes, '}}'];
}
