// In a plan, an id may be left for an earlier step's result to supply.
import { isJsonObject, type JsonObject } from '../json.ts';
import { pointerTo } from '../json-pointer.ts';

export interface StepReference {
  /** Counted from 1. */
  $step: number;
  pointer: string;
}

export function asStepReference(value: unknown): StepReference | undefined {
  if (!isJsonObject(value) || !('$step' in value) || Object.keys(value).length !== 2) return undefined;
  const { $step, pointer } = value;
  const isStep = typeof $step === 'number' && Number.isInteger($step) && $step >= 1;
  return isStep && typeof pointer === 'string' && /^(\/.{0,500})?$/.test(pointer)
    ? { $step, pointer }
    : undefined;
}

/** Replaces each object that has a `$step`, well-formed or not. `argument` is its JSON Pointer. */
export function mapReferences(
  args: JsonObject,
  replace: (reference: JsonObject, argument: string) => unknown,
): JsonObject {
  const mapMembers = (object: JsonObject, at: string): JsonObject =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, pointerTo(at, key))]));
  const map = (value: unknown, at: string): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => map(item, `${at}/${index}`));
    if (!isJsonObject(value)) return value;
    return '$step' in value ? replace(value, at) : mapMembers(value, at);
  };
  return mapMembers(args, '');
}

/** The arguments with null for each value that is not known yet, and where those are. */
export function withoutReferences(args: JsonObject): {
  known: JsonObject;
  references: Map<string, StepReference>;
} {
  const references = new Map<string, StepReference>();
  const known = mapReferences(args, (value, argument) => {
    const reference = asStepReference(value);
    if (reference) references.set(argument, reference);
    return null;
  });
  return { known, references };
}

/** The steps to leave out, counted from 1, with every step that depends on one of them. */
export function withDependents(skip: readonly number[], steps: readonly { needs: number[] }[]): number[] {
  const left: number[] = [];
  for (const [index, { needs }] of steps.entries())
    if (skip.includes(index + 1) || needs.some((step) => left.includes(step))) left.push(index + 1);
  return left;
}
