import { RE2JS } from 're2js';
import type { Budget } from './budget.ts';

const LONGEST_PATTERN = 1000;
const MOST_INSTRUCTIONS = 20_000;
const INSTRUCTIONS_PER_STEP = 20;

/** One schema's regular expressions, on an engine that never backtracks. */
export class Patterns {
  readonly #budget: Budget;
  readonly #compiled = new Map<string, RE2JS>();
  #instructionsLeft = MOST_INSTRUCTIONS;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  /** False for a pattern that is invalid, too large, or needs backtracking (look-ahead, back-references). */
  compile(pattern: string): boolean {
    if (this.#compiled.has(pattern)) return true;
    if (pattern.length > LONGEST_PATTERN || this.#instructionsLeft < 0) return false;
    try {
      const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
      this.#instructionsLeft -= compiled.programSize();
      if (this.#instructionsLeft >= 0) this.#compiled.set(pattern, compiled);
    } catch {
      this.#instructionsLeft -= pattern.length;
    }
    return this.#compiled.has(pattern);
  }

  test(pattern: string, text: string): boolean {
    const compiled = this.#compiled.get(pattern);
    if (!compiled) throw new Error(`The pattern ${pattern} was never compiled.`);
    this.#budget.spend(1 + (text.length * compiled.programSize()) / INSTRUCTIONS_PER_STEP);
    return compiled.test(text);
  }
}
