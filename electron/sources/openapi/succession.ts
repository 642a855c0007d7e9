import { sha256 } from '../../platform/ids.ts';
import { PATH_PARAMETER, type HttpRoute } from './route.ts';

export interface NamedRoute extends HttpRoute {
  name: string;
}

/** A name that Nova has given to a route. It is not `present` if the latest document does not use it. */
export interface KnownName extends NamedRoute {
  present: boolean;
}

export function routeText({ method, path }: HttpRoute): string {
  return `${method} ${path}`;
}

export function withRouteHash(name: string, route: HttpRoute): string {
  return `${name}_${sha256(routeText(route)).slice(0, 8)}`;
}

/** The same for two spellings of one route, whatever they call its parameters. */
function shapeOf(route: HttpRoute): string {
  return routeText(route).replace(PATH_PARAMETER, '{}');
}

function withOtherEnding(shape: string): string {
  return shape.endsWith('/') ? shape.slice(0, -1) : `${shape}/`;
}

/**
 * What becomes of an API's names under a new document. A setting names an operation but means its route, so it has
 * to follow the route, and not the name.
 */
export class Succession {
  /** For each known name whose route is in the document, the name that the route has there. */
  readonly next = new Map<string, string>();
  /** A spare name for each route that has left the document and lost its name to another, in case it comes back. */
  readonly setAside = new Map<string, string>();
  /** The known names that the document gives to another route. */
  readonly taken = new Set<string>();
  /** For each of the document's names, the known name that held its route last. */
  readonly previous = new Map<string, KnownName>();
  readonly #names: ReadonlySet<string>;
  /** The document's new spellings of a known name's route. */
  readonly #twins = new Map<string, string[]>();

  constructor(known: readonly KnownName[], document: readonly NamedRoute[]) {
    this.#names = new Set(document.map(({ name }) => name));
    const byShape = Map.groupBy(document, shapeOf);
    const inUse = new Set(known.filter(({ present }) => present).map(routeText));
    for (const old of known) {
      const alike = byShape.get(shapeOf(old)) ?? byShape.get(withOtherEnding(shapeOf(old))) ?? [];
      const fresh = alike.filter((route) => !inUse.has(routeText(route)));
      const [only, another] = fresh.length > 0 ? fresh : alike;
      const heir =
        alike.find(({ path }) => path === old.path) ??
        alike.find(({ name }) => name === old.name) ??
        (another ? undefined : only);
      const twins = fresh.filter((route) => route !== heir).map(({ name }) => name);
      if (twins.length > 0) this.#twins.set(old.name, twins);
      if (heir) this.#link(old, heir.name);
      if (heir?.name === old.name || !this.#names.has(old.name)) continue;
      this.taken.add(old.name);
      if (!heir) this.setAside.set(old.name, withRouteHash(old.name, old));
    }
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  /** Where a restriction on this name goes. It also stays on a name that passes to a route that was not there. */
  restricting(name: string): string[] {
    const stays = this.taken.has(name) && !this.previous.get(name)?.present;
    const own = this.next.get(name) ?? this.setAside.get(name) ?? name;
    return [...(stays ? [name] : []), own, ...(this.#twins.get(name) ?? [])];
  }

  /** Where a permission for this name goes: to its own route, or nowhere. */
  permitting(name: string): string[] {
    return this.setAside.has(name) ? [] : [this.next.get(name) ?? name];
  }

  #link(old: KnownName, name: string): void {
    this.next.set(old.name, name);
    const rank = (known: KnownName): number => 2 * Number(known.present) + Number(known.name === name);
    const rival = this.previous.get(name);
    if (!rival || rank(old) >= rank(rival)) this.previous.set(name, old);
  }
}
