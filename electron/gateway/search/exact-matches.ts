import type { Entry } from './documents.ts';

const ROUTE =
  /^(?:(get|head|post|put|patch|delete|options)\s+)?(?:https?:\/\/[^/\s]+)?([^\s?#/]*\/[^\s?#]*)\S*$/;

/** The operations that a query names by route, name, id or permission. */
export function exactMatches(entries: Entry[], query: string, sourceName: (id: string) => string): Entry[] {
  const text = query
    .toLowerCase()
    .trim()
    .replace(/^["'`](.*)["'`]$/, '$1');
  const qualified = /^(?:mcp|api)__(.+)$/.exec(text)?.[1];
  const named = entries.filter(({ sourceId, name, permissions }) =>
    qualified
      ? qualified === `${sourceName(sourceId)}__${name}`.toLowerCase()
      : sameText(text, name) || permissions.some((key) => namesPermission(text, key)),
  );
  const [, method, path] = ROUTE.exec(text) ?? [];
  return named.length === 0 && path ? routeMatches(entries, method, segmentsOf(path)) : named;
}

function sameText(lowerCase: string, other: string): boolean {
  return lowerCase.length === other.length && lowerCase === other.toLowerCase();
}

/** An API's own key, such as `agreements.void`, counts without the source's name in front. */
function namesPermission(text: string, permission: string): boolean {
  const keyStart = permission.length - text.length;
  if (keyStart < 0 || (keyStart > 0 && permission.indexOf('.') !== keyStart - 1)) return false;
  return sameText(text, permission.slice(keyStart));
}

function routeMatches(entries: Entry[], method: string | undefined, asked: string[]): Entry[] {
  const fits = entries
    .filter((entry) => entry.path !== null && (!method || sameText(method, entry.method ?? '')))
    .map((entry) => ({ entry, fit: routeFit(segmentsOf(entry.path?.toLowerCase() ?? ''), asked) }))
    .filter(({ fit }) => fit > 0);
  const best = fits.reduce((most, { fit }) => Math.max(most, fit), 0);
  return fits.filter(({ fit }) => fit === best).map(({ entry }) => entry);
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
