import { isDeepStrictEqual } from 'node:util';
import { countsAsRead } from '../../../../shared/policy/approval-policy.ts';
import { fingerprint } from '../../../platform/ids.ts';
import { Succession, type NamedRoute } from '../../../sources/openapi/succession.ts';
import type { ApiRecord, OperationDefinition } from '../../../sources/types.ts';
import type { OperationRow } from '../../../store/operation-table.ts';
import type { Store } from '../../../store/store.ts';
import { keptConnections, saveKeptConnection } from '../../connections/kept-connections.ts';
import { CarriedAccess } from './carried-access.ts';
import { carryRule } from './carried-rules.ts';
import { carryPolicy, namedPolicyOf } from './named-policy.ts';
import { briefOf } from '../pinning.ts';

interface NewDocument {
  operations: OperationDefinition[];
  /** The person gave it, and perhaps a policy with it. */
  supplied: boolean;
}

export function listedRoutes(rows: OperationRow[]): NamedRoute[] {
  return rows.flatMap(({ name, present, brief: { method, path } }) =>
    present ? { name, method, path } : [],
  );
}

export function successionOf(rows: OperationRow[], document: NamedRoute[]): Succession {
  const known = rows.map(({ name, present, brief: { method, path } }) => ({ name, present, method, path }));
  return new Succession(known, document);
}

/**
 * Moves the pins, and every setting that names an operation, to the names that a new document gives their routes.
 * It is one transaction, made before the document's operations are stored. So names and settings agree at every
 * moment and after a crash, and doing it again moves nothing.
 */
export function carryOver(
  store: Store,
  api: ApiRecord,
  rows: OperationRow[],
  document: NewDocument,
): Succession {
  const routes = document.operations.map(({ name, http }) => ({
    name,
    method: http?.method ?? null,
    path: http?.path ?? null,
  }));
  const succession = successionOf(rows, routes);
  store.database.write(() => {
    const carried = withPolicyCarried(api, succession, document.supplied);
    movePins(store, api, rows, succession, document);
    carryConnections(store, carried, rows, succession, document);
    carryRules(store, api, rows, succession, document);
    // Saved even if it is the same, because the catalogue keeps what it has read for as long as the record stays.
    store.sources.put(carried);
  });
  return succession;
}

function withPolicyCarried(api: ApiRecord, succession: Succession, supplied: boolean): ApiRecord {
  const { awaitedPolicy: awaited, ...rest } = api;
  if (supplied && awaited) {
    const policy = carryPolicy(succession, awaited.before, awaited.given);
    const mayGate = api.approval === 'once' || api.approval === 'always';
    return { ...rest, ...policy, gatedTools: mayGate ? policy.gatedTools : null };
  }
  const policy = carryPolicy(succession, api);
  const isSame = isDeepStrictEqual(policy, namedPolicyOf(api));
  return { ...api, ...policy, configVersion: api.configVersion + Number(!isSame && !supplied) };
}

function movePins(
  { operations: table }: Store,
  api: ApiRecord,
  rows: OperationRow[],
  { next, previous, setAside, taken }: Succession,
  { operations, supplied }: NewDocument,
): void {
  const accept = supplied || !api.reviewChanges;
  const renames = [...previous].filter(([name, old]) => name !== old.name);
  table.copy(api.id, [
    ...renames.map(([to, old]) => ({
      from: old.name,
      to,
      present: old.present,
      accepted: accept,
      changed: !accept && taken.has(to),
    })),
    ...[...setAside].map(([from, to]) => ({ from, to, present: false, accepted: true, changed: false })),
  ]);
  const givenUp = rows.filter(({ name, present }) => present && next.has(name) && !previous.has(name));
  table.markAllAbsent(
    api.id,
    givenUp.map(({ name }) => name),
  );
  // Under review, a name keeps its pin like any changed tool, unless that route now has another name.
  const newcomers = operations.filter(({ name }) => taken.has(name) && !previous.has(name));
  if (accept)
    return table.forget(
      api.id,
      newcomers.map(({ name }) => name),
    );
  for (const definition of newcomers.filter(({ name }) => next.has(name))) {
    // No listing has this hash, so the operation counts as changed.
    table.pin(api.id, {
      definition,
      hash: fingerprint(definition),
      brief: briefOf(definition),
      accepted: false,
    });
    table.markAbsent(api.id, definition.name);
  }
}

function carryConnections(
  store: Store,
  api: ApiRecord,
  rows: OperationRow[],
  succession: Succession,
  { operations }: NewDocument,
): void {
  const access = new CarriedAccess(api, rows, succession);
  const guarded = operations.map(({ name, http, annotations }) => ({
    name,
    permissions: http?.permissions ?? [],
    readOnly: countsAsRead(api, { name, review: 'accepted' }, annotations?.readOnlyHint === true),
  }));
  for (const connection of keptConnections(store, api.workspaceId)) {
    const carried = access.carry(connection, guarded);
    if (carried !== connection) saveKeptConnection(store, carried);
  }
}

function carryRules(
  { rules }: Store,
  api: ApiRecord,
  rows: OperationRow[],
  succession: Succession,
  { operations }: NewDocument,
): void {
  const parameters = {
    before: new Map(rows.map(({ name, brief }) => [name, brief.pathParams])),
    after: new Map(operations.map(({ name, http }) => [name, http?.pathParams])),
  };
  for (const rule of rules.in(api.workspaceId)) {
    const carried = carryRule(rule, api.id, succession, parameters);
    if (carried.length === 0) rules.delete(rule.id);
    for (const part of carried) if (part !== rule) rules.put(part);
  }
}
