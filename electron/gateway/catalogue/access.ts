import type { ConnectionRecord } from '../../store/record-types.ts';
import { holds, holdsSource } from '../connections/grants.ts';
import type { Operation } from './operation.ts';

/** The permissions that the connection lacks for this operation, named per operation rather than per source. */
export function missingPermissions(
  connection: ConnectionRecord,
  { source, keys, readOnly }: Operation,
): string[] {
  if (holdsSource(connection, source, readOnly ? 'read' : 'write')) return [];
  return keys
    .filter((key) => !holds(connection, `${source.id}.${key}`))
    .map((key) => `${source.name}.${key}`);
}

export function isOffered(operation: Operation): boolean {
  return !operation.blocked && operation.source.enabled;
}

export function mayCall(connection: ConnectionRecord, operation: Operation): boolean {
  return isOffered(operation) && missingPermissions(connection, operation).length === 0;
}
