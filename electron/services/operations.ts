import { NovaError } from '../../shared/errors.ts';
import type { JsonObject } from '../../shared/json.ts';
import { limits } from '../../shared/limits.ts';
import type { Answer } from '../gateway/call/call.ts';
import { mayCall } from '../gateway/catalogue/access.ts';
import type { Catalogue } from '../gateway/catalogue/catalogue.ts';
import type { Finder } from '../gateway/catalogue/finder.ts';
import type { Names } from '../gateway/catalogue/names.ts';
import { summarize } from '../gateway/catalogue/operation.ts';
import { manages } from '../gateway/connections/grants.ts';
import type { Checker } from '../gateway/gate/checker.ts';
import { jobNotFound, type Jobs } from '../gateway/jobs/jobs.ts';
import type { Tools } from '../gateway/tools/tools.ts';
import type { ConnectionRecord } from '../store/record-types.ts';
import { assertHolds, notFound, paginate, type Actor, type Service } from './service.ts';
import { presentUnreviewed, type SourceViewNeeds } from './source-views.ts';
import { tryOperation, type TrialNeeds } from './trials.ts';

export interface OperationsNeeds {
  catalogue: Catalogue;
  names: Names;
  finder: Finder;
  jobs: Jobs;
  checker: Checker;
  tools: Tools;
}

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
  { tools, names }: OperationsNeeds,
  connection: ConnectionRecord,
  name: string,
  args: JsonObject,
  { signal = new AbortController().signal, follow }: Actor,
): Promise<Answer> {
  const caller = {
    connectionId: connection.id,
    tokenVersion: connection.tokenVersion,
    signal,
    follow,
  };
  return tools.answer(caller, tools.isBuiltIn(name) ? name : names.widen(connection, name), args);
}

export function operationsService(
  needs: OperationsNeeds & TrialNeeds & SourceViewNeeds,
): Service<'operations'> {
  const { catalogue, finder } = needs;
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
    call: ({ id, arguments: args }, actor) => callAs(needs, assistantOf(actor), id, args, actor),
    try: (request, actor) => tryOperation(needs, request, actor),
    changes({ id }, actor) {
      const operation = catalogue.find(actor.workspaceId, id);
      if (!operation) throw notFound('operation');
      return presentUnreviewed(needs, operation);
    },
  };
}

export function jobsService({ jobs, checker }: OperationsNeeds): Service<'jobs'> {
  return {
    get({ id }, actor) {
      const { connection } = actor;
      if (connection && !manages(connection)) {
        checker.check('lookUp', { connection, attempt: {} });
        return jobs.present(jobs.ownedBy({ connectionId: connection.id }, id));
      }
      assertHolds(actor, ['nova/apis:read']);
      const job = jobs.get(id);
      if (job?.workspaceId !== actor.workspaceId || job.connectionId !== null) throw jobNotFound();
      return jobs.present(job);
    },
  };
}
