import { NovaError } from '../../shared/errors.ts';
import type { JsonObject } from '../../shared/json.ts';
import { limits } from '../../shared/limits.ts';
import { summarize } from '../gateway/catalogue/operation.ts';
import type { Answer } from '../gateway/gate/call.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { manages, mayCall } from '../gateway/grants.ts';
import { jobNotFound } from '../gateway/jobs.ts';
import type { ConnectionRecord } from '../store/record-types.ts';
import { assertHolds, paginate, type Actor, type Service } from './service.ts';

export function assistantOf({ connection }: Actor): ConnectionRecord {
  if (connection && !manages(connection)) return connection;
  throw new NovaError(
    'missing_permission',
    "This route acts as an assistant, so it takes an assistant's token, not a management token.",
    {
      missing_permissions: [],
    },
  );
}

export async function callAs(
  { tools, names }: Gateway,
  connection: ConnectionRecord,
  name: string,
  args: JsonObject,
  { signal = new AbortController().signal, ifAnswerIsLost }: Actor,
): Promise<Answer> {
  const caller = {
    connectionId: connection.id,
    tokenVersion: connection.tokenVersion,
    signal,
    ifAnswerIsLost,
  };
  return tools.answer(caller, tools.isBuiltIn(name) ? name : names.widen(connection, name), args);
}

export function operationsService(gateway: Gateway): Service<'operations'> {
  const { catalogue, finder } = gateway;
  return {
    async list({ query, source, ...paging }, actor) {
      const connection = assistantOf(actor);
      const operations = query
        ? await finder.find(connection, query, limits.pageRows, source)
        : catalogue
            .operations(connection.workspaceId)
            .filter(
              (operation) =>
                (source ?? operation.source.name) === operation.source.name && mayCall(connection, operation),
            );
      return paginate(operations, paging, (operation) => ({
        id: operation.id,
        object: 'operation' as const,
        ...summarize(operation),
      }));
    },
    call: ({ id, arguments: args }, actor) => callAs(gateway, assistantOf(actor), id, args, actor),
  };
}

export function jobsService({ jobs, gate }: Gateway): Service<'jobs'> {
  return {
    get({ id }, actor) {
      const { connection } = actor;
      if (connection && !manages(connection)) {
        gate.admission.checkNotPaused(connection);
        return jobs.present(jobs.ownedBy(connection.id, id));
      }
      assertHolds(actor, ['nova/apis:read']);
      const job = jobs.get(id);
      if (job?.workspaceId !== actor.workspaceId || job.connectionId !== null) throw jobNotFound();
      return jobs.present(job);
    },
  };
}
