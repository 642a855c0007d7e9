import { leftoversFor, type ToolServer } from '../../shared/contract/tool-servers.ts';
import { NovaError } from '../../shared/errors.ts';
import type { ToolServerDriver } from '../gateway/upstreams/tool-server-driver.ts';
import { withUrlsWithheld } from '../sources/kinds/source-urls.ts';
import { connectsAlike } from '../sources/mcp/connection-settings.ts';
import type { ToolServerPool } from '../sources/mcp/pool.ts';
import type { ToolServerRecord } from '../sources/types.ts';
import { suggestsSession } from './earlier-imports.ts';
import { given, isInWindow, type Service } from './service.ts';
import { copySource, missingFrom, reachIn } from './source-copies.ts';
import { SourceManagement, type SourceManagementNeeds } from './source-management.ts';
import { sourceState } from './source-views.ts';

interface Needs extends SourceManagementNeeds {
  pool: ToolServerPool;
  toolServers: ToolServerDriver;
}

export function toolServersService(needs: Needs): Service<'toolServers'> {
  const { store, catalogue, pool, toolServers, upstreams } = needs;

  function present(server: ToolServerRecord): ToolServer {
    const { kind: _kind, isolationChosen: _chosen, ...config } = withUrlsWithheld(server);
    return {
      object: 'tool_server',
      ...config,
      ...sourceState(needs, server),
      missing: missingFrom(store, server),
      suggestsSession: suggestsSession(needs, server),
    };
  }

  const servers = new SourceManagement<ToolServerRecord, ToolServer, 'tool_server'>(needs, {
    kind: 'mcp',
    object: 'tool_server',
    present,
    refresh: (server, project) => toolServers.discover(server, project),
  });

  const common = servers.handlers();

  return {
    ...common,

    get(input, actor) {
      const server = common.get(input, actor);
      // A script may be waiting for `ready` before its first call, and nothing else would start a local server.
      if (server.status === 'unknown' && !isInWindow(actor)) toolServers.checkIfUntried(server.id);
      return server;
    },

    async register(config, actor) {
      const server = await servers.create({ kind: 'mcp', ...servers.newIdentity(actor), ...config });
      toolServers.discoverLater(server);
      return present(server);
    },

    async update({ id, ...fields }, actor) {
      const server = servers.find(id, actor);
      const { isolation } = fields;
      const chooses = isolation && (isolation !== server.isolation || suggestsSession(needs, server));
      const { before, after } = await servers.update(id, actor, {
        ...(chooses && { isolationChosen: true }),
        ...leftoversFor(fields.transport),
        ...given(fields),
      });
      if (!connectsAlike(before, after)) {
        await upstreams.forget(after);
        toolServers.discoverLater(after);
      }
      return present(after);
    },

    async copy(request, actor) {
      const { original, copy } = servers.draftCopy(request, actor);
      // The copy is listed afresh, and a first listing is accepted unseen.
      if (catalogue.entry(original).operations.some(({ review }) => review !== 'accepted'))
        throw new NovaError(
          'invalid_request_error',
          `${original.name} has new or changed tools. Review them first.`,
        );
      const server = await copySource(needs, { ...copy, isolationChosen: true }, request);
      toolServers.discoverLater(server);
      return { ...present(server), reachedBy: reachIn(store, server.workspaceId) };
    },

    stderr({ id }, actor) {
      const { workspaceId } = servers.find(id, actor);
      return { text: needs.vault.mask(workspaceId, pool.stderr(id)) };
    },
  };
}
