import { listAll, type NovaClient } from '../../shared/client/client.ts';
import type { Page, Paging } from '../../shared/contract/route.ts';
import { NovaError } from '../../shared/errors.ts';

const NOT_FOUND = {
  workspaces: 'workspace_not_found',
  connections: 'connection_not_found',
  toolServers: 'tool_server_not_found',
  apis: 'api_not_found',
  secrets: 'secret_not_found',
  webhooks: 'webhook_not_found',
  skills: 'skill_not_found',
  prompts: 'prompt_not_found',
} as const;

export type NamedResource = keyof typeof NOT_FOUND;

export interface Named {
  id: string;
  name: string;
}

const LOOKS_LIKE_ID = /^[a-z]+_[0-9a-f]{20}$/;

export function isNamedResource(resource: string): resource is NamedResource {
  return Object.hasOwn(NOT_FOUND, resource);
}

/** Lets a person write a name wherever the API wants an id. */
export async function idOf(nova: NovaClient, resource: NamedResource, nameOrId: string): Promise<string> {
  if (LOOKS_LIKE_ID.test(nameOrId)) return nameOrId;
  const items = await listAll<Paging, Named>(nova[resource].list as (input: Paging) => Promise<Page<Named>>);
  const matches = items.filter(({ id, name }) => name === nameOrId || id === nameOrId).map(({ id }) => id);
  const [id] = matches;
  const noun = NOT_FOUND[resource].replace('_not_found', '').replace('_', ' ').replace('api', 'API');
  if (id === undefined) throw new NovaError(NOT_FOUND[resource], `No ${noun} is named "${nameOrId}".`);
  if (matches.length === 1) return id;
  throw new NovaError(
    'name_conflict',
    `More than one ${noun} is named "${nameOrId}". Give its id instead: ${matches.join(', ')}.`,
  );
}
