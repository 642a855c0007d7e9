import type { Entry } from './documents.ts';

const ROUTE =
  /^(?:(get|head|post|put|patch|delete|options)\s+)?(?:https?:\/\/[^/\s]+)?([^\s?#/]*\/[^\s?#]*)\S*$/;

interface Route {
  entry: Entry;
  method: string | undefined;
  template: string[];
}

/** Finds the operations that a query names by route, name, id or permission. */
export class ExactMatcher {
  readonly #entries: Entry[];
  readonly #byName = new Map<string, Entry[]>();
  /** Made when a query first looks like a route. */
  #routes: Route[] | undefined;

  constructor(entries: Entry[]) {
    this.#entries = entries;
    for (const entry of entries) {
      for (const name of namesOf(entry)) {
        const others = this.#byName.get(name);
        if (others) others.push(entry);
        else this.#byName.set(name, [entry]);
      }
    }
  }

  find(query: string, sourceName: (id: string) => string): readonly Entry[] {
    const text = query
      .toLowerCase()
      .trim()
      .replace(/^["'`](.*)["'`]$/, '$1');
    const qualified = /^(?:mcp|api)__(.+)$/.exec(text)?.[1];
    const named = qualified
      ? this.#entries.filter(
          ({ sourceId, name }) => qualified === `${sourceName(sourceId)}__${name}`.toLowerCase(),
        )
      : (this.#byName.get(text) ?? []);
    const [, method, path] = ROUTE.exec(text) ?? [];
    return named.length === 0 && path ? this.#atRoute(method, segmentsOf(path)) : named;
  }

  #atRoute(method: string | undefined, asked: string[]): Entry[] {
    this.#routes ??= this.#entries.flatMap(routeOf);
    const fits = this.#routes.map((route) =>
      !method || method === route.method ? routeFit(route.template, asked) : 0,
    );
    const best = fits.reduce((most, fit) => Math.max(most, fit), 0);
    return best === 0 ? [] : this.#routes.filter((_route, at) => fits[at] === best).map(({ entry }) => entry);
  }
}

/** An API's own key, such as `agreements.void`, counts without the source's name in front. */
function namesOf({ name, permissions }: Entry): Set<string> {
  const keys = permissions.map((permission) => permission.slice(permission.indexOf('.') + 1));
  return new Set([name, ...permissions, ...keys].map((text) => text.toLowerCase()));
}

function routeOf(entry: Entry): Route[] {
  if (entry.path === null) return [];
  return [{ entry, method: entry.method?.toLowerCase(), template: segmentsOf(entry.path.toLowerCase()) }];
}

/**
 * Compares from the end, since either side may carry a base path that the other lacks. The same length
 * counts most, then fixed text. 0 is no fit.
 */
function routeFit(template: string[], whole: string[]): number {
  // A last placeholder such as `{path}` stands for all the segments that are left.
  const asked = template.at(-1)?.endsWith('path}') ? whole.slice(0, template.length) : whole;
  let fixed = 0;
  for (let back = 1; back <= Math.min(template.length, asked.length); back++) {
    const [part = '', given = ''] = [template.at(-back), asked.at(-back)];
    // What follows a placeholder is fixed too, as in `{id}.pdf` or `{name}:cancel`.
    const ending = part.slice(part.lastIndexOf('}') + 1);
    if (ending === part ? given !== part : !given.endsWith(ending)) return 0;
    fixed += ending === part ? 1 : Math.sign(ending.length) / 2;
  }
  return fixed < 1 ? 0 : fixed + 100 / (1 + Math.abs(template.length - asked.length));
}

function segmentsOf(path: string): string[] {
  return path.split('/').filter(Boolean);
}
