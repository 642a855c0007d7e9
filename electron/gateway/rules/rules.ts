import type { JsonObject } from '../../../shared/json.ts';
import { EVERY } from '../../../shared/rules/every.ts';
import type { Clock } from '../../platform/clock.ts';
import type { SourceRecord } from '../../sources/types.ts';
import type { RuleRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { AssistantCaller, Restriction } from '../call/call.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Operation } from '../catalogue/operation.ts';
import { isLocalServer } from '../files/local-files.ts';
import { keepsFilesElsewhere } from './argument-kinds.ts';
import { OWN_CONNECTIONS } from '../../../shared/contract/activity.ts';
import { applies } from './conditions.ts';
import type { Finding } from './finding.ts';
import { RuledCall } from './ruled-call.ts';

interface Needs {
  store: Store;
  clock: Clock;
  catalogue: Catalogue;
  home: string;
}

/** A rule, saved or not. */
export type RuleDefinition = Pick<
  RuleRecord,
  'effect' | 'connectionId' | 'operations' | 'conditions' | 'except'
>;

/** Any call that a rule can be held against: a present one, a plan's step, or one from the past. */
export interface JudgedCall {
  connection: { id: string };
  operation: Operation;
  project: string | null;
  arguments: JsonObject;
  unknown?: string[] | undefined;
}

type Target = Pick<Operation, 'source' | 'name' | 'review'>;

/** Whether the rule is about this assistant and operation. The person's own tries are no assistant's. */
export function isAbout(
  rule: RuleDefinition,
  connectionId: string,
  { source, name, review }: Target,
): boolean {
  if ((rule.connectionId ?? connectionId) !== connectionId || connectionId === OWN_CONNECTIONS.person)
    return false;
  const takesAll = rule.effect !== 'allow' || review === 'accepted';
  return rule.operations.some(
    (ref) =>
      (ref.sourceId === source.id || ref.sourceId === EVERY) &&
      (ref.name === EVERY ? takesAll : ref.name === name),
  );
}

/** What the standing rules say of a call. */
export class Rules {
  readonly #needs: Needs;
  readonly #byWorkspace: () => Map<string, RuleRecord[]>;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#byWorkspace = needs.store.rules.derive((all) => Map.groupBy(all, ({ workspaceId }) => workspaceId));
  }

  inForce(workspaceId: string): RuleRecord[] {
    const rules = this.#byWorkspace().get(workspaceId) ?? [];
    return rules.filter(({ expiresAt }) => expiresAt === null || this.#needs.clock.now() < expiresAt);
  }

  /** The rule that denies the call or, failing that, one that wants the person asked. */
  restrictionOn(call: JudgedCall): Restriction | undefined {
    const rules = this.#about(call.connection.id, call.operation).filter(({ effect }) => effect !== 'allow');
    return rules.length > 0 ? strictest(rules, this.asRuled(call)) : undefined;
  }

  /** A resource has no operation, so only rules for its whole source can be about it. */
  restrictionOnResource(
    { connectionId, clientSession }: AssistantCaller,
    source: SourceRecord,
    uri: string,
  ): Restriction | undefined {
    const project = clientSession?.workplace.project ?? null;
    const rules = this.#about(connectionId, { source, name: EVERY, review: 'added' });
    const facts = {
      tool: 'read',
      arguments: { uri },
      inputSchema: () => ({}),
      project,
      home: this.#needs.home,
    };
    return strictest(rules, new RuledCall({ ...facts, isLocal: isLocalServer(source) }));
  }

  allowing(call: JudgedCall): RuleRecord | undefined {
    const rules = this.#about(call.connection.id, call.operation).filter(({ effect }) => effect === 'allow');
    if (rules.length === 0) return undefined;
    const ruled = this.asRuled(call);
    return rules.find((rule) => applies(rule, ruled) === 'yes');
  }

  /** Whether a rule could ask about a call that needs no yes otherwise, or depends on the project. */
  needsProject(connectionId: string, operation: Operation): boolean {
    return this.#about(connectionId, operation).some(
      ({ effect, conditions, except }) =>
        effect === 'ask' || [...conditions, ...except].some(({ test }) => test === 'inProject'),
    );
  }

  /** Pass `ruled` to hold many rules against one call. */
  judge(rule: RuleDefinition, call: JudgedCall, ruled = this.asRuled(call)): Finding {
    return isAbout(rule, call.connection.id, call.operation) ? applies(rule, ruled) : 'no';
  }

  asRuled({ operation, arguments: args, project, unknown }: JudgedCall): RuledCall {
    const { catalogue, home } = this.#needs;
    const inputSchema = (): JsonObject => catalogue.definition(operation).inputSchema;
    const isLocal = isLocalServer(operation.source) && !keepsFilesElsewhere(inputSchema());
    return new RuledCall({
      tool: operation.name,
      arguments: args,
      inputSchema,
      project,
      isLocal,
      home,
      unknown,
    });
  }

  #about(connectionId: string, target: Target): RuleRecord[] {
    return this.inForce(target.source.workspaceId).filter((rule) => isAbout(rule, connectionId, target));
  }
}

function strictest(rules: RuleRecord[], call: RuledCall): Restriction | undefined {
  const all = rules.flatMap((rule): Restriction[] => {
    const finding = applies(rule, call);
    if (finding === 'no') return [];
    return [
      { says: finding === 'doubt' ? finding : rule.effect === 'deny' ? 'deny' : 'ask', ruleId: rule.id },
    ];
  });
  return all.find(({ says }) => says === 'deny') ?? all.find(({ says }) => says === 'ask') ?? all[0];
}
