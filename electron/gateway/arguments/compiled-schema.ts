import { Ajv2020, type ErrorObject } from 'ajv/dist/2020.js';
import { stringify } from 'safe-stable-stringify';
import type { JsonObject } from '../../../shared/json.ts';
import { Budget, CHARACTERS_PER_STEP } from './budget.ts';
import { Patterns } from './patterns.ts';
import { ROOT, toPlainSchemas, type PlainSchema } from './plain-schema.ts';
import type { AppliesTo } from './skipped-keywords.ts';

/** Gathering every error takes quadratic time in ajv, so it gets a budget of its own. */
const STEPS_TO_EXPLAIN = 10_000;

/** One tool's schema. Each has its own ajv instance, so tools share no state and it can be freed as a whole. */
export class CompiledSchema {
  readonly budget = new Budget();
  readonly patterns = new Patterns(this.budget);
  readonly definitions: Map<string, PlainSchema>;
  readonly #stoppingEarly: Ajv2020;
  #findingAll: Ajv2020 | undefined;
  #reachedSkipped = false;
  #refusesSkipped = false;

  constructor(schema: JsonObject) {
    this.definitions = toPlainSchemas(schema, this.patterns);
    this.#stoppingEarly = this.#createAjv(false);
    this.#stoppingEarly.getSchema(ROOT);
  }

  accepts(definition: string, value: unknown): boolean {
    return this.#stoppingEarly.getSchema(definition)?.(value) === true;
  }

  /**
   * Call once `args` were accepted. Tells whether that depended on a keyword that was left out, by
   * checking again as if those keywords refused: another `anyOf` branch may accept `args` without them.
   */
  reliedOnSkipped(args: unknown): boolean {
    if (!this.#reachedSkipped) return false;
    this.#refusesSkipped = true;
    try {
      return !this.accepts(ROOT, args);
    } finally {
      this.#reachedSkipped = this.#refusesSkipped = false;
    }
  }

  errorsIn(args: unknown): ErrorObject[] {
    const first = errorsFrom(this.#stoppingEarly, args);
    if (first.length === 0) return first;
    try {
      this.budget.refill(STEPS_TO_EXPLAIN);
      return errorsFrom((this.#findingAll ??= this.#createAjv(true)), args);
    } catch {
      return first;
    }
  }

  #createAjv(allErrors: boolean): Ajv2020 {
    const regExp = (pattern: string): { test(text: string): boolean; toString(): string } => ({
      test: (text) => this.patterns.test(pattern, text),
      toString: () => pattern,
    });
    const ajv = new Ajv2020({
      allErrors,
      meta: false,
      validateSchema: false,
      strict: false,
      logger: false,
      ownProperties: true,
      inlineRefs: false,
      loopRequired: 20,
      loopEnum: 20,
      multipleOfPrecision: 6,
      code: { optimize: false, regExp: Object.assign(regExp, { code: 're2' }) },
    });
    ajv.addKeyword({
      keyword: 'steps',
      before: '$ref',
      valid: true,
      errors: false,
      validate: (steps: number, value: unknown) => {
        this.budget.spendOn(value, steps);
        return true;
      },
    });
    ajv.addKeyword({
      keyword: 'skipped',
      errors: false,
      validate: (skipped: AppliesTo[], value: unknown) => {
        if (!skipped.some((appliesTo) => appliesTo(value))) return true;
        this.#reachedSkipped = true;
        return !this.#refusesSkipped;
      },
    });
    // ajv's own `uniqueItems` compares every pair of items, which takes quadratic time.
    ajv.removeKeyword('uniqueItems').addKeyword({
      keyword: 'uniqueItems',
      type: 'array',
      errors: false,
      error: { message: 'must NOT have duplicate items' },
      validate: (wanted: boolean, items: unknown[]) => !wanted || this.#areDistinct(items),
    });
    for (const [name, definition] of this.definitions) ajv.addSchema(definition, name);
    return ajv;
  }

  #areDistinct(items: unknown[]): boolean {
    const texts = items.map((item) => stringify(item) ?? '');
    for (const text of texts) this.budget.spend(1 + (10 * text.length) / CHARACTERS_PER_STEP);
    return new Set(texts).size === items.length;
  }
}

function errorsFrom(ajv: Ajv2020, args: unknown): ErrorObject[] {
  const validate = ajv.getSchema(ROOT);
  return validate?.(args) === false ? (validate.errors ?? []) : [];
}
