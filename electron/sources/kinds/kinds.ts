import type { SourceOfKind, SourceRecord } from '../types.ts';
import { apiKind } from './api.ts';
import type { SourceKind } from './source-kind.ts';
import { toolServerKind } from './tool-server.ts';

const KINDS: { [Kind in SourceRecord['kind']]: SourceKind<SourceOfKind<Kind>> } = {
  mcp: toolServerKind,
  api: apiKind,
};

/** An operation's id begins with its source's kind. */
export const ID_PREFIX = new RegExp(`^(${Object.keys(KINDS).join('|')})__`);

export function kindOf(source: SourceRecord): SourceKind<SourceRecord> {
  return KINDS[source.kind];
}

export function destinationOf(source: SourceRecord): string {
  return kindOf(source).destination(source);
}

export function chosenOperationsOf(source: SourceRecord): ReadonlySet<string> | null {
  const chosen = kindOf(source).chosenOperations(source);
  return chosen && new Set(chosen);
}

export function isOfKind<Kind extends SourceRecord['kind']>(
  source: SourceRecord | undefined,
  kind: Kind,
): source is SourceOfKind<Kind> {
  return source?.kind === kind;
}
