import type { Approval } from '../../../shared/contract/approvals.ts';
import type { OperationSummary } from '../../../shared/contract/operations.ts';
import type { SourceOperation } from '../../../shared/contract/sources.ts';
import type { SourceRecord } from '../../sources/types.ts';
import type { OperationRow } from '../../store/operation-table.ts';

/** One operation, with its source's policy applied. Its full definition stays in the store. */
export interface Operation {
  id: string;
  source: SourceRecord;
  name: string;
  title: string | null;
  summary: string;
  method: string | null;
  path: string | null;
  pathParams: string[];
  /** What follows the source's name in the narrow permissions that it needs. */
  keys: string[];
  readOnly: boolean;
  effect: Approval['effect'];
  blocked: boolean;
  review: SourceOperation['review'];
  pinnedHash: string;
  latestHash: string;
}

export function operationId(source: SourceRecord, name: string): string {
  return `${source.kind}__${source.name}__${name}`;
}

export function overrideOf(source: SourceRecord, name: string): SourceRecord['overrides'][string] {
  return (Object.hasOwn(source.overrides, name) && source.overrides[name]) || {};
}

export function toOperations(source: SourceRecord, rows: OperationRow[]): Operation[] {
  const allowed = source.allowedTools && new Set(source.allowedTools);
  const blocked = new Set(source.blockedTools);
  return rows.map((row) => {
    const { name, brief, pinnedHash, latestHash } = row;
    const review = reviewOf(row);
    const readOnly = review === 'accepted' && (overrideOf(source, name).readOnly ?? brief.readOnlyHint);
    return {
      id: operationId(source, name),
      source,
      name,
      title: brief.title,
      summary: brief.summary,
      method: brief.method,
      path: brief.path,
      pathParams: brief.pathParams,
      keys: brief.permissions.length > 0 ? brief.permissions : [name],
      readOnly,
      effect: readOnly ? 'reads' : effectOfWrite(row, review),
      blocked: allowed ? !allowed.has(name) : blocked.has(name),
      review,
      pinnedHash,
      latestHash,
    };
  });
}

function reviewOf({ accepted, pinnedHash, latestHash }: OperationRow): Operation['review'] {
  if (pinnedHash !== latestHash) return 'changed';
  return accepted ? 'accepted' : 'added';
}

/** An unreviewed claim of being harmless is not repeated to the person. */
function effectOfWrite({ brief }: OperationRow, review: Operation['review']): Operation['effect'] {
  if (brief.destructiveHint) return 'destroys';
  return brief.destructiveHint === false && review === 'accepted' ? 'changes' : 'unknown';
}

/** The one serializer for REST's and the built-in tools' view of an operation. */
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

/** Where a source's calls go. A yes that was given for one destination is no good for another. */
export function destinationOf(source: SourceRecord): string {
  if (source.kind === 'api') return source.baseUrl;
  return JSON.stringify(
    source.transport === 'stdio' ? [source.command, source.args, source.cwd] : source.url,
  );
}
