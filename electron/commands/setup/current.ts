import { listAll, type NovaClient } from '../../../shared/client/client.ts';
import type { Api } from '../../../shared/contract/apis.ts';
import type { Connection } from '../../../shared/contract/connections.ts';
import type { Prompt } from '../../../shared/contract/prompts.ts';
import type { Rule } from '../../../shared/contract/rules.ts';
import type { Secret } from '../../../shared/contract/secrets.ts';
import type { Skill } from '../../../shared/contract/skills.ts';
import type { ToolServer } from '../../../shared/contract/tool-servers.ts';
import type { Webhook } from '../../../shared/contract/webhooks.ts';
import { mapSecrets } from '../../../shared/servers/source-values.ts';
import type { Named } from '../id-lookup.ts';
import { byName, entries, entryOf, type Setup, type SourceEntry } from './setup-file.ts';

/** What the token's workspace holds now, under the names that a set-up file uses. */
export interface WorkspaceContents {
  /** Read from something in the workspace, so it is undefined while that is empty. */
  workspaceId: string | undefined;
  secrets: Map<string, Secret>;
  webhooks: Map<string, Webhook>;
  skills: Map<string, Skill>;
  prompts: Map<string, Prompt>;
  toolServers: Map<string, ToolServer>;
  apis: Map<string, Api>;
  /** Leaves out management tokens, which are never exported. */
  connections: Map<string, Connection>;
  rules: Rule[];
}

export function listRules(nova: NovaClient): Promise<Rule[]> {
  return listAll((paging) => nova.rules.list({ ...paging, all: true }));
}

export async function readCurrent(nova: NovaClient): Promise<WorkspaceContents> {
  const [secrets, webhooks, skills, prompts, toolServers, apis, connections, rules] = await Promise.all([
    listAll(nova.secrets.list),
    listAll(nova.webhooks.list),
    listAll(nova.skills.list),
    listAll(nova.prompts.list),
    listAll(nova.toolServers.list),
    listAll(nova.apis.list),
    listAll(nova.connections.list),
    listRules(nova),
  ]);
  return {
    workspaceId: [...toolServers, ...apis, ...connections, ...skills, ...prompts][0]?.workspaceId,
    secrets: byName(secrets),
    webhooks: byName(webhooks),
    skills: byName(skills),
    prompts: byName(prompts),
    toolServers: byName(toolServers),
    apis: byName(apis),
    connections: byName(connections.filter(({ manages }) => !manages)),
    rules,
  };
}

export function nameOf(items: Map<string, Named>, id: string): string {
  return items.entries().find(([, item]) => item.id === id)?.[0] ?? id;
}

/** A source as a file would have it, except that no credential is withheld. */
export function sourceEntry({ secrets }: WorkspaceContents, source: ToolServer | Api): SourceEntry {
  const entry = source.object === 'api' ? entryOf(entries.api, source) : entryOf(entries.toolServer, source);
  return mapSecrets(entry, (value) =>
    typeof value === 'string' ? value : { secretId: nameOf(secrets, value.secretId) },
  );
}

export function connectionEntry(
  { webhooks }: WorkspaceContents,
  connection: Connection,
): Omit<Setup['connections'][number], 'rules'> {
  const { approvalHookId, resultHandlerId } = connection;
  return {
    ...entryOf(entries.connection, connection),
    approvalHookId: approvalHookId && nameOf(webhooks, approvalHookId),
    resultHandlerId: resultHandlerId && nameOf(webhooks, resultHandlerId),
  };
}

/** Whether any restriction or permission names one of the API's operations. */
export function namesOperationsOf({ connections, rules }: WorkspaceContents, api: Api): boolean {
  const { name, allowedTools, blockedTools, gatedTools, overrides } = api;
  return (
    [allowedTools, blockedTools, gatedTools, Object.keys(overrides)].some((names) => names?.length) ||
    rules.some(({ operationIds }) => operationIds.some((id) => id.startsWith(`api__${name}__`))) ||
    connections
      .values()
      .some(
        ({ permissions, toolFilters }) =>
          Object.hasOwn(toolFilters, name) || permissions.some((it) => it.startsWith(`${name}.`)),
      )
  );
}
