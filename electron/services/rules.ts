import type { Rule, RuleBody } from '../../shared/contract/rules.ts';
import { invalidField } from '../../shared/errors.ts';
import type { Suggestions } from '../gateway/approvals/suggestions.ts';
import type { Catalogue } from '../gateway/catalogue/catalogue.ts';
import {
  aboutTools,
  bodyOf,
  connectionNameOf,
  definitionOf,
  sentenceOf,
} from '../gateway/rules/rule-bodies.ts';
import { isoTime, type Clock } from '../platform/clock.ts';
import { newId } from '../platform/ids.ts';
import { usesOfRule } from '../store/activity-summaries.ts';
import type { RuleRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import { collection } from './collection.ts';
import { dryRun, type DryRunNeeds } from './rule-dry-run.ts';
import { paginate, rowsOf, wholeList, type Service } from './service.ts';

export interface RulesNeeds {
  store: Store;
  clock: Clock;
  catalogue: Catalogue;
}

export function addRule(needs: RulesNeeds, workspaceId: string, body: RuleBody): RuleRecord {
  const { store, clock } = needs;
  const definition = definitionOf(needs, workspaceId, body);
  const createdAt = clock.now();
  const expiresAt = body.expiresAt === null ? null : Date.parse(body.expiresAt);
  if (expiresAt !== null && expiresAt <= createdAt) throw invalidField('expiresAt', 'must be in the future');
  return store.rules.put({ id: newId('rule'), workspaceId, ...definition, expiresAt, createdAt });
}

export function rulesService(
  needs: RulesNeeds & DryRunNeeds & { suggestions: Suggestions },
): Service<'rules'> {
  const { store, activity, rules, suggestions } = needs;

  function present(rule: RuleRecord): Rule {
    const { id, workspaceId } = rule;
    activity.flush();
    const asked = store.approvals.in(workspaceId).filter(({ ruleId }) => ruleId === id).length;
    return {
      id,
      object: 'rule',
      ...bodyOf(store, rule),
      connectionName: connectionNameOf(store, rule),
      sentence: sentenceOf(needs, rule),
      uses: usesOfRule(store.database, id) + asked,
      ...aboutTools(needs, rule),
      createdAt: isoTime(rule.createdAt),
    };
  }

  return {
    ...collection({ records: store.rules, object: 'rule', present }),

    list({ all, ...paging }, { workspaceId }) {
      // A program from the first release would take any rule for a plain allow.
      const listed = rules
        .inForce(workspaceId)
        .filter(({ effect, except }) => all || (effect === 'allow' && except.length === 0));
      return paginate(listed, paging, present);
    },

    create: (body, { workspaceId }) => present(addRule(needs, workspaceId, body)),

    suggestions: async (paging, { workspaceId }) =>
      wholeList((await suggestions.fromHistory(workspaceId)).slice(0, rowsOf(paging))),

    dryRun: (body, { workspaceId }) => dryRun(needs, workspaceId, definitionOf(needs, workspaceId, body)),
  };
}
