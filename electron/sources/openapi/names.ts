import type { OperationDefinition } from '../types.ts';
import { objectIn, textIn, type OperationEntry } from './document.ts';
import { PATH_PARAMETER, splitRoute } from './route.ts';
import { routeText, withRouteHash, type NamedRoute } from './succession.ts';

const VERSION_SEGMENT = /^v\d+(\.\d+)*$/i;

function snakeCase(text: string): string {
  const spaced = text.replace(/(\p{Ll}|\d)(\p{Lu})/gu, '$1 $2').toLowerCase();
  return (spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('_');
}

/** `POST /v1/agreements/{agreement_uid}/void` is `post_agreements_by_agreement_void`. */
function nameFromRoute({ method, path }: OperationEntry): string {
  const words = splitRoute(path)
    .path.split('/')
    .filter((segment) => !VERSION_SEGMENT.test(segment))
    .join(' ')
    .replace(PATH_PARAMETER, (_, name: string) => ` by ${snakeCase(name).replace(/_(id|uid|uuid)$/, '')} `);
  return snakeCase(`${method} ${words}`);
}

/**
 * Names do not depend on the document's order. Operations that would share a name each get a hash of their
 * route as a suffix, so that a grant never passes to another route. An `operationId` beats a derived name.
 */
export function withNames(entries: OperationEntry[]): { entry: OperationEntry; name: string }[] {
  const claims = entries.map((entry) => {
    const id = textIn(objectIn(entry.operation).operationId);
    return { entry, name: id || nameFromRoute(entry), stated: id !== '' };
  });
  const claimants = Map.groupBy(claims, ({ name }) => name);
  const stating = Map.groupBy(
    claims.filter(({ stated }) => stated),
    ({ name }) => name,
  );
  return claims.map(({ entry, name, stated }) => {
    const alone = (stated ? stating : claimants).get(name)?.length === 1;
    return { entry, name: alone ? name : withRouteHash(name, entry) };
  });
}

/**
 * A route keeps its old name when a new document would add or remove the hash suffix, because blocks,
 * grants and rules refer to operations by name.
 */
export function keepKnownNames(
  operations: OperationDefinition[],
  known: readonly NamedRoute[],
): OperationDefinition[] {
  const namesByRoute = new Map(known.map((route) => [routeText(route), route.name]));
  const taken = new Set(operations.map(({ name }) => name));
  const withoutSuffix = (name: string): string => name.replace(/_[\da-f]{8}$/, '');
  return operations.map((operation) => {
    const name = operation.http && namesByRoute.get(routeText(operation.http));
    return name && !taken.has(name) && withoutSuffix(name) === withoutSuffix(operation.name)
      ? { ...operation, name }
      : operation;
  });
}
