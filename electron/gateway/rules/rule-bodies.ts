// Between a rule as the API has it, with names, and as it is stored, with the ids of its sources.
import { invalidField } from '../../../shared/errors.ts';
import { EVERY } from '../../../shared/rules/every.ts';
import { ruleSentence } from '../../../shared/rules/sentence.ts';
import { shorten } from '../../../shared/text.ts';
import { titlesOf } from '../../../shared/titles.ts';
import type { Rule, RuleBody, ToolTitles } from '../../../shared/contract/rules.ts';
import { isoTime } from '../../platform/clock.ts';
import type { OperationRef, RuleRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import { currentName } from '../catalogue/carry-over/former-names.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { operationId, type Operation } from '../catalogue/operation.ts';
import { neverMatches } from './never-matches.ts';
import type { RuleDefinition } from './rules.ts';

interface Needs {
  store: Store;
  catalogue: Catalogue;
}

/** A rule outlasts a tool that its source has dropped, and changing it means saving it again. */
function isInARule(store: Store, workspaceId: string, ref: OperationRef): boolean {
  return store.rules
    .in(workspaceId)
    .some(({ operations }) => operations.some((it) => it.sourceId === ref.sourceId && it.name === ref.name));
}

function refOf({ store, catalogue }: Needs, workspaceId: string, id: string): OperationRef {
  if (id === EVERY) return { sourceId: EVERY, name: EVERY };
  const place = catalogue.locate(workspaceId, id);
  if (place) {
    const { offerings, byName } = catalogue.entry(place.source);
    const name = byName.has(place.name) ? place.name : currentName(store, place.source, place.name);
    const ref = { sourceId: place.source.id, name };
    // If the source has not been listed yet, any operation name is accepted.
    if (name === EVERY || !offerings || byName.has(name) || isInARule(store, workspaceId, ref)) return ref;
  }
  throw invalidField('operationIds', `there is no operation ${shorten(id, 200)}`);
}

/** Throws if the body names something that the workspace does not have. */
export function definitionOf(needs: Needs, workspaceId: string, body: RuleBody): RuleDefinition {
  const { effect, connectionId, operationIds, conditions, except } = body;
  if (connectionId !== null && !needs.store.connections.getIn(workspaceId, connectionId))
    throw invalidField('connectionId', 'there is no connection with that id');
  if ([...conditions, ...except].some((it) => it.test === 'under' && it.value.endsWith('*')))
    throw invalidField(
      'conditions',
      'a folder is written without * at its end, and covers all that is in it',
    );
  const operations = [...new Set(operationIds)].map((id) => refOf(needs, workspaceId, id));
  return { effect, connectionId, operations, conditions, except };
}

export function bodyOf(store: Store, rule: RuleRecord): RuleBody {
  const { effect, connectionId, operations, conditions, except, expiresAt } = rule;
  const operationIds = operations.flatMap(({ sourceId, name }) => {
    const source = store.sources.get(sourceId);
    return source ? operationId(source, name) : sourceId === EVERY ? EVERY : [];
  });
  return { effect, connectionId, operationIds, conditions, except, expiresAt: isoTime(expiresAt) };
}

export function connectionNameOf(store: Store, { connectionId }: RuleRecord): string {
  return store.connections.get(connectionId ?? '')?.name ?? '';
}

function titlesOfTools(operations: (Operation | undefined)[]): ToolTitles {
  return Object.fromEntries(operations.flatMap((it) => (it?.title ? [[it.id, it.title]] : [])));
}

/** What the window needs to word a rule's tools, and those among them that it can never apply to. */
export function aboutTools(needs: Needs, rule: RuleDefinition): Pick<Rule, 'neverMatches' | 'toolTitles'> {
  const unmatched = neverMatches(needs, rule);
  const named = rule.operations.map((ref) => needs.catalogue.resolve(ref));
  return { neverMatches: unmatched.map(({ id }) => id), toolTitles: titlesOfTools([...named, ...unmatched]) };
}

export function sentenceOf({ store, catalogue }: Needs, rule: RuleRecord): string {
  const titleOf = titlesOf(store.sources.in(rule.workspaceId));
  const toolTitles = titlesOfTools(rule.operations.map((ref) => catalogue.resolve(ref)));
  return ruleSentence(bodyOf(store, rule), connectionNameOf(store, rule), titleOf, toolTitles);
}
