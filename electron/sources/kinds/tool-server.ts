import { invalidField } from '../../../shared/errors.ts';
import type { ToolServerRecord } from '../types.ts';
import type { SourceKind } from './source-kind.ts';

export const toolServerKind: SourceKind<ToolServerRecord> = {
  resource: 'toolServers',
  isLiveServer: true,
  address: ({ url }) => url ?? '',
  destination: ({ transport, command, args, cwd, url }) =>
    JSON.stringify(transport === 'stdio' ? [command, args, cwd] : url),
  urls: ({ url }) => ({ url }),
  secretHolders: ({ headers, env, args }) => ({ headers, env, args }),
  chosenOperations: () => null,
  signInProbe: ({ transport }) =>
    transport === 'sse'
      ? { method: 'GET' }
      : { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' }) },
  checkSettings: checkTransport,
};

function checkTransport(server: ToolServerRecord): void {
  const { transport, url, command, args, env, cwd, auth, headers } = server;
  const isLocal = transport === 'stdio';
  if (isLocal && !command?.trim()) throw invalidField('command', 'is required for the stdio transport');
  if (!isLocal && !url) throw invalidField('url', `is required for the ${transport} transport`);
  const misplaced = isLocal
    ? { url, auth: auth.type !== 'none', headers: Object.keys(headers).length }
    : { command, args: args.length, env: Object.keys(env).length, cwd };
  const [field] = Object.entries(misplaced).find(([, isSet]) => isSet) ?? [];
  if (field) throw invalidField(field, `does not apply to the ${transport} transport`);
}
