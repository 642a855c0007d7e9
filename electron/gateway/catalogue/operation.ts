import { isPlainEdit } from '../../../shared/calls/plain-edits.ts';
import type { Approval } from '../../../shared/contract/approvals.ts';
import type { OperationSummary } from '../../../shared/contract/operations.ts';
import type { SourceOperation } from '../../../shared/contract/sources.ts';
import { isKeptToReading, countsAsRead } from '../../../shared/policy/approval-policy.ts';
import type { SourceRecord } from '../../sources/types.ts';
import type { Brief, OperationRow, PinState } from '../../store/operation-table.ts';
import { serverOf } from './other-hosts.ts';

/** One operation, with its source's policy applied. Its full definition stays in the store. */
export interface Operation extends Pick<Brief, 'title' | 'summary' | 'method' | 'path' | 'pathParams'> {
  id: string;
  source: SourceRecord;
  name: string;
  /** The per-operation permissions that it needs, each without the `<source>.` prefix. */
  keys: string[];
  readOnly: boolean;
  effect: Approval['effect'];
  /** Its source asks only about risky writes, and this is none. */
  plainEdit: boolean;
  blocked: boolean;
  review: SourceOperation['review'];
  pinnedHash: string;
  latestHash: string;
  /** Where it goes, if it has a server of its own. */
  server?: string | undefined;
  /** Set for a tool that takes part in an MCP App. */
  app?: { hasView: boolean; isForModel: boolean; isForApp: boolean };
}

export function operationId(source: SourceRecord, name: string): string {
  return `${source.kind}__${source.name}__${name}`;
}

export function keysOf(name: string, permissions: string[]): string[] {
  return permissions.length > 0 ? permissions : [name];
}

export function toOperations(source: SourceRecord, rows: OperationRow[]): Operation[] {
  const allowed = source.allowedTools && new Set(source.allowedTools);
  const blocked = new Set(source.blockedTools);
  return rows.map((row) => {
    const { name, brief, pinnedHash, latestHash } = row;
    const review = reviewOf(row);
    const readOnly = countsAsRead(source, { name, review }, brief.readOnlyHint);
    return {
      id: operationId(source, name),
      source,
      name,
      title: brief.title,
      summary: brief.summary,
      method: brief.method,
      path: brief.path,
      pathParams: brief.pathParams,
      keys: keysOf(name, brief.permissions),
      readOnly,
      effect: readOnly ? 'reads' : effectOfWrite(row, review),
      plainEdit: source.writes === 'ask_if_risky' && isPlainEdit({ ...brief, name }),
      blocked: (allowed ? !allowed.has(name) : blocked.has(name)) || isKeptToReading(source, { readOnly }),
      review,
      server: serverOf(source, brief),
      pinnedHash,
      latestHash,
    };
  });
}

export function reviewOf({ accepted, pinnedHash, latestHash }: PinState): Operation['review'] {
  if (pinnedHash !== latestHash) return 'changed';
  return accepted ? 'accepted' : 'added';
}

/** The person is told that a tool destroys nothing only once they have accepted its definition. */
function effectOfWrite({ brief }: OperationRow, review: Operation['review']): Operation['effect'] {
  if (brief.destructiveHint) return 'destroys';
  return brief.destructiveHint === false && review === 'accepted' ? 'changes' : 'unknown';
}

/** An operation as both REST and the built-in tools show it. */
export function summarize(operation: Operation): OperationSummary {
  const { id, source, name, summary, method, path, pathParams, keys, readOnly, effect } = operation;
  return {
    operationId: id,
    source: source.name,
    name,
    summary,
    method,
    path,
    pathParams,
    permissions: keys.map((key) => `${source.name}.${key}`),
    readOnly,
    destructive: effect === 'destroys',
  };
}
