import type { ToolServer, ToolServerConfig } from '../../shared/contract/tool-servers.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { connectsAlike } from '../sources/mcp/connection-settings.ts';
import type { ToolServerRecord } from '../sources/types.ts';
import { given, type Service } from './service.ts';
import { SourceManagement } from './source-management.ts';
import { sourceState } from './source-views.ts';

/** What the other kind of transport leaves behind when a PATCH switches to this one. */
function leftoversFor(transport: ToolServerConfig['transport'] | undefined): Partial<ToolServerConfig> {
  if (transport === undefined) return {};
  return transport === 'stdio'
    ? { url: null, auth: { type: 'none' }, headers: {} }
    : { command: null, args: [], env: {}, cwd: null };
}

export function toolServersService(gateway: Gateway): Service<'toolServers'> {
  const { upstreams } = gateway;

  function present(server: ToolServerRecord): ToolServer {
    const { kind: _kind, ...config } = server;
    return { object: 'tool_server', ...config, ...sourceState(gateway, server) };
  }

  const servers = new SourceManagement<ToolServerRecord, ToolServer, 'tool_server'>(gateway, {
    kind: 'mcp',
    object: 'tool_server',
    present,
    refresh: (server) => upstreams.discover(server),
  });

  return {
    ...servers.handlers(),

    async register(config, actor) {
      const server = await servers.create({ kind: 'mcp', ...servers.newIdentity(actor), ...config });
      upstreams.discoverLater(server);
      return present(server);
    },

    async update({ id, ...fields }, actor) {
      const { before, after } = await servers.update(id, actor, {
        ...leftoversFor(fields.transport),
        ...given(fields),
      });
      if (!connectsAlike(before, after)) {
        await upstreams.forget(id);
        upstreams.discoverLater(after);
      }
      return present(after);
    },

    stderr({ id }, actor) {
      const { workspaceId } = servers.find(id, actor);
      return { text: gateway.vault.mask(workspaceId, upstreams.pool.stderr(id)) };
    },
  };
}
