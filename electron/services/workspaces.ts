import { NovaError } from '../../shared/errors.ts';
import type { ActivityLog } from '../gateway/activity/activity-log.ts';
import { firstWorkspace, presentWorkspace } from '../gateway/connections/workspaces.ts';
import type { Housekeeping } from '../housekeeping/housekeeping.ts';
import { newId } from '../platform/ids.ts';
import type { SourceRecord } from '../sources/types.ts';
import type { WorkspaceRecord } from '../store/record-types.ts';
import { deleteConnection, type ConnectionsNeeds } from './connections.ts';
import { assertNameFree, given, notFound, paginate, type Actor, type Service } from './service.ts';

interface Needs extends ConnectionsNeeds {
  activity: ActivityLog;
  housekeeping: Housekeeping;
}

/** How other services empty a workspace. */
interface Contents {
  deleteSource: (source: SourceRecord, actor: Actor) => Promise<unknown>;
  disconnectAssistants: (workspaceId: string) => Promise<void>;
}

/** The only service that works across workspaces. The `nova/workspaces` permissions allow that. */
export function workspacesService(
  needs: Needs,
  { deleteSource, disconnectAssistants }: Contents,
): Service<'workspaces'> {
  const { store, clock, housekeeping } = needs;

  function find(id: string): WorkspaceRecord {
    const workspace = store.workspaces.get(id);
    if (!workspace) throw notFound('workspace');
    return workspace;
  }

  function save(workspace: WorkspaceRecord): WorkspaceRecord {
    assertNameFree(store.workspaces.all(), workspace);
    return store.workspaces.put(workspace);
  }

  return {
    list: (paging) => paginate(store.workspaces.all(), paging, presentWorkspace),
    get: ({ id }) => presentWorkspace(find(id)),
    create: (fields) => presentWorkspace(save({ id: newId('ws'), ...fields, createdAt: clock.now() })),
    update: ({ id, ...fields }) => presentWorkspace(save({ ...find(id), ...given(fields) })),
    async delete({ id }, actor) {
      const { name } = find(id);
      // The admin key acts in the first workspace. Deleting that one would silently point the key at another.
      if (firstWorkspace(store, clock).id === id) {
        throw new NovaError(
          'workspace_in_use',
          `${name} is the first workspace, which cannot be deleted. Rename or empty it instead.`,
        );
      }
      await disconnectAssistants(id);
      const inside = { ...actor, workspaceId: id };
      for (const connection of store.connections.in(id)) await deleteConnection(needs, connection.id);
      for (const source of store.sources.in(id)) await deleteSource(source, inside);
      needs.activity.flush();
      store.deleteWorkspace(id);
      await housekeeping.dropActivityOf(id);
      return { id, object: 'workspace', deleted: true };
    },
  };
}
