import { isDeepStrictEqual } from 'node:util';
import { EVERY } from '../../../../shared/rules/every.ts';
import { newId } from '../../../platform/ids.ts';
import type { Succession } from '../../../sources/openapi/succession.ts';
import type { OperationRef, RuleRecord } from '../../../store/record-types.ts';

type Conditions = RuleRecord['conditions'];

interface Parameters {
  /** The path parameters, in order, under an operation's old name and under its new one. */
  before: Map<string, string[]>;
  after: Map<string, string[] | undefined>;
}

/** The conditions with each path parameter's new name. Undefined if parameters have traded names. */
function carryConditions(
  conditions: Conditions,
  before: readonly string[] = [],
  after: readonly string[] = before,
): Conditions | undefined {
  const carried: Conditions = [];
  for (const condition of conditions) {
    const argument = condition.argument.replace(/^\//, '');
    const renamed = after[before.indexOf(argument)] ?? argument;
    if (renamed !== argument && after.includes(argument)) return undefined;
    carried.push(renamed === argument ? condition : { ...condition, argument: renamed });
  }
  return carried;
}

type Terms = Pick<RuleRecord, 'conditions' | 'except'>;

/** Where its terms cannot be carried, a rule that allows is lost, and one that restricts goes on without them. */
function carryTerms(rule: RuleRecord, before?: string[], after?: string[]): Terms | undefined {
  const [conditions, except] = [rule.conditions, rule.except].map((it) => carryConditions(it, before, after));
  if (conditions && except) return { conditions, except };
  return rule.effect === 'allow' ? undefined : { conditions: [], except: [] };
}

/** What a rule becomes under an API's new document: nothing, one rule, or several if its terms now differ. */
export function carryRule(
  rule: RuleRecord,
  sourceId: string,
  succession: Succession,
  parameters: Parameters,
): RuleRecord[] {
  const own = { conditions: rule.conditions, except: rule.except };
  const carried = rule.operations.flatMap((operation): { operation: OperationRef; terms: Terms }[] => {
    if (operation.sourceId !== sourceId || operation.name === EVERY) return [{ operation, terms: own }];
    return succession[rule.effect === 'allow' ? 'permitting' : 'restricting'](operation.name).flatMap(
      (name) => {
        const terms = carryTerms(rule, parameters.before.get(operation.name), parameters.after.get(name));
        return terms ? { operation: { sourceId, name }, terms } : [];
      },
    );
  });
  const groups = Map.groupBy(carried, ({ terms }) => JSON.stringify(terms));
  const rules = [...groups.values()].map((group, index) => ({
    ...rule,
    ...group[0]?.terms,
    id: index === 0 ? rule.id : newId('rule'),
    operations: [...new Map(group.map(({ operation }) => [JSON.stringify(operation), operation])).values()],
  }));
  return isDeepStrictEqual(rules, [rule]) ? [rule] : rules;
}
