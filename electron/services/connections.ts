import {
  connectionSettings,
  type Connection,
  type ConnectionSettings,
} from '../../shared/contract/connections.ts';
import { invalidField } from '../../shared/errors.ts';
import { MINUTE } from '../../shared/limits.ts';
import { isManagement } from '../../shared/permissions.ts';
import { isJobStarted } from '../gateway/gate/call.ts';
import { isAtWork, workEndsAt } from '../gateway/gate/hours.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { allBlocks, withContent } from '../gateway/results/content.ts';
import { newId, newToken, sha256 } from '../platform/ids.ts';
import type { ConnectionRecord } from '../store/record-types.ts';
import { collection } from './collection.ts';
import { callAs } from './operations.ts';
import { toGrants } from './permissions.ts';
import { assertHolds, given, notFound, owned, type Actor, type Service } from './service.ts';

export interface NewConnection extends Partial<ConnectionSettings> {
  name: string;
  workspaceId: string;
  permissions: string[];
  oauthClientId?: string;
}

export function createConnection(gateway: Gateway, fields: NewConnection): Connection & { token: string } {
  const { workspaceId, permissions, oauthClientId = null } = fields;
  const token = newToken();
  const connection = save(gateway, {
    id: newId('conn'),
    workspaceId,
    ...connectionSettings.parse(fields),
    grants: toGrants(gateway, workspaceId, permissions),
    tokenHash: sha256(token),
    tokenVersion: 1,
    hoursExtendedFrom: null,
    hoursExtendedUntil: null,
    oauthClientId,
    createdAt: gateway.clock.now(),
  });
  return { ...connection, token };
}

export async function deleteConnection(
  { store, events, gate, upstreams, results, jobs }: Gateway,
  id: string,
): Promise<void> {
  store.database.write(() => {
    store.rules.deleteWhere(({ connectionId }) => connectionId === id);
    store.visits.delete(id);
    store.connections.delete(id);
  });
  events.emit('credentialRevoked', id);
  gate.admission.rates.forget(id);
  upstreams.pool.forgetConnection(id);
  await Promise.all([results.forget(id), jobs.sweep((job) => job.connectionId === id)]);
}

function save({ store, connections }: Gateway, connection: ConnectionRecord): Connection {
  for (const field of ['approvalHookId', 'resultHandlerId'] as const) {
    const id = connection[field];
    if (id !== null && !store.webhooks.getIn(connection.workspaceId, id))
      throw invalidField(field, 'there is no webhook with that id');
  }
  return connections.present(store.connections.put(connection));
}

export function connectionsService(gateway: Gateway): Service<'connections'> {
  const { store, clock, events, connections, sessions } = gateway;

  /** Nobody may change a credential that can do more than their own. */
  function editable(id: string, actor: Actor): ConnectionRecord {
    const connection = owned(store.connections, 'connection', id, actor);
    assertHolds(actor, connection.grants.filter(isManagement));
    return connection;
  }

  function assertMayGive(permissions: string[], workspaceId: string, actor: Actor): void {
    assertHolds(actor, toGrants(gateway, workspaceId, permissions).filter(isManagement));
  }

  return {
    ...collection({
      records: store.connections,
      object: 'connection',
      present: (connection) => connections.present(connection),
      remove: ({ id }, actor) => deleteConnection(gateway, editable(id, actor).id),
    }),

    create({ workspaceId: chosen, ...fields }, actor) {
      const workspaceId = chosen ?? actor.workspaceId;
      if (workspaceId !== actor.workspaceId) assertHolds(actor, ['nova/workspaces:write']);
      if (!store.workspaces.get(workspaceId)) throw notFound('workspace');
      assertMayGive(fields.permissions, workspaceId, actor);
      return createConnection(gateway, { ...fields, workspaceId });
    },

    update({ id, permissions, workspaceId, ...fields }, actor) {
      const connection = editable(id, actor);
      if ((workspaceId ?? connection.workspaceId) !== connection.workspaceId) {
        throw invalidField(
          'workspaceId',
          'a connection stays in its workspace. Create a new one in the other.',
        );
      }
      if (permissions) assertMayGive(permissions, connection.workspaceId, actor);
      const grants = permissions ? toGrants(gateway, connection.workspaceId, permissions) : connection.grants;
      return save(gateway, { ...connection, ...given(fields), grants });
    },

    rotate({ id }, actor) {
      const connection = editable(id, actor);
      const token = newToken();
      const rotated = save(gateway, {
        ...connection,
        tokenHash: sha256(token),
        tokenVersion: connection.tokenVersion + 1,
      });
      sessions.endWhere((connectionId) => connectionId === id);
      events.emit('credentialRevoked', id);
      return { ...rotated, token };
    },

    extendHours({ id, minutes }, actor) {
      const connection = editable(id, actor);
      const now = clock.now();
      const from = isAtWork(connection, now) ? workEndsAt(connection, now) : now;
      const until = minutes === 0 || from === null ? null : from + minutes * MINUTE;
      return save(gateway, {
        ...connection,
        hoursExtendedFrom: until && now - MINUTE,
        hoursExtendedUntil: until,
      });
    },

    async tryCall({ id, operationId, arguments: args }, actor) {
      const connection = owned(store.connections, 'connection', id, actor);
      const answer = await callAs(gateway, connection, operationId, args, actor);
      // The window shows blocks only, and IPC cannot carry a number that is kept as written.
      return isJobStarted(answer) ? answer : withContent(answer, allBlocks(answer));
    },
  };
}
