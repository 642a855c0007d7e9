import type { z } from 'zod';
import type {
  SourceOperation,
  SourceOperationDetail,
  SourceStatus,
  stateFields,
  TestReport,
} from '../../shared/contract/sources.ts';
import { summarize, type Operation } from '../gateway/catalogue/operation.ts';
import { requiredSkillsOf } from '../gateway/gate/admission.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { isoTime } from '../platform/clock.ts';
import type { Health, OperationDefinition, SourceRecord } from '../sources/types.ts';
import { secretsOf } from './source-rules.ts';

/** How sources and their operations read back to the person. */

const FAULTS_SHOWN = 100;

export type SourceState = z.infer<z.ZodObject<typeof stateFields>>;

/** A source whose secret is locked cannot work, whether or not anyone has tried it yet. */
export function healthOf({ store, vault, upstreams }: Gateway, source: SourceRecord): Health | undefined {
  if (!source.enabled) return undefined;
  const locked = secretsOf(source)
    .map(([, id]) => store.secrets.get(id))
    .find((secret) => secret && vault.isLocked(secret));
  return locked
    ? { status: 'unavailable', problem: `Its secret "${locked.name}" is locked.` }
    : upstreams.healthOf(source.id);
}

export function sourceState(gateway: Gateway, source: SourceRecord): SourceState {
  const { store, catalogue } = gateway;
  const { id, workspaceId, configVersion, enabled } = source;
  const { operations, offerings } = catalogue.entry(source);
  const health = healthOf(gateway, source);
  const untried: SourceStatus = offerings ? 'ready' : 'unknown';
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
    status: enabled ? (health?.status ?? untried) : 'disabled',
    problem: health?.problem ?? null,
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
  const { id, title, blocked, review } = operation;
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
    blocked,
    review,
  };
}

export function presentOperationDetail(
  { store, catalogue }: Gateway,
  operation: Operation,
): SourceOperationDetail {
  const latest = store.operations.definition(operation.source.id, operation.name, 'latest');
  return {
    ...presentOperation(operation),
    definition: pinnedText(catalogue.definition(operation)),
    latest: latest ? pinnedText(latest) : null,
    latestHash: operation.latestHash,
  };
}

function pinnedText({
  title,
  description,
  inputSchema,
  outputSchema,
  annotations,
  http,
}: OperationDefinition): SourceOperationDetail['definition'] {
  const route = http && { route: `${http.method} ${http.path}` };
  return {
    title,
    description,
    inputSchema,
    outputSchema,
    annotations: route ? { ...annotations, ...route } : annotations,
  };
}

export function testReport({ catalogue }: Gateway, source: SourceRecord, latencyMs: number): TestReport {
  const tools = catalogue
    .entry(source)
    .operations.filter(({ blocked }) => !blocked)
    .map(({ name, id }) => ({ name, namespacedName: id }));
  return { connected: true, latencyMs, toolCount: tools.length, tools };
}
