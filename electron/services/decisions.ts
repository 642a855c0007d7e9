// What a yes may bring with it: other arguments, steps left out, a standing rule, and running it at once.
import { withDependents } from '../../shared/calls/step-references.ts';
import type { RuleBody, RuleTerms } from '../../shared/contract/rules.ts';
import { invalidField, NovaError } from '../../shared/errors.ts';
import type { JsonObject } from '../../shared/json.ts';
import { SECOND } from '../../shared/limits.ts';
import { ruleMayWaive } from '../../shared/policy/approval-policy.ts';
import type { Approvals, Correction } from '../gateway/approvals/approvals.ts';
import { assertStatus } from '../gateway/approvals/refusals.ts';
import type { Suggestions } from '../gateway/approvals/suggestions.ts';
import type { Corrections } from '../gateway/gate/corrections.ts';
import { definitionOf } from '../gateway/rules/rule-bodies.ts';
import type { Rules } from '../gateway/rules/rules.ts';
import type { Runs } from '../gateway/runs/runs.ts';
import { waitAtMost } from '../platform/wait-at-most.ts';
import type { ApprovalRecord } from '../store/record-types.ts';
import { addRule, type RulesNeeds } from './rules.ts';
import { assertHolds, isInWindow, notFound, type Actor } from './service.ts';

/** A script is answered after this long even if the run goes on. The window follows it live instead. */
const OUTCOME_MS = 20 * SECOND;

export interface DecisionNeeds extends RulesNeeds {
  approvals: Approvals;
  corrections: Corrections;
  rules: Rules;
  suggestions: Suggestions;
  runs: Runs;
}

interface Yes {
  id: string;
  arguments?: JsonObject | undefined;
  skip?: number[] | undefined;
  rule?: RuleTerms | undefined;
  suggestion?: string | undefined;
  run?: boolean | undefined;
}

export class Decisions {
  readonly #needs: DecisionNeeds;

  constructor(needs: DecisionNeeds) {
    this.#needs = needs;
  }

  find(id: string, { workspaceId }: Actor): ApprovalRecord {
    const approval = this.#needs.approvals.get(id);
    if (approval?.workspaceId !== workspaceId) throw notFound('approval');
    return approval;
  }

  /** `beforeRunning` is for what must follow the yes and come before the call. */
  async approve(yes: Yes, actor: Actor, beforeRunning?: () => Promise<void>): Promise<ApprovalRecord> {
    const { store, approvals, corrections, runs } = this.#needs;
    const { id, arguments: edited, run } = yes;
    if (yes.rule || yes.suggestion !== undefined) assertHolds(actor, ['nova/rules:write']);
    assertStatus(this.find(id, actor), 'pending');
    const correction = edited && (await corrections.prepare(this.find(id, actor), edited));
    const skip = stepsLeftOut(this.find(id, actor), yes.skip);
    if (run) await runs.check(this.find(id, actor), { correction, skip });
    const approval = this.find(id, actor);
    assertStatus(approval, 'pending');
    const rule = this.#ruleWith(approval, yes, correction);
    const approved = store.database.write(() => {
      if (rule) addRule(this.#needs, approval.workspaceId, rule);
      return approvals.decide(approval, { approve: true, by: actor.name, correction, skip, run });
    });
    await beforeRunning?.();
    if (!run) return approved;
    await this.#start([approved], actor);
    return this.find(id, actor);
  }

  /** For a yes that was given earlier. */
  async run(id: string, actor: Actor): Promise<ApprovalRecord> {
    assertStatus(this.find(id, actor), 'approved');
    await this.#needs.runs.check(this.find(id, actor));
    await this.#start([this.find(id, actor)], actor);
    return this.find(id, actor);
  }

  /** With `run`, all are checked before the first is sent, and one that could not go now stays pending. */
  async decideAll(
    ids: string[],
    verdict: { approve: boolean; reason?: string | null | undefined; run?: boolean | undefined },
    actor: Actor,
  ): Promise<ApprovalRecord[]> {
    const { store, approvals, runs } = this.#needs;
    const current = (): ApprovalRecord[] => [...new Set(ids)].map((id) => this.find(id, actor));
    const isPending = ({ status }: ApprovalRecord): boolean => status === 'pending';
    const toRun = verdict.approve && verdict.run;
    const heldBack = new Set<string>();
    for (const approval of toRun ? current().filter(isPending) : [])
      await runs.check(approval).catch(() => heldBack.add(approval.id));
    const decided = store.database.write(() =>
      current()
        .filter((it) => isPending(it) && !heldBack.has(it.id))
        .toSorted((a, b) => a.createdAt - b.createdAt)
        .map((it) => approvals.decide(it, { ...verdict, by: actor.name })),
    );
    if (toRun) await this.#start(decided, actor);
    return current();
  }

  async #start(approved: ApprovalRecord[], actor: Actor): Promise<void> {
    const ended = this.#needs.runs.start(approved);
    if (!isInWindow(actor)) await waitAtMost(OUTCOME_MS, ended);
  }

  #ruleWith(
    approval: ApprovalRecord,
    { rule: terms, suggestion }: Yes,
    correction: Correction | undefined,
  ): RuleBody | undefined {
    const { catalogue, rules, suggestions } = this.#needs;
    if (!terms && suggestion === undefined) return undefined;
    if (terms && suggestion !== undefined)
      throw invalidField('suggestion', 'cannot be set together with rule');
    const { workspaceId, connectionId, project = null } = approval;
    const operation = catalogue.resolve(approval.operation);
    if (!operation || !ruleMayWaive(approval.why))
      throw invalidField('rule', 'no standing rule can waive this kind of prompt');
    const body = terms
      ? { effect: 'allow' as const, connectionId, operationIds: [operation.id], ...terms }
      : suggestions.for(approval).find(({ text }) => text === suggestion)?.rule;
    if (!body)
      throw new NovaError('changed_since', 'Nova no longer suggests that rule, so nothing was approved.');
    // Otherwise the rule would let through just the value that the person has turned down.
    const changed = correction && {
      connection: { id: connectionId },
      operation,
      project,
      arguments: correction.arguments,
    };
    if (changed && rules.judge(definitionOf(this.#needs, workspaceId, body), changed) !== 'yes')
      throw invalidField(
        'rule',
        'has a condition that the call no longer meets, now that you have changed it',
      );
    return body;
  }
}

function stepsLeftOut({ steps }: ApprovalRecord, skip: number[] = []): number[] | undefined {
  if (skip.length === 0) return undefined;
  if (!steps) throw invalidField('skip', 'is only for a plan');
  if (skip.some((step) => step > steps.length))
    throw invalidField('skip', `must name steps from 1 to ${steps.length}`);
  return withDependents(skip, steps);
}
