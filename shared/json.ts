import { NovaError } from './errors.ts';
import { limits } from './limits.ts';

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function nestsTooDeep(value: unknown, levelsLeft: number = limits.jsonDepth): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((child) => nestsTooDeep(child, levelsLeft - 1));
}

/** Everything downstream may recurse through a value that has passed this. */
export function assertShallow(value: unknown): void {
  if (nestsTooDeep(value)) throw tooDeep();
}

export function tooDeep(): NovaError {
  return new NovaError(
    'invalid_request_error',
    `The JSON is nested more than ${limits.jsonDepth} levels deep. Send a flatter value.`,
  );
}
