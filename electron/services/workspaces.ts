import { NovaError } from '../../shared/errors.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { presentWorkspace } from '../gateway/workspaces.ts';
import { newId } from '../platform/ids.ts';
import type { SourceRecord } from '../sources/types.ts';
import type { WorkspaceRecord } from '../store/record-types.ts';
import { deleteConnection } from './connections.ts';
import { assertNameFree, given, notFound, paginate, type Actor, type Service } from './service.ts';

/** The one resource that reaches across workspaces, which is what `nova/workspaces` permissions are for. */
export function workspacesService(
  gateway: Gateway,
  deleteSource: (source: SourceRecord, actor: Actor) => Promise<unknown>,
): Service<'workspaces'> {
  const { store, clock, housekeeping } = gateway;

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
      // The admin key acts in the first one, and would otherwise land in somebody else's.
      if (store.workspaces.all()[0]?.id === id) {
        throw new NovaError(
          'workspace_in_use',
          `${name} is the first workspace, which cannot be deleted. Rename or empty it instead.`,
        );
      }
      if (store.records('assistant_links').in(id).length > 0) {
        throw new NovaError(
          'workspace_in_use',
          `Disconnect the assistants of ${name} first, so that their configs are put back.`,
        );
      }
      const inside = { ...actor, workspaceId: id };
      for (const connection of store.connections.in(id)) await deleteConnection(gateway, connection.id);
      for (const source of store.sources.in(id)) await deleteSource(source, inside);
      gateway.activity.flush();
      store.deleteWorkspace(id);
      await housekeeping.dropActivityOf(id);
      return { id, object: 'workspace', deleted: true };
    },
  };
}
