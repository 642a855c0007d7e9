import { NovaError } from './errors.ts';
import { inexactInteger } from './json-text.ts';
import { limits } from './limits.ts';
import { shorten } from './text.ts';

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

/** Another id would name another invoice, so a request's number is refused rather than rounded. */
export function assertExactNumbers(json: string): void {
  const inexact = inexactInteger(json);
  if (inexact === undefined) return;
  throw new NovaError(
    'invalid_request_error',
    `The number ${shorten(inexact, 40)} has more digits than Nova can pass on unchanged, so nothing was sent. Send it as a string, where the operation takes one.`,
  );
}
