import type { Api } from '../../shared/contract/apis.ts';
import type { Connection } from '../../shared/contract/connections.ts';
import type { ToolServer } from '../../shared/contract/tool-servers.ts';
import { useList } from './queries.ts';

export type Source = ToolServer | Api;

/** Tool servers and APIs share most of their routes. */
export function routesOf(source: Source): 'toolServers' | 'apis' {
  return source.object === 'api' ? 'apis' : 'toolServers';
}

export function useSources(): Source[] | undefined {
  const servers = useList('toolServers.list');
  const apis = useList('apis.list');
  return servers && apis && [...servers, ...apis].toSorted((a, b) => a.name.localeCompare(b.name));
}

/** The connections that use tools, as opposed to management tokens. */
export function useAssistantConnections(): Connection[] | undefined {
  return useList('connections.list')?.filter((connection) => !connection.manages);
}
