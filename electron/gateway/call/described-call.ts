import { fileURLToPath } from 'node:url';
import { argumentValues, type ArgumentValue } from '../../../shared/calls/argument-values.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { isOfKind } from '../../sources/kinds/kinds.ts';
import { isIsolated, ownerOf } from '../../sources/mcp/owner.ts';
import type { CallOrigin, SourceRecord } from '../../sources/types.ts';
import type { Operation } from '../catalogue/operation.ts';

const MOST_FOLDERS = 50;

/** Where a call comes from, as far as its preview depends on that. It is stored with an approval. */
export interface Origin {
  /** The key of the process's owner. Empty where all clients share the source. */
  owner: string;
  /** The project, and the client's roots if the server is given them. */
  folders: string[];
}

/** A call as a preview sees it. It may have been refused, so its arguments need not fit the schema. */
export interface DescribedCall extends Origin {
  operation: Operation;
  project: string | null;
  arguments: JsonObject;
  values: ArgumentValue[];
}

export function originOf(source: SourceRecord, caller: CallOrigin): Origin {
  const isServer = isOfKind(source, 'mcp');
  const roots = isServer && isIsolated(source) ? (caller.roots ?? []).slice(0, MOST_FOLDERS) : [];
  return {
    owner: isServer ? ownerOf(source, caller).key : '',
    folders: [...(caller.project ? [caller.project] : []), ...roots.flatMap(({ uri }) => folderAt(uri))],
  };
}

export function describedCall(
  { operation, project }: Pick<DescribedCall, 'operation' | 'project'>,
  args: JsonObject,
  origin: Origin,
): DescribedCall {
  return { ...origin, operation, project, arguments: args, values: argumentValues(args) };
}

function folderAt(uri: string): string[] {
  try {
    return [fileURLToPath(uri)];
  } catch {
    return [];
  }
}
