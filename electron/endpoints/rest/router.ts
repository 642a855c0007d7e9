import type { Route } from '../../../shared/contract/route.ts';
import { routeTable, type RouteName } from '../../../shared/contract/routes.ts';
import { invalidField, NovaError } from '../../../shared/errors.ts';
import { shorten } from '../../../shared/text.ts';

export interface Match {
  name: RouteName;
  route: Route;
  params: Record<string, string>;
}

export const restRoutes = [...routeTable].filter(([, route]) => route.audience !== 'window');

/** Fixed paths first, so that `/v1/activity/export` is not read as an id. */
const patterns = restRoutes
  .toSorted(([, a], [, b]) => Number(a.path.includes(':')) - Number(b.path.includes(':')))
  .map(([name, route]) => ({
    name,
    route,
    pattern: new RegExp(`^${route.path.replaceAll(/:(\w+)/g, '(?<$1>[^/]+)')}/?$`),
  }));

export function matchRoute(method: string, pathname: string): Match {
  for (const { name, route, pattern } of patterns) {
    const found = route.method === method && pattern.exec(pathname);
    if (found) return { name, route, params: decode(found.groups ?? {}) };
  }
  throw new NovaError(
    'route_not_found',
    `There is no route ${method} ${shorten(pathname, 200)}. GET /v1/openapi.json lists them all.`,
  );
}

function decode(params: Record<string, string>): Record<string, string> {
  try {
    return Object.fromEntries(
      Object.entries(params).map(([field, value]) => [field, decodeURIComponent(value)]),
    );
  } catch {
    throw invalidField('path', 'has a broken percent-escape');
  }
}
