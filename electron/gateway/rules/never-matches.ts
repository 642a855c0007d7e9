import type { Condition } from '../../../shared/contract/rules.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { ruleMayWaive, whyAsk } from '../../../shared/policy/approval-policy.ts';
import { EVERY } from '../../../shared/rules/every.ts';
import { kindOfGlob } from '../../../shared/rules/sentence.ts';
import type { Store } from '../../store/store.ts';
import { isAddressName } from '../../../shared/calls/recipients.ts';
import { argumentNamesOf } from '../arguments/argument-names.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Operation } from '../catalogue/operation.ts';
import { mayHoldSql } from '../sql/sql-arguments.ts';
import { isPathField, isUrlField } from './argument-kinds.ts';
import type { RuleDefinition } from './rules.ts';
import { fieldsOf, type SchemaField } from './schema-fields.ts';

/** Reading every schema of a large API would hold up the list of rules. */
const MOST_OF_A_SOURCE = 100;

function testsField(condition: Condition, tool: string, field: SchemaField): boolean {
  const { test } = condition;
  const glob = test === 'matches' && kindOfGlob(condition.value);
  if (test === 'under' || test === 'inProject' || glob === 'path') return isPathField(tool, field);
  if (test === 'host' || glob === 'web address') return isUrlField(field);
  if (glob) return isAddressName(field.name);
  return test !== 'readsOnly' || mayHoldSql(tool, field.name);
}

function canHold(condition: Condition, tool: string, inputSchema: JsonObject): boolean {
  const { argument } = condition;
  const fields = fieldsOf(inputSchema);
  if (fields.length === 0) return true;
  if (argument === EVERY) return fields.some((field) => testsField(condition, tool, field));
  const keys = argumentNamesOf(inputSchema).originalKeys(argument);
  const name = keys.findLast((key) => !/^\d+$/.test(key));
  // An object that names no properties may hold any.
  return fields.some(
    (field) => field.name === name || (field.schema.type === 'object' && !field.schema.properties),
  );
}

function alwaysAsks(operation: Operation): boolean {
  const why = whyAsk(operation.source, { ...operation, review: 'accepted' }, { askBeforeWrites: true });
  return why !== null && !ruleMayWaive(why);
}

/** The operations that a rule names, and that by their schemas or settings it can never apply to. */
export function neverMatches(
  { store, catalogue }: { store: Store; catalogue: Catalogue },
  { effect, operations, conditions }: RuleDefinition,
): Operation[] {
  const canNeverApply = (operation: Operation): boolean => {
    if (effect === 'allow' && alwaysAsks(operation)) return true;
    return !conditions.every((it) =>
      canHold(it, operation.name, catalogue.definition(operation).inputSchema),
    );
  };
  const named = operations.flatMap((ref) => {
    const source = ref.name === EVERY && store.sources.get(ref.sourceId);
    return source
      ? catalogue.entry(source).operations.slice(0, MOST_OF_A_SOURCE)
      : (catalogue.resolve(ref) ?? []);
  });
  return [...new Set(named)].filter(canNeverApply);
}
