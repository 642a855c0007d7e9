import type { ErrorObject } from 'ajv/dist/2020.js';
import { LRUCache } from 'lru-cache';
import { pointerTo } from '../../../shared/json-pointer.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Problem } from '../../sources/openapi/request.ts';
import { CompiledSchema } from './compiled-schema.ts';
import { ROOT } from './plain-schema.ts';
import { convertStringified } from './stringified.ts';

export interface CheckedArguments {
  arguments: JsonObject;
  /** Each `path` is a JSON Pointer into the arguments. */
  problems: Problem[];
  /** True when some or all of the arguments passed without being compared with the schema. */
  unchecked: boolean;
}

const SCHEMAS_KEPT = 200;
const STEPS_TO_CHECK = 500_000;
const MOST_PROBLEMS = 20;

/**
 * Checks a call's arguments against its tool's schema. What cannot be checked, or not quickly, is left
 * for the source to judge, and reported as `unchecked`.
 */
export class ArgumentChecker {
  readonly #compiled = new LRUCache<string, CompiledSchema | false>({ max: SCHEMAS_KEPT });

  /** `schemaKey` must change whenever the schema does; `schema` is read only for a new key. */
  check(schemaKey: string, schema: () => JsonObject, args: JsonObject): CheckedArguments {
    const compiled = this.#compiled.get(schemaKey) ?? this.#compile(schemaKey, schema());
    if (!compiled) return { arguments: args, problems: [], unchecked: true };
    let checked = args;
    try {
      compiled.budget.refill(STEPS_TO_CHECK);
      if (!compiled.accepts(ROOT, args)) {
        compiled.budget.refill(STEPS_TO_CHECK);
        checked = convertStringified(args, compiled) as JsonObject;
        compiled.budget.refill(STEPS_TO_CHECK);
        const problems = toProblems(compiled.errorsIn(checked));
        if (problems.length > 0) return { arguments: checked, problems, unchecked: false };
      }
      compiled.budget.refill(STEPS_TO_CHECK);
      return { arguments: checked, problems: [], unchecked: compiled.reliedOnSkipped(checked) };
    } catch {
      // The budget ran out, or the schema refers to itself without end.
      return { arguments: checked, problems: [], unchecked: true };
    }
  }

  #compile(schemaKey: string, schema: JsonObject): CompiledSchema | false {
    let compiled: CompiledSchema | false;
    try {
      compiled = new CompiledSchema(schema);
    } catch {
      compiled = false;
    }
    this.#compiled.set(schemaKey, compiled);
    return compiled;
  }
}

function toProblems(errors: ErrorObject[]): Problem[] {
  const problems = errors.filter(({ keyword }) => keyword !== 'if').map(toProblem);
  const distinct = new Map(problems.map((problem) => [`${problem.path} ${problem.message}`, problem]));
  return [...distinct.values()].slice(0, MOST_PROBLEMS);
}

function toProblem(error: ErrorObject<string, Record<string, string | undefined>>): Problem {
  const { keyword, instancePath: path, message = 'is not valid' } = error;
  const { missingProperty, additionalProperty, unevaluatedProperty } = error.params;
  const unknown = additionalProperty ?? unevaluatedProperty;
  if (missingProperty !== undefined)
    return { path: pointerTo(path, missingProperty), message: 'is required' };
  if (unknown !== undefined) return { path: pointerTo(path, unknown), message: 'is not a known property' };
  if (keyword === 'false schema') return { path, message: 'is not allowed' };
  if (keyword === 'anyOf') return { path, message: 'must take one of the forms that the schema lists' };
  return { path, message };
}
