import type { IndexedOperation } from './documents.ts';

const ROUTE =
  /^(?:(get|head|post|put|patch|delete|options)\s+)?(?:https?:\/\/[^/\s]+)?([^\s?#/]*\/[^\s?#]*)\S*$/;

interface Route {
  entry: IndexedOperation;
  method: string | undefined;
  template: string[];
}

/** Finds the operations that a query names by route, name, id or permission. */
export class ExactMatcher {
  readonly #entries: IndexedOperation[];
  /** Built when a query first looks like a route. */
  #routes: Route[] | undefined;

  constructor(entries: IndexedOperation[]) {
    this.#entries = entries;
  }

  find(query: string, sourceName: (id: string) => string): IndexedOperation[] {
    const text = query
      .toLowerCase()
      .trim()
      .replace(/^["'`](.*)["'`]$/, '$1');
    const qualified = /^(?:mcp|api)__(.+)$/.exec(text)?.[1];
    const named = qualified
      ? this.#entries.filter(
          ({ sourceId, name }) => qualified === `${sourceName(sourceId)}__${name}`.toLowerCase(),
        )
      : this.#entries.filter((entry) => isNamed(entry, text));
    const [, method, path] = ROUTE.exec(text) ?? [];
    return named.length === 0 && path ? this.#atRoute(method, segmentsOf(path)) : named;
  }

  #atRoute(method: string | undefined, asked: string[]): IndexedOperation[] {
    this.#routes ??= this.#entries.flatMap(routeOf);
    const fits = this.#routes.map((route) =>
      !method || method === route.method ? routeFit(route.template, asked) : 0,
    );
    const best = fits.reduce((most, fit) => Math.max(most, fit), 0);
    return best === 0 ? [] : this.#routes.filter((_route, at) => fits[at] === best).map(({ entry }) => entry);
  }
}

/** A permission also matches without its source's name: `agreements.void` finds `field.agreements.void`. */
function isNamed({ name, permissions }: IndexedOperation, text: string): boolean {
  return (
    equalsFrom(name, 0, text) ||
    permissions.some((it) => equalsFrom(it, 0, text) || equalsFrom(it, it.indexOf('.') + 1, text))
  );
}

/** Compares the lengths first, because every search runs this for every operation. */
function equalsFrom(name: string, start: number, lowerCase: string): boolean {
  return name.length - start === lowerCase.length && name.slice(start).toLowerCase() === lowerCase;
}

function routeOf(entry: IndexedOperation): Route[] {
  if (entry.path === null) return [];
  return [{ entry, method: entry.method?.toLowerCase(), template: segmentsOf(entry.path.toLowerCase()) }];
}

/**
 * Scores how well a path matches a route's template, or returns 0 if it does not. Segments are compared from
 * the end, since either side may have a base path that the other lacks. Having the same number of segments
 * counts most, and then the number of fixed segments.
 */
function routeFit(template: string[], whole: string[]): number {
  // A last placeholder such as `{path}` stands for all the segments that are left.
  const asked = template.at(-1)?.endsWith('path}') ? whole.slice(0, template.length) : whole;
  let fixed = 0;
  for (let back = 1; back <= Math.min(template.length, asked.length); back++) {
    const [part = '', given = ''] = [template.at(-back), asked.at(-back)];
    // Text after a placeholder must match too, as in `{id}.pdf` or `{name}:cancel`.
    const ending = part.slice(part.lastIndexOf('}') + 1);
    if (ending === part ? given !== part : !given.endsWith(ending)) return 0;
    fixed += ending === part ? 1 : Math.sign(ending.length) / 2;
  }
  return fixed < 1 ? 0 : fixed + 100 / (1 + Math.abs(template.length - asked.length));
}

function segmentsOf(path: string): string[] {
  return path.split('/').filter(Boolean);
}
