import { z } from 'zod';
import type { Route } from '../../shared/contract/route.ts';
import {
  managementPermissions,
  permissionsFor,
  routeTable,
  type OutputOf,
  type ResourceName,
  type RouteName,
} from '../../shared/contract/routes.ts';
import { invalidField, NovaError, type Explain } from '../../shared/errors.ts';
import { assertShallow, isJsonObject, type JsonObject } from '../../shared/json.ts';
import { isManagement } from '../../shared/permissions.ts';
import { shorten } from '../../shared/text.ts';
import { manages } from '../gateway/connections/grants.ts';
import { firstWorkspace } from '../gateway/connections/workspaces.ts';
import type { Clock } from '../platform/clock.ts';
import type { ConnectionRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import { assistantOf } from './operations.ts';
import { assertHolds, notFound, type Actor, type Services } from './service.ts';

interface Needs {
  store: Store;
  clock: Clock;
  explain: Explain;
}

const everyPermission: ReadonlySet<string> = new Set(managementPermissions);

/** Authorizes, validates and runs a route, for both REST and the window. */
export class Management {
  readonly #needs: Needs;
  readonly #services: Services;

  constructor(needs: Needs, services: Services) {
    this.#needs = needs;
    this.#services = services;
  }

  /** Somebody with every permission: the person in the window, or the holder of the admin key. */
  owner(name: string, workspaceId?: string | null): Actor {
    const workspace = workspaceId
      ? this.#needs.store.workspaces.get(workspaceId)
      : firstWorkspace(this.#needs.store, this.#needs.clock);
    if (!workspace) throw notFound('workspace');
    return { workspaceId: workspace.id, name, permissions: everyPermission };
  }

  holderOf(connection: ConnectionRecord): Actor {
    const { workspaceId, name, grants, paused } = connection;
    // Only the token's own pause counts. "Pause everything" must not stop a script from resuming Nova.
    if (paused && manages(connection))
      throw new NovaError('connection_paused', 'This token is paused. Resume it in Nova.');
    return { workspaceId, name, permissions: new Set(grants.filter(isManagement)), connection };
  }

  authorize(route: Route, actor: Actor): void {
    if (route.audience === 'assistant') assistantOf(actor);
    assertHolds(actor, permissionsFor(route));
  }

  async invoke<Name extends RouteName>(name: Name, input: unknown, actor: Actor): Promise<OutputOf<Name>> {
    const route = routeTable.get(name);
    if (!route) throw new NovaError('route_not_found', `There is no route named ${name}.`);
    this.authorize(route, actor);
    assertShallow(input);
    const parsed = route.input.safeParse(withoutReadOnlyFields(route, input), {
      error: (issue) => (issue.input === undefined ? 'is required' : undefined),
    });
    if (!parsed.success) throw invalidInput(parsed.error);
    assertNoKeyLost(input, parsed.data);
    const [resource, action] = name.split('.') as [ResourceName, string];
    const handlers = this.#services[resource] as Record<string, (input: unknown, actor: Actor) => unknown>;
    try {
      return (await handlers[action]?.(parsed.data, actor)) as OutputOf<Name>;
    } catch (error) {
      throw this.#needs.explain(error);
    }
  }
}

/** Drops a PATCH's read-only fields, so that a script can get a resource, edit it and send all of it back. */
function withoutReadOnlyFields({ method, input, output }: Route, given: unknown): unknown {
  if (method !== 'PATCH' || !isJsonObject(given) || !(output instanceof z.ZodObject)) return given;
  const isReadOnly = (field: string): boolean => field in output.shape && !(field in input.shape);
  return Object.fromEntries(Object.entries(given).filter(([field]) => !isReadOnly(field)));
}

/** zod leaves a key named `__proto__` out of a record, which could drop a restriction unseen. */
function assertNoKeyLost(given: unknown, parsed: JsonObject): void {
  const hasKey = (value: unknown): boolean => isJsonObject(value) && Object.hasOwn(value, '__proto__');
  for (const [field, value] of Object.entries(isJsonObject(given) ? given : {})) {
    if (hasKey(value) && !hasKey(parsed[field]))
      throw invalidField(`${field}.__proto__`, 'is a reserved name');
  }
}

function invalidInput({ issues: [issue] }: z.ZodError): NovaError {
  const fieldAt = (path: PropertyKey[]): string => shorten(path.map(String).join('.') || 'body', 200);
  if (!issue) return invalidField('body', 'is not valid');
  if (issue.code === 'unrecognized_keys')
    return invalidField(fieldAt([...issue.path, issue.keys[0] ?? '']), 'is not a known field');
  return invalidField(
    fieldAt(issue.path),
    (issue.code === 'invalid_key' && issue.issues[0]?.message) || issue.message,
  );
}
