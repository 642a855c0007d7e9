import type { Workspace } from '../../../shared/contract/workspaces.ts';
import { isoTime, type Clock } from '../../platform/clock.ts';
import { newId } from '../../platform/ids.ts';
import type { WorkspaceRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';

/** A workspace as both REST and the built-in tools show it. */
export function presentWorkspace({ id, name, storeResults, createdAt }: WorkspaceRecord): Workspace {
  return { id, object: 'workspace', name, storeResults, createdAt: isoTime(createdAt) };
}

/** The oldest workspace; a new database gets one called Personal. */
export function firstWorkspace(store: Store, clock: Clock): WorkspaceRecord {
  return (
    store.workspaces.all()[0] ??
    store.workspaces.put({ id: newId('ws'), name: 'Personal', storeResults: true, createdAt: clock.now() })
  );
}
