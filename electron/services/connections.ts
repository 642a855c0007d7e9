import {
  connectionSettings,
  type Connection,
  type ConnectionSettings,
  type ToolFilters,
} from '../../shared/contract/connections.ts';
import { invalidField } from '../../shared/errors.ts';
import { isManagement } from '../../shared/permissions.ts';
import { isJobStarted } from '../gateway/call/call.ts';
import { connectionWithCurrentNames } from '../gateway/catalogue/carry-over/former-names.ts';
import type { Connections } from '../gateway/connections/connections.ts';
import { extendedBy, extensionUnder } from '../gateway/connections/extensions.ts';
import { manages } from '../gateway/connections/grants.ts';
import type { RateLimiter } from '../gateway/connections/rate-limiter.ts';
import type { Sessions } from '../gateway/connections/sessions.ts';
import { firstWorkspace } from '../gateway/connections/workspaces.ts';
import { allBlocks, withContent } from '../gateway/results/content.ts';
import type { Results } from '../gateway/results/results.ts';
import type { Clock } from '../platform/clock.ts';
import type { Events } from '../platform/events.ts';
import { newId, newToken, sha256 } from '../platform/ids.ts';
import type { ToolServerPool } from '../sources/mcp/pool.ts';
import type { ConnectionRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import { collection } from './collection.ts';
import { callAs, type OperationsNeeds } from './operations.ts';
import { toGrants, toStoredFilters } from './permissions.ts';
import { assertHolds, given, notFound, owned, type Actor, type Service } from './service.ts';
import { costOf } from './tool-list-cost.ts';

export interface ConnectionsNeeds extends OperationsNeeds {
  store: Store;
  clock: Clock;
  events: Events;
  connections: Connections;
  sessions: Sessions;
  rates: RateLimiter;
  pool: ToolServerPool;
  results: Results;
}

export interface NewConnection extends Partial<ConnectionSettings> {
  name: string;
  workspaceId: string;
  permissions: string[];
  toolFilters?: ToolFilters | undefined;
  ownLimits?: ConnectionRecord['ownLimits'];
  oauthClientId?: string;
}

/** For a connection that Nova makes itself. One in a client's workspace must not learn the other clients' names. */
export function kindIn({ store, clock }: ConnectionsNeeds, workspaceId: string): ConnectionSettings['kind'] {
  return firstWorkspace(store, clock).id === workspaceId ? 'person' : 'machine';
}

export function createConnection(
  needs: ConnectionsNeeds,
  fields: NewConnection,
): Connection & { token: string } {
  const { workspaceId, permissions, toolFilters = {}, ownLimits, oauthClientId = null } = fields;
  const token = newToken();
  const connection = save(needs, {
    id: newId('conn'),
    workspaceId,
    ...connectionSettings.parse(fields),
    grants: toGrants(needs.catalogue, workspaceId, permissions),
    toolFilters: toStoredFilters(needs.catalogue, workspaceId, toolFilters),
    ...(ownLimits && { ownLimits }),
    tokenHash: sha256(token),
    tokenVersion: 1,
    hoursExtendedFrom: null,
    hoursExtendedUntil: null,
    oauthClientId,
    createdAt: needs.clock.now(),
  });
  return { ...connection, token };
}

export async function deleteConnection(
  { store, events, rates, pool, results, jobs }: ConnectionsNeeds,
  id: string,
): Promise<void> {
  const links = store.records('assistant_links');
  store.database.write(() => {
    const link = links.all().find(({ connectionId }) => connectionId === id);
    if (link) links.put({ ...link, deletedConnection: store.connections.get(id) });
    store.rules.deleteWhere(({ connectionId }) => connectionId === id);
    store.lastSeen.delete(id);
    store.connections.delete(id);
  });
  events.emit('credentialRevoked', id);
  rates.forget(id);
  pool.forgetConnection(id);
  await Promise.all([results.forget(id), jobs.sweep((job) => job.connectionId === id)]);
}

/** Nobody may give, or change a connection that has, a management permission that they lack. */
function assertMayGive(actor: Actor, grants: string[]): void {
  assertHolds(actor, grants.filter(isManagement));
}

export function editableConnection({ store }: ConnectionsNeeds, id: string, actor: Actor): ConnectionRecord {
  const connection = owned(store.connections, 'connection', id, actor);
  assertMayGive(actor, connection.grants);
  return connection;
}

export function replaceToken(
  needs: ConnectionsNeeds,
  connection: ConnectionRecord,
  token: string,
): Connection {
  const { id, tokenVersion } = connection;
  const replaced = save(needs, { ...connection, tokenHash: sha256(token), tokenVersion: tokenVersion + 1 });
  needs.sessions.endWhere((connectionId) => connectionId === id);
  needs.events.emit('credentialRevoked', id);
  return replaced;
}

function save({ store, connections }: ConnectionsNeeds, connection: ConnectionRecord): Connection {
  for (const field of ['approvalHookId', 'resultHandlerId'] as const) {
    const id = connection[field];
    if (id !== null && !store.webhooks.getIn(connection.workspaceId, id))
      throw invalidField(field, 'there is no webhook with that id');
  }
  return connections.present(store.connections.put(connectionWithCurrentNames(store, connection)));
}

export function connectionsService(needs: ConnectionsNeeds): Service<'connections'> {
  const { store, clock, connections } = needs;

  const editable = (id: string, actor: Actor): ConnectionRecord => editableConnection(needs, id, actor);

  return {
    ...collection({
      records: store.connections,
      object: 'connection',
      present: (connection) => connections.present(connection),
      remove: ({ id }, actor) => deleteConnection(needs, editable(id, actor).id),
    }),

    create({ workspaceId: chosen, ...fields }, actor) {
      const workspaceId = chosen ?? actor.workspaceId;
      if (workspaceId !== actor.workspaceId) assertHolds(actor, ['nova/workspaces:write']);
      if (!store.workspaces.get(workspaceId)) throw notFound('workspace');
      assertMayGive(actor, toGrants(needs.catalogue, workspaceId, fields.permissions));
      return createConnection(needs, { ...fields, workspaceId });
    },

    update({ id, permissions, toolFilters: filters, workspaceId, ...fields }, actor) {
      const connection = editable(id, actor);
      if ((workspaceId ?? connection.workspaceId) !== connection.workspaceId) {
        throw invalidField(
          'workspaceId',
          'a connection stays in its workspace. Create a new one in the other.',
        );
      }

      const grants = permissions
        ? toGrants(needs.catalogue, connection.workspaceId, permissions)
        : connection.grants;
      assertMayGive(actor, grants);
      const toolFilters = filters && toStoredFilters(needs.catalogue, connection.workspaceId, filters);
      const changed = { ...connection, ...given({ ...fields, toolFilters }), grants };
      return save(needs, { ...changed, ...extensionUnder(changed.workingHours, connection, clock.now()) });
    },

    rotate({ id }, actor) {
      const token = newToken();
      return { ...replaceToken(needs, editable(id, actor), token), token };
    },

    extendHours({ id, minutes }, actor) {
      const connection = editable(id, actor);
      return save(needs, { ...connection, ...extendedBy(connection, minutes, clock.now()) });
    },

    toolListCost({ id }, actor) {
      const connection = owned(store.connections, 'connection', id, actor);
      return costOf(manages(connection) ? [] : needs.tools.list(id));
    },

    async tryCall({ id, operationId, arguments: args }, actor) {
      const connection = owned(store.connections, 'connection', id, actor);
      const answer = await callAs(needs, connection, operationId, args, actor);
      // Returns content blocks only: the window shows nothing else, and IPC cannot carry exact large numbers.
      return isJobStarted(answer) ? answer : withContent(answer, allBlocks(answer));
    },
  };
}
