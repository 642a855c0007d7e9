import type { Offerings, ToolServerRecord } from '../../sources/types.ts';
import type { Gateway } from '../gateway.ts';
import { holdsSource } from '../grants.ts';

/** A tool server with what the catalogue holds of it. */
export interface Offer {
  server: ToolServerRecord;
  offerings: Offerings;
}

/** A prompt, resource or template of a server, by the name that the server gives it. */
export interface Target extends Offer {
  name: string;
}

/** Every listed tool server in the connection's workspace, granted or not. */
export function offersOf({ store, catalogue }: Gateway, connectionId: string): Offer[] {
  const connection = store.connections.get(connectionId);
  return (connection ? store.sources.in(connection.workspaceId) : []).flatMap((server) => {
    if (server.kind !== 'mcp') return [];
    const { offerings } = catalogue.entry(server);
    return offerings ? { server, offerings } : [];
  });
}

export function mayRead({ store }: Gateway, connectionId: string, sourceId: string): boolean {
  const connection = store.connections.get(connectionId);
  const source = store.sources.get(sourceId);
  return connection !== undefined && source?.enabled === true && holdsSource(connection, source, 'read');
}

export function readableOffers(gateway: Gateway, connectionId: string): Offer[] {
  return offersOf(gateway, connectionId).filter(({ server }) => mayRead(gateway, connectionId, server.id));
}
