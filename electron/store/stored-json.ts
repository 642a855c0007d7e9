import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../../shared/json.ts';
import { damageError, parseStoredJson } from './damage.ts';

/**
 * Stored JSON is checked against a schema, and then used exactly as `JSON.parse` gave it. Zod's own copy
 * would reorder keys and drop unknown ones and `__proto__`. So a stored schema has no defaults or transforms.
 */

export const jsonObject = z.custom<JsonObject>(isJsonObject);
export const text = z.string();
export const texts = z.array(text);
export const number = z.number();
export const flag = z.boolean();
export const textOrNull = text.nullable();
export const numberOrNull = number.nullable();
export const owned = z.object({ id: text, workspaceId: text, createdAt: number });

/** Unlike `z.record`, this also checks the value of a key named `__proto__`. */
export function mapOf<Value>(schema: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  return z.custom<Record<string, Value>>(
    (map) => isJsonObject(map) && Object.values(map).every((value) => fits(schema, value)),
  );
}

export function parseStored<Value>(schema: z.ZodType<Value>, json: string): Value {
  const value = parseStoredJson(json);
  if (!fits(schema, value)) throw damageError();
  return value;
}

/** Refuses a value that would be read back as damage, so that a bug fails one write and not the next start. */
export function toStored<Value>(schema: z.ZodType<Value>, value: Value): string {
  if (!fits(schema, value))
    throw new Error('A value was not saved, because it does not fit its stored schema.');
  return JSON.stringify(value);
}

/** Zod compiles a schema on first use. That pays off over a large catalogue, but would slow the start. */
let checksBeforeCompiling = 1000;

function fits<Value>(schema: z.ZodType<Value>, value: unknown): value is Value {
  return schema.validate(value, checksBeforeCompiling-- > 0 ? { jitless: true } : undefined);
}
