import type { Connection, ToolFilter } from '../../shared/contract/connections.ts';
import type { SourceOperation } from '../../shared/contract/sources.ts';
import { CONNECT, EVERY_SOURCE, parsePermission, type Access } from '../../shared/permissions.ts';
import { NO_FILTER } from '../../shared/policy/tool-filter.ts';
import { type SourceTitles, humanize } from '../../shared/titles.ts';
import { toggled } from '../ui/arrays.ts';
import { listed } from '../ui/words.ts';

export const fullGrant = [CONNECT, '*:read', '*:write'];
export const noGrant = [CONNECT];

/**
 * Grants or removes access to a source. Removing one source from "every source" grants each of the others by
 * name.
 */
export function withAccess(
  permissions: string[],
  source: string,
  access: Access,
  on: boolean,
  sources: string[],
): string[] {
  const every = `${EVERY_SOURCE}:${access}`;
  const spelledOut =
    !on && source !== EVERY_SOURCE && permissions.includes(every)
      ? [...new Set([...toggled(permissions, every, false), ...sources.map((name) => `${name}:${access}`)])]
      : permissions;
  return toggled(spelledOut, `${source}:${access}`, on);
}

export function withOperation(permissions: string[], operation: SourceOperation, on: boolean): string[] {
  return operation.permissions.reduce((held, key) => toggled(held, key, on), permissions);
}

export function describePermission(text: string, titleOf: SourceTitles = String): string {
  const permission = parsePermission(text);
  if (permission?.kind === 'connect') return 'Connect to Nova';
  if (permission?.kind === 'operation')
    return `Use “${humanize(permission.key)}” in ${titleOf(permission.source)}`;
  if (permission?.kind !== 'source') return text;
  const source = permission.source === EVERY_SOURCE ? 'every source' : titleOf(permission.source);
  return permission.access === 'read' ? `Read from ${source}` : `Make changes in ${source}`;
}

export function summarizeGrant(permissions: string[], titleOf: SourceTitles): string {
  const grants = permissions.filter((permission) => permission !== CONNECT);
  const sources = new Set(
    grants.map(parsePermission).flatMap((grant) => (grant && 'source' in grant ? grant.source : [])),
  );
  if (sources.size === 0) return 'May use nothing yet';
  if (grants.includes('*:read')) {
    if (grants.includes('*:write')) return 'May use every source';
    return grants.length === 1
      ? 'May read from every source'
      : 'May read from every source, and make some changes';
  }
  if (sources.has(EVERY_SOURCE)) return 'May make changes in every source';
  return `May use ${sources.size > 3 ? `${sources.size} sources` : listed([...sources].map(titleOf))}`;
}

export function filterFor({ toolFilters }: Connection, source: string): ToolFilter {
  return (Object.hasOwn(toolFilters, source) && toolFilters[source]) || NO_FILTER;
}

const TOOLS_NAMED = 6;

function nameTools(tools: string[]): string {
  if (tools.includes('*')) return 'any of its tools';
  const more = tools.length - TOOLS_NAMED;
  return listed(more > 1 ? [...tools.slice(0, TOOLS_NAMED), `${more} more`] : tools);
}

export function leavesNoTool({ allowedTools, blockedTools }: ToolFilter): boolean {
  return allowedTools?.length === 0 || blockedTools.includes('*');
}

export function describeFilter({ allowedTools, blockedTools, askTools }: ToolFilter): string[] {
  if (allowedTools?.length === 0) return ['It may use nothing of this source.'];
  return [
    allowedTools && `It may use only ${nameTools(allowedTools)}.`,
    blockedTools.length > 0 && `It may not use ${nameTools(blockedTools)}.`,
    askTools.length > 0 && `Nova always asks before ${nameTools(askTools)}.`,
  ].filter((line) => typeof line === 'string');
}
