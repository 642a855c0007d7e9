import type { Condition, RuleTerms } from '../../shared/contract/rules.ts';
import { messageOf } from '../../shared/errors.ts';
import { pointerTo } from '../../shared/json-pointer.ts';
import { isJsonObject } from '../../shared/json.ts';
import { DAY, HOUR } from '../../shared/limits.ts';

export interface ConditionDraft {
  argument: string;
  test: Condition['test'];
  text: string;
}

export interface RuleDraft {
  conditions: ConditionDraft[];
  /** Milliseconds from now; null is until revoked. */
  lasts: number | null;
}

/** An argument that a condition can be about, with its value in the request at hand if there is one. */
export interface Candidate {
  argument: string;
  /** Its JSON type, where that is known. */
  type?: string | undefined;
  example?: unknown;
}

export const lifetimes = [
  [HOUR, 'For 1 hour'],
  [8 * HOUR, 'For 8 hours'],
  [DAY, 'For 1 day'],
  [7 * DAY, 'For 1 week'],
  [30 * DAY, 'For 30 days'],
  [null, 'Until I revoke it'],
] as const;

export const newRule: RuleDraft = { conditions: [], lasts: HOUR };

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
export function candidatesInArguments(args: Record<string, unknown>): Candidate[] {
  return detailsOf(args)
    .filter(({ argument, example }) => JSON.stringify([argument, example]).length <= LONGEST_EXAMPLE)
    .take(MOST_OFFERED)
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

/** The comparisons that can ever hold for an argument. */
export function testsFor({ type }: Candidate): Condition['test'][] {
  if (type === undefined) return ['equals', 'under', 'below'];
  if (type === 'string' || type === 'array') return ['equals', 'under'];
  return type === 'number' || type === 'integer' ? ['equals', 'below'] : ['equals'];
}

export function conditionOn({ argument, example = '' }: Candidate): ConditionDraft {
  return { argument, test: 'equals', text: typeof example === 'string' ? example : JSON.stringify(example) };
}

/**
 * The starting value of a condition. For a folder, it is the folder of the file in the request, unless that
 * is a root.
 */
export function withTest(
  condition: ConditionDraft,
  test: Condition['test'],
  candidates: Candidate[],
): ConditionDraft {
  const { example } = candidateFor(condition.argument, candidates);
  if (typeof example !== 'string') return { ...condition, test };
  const folder = /^(.*[^:/\\])[/\\][^/\\]+\.\w+$/.exec(example)?.[1] ?? example;
  const isUntouched = condition.text === (condition.test === 'under' ? folder : example);
  if (!isUntouched) return { ...condition, test };
  return { ...condition, test, text: test === 'under' ? folder : example };
}

function toCondition(condition: ConditionDraft, candidates: Candidate[]): Condition {
  const { argument, test, text } = condition;
  if (test === 'below') return { argument, test, value: Number(text) };
  if (test === 'under') return { argument, test, value: text.trim() };
  const { type = 'string' } = candidateFor(argument, candidates);
  if (type === 'string') return { argument, test, value: text };
  try {
    return { argument, test, value: JSON.parse(text) as unknown };
  } catch {
    throw new Error(`“${text}” does not fit that detail, which takes a number, true, false or a JSON list.`);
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

export function toTerms({ conditions, lasts }: RuleDraft, candidates: Candidate[], now: number): RuleTerms {
  return {
    conditions: conditions.map((condition) => toCondition(condition, candidates)),
    expiresAt: lasts === null ? null : new Date(now + lasts).toISOString(),
  };
}
