export interface HttpRoute {
  method: string | null;
  path: string | null;
}

/** A path's segments, each as the literal text around its `{parameters}`. */
type Shape = string[][];

export const PATH_PARAMETER = /\{([^{}]+)\}/g;

/** Documents tell variants of one route apart with a fixed query, or with a fragment that is never sent. */
export function splitRoute(route: string): { path: string; query: string } {
  const [, path = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(route) ?? [];
  return { path, query };
}

export function parametersIn(path: string): string[] {
  return [...new Set(Array.from(path.matchAll(PATH_PARAMETER), ([, name = '']) => name))];
}

/** Servers and proxies differ in how often they decode a path, so arguments are judged fully decoded. */
function decodeFully(text: string): string {
  let decoded = text;
  for (let round = 0; round < 8 && decoded.includes('%'); round += 1) {
    decoded = decoded.replace(/%([0-7][0-9a-f])/gi, (_, hex: string) =>
      String.fromCodePoint(Number.parseInt(hex, 16)),
    );
  }
  return decoded;
}

function segmentsOf(path: string): string[] {
  return decodeFully(path).toLowerCase().split(/[/\\]/).filter(Boolean);
}

/** Whether a server could read this text as an empty segment, as `.` or as `..`. */
export function isEmptyOrDotSegment(text: string): boolean {
  const segments = segmentsOf(text).map((segment) => segment.replace(/[;?#\0].*/s, '').trim());
  return segmentsOf(text).join('').trim() === '' || segments.some((part) => part === '.' || part === '..');
}

function shapeOf(route: string): Shape {
  return segmentsOf(splitRoute(route).path).map((segment) => segment.split(/\{[^{}]+\}/));
}

function fits(segment: string, literals: string[]): boolean {
  const [first = '', ...rest] = literals;
  const last = rest.pop();
  if (last === undefined) return segment === first;
  if (!segment.startsWith(first) || !segment.endsWith(last)) return false;
  let position = first.length;
  for (const literal of rest) {
    const found = segment.indexOf(literal, position + 1);
    if (found < 0) return false;
    position = found + literal.length;
  }
  return position < segment.length - last.length;
}

/** Routers prefer the route that is more literal in the first segment where two differ. */
function outranks(rival: Shape, own: Shape): boolean {
  if (rival.length !== own.length) return true;
  const gaps = rival.map((literals, index) => literals.join('').length - (own[index]?.join('').length ?? 0));
  return (gaps.find((gap) => gap !== 0) ?? 0) > 0;
}

/** An API's routes, to tell when arguments would turn one operation's path into another's. */
export class RouteTable {
  readonly #byMethodAndLength: Map<string, { path: string; shape: Shape }[]>;

  constructor(routes: readonly HttpRoute[]) {
    const shaped = routes.flatMap(({ method, path }) =>
      path === null ? [] : { method, path, shape: shapeOf(path) },
    );
    this.#byMethodAndLength = Map.groupBy(shaped, ({ method, shape }) => `${method} ${shape.length}`);
  }

  /** The other route that would answer `filledPath`, also on a server that takes `%2F` for a slash. */
  otherRouteMatching(method: string, route: string, filledPath: string): string | undefined {
    const own = shapeOf(route);
    const segments = segmentsOf(filledPath);
    return this.#byMethodAndLength
      .get(`${method} ${segments.length}`)
      ?.find(
        ({ shape }) =>
          shape.every((literals, index) => fits(segments[index] ?? '', literals)) && outranks(shape, own),
      )?.path;
  }
}
