import type { Entry } from './documents.ts';

const ROUTE = /^(?:(get|head|post|put|patch|delete|options)\s+)?(?:https?:\/\/[^/\s]+)?(\/[^\s?#]*)\S*$/;
const PLACEHOLDER = /^(?:[:{<$]|%7b)/;

/** The operations that a query names by route, name, id or permission, closest first. */
export function exactMatches(entries: Entry[], query: string, sourceName: (id: string) => string): Entry[] {
  const text = query.toLowerCase().replace(/^[\s"'`]+|[\s"'`]+$/g, '');
  const [, method, path] = ROUTE.exec(text) ?? [];
  if (path) return routeMatches(entries, method, segmentsOf(path));
  if (/\s/.test(text)) return [];
  const qualified = /^(?:mcp|api)__(.+)$/.exec(text)?.[1];
  return entries.filter((entry) =>
    qualified
      ? qualified === `${sourceName(entry.sourceId)}__${entry.name}`.toLowerCase()
      : text === entry.name.toLowerCase() || entry.permissions.some((key) => namesPermission(text, key)),
  );
}

/** An API's own key, such as `agreements.void`, counts without the source's name in front. */
function namesPermission(text: string, permission: string): boolean {
  if (!permission.toLowerCase().endsWith(text)) return false;
  return permission.length === text.length || permission.indexOf('.') === permission.length - text.length - 1;
}

function routeMatches(entries: Entry[], method: string | undefined, asked: string[]): Entry[] {
  const fits = entries
    .filter((entry) => entry.path !== null && (!method || entry.method?.toLowerCase() === method))
    .map((entry) => ({ entry, fit: routeFit(segmentsOf(entry.path?.toLowerCase() ?? ''), asked) }))
    .filter(({ fit }) => fit > 0);
  const best = fits.reduce((most, { fit }) => Math.max(most, fit), 0);
  return fits.filter(({ fit }) => fit === best).map(({ entry }) => entry);
}

/** Compares from the end, since either side may carry a base path that the other lacks. 0 is no fit. */
function routeFit(template: string[], asked: string[]): number {
  let literals = 0;
  for (let back = 1; back <= Math.min(template.length, asked.length); back++) {
    const [part = '', given = ''] = [template.at(-back), asked.at(-back)];
    if (part.includes('{')) continue;
    if (part !== given || PLACEHOLDER.test(given)) return 0;
    literals++;
  }
  return literals && literals + 1 / (1 + Math.abs(template.length - asked.length));
}

function segmentsOf(path: string): string[] {
  return path.split('/').filter(Boolean);
}
