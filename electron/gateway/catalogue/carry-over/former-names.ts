import { isOfKind } from '../../../sources/kinds/kinds.ts';
import type { Succession } from '../../../sources/openapi/succession.ts';
import type { ApiRecord, SourceRecord } from '../../../sources/types.ts';
import type { OperationRow } from '../../../store/operation-table.ts';
import type { ConnectionRecord } from '../../../store/record-types.ts';
import type { Store } from '../../../store/store.ts';
import { CarriedAccess } from './carried-access.ts';
import { listedRoutes, successionOf } from './carry-over.ts';
import { carryPolicy } from './named-policy.ts';

/**
 * A script or a set-up file may still call an operation what an earlier document did. Such a name is saved as the
 * one that its route has now, so that running the script again lifts no restriction.
 */

function history(store: Store, api: ApiRecord): { rows: OperationRow[]; succession: Succession } {
  const rows = store.operations.rows(api.id);
  return { rows, succession: successionOf(rows, listedRoutes(rows)) };
}

export function currentName(store: Store, source: SourceRecord, name: string): string {
  return (isOfKind(source, 'api') && history(store, source).succession.next.get(name)) || name;
}

export function apiWithCurrentNames(store: Store, api: ApiRecord): ApiRecord {
  return { ...api, ...carryPolicy(history(store, api).succession, api) };
}

export function connectionWithCurrentNames(store: Store, connection: ConnectionRecord): ConnectionRecord {
  const { workspaceId, grants, toolFilters = {} } = connection;
  const isNamed = ({ id }: ApiRecord): boolean =>
    id in toolFilters || grants.some((grant) => grant.startsWith(`${id}.`));
  return store.sources
    .in(workspaceId)
    .filter((source) => isOfKind(source, 'api'))
    .filter(isNamed)
    .reduce((carried, api) => {
      const { rows, succession } = history(store, api);
      return new CarriedAccess(api, rows, succession).carry(carried);
    }, connection);
}
