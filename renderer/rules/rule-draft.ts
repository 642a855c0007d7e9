import { isAboutFolders } from '../../shared/calls/argument-values.ts';
import type { Condition, RuleTerms } from '../../shared/contract/rules.ts';
import { messageOf } from '../../shared/errors.ts';
import { isJsonObject } from '../../shared/json.ts';
import { pointerTo } from '../../shared/json-pointer.ts';
import { DAY, HOUR } from '../../shared/limits.ts';
import { EVERY } from '../../shared/rules/every.ts';

export interface ConditionDraft {
  argument: string;
  test: Condition['test'];
  text: string;
  /** For a total: the fields to multiply, separated by commas. */
  fields?: string;
  /** The condition of a saved rule. It is kept exactly, for as long as it is not edited. */
  saved?: Condition;
}

export interface RuleDraft {
  conditions: ConditionDraft[];
  except: ConditionDraft[];
  /** Milliseconds from now, or the time at which a saved rule ends. Null is until revoked. */
  lasts: number | string | null;
}

/** An argument that a condition can be about, with its value in the request at hand if there is one. */
export interface Candidate {
  argument: string;
  /** Its JSON type, where that is known. */
  type?: string | undefined;
  example?: unknown;
  /** The example is known to be a folder, whatever its name looks like. */
  isFolder?: boolean;
}

export const lifetimes = [
  [HOUR, 'For 1 hour'],
  [8 * HOUR, 'For 8 hours'],
  [DAY, 'For 1 day'],
  [7 * DAY, 'For 1 week'],
  [30 * DAY, 'For 30 days'],
  [null, 'Until I revoke it'],
] as const;

export const newRule: RuleDraft = { conditions: [], except: [], lasts: HOUR };

const NESTING_OFFERED = 3;
const MOST_OFFERED = 200;
const LONGEST_EXAMPLE = 2000;

function* detailsOf(value: Record<string, unknown>, parent = '', depth = 1): Generator<Candidate> {
  for (const [key, example] of Object.entries(value)) {
    const argument = pointerTo(parent, key);
    if (isJsonObject(example) && depth < NESTING_OFFERED) yield* detailsOf(example, argument, depth + 1);
    else yield { argument, type: Array.isArray(example) ? 'array' : typeof example, example };
  }
}

/** Leaves out what is too long to read in a field, and so to agree to. */
export function candidatesInArguments(args: Record<string, unknown>, tool = ''): Candidate[] {
  return detailsOf(args)
    .filter(({ argument, example }) => JSON.stringify([argument, example]).length <= LONGEST_EXAMPLE)
    .take(MOST_OFFERED)
    .map((it) => ({ ...it, isFolder: isAboutFolders(tool) || isAboutFolders(it.argument) }))
    .toArray();
}

export function candidatesInSchema(
  { properties }: Record<string, unknown>,
  parent = '',
  depth = 1,
): Candidate[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).flatMap(([key, schema]) => {
    if (!isJsonObject(schema)) return [];
    if (schema.properties && depth < NESTING_OFFERED)
      return candidatesInSchema(schema, pointerTo(parent, key), depth + 1);
    return [
      { argument: pointerTo(parent, key), type: typeof schema.type === 'string' ? schema.type : undefined },
    ];
  });
}

export function candidateFor(argument: string, candidates: Candidate[]): Candidate {
  return candidates.find((candidate) => candidate.argument === argument) ?? { argument };
}

const ON_TEXT = ['under', 'inProject', 'matches', 'host', 'readsOnly'] as const;

/** The comparisons that can ever hold for an argument. */
export function testsFor({ argument, type }: Candidate): Condition['test'][] {
  if (argument === EVERY) return [...ON_TEXT];
  if (type === undefined) return ['equals', 'oneOf', 'below', 'totalBelow', ...ON_TEXT];
  if (type === 'string') return ['equals', 'oneOf', 'below', ...ON_TEXT];
  if (type === 'array') return ['equals', 'oneOf', 'totalBelow', ...ON_TEXT];
  return type === 'number' || type === 'integer' ? ['equals', 'oneOf', 'below'] : ['equals'];
}

export function takesValue(test: Condition['test']): boolean {
  return test !== 'inProject' && test !== 'readsOnly';
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function conditionOn({ argument, example = '' }: Candidate): ConditionDraft {
  if (argument === EVERY) return { argument, test: 'under', text: '' };
  return { argument, test: 'equals', text: asText(example) };
}

function draftOfCondition(saved: Condition): ConditionDraft {
  const { argument, test } = saved;
  const values = saved.test === 'oneOf' ? saved.value : takesValue(test) ? [saved.value] : [];
  const fields = saved.test === 'totalBelow' ? saved.fields.join(', ') : undefined;
  return { argument, test, text: values.map(asText).join('\n'), fields, saved };
}

export function draftOfRule({ conditions, except, expiresAt }: RuleTerms): RuleDraft {
  return {
    conditions: conditions.map(draftOfCondition),
    except: except.map(draftOfCondition),
    lasts: expiresAt,
  };
}

/** Adds the arguments that the rule is about already, which the chosen tools may not have. */
export function withThoseInUse(candidates: Candidate[], { conditions, except }: RuleDraft): Candidate[] {
  const all = new Map(candidates.map((candidate) => [candidate.argument, candidate]));
  for (const { argument, saved } of [...conditions, ...except]) {
    if (argument === EVERY || all.has(argument)) continue;
    const [value] = saved?.test === 'oneOf' ? saved.value : saved?.test === 'equals' ? [saved.value] : [];
    all.set(argument, { argument, type: value === undefined ? undefined : typeof value });
  }
  return [...all.values()];
}

/** For a folder, it is the folder of the file in the request, unless that is a root. */
function startingText(test: Condition['test'], candidate: Candidate): string {
  const { example, isFolder } = candidate;
  if (test === 'totalBelow' || candidate.argument === EVERY) return '';
  if (Array.isArray(example) && test !== 'equals')
    return test === 'oneOf' ? example.map(String).join('\n') : '';
  const { text } = conditionOn(candidate);
  if (test === 'host') return URL.parse(text)?.hostname ?? '';
  return test === 'under' && !isFolder ? (/^(.*[^:/\\])[/\\][^/\\]+\.\w+$/.exec(text)?.[1] ?? text) : text;
}

/** What the person has typed stays. */
export function withTest(
  condition: ConditionDraft,
  test: Condition['test'],
  candidates: Candidate[],
): ConditionDraft {
  const candidate = candidateFor(condition.argument, candidates);
  const isUntouched = condition.text === startingText(condition.test, candidate);
  return { ...condition, test, text: isUntouched ? startingText(test, candidate) : condition.text };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`“${text}” does not fit that detail, which takes a number, true, false or a JSON list.`);
  }
}

function partsOf(text: string, separator: string): string[] {
  return text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}

function isAsSaved(draft: ConditionDraft): boolean {
  const before = draft.saved && draftOfCondition(draft.saved);
  return before?.test === draft.test && before.text === draft.text && before.fields === draft.fields;
}

function toCondition(draft: ConditionDraft, candidates: Candidate[]): Condition {
  if (draft.saved && isAsSaved(draft)) return draft.saved;
  const { argument, test, text, fields = '' } = draft;
  const { type = 'string' } = candidateFor(argument, candidates);
  switch (test) {
    case 'equals':
      return { argument, test, value: type === 'string' ? text : parsed(text) };
    case 'oneOf':
      return {
        argument,
        test,
        value: partsOf(text, '\n').map((one) => (type === 'string' || type === 'array' ? one : parsed(one))),
      };
    case 'below':
      return { argument, test, value: Number(text) };
    case 'totalBelow':
      return { argument, test, value: Number(text), fields: partsOf(fields, ',') };
    case 'inProject':
    case 'readsOnly':
      return { argument, test };
    case 'host':
      // People paste a whole address.
      return { argument, test, value: (text.includes('://') && URL.parse(text.trim())?.host) || text.trim() };
    default:
      return { argument, test, value: text.trim() };
  }
}

export function problemWith(condition: ConditionDraft, candidates: Candidate[]): string | undefined {
  try {
    toCondition(condition, candidates);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function toTerms(
  { conditions, except, lasts }: RuleDraft,
  candidates: Candidate[],
  now: number,
): RuleTerms {
  return {
    conditions: conditions.map((condition) => toCondition(condition, candidates)),
    except: except.map((condition) => toCondition(condition, candidates)),
    expiresAt: typeof lasts === 'number' ? new Date(now + lasts).toISOString() : lasts,
  };
}

/** Undefined while a value is missing or does not fit. */
export function termsSoFar(draft: RuleDraft, candidates: Candidate[], now: number): RuleTerms | undefined {
  const isOpen = (it: ConditionDraft): boolean =>
    (takesValue(it.test) && it.test !== 'equals' && it.text.trim() === '') ||
    problemWith(it, candidates) !== undefined;
  if ([...draft.conditions, ...draft.except].some(isOpen)) return undefined;
  return toTerms(draft, candidates, now);
}
