import type { z } from 'zod';
import type {
  SourceOperation,
  SourceOperationDetail,
  SourceStatus,
  stateFields,
  TestReport,
} from '../../shared/contract/sources.ts';
import type { Catalogue } from '../gateway/catalogue/catalogue.ts';
import { summarize, type Operation } from '../gateway/catalogue/operation.ts';
import { requiredSkillsOf } from '../gateway/connections/sessions.ts';
import type { SourceHealth } from '../gateway/upstreams/source-health.ts';
import { isoTime } from '../platform/clock.ts';
import type { Health, OperationDefinition, SourceRecord } from '../sources/types.ts';
import type { Store } from '../store/store.ts';
import type { Vault } from '../vault/vault.ts';
import { secretsOf } from './source-rules.ts';

/** Builds the API's views of sources and their operations. */

const FAULTS_SHOWN = 100;

export interface SourceViewNeeds {
  store: Store;
  vault: Vault;
  catalogue: Catalogue;
  health: SourceHealth;
}

export type SourceState = z.infer<z.ZodObject<typeof stateFields>>;

/** A source whose secret is locked cannot work, whether or not anyone has tried it yet. */
export function healthOf(
  { store, vault, health }: SourceViewNeeds,
  source: SourceRecord,
): Health | undefined {
  if (!source.enabled) return undefined;
  const locked = secretsOf(source)
    .map(([, id]) => store.secrets.get(id))
    .find((secret) => secret && vault.isLocked(secret));
  return locked
    ? { status: 'unavailable', problem: `Its secret "${locked.name}" is locked.` }
    : health.of(source.id);
}

export function sourceState(needs: SourceViewNeeds, source: SourceRecord): SourceState {
  const { store, catalogue } = needs;
  const { id, workspaceId, configVersion, enabled } = source;
  const { operations, offerings } = catalogue.entry(source);
  const health = healthOf(needs, source);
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
  { store, catalogue }: SourceViewNeeds,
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
