import type { z } from 'zod';
import type {
  SourceOperation,
  SourceOperationDetail,
  stateFields,
  TestReport,
} from '../../shared/contract/sources.ts';
import { MiB } from '../../shared/limits.ts';
import type { Catalogue } from '../gateway/catalogue/catalogue.ts';
import { summarize, type Operation } from '../gateway/catalogue/operation.ts';
import { requiredSkillsOf } from '../gateway/connections/sessions.ts';
import { isoTime } from '../platform/clock.ts';
import type { OperationDefinition, SourceRecord } from '../sources/types.ts';
import { coarseStatus, isSignedIn, statusOf, type StatusNeeds } from './source-status.ts';

/** Builds the API's views of sources and their operations. */

const FAULTS_SHOWN = 100;
const REVIEWED_AT_ONCE = { tools: 200, chars: MiB };

export interface SourceViewNeeds extends StatusNeeds {
  catalogue: Catalogue;
}

export type SourceState = z.infer<z.ZodObject<typeof stateFields>>;

export function sourceState(needs: SourceViewNeeds, source: SourceRecord): SourceState {
  const { store, catalogue } = needs;
  const { id, workspaceId, configVersion } = source;
  const { operations, offerings } = catalogue.entry(source);
  const { health, problem } = statusOf(needs, source);
  const skills = new Set(store.skills.in(workspaceId).map(({ name }) => name));
  const faults = [
    ...requiredSkillsOf(source).flatMap((name) =>
      skills.has(name) ? [] : `It requires the skill ${name}, which does not exist.`,
    ),
    ...(offerings?.withheld ?? []).map(({ name, reason }) => `${name} is withheld: ${reason}`),
  ];
  const offered = operations.filter(({ blocked }) => !blocked);
  return {
    id,
    workspaceId,
    health,
    status: coarseStatus(source, { health, problem }, offerings !== undefined),
    problem,
    signedIn: isSignedIn(needs, source),
    faults: faults.slice(0, FAULTS_SHOWN),
    toolCount: offered.length,
    pendingChanges: operations.filter(({ review }) => review !== 'accepted').length,
    configVersion,
    createdAt: isoTime(source.createdAt),
    updatedAt: isoTime(source.updatedAt),
  };
}

export function presentOperation(operation: Operation): SourceOperation {
  const { name, summary, method, path, permissions, readOnly, destructive } = summarize(operation);
  const { id, title, plainEdit, blocked, review } = operation;
  return {
    id,
    object: 'operation',
    name,
    title,
    summary,
    method,
    path,
    permissions,
    readOnly,
    destructive,
    plainEdit,
    blocked,
    review,
  };
}

export function presentOperationDetail(
  { store, catalogue, vault }: SourceViewNeeds,
  operation: Operation,
): SourceOperationDetail {
  const mask = (path: string): string => vault.mask(operation.source.workspaceId, path, 'name');
  const latest = store.operations.definition(operation.source.id, operation.name, 'latest');
  return {
    ...presentOperation(operation),
    definition: pinnedText(catalogue.definition(operation), mask),
    latest: latest ? pinnedText(catalogue.shown(operation.source, latest), mask) : null,
    latestHash: operation.latestHash,
  };
}

/** The unreviewed operations of `first`'s source, beginning with it, for as many as can be read at once. */
export function presentUnreviewed(
  needs: SourceViewNeeds,
  first: Operation,
): { tools: SourceOperationDetail[]; total: number } {
  const others = needs.catalogue.entry(first.source).operations.filter(({ name }) => name !== first.name);
  const unreviewed = [first, ...others].filter(({ review }) => review !== 'accepted');
  const tools: SourceOperationDetail[] = [];
  let chars = 0;
  for (const operation of unreviewed.slice(0, REVIEWED_AT_ONCE.tools)) {
    if (chars > REVIEWED_AT_ONCE.chars) break;
    const tool = presentOperationDetail(needs, operation);
    chars += JSON.stringify(tool).length;
    tools.push(tool);
  }
  return { tools, total: unreviewed.length };
}

function pinnedText(
  { title, description, inputSchema, outputSchema, annotations, http }: OperationDefinition,
  mask: (path: string) => string,
): SourceOperationDetail['definition'] {
  const route = http && { route: `${http.method} ${mask(http.path)}` };
  return {
    title,
    description,
    inputSchema,
    outputSchema,
    annotations: route ? { ...annotations, ...route } : annotations,
  };
}

export function testReport(
  { catalogue }: SourceViewNeeds,
  source: SourceRecord,
  latencyMs: number,
): TestReport {
  const tools = catalogue
    .entry(source)
    .operations.filter(({ blocked }) => !blocked)
    .map(({ name, id }) => ({ name, namespacedName: id }));
  return { connected: true, latencyMs, toolCount: tools.length, tools };
}
