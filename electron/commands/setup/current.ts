import { listAll, type NovaClient } from '../../../shared/client/client.ts';
import type { Api } from '../../../shared/contract/apis.ts';
import type { Connection } from '../../../shared/contract/connections.ts';
import type { Prompt } from '../../../shared/contract/prompts.ts';
import type { Rule } from '../../../shared/contract/rules.ts';
import type { Secret } from '../../../shared/contract/secrets.ts';
import type { Skill } from '../../../shared/contract/skills.ts';
import type { ToolServer } from '../../../shared/contract/tool-servers.ts';
import type { Webhook } from '../../../shared/contract/webhooks.ts';
import { byName } from './setup-file.ts';

/** What the token's workspace holds now, under the names that a set-up file uses. */
export interface WorkspaceContents {
  /** Read from a source or a connection, so it is undefined while the workspace has none. */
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

export async function readCurrent(nova: NovaClient): Promise<WorkspaceContents> {
  const [secrets, webhooks, skills, prompts, toolServers, apis, connections, rules] = await Promise.all([
    listAll(nova.secrets.list),
    listAll(nova.webhooks.list),
    listAll(nova.skills.list),
    listAll(nova.prompts.list),
    listAll(nova.toolServers.list),
    listAll(nova.apis.list),
    listAll(nova.connections.list),
    listAll(nova.rules.list),
  ]);
  return {
    workspaceId: [...toolServers, ...apis, ...connections][0]?.workspaceId,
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
