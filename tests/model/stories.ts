import * as fc from 'fast-check';

/** For a longer search: `MODEL_SEED=7 MODEL_RUNS=2000`. */
export const seed = Number(process.env.MODEL_SEED ?? 6682);
export const numRuns = Number(process.env.MODEL_RUNS ?? 60);

/** A step is data, so that a failure prints the shortest story that shows it. */
export function action<Name extends string>(weight: number, name: Name, ...args: fc.Arbitrary<unknown>[]) {
  return { weight, arbitrary: fc.tuple(fc.constant(name), ...args) };
}
