import type { z } from 'zod';
import { activity } from './activity.ts';
import { apis } from './apis.ts';
import { approvals } from './approvals.ts';
import { apps } from './apps.ts';
import { assistants } from './assistants.ts';
import { connections } from './connections.ts';
import { consents } from './consents.ts';
import { jobs, operations } from './operations.ts';
import { phones } from './phones.ts';
import { prompts } from './prompts.ts';
import { registry } from './registry.ts';
import type { Route } from './route.ts';
import { rules } from './rules.ts';
import { secrets } from './secrets.ts';
import { settings } from './settings.ts';
import { skills } from './skills.ts';
import { toolServers } from './tool-servers.ts';
import { webhooks } from './webhooks.ts';
import { workspaces } from './workspaces.ts';

/** The one table of management operations. */
export const routes = {
  workspaces,
  connections,
  toolServers,
  apis,
  apps,
  secrets,
  approvals,
  rules,
  phones,
  webhooks,
  skills,
  prompts,
  activity,
  operations,
  jobs,
  assistants,
  consents,
  registry,
  settings,
} satisfies Record<string, Record<string, Route>>;

export type Routes = typeof routes;
export type ResourceName = keyof Routes;

/** Such as `toolServers.register`. */
export type RouteName = { [R in ResourceName]: `${R}.${keyof Routes[R] & string}` }[ResourceName];
type RouteOf<Name extends RouteName> = Name extends `${infer R extends ResourceName}.${infer Action}`
  ? Extract<Routes[R][Action & keyof Routes[R]], Route>
  : never;
export type RestRouteName = {
  [Name in RouteName]: RouteOf<Name> extends { audience?: 'window' } ? never : Name;
}[RouteName];

export type InputOf<Name extends RouteName> = z.input<RouteOf<Name>['input']>;
export type OutputOf<Name extends RouteName> = z.output<RouteOf<Name>['output']>;

export const routeTable: ReadonlyMap<RouteName, Route> = new Map(
  Object.entries(routes).flatMap(([resource, actions]) =>
    Object.entries<Route>(actions).map(([action, route]) => [`${resource}.${action}` as RouteName, route]),
  ),
);

/** The `nova/` permissions that a route needs. Empty unless its audience is `manager`. */
export function permissionsFor({ audience = 'manager', method, path, alsoNeeds = [] }: Route): string[] {
  if (audience !== 'manager') return [];
  return [`nova/${path.split('/')[2]}:${method === 'GET' ? 'read' : 'write'}`, ...alsoNeeds];
}

export const managementPermissions: readonly string[] = [
  ...new Set([...routeTable.values()].map(({ path }) => path.split('/')[2])),
].flatMap((resource) => [`nova/${resource}:read`, `nova/${resource}:write`]);
