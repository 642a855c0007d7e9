// Whether a rule's conditions and exceptions hold for a call. Each test gives a finding for each value that it is about.
import { isAbsolute, resolve, sep } from 'node:path';
import { MONEY } from '../../../shared/calls/amounts.ts';
import type { ArgumentValue } from '../../../shared/calls/argument-values.ts';
import { isAddressName, recipientsIn } from '../../../shared/calls/recipients.ts';
import type { Condition, RuleEffect } from '../../../shared/contract/rules.ts';
import { isJsonObject } from '../../../shared/json.ts';
import { pointsInto, pointerTo, valueAt } from '../../../shared/json-pointer.ts';
import { EVERY } from '../../../shared/rules/every.ts';
import { escapeGlob } from '../../../shared/rules/ready-made.ts';
import { kindOfGlob } from '../../../shared/rules/sentence.ts';
import { snakeCase } from '../../../shared/text.ts';
import { argumentNamesOf } from '../arguments/argument-names.ts';
import { agreed, allOf, anyOf, not, unsure, type Finding } from './finding.ts';
import { pathMatcher, spelledOut, textMatches } from './globs.ts';
import { localPath, pathMatches, pathUnder } from './paths.ts';
import type { RuledCall } from './ruled-call.ts';
import { addressesMatch, isBelow, isEqual, isOnHost, numberIn, onlyReads, totalOf } from './value-tests.ts';

export interface RuleLogic {
  effect: RuleEffect;
  conditions: readonly Condition[];
  except: readonly Condition[];
}

function* listsIn(value: unknown): Generator<unknown[]> {
  if (Array.isArray(value) && value.some(isJsonObject)) yield value;
  else if (isJsonObject(value)) for (const inner of Object.values(value)) yield* listsIn(inner);
}

function addressTexts({ values }: RuledCall): unknown[] {
  const known = new Set<ArgumentValue>(
    recipientsIn(values).flatMap(({ address, argument }) => (address.includes('@') ? argument : [])),
  );
  // Beside an e-mail address, a list's name or a phone number is a recipient too. Alone, `to` may end a range.
  const isOne = ({ name, value }: ArgumentValue): boolean =>
    isAddressName(name) && typeof value === 'string' && (known.size > 0 ? /^[^/]+$/ : /^[^/]*@/).test(value);
  return values.filter((it) => known.has(it) || isOne(it)).map(({ value }) => value);
}

/** What `*` stands for. */
function everyValue(condition: Condition, call: RuledCall): unknown[] {
  const all = (): unknown[] => call.values.map(({ value }) => value);
  switch (condition.test) {
    case 'equals':
    case 'oneOf':
      return all();
    case 'below':
      return call.values
        .filter(
          ({ name, value }) =>
            !Number.isNaN(numberIn(value)) || (MONEY.test(snakeCase(name)) && /^\W*\d/.test(String(value))),
        )
        .map(({ value }) => value);
    case 'totalBelow':
      return [...listsIn(call.facts.arguments)];
    case 'under':
    case 'inProject':
      return call.pathTexts;
    case 'host':
      return call.urls;
    case 'readsOnly':
      return call.statements;
    case 'matches': {
      const kind = kindOfGlob(condition.value);
      return kind === 'path' ? call.pathTexts : kind === 'web address' ? call.urls : addressTexts(call);
    }
  }
}

function inFolder(folder: string | null, text: string, call: RuledCall): Finding[] {
  const real = folder !== null && call.facts.isLocal ? localPath(folder).places[0] : folder;
  if (!real) return ['doubt'];
  return call.touchedBy(text).flatMap((path) => pathUnder(real, path));
}

function matches(glob: string, text: string, call: RuledCall): Finding[] {
  const kind = kindOfGlob(glob);
  if (kind === 'e-mail address') return addressesMatch(glob, text);
  if (kind === 'web address') {
    const href = URL.parse(text)?.href;
    return href === undefined ? ['doubt'] : textMatches(glob, href);
  }
  if (!call.pathTexts.includes(text) && !/^(\*\*)?\//.test(glob)) return textMatches(glob, text);
  return pathFits(spelledOut(glob, call.facts.isLocal ? call.facts.home : null), text, call);
}

function pathFits(glob: string, text: string, call: RuledCall): Finding[] {
  const fits = pathMatcher(glob, call.facts.isLocal);
  return call.touchedBy(text).flatMap((path) => pathMatches(fits, path));
}

/** One file on this computer has many spellings. */
function equals(wanted: unknown, value: unknown, call: RuledCall): Finding[] {
  const asWritten = isEqual(wanted, value);
  if (asWritten !== 'no' || !call.facts.isLocal || typeof wanted !== 'string' || !isAbsolute(wanted))
    return [asWritten];
  const paths = [value]
    .flat()
    .filter((item) => typeof item === 'string')
    .filter((item) => call.pathTexts.includes(item));
  const glob = escapeGlob(resolve(wanted).replaceAll(sep, '/'));
  return unsure(anyOf(paths.flatMap((path) => pathFits(glob, path, call))));
}

function testText(condition: Condition, text: string, call: RuledCall): Finding[] {
  switch (condition.test) {
    case 'under':
      return inFolder(condition.value, text, call);
    case 'inProject':
      return inFolder(call.facts.project, text, call);
    case 'matches':
      return matches(condition.value, text, call);
    case 'host':
      return isOnHost(condition.value, text);
    default:
      return [onlyReads(text)];
  }
}

function testValue(condition: Condition, value: unknown, call: RuledCall): Finding[] {
  const items: unknown[] = [value].flat();
  switch (condition.test) {
    case 'equals':
      return equals(condition.value, value, call);
    case 'oneOf': {
      const isListed = (item: unknown): boolean =>
        condition.value.some((one) => isEqual(one, item) === 'yes');
      const mayBeListed = (item: unknown): Finding[] =>
        unsure(anyOf(condition.value.flatMap((one) => equals(one, item, call))));
      return isListed(value)
        ? ['yes']
        : items.flatMap((item) => (isListed(item) ? 'yes' : mayBeListed(item)));
    }
    case 'below':
      return value === null ? [] : [isBelow(condition.value, value)];
    case 'totalBelow':
      return [Array.isArray(value) ? isBelow(condition.value, totalOf(condition.fields, value)) : 'doubt'];
    default:
      return items
        .filter((item) => item !== null)
        .flatMap((item) => (typeof item === 'string' ? testText(condition, item, call) : 'doubt'));
  }
}

function findingsOf(condition: Condition, call: RuledCall): Finding[] {
  const { argument, test } = condition;
  const { arguments: args, unknown = [] } = call.facts;
  if (argument === EVERY) {
    const findings = everyValue(condition, call).flatMap((value) => testValue(condition, value, call));
    // A value from an earlier step is an id, and so no path, address or statement.
    const mayMeanId = unknown.length > 0 && ['equals', 'oneOf', 'below'].includes(test);
    return mayMeanId || !call.isSeenWhole ? [...findings, 'doubt'] : findings;
  }
  // The person may know an argument only by the alias that their assistant shows.
  const keys = argumentNamesOf(call.facts.inputSchema()).originalKeys(argument);
  const pointer = keys.reduce((at, key) => pointerTo(at, key), '');
  if (unknown.some((other) => pointsInto(other, pointer)) && test !== 'totalBelow') return ['doubt'];
  const value = valueAt(args, keys);
  return value === undefined ? [] : testValue(condition, value, call);
}

function* termsOn({ effect, conditions, except }: RuleLogic, call: RuledCall): Generator<Finding> {
  for (const condition of conditions) {
    const findings = findingsOf(condition, call);
    yield effect === 'allow' && findings.length > 0 ? allOf(findings) : anyOf(findings);
  }
  // One harmless path must not lift a denial from the others in the same call.
  for (const condition of except)
    yield not((effect === 'allow' ? anyOf : agreed)(findingsOf(condition, call)));
}

/** Whether a rule applies to a call of one of its operations. */
export function applies(terms: RuleLogic, call: RuledCall): Finding {
  return allOf(termsOn(terms, call));
}
