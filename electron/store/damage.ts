import { NovaError } from '../../shared/errors.ts';

/** How damage is thrown and recognised. Worker threads load this, and start sooner because it needs no zod. */

/** A `NovaError`, because those keep their detail when they come back from a worker thread. */
export function damageError(): NovaError {
  return new NovaError('storage_unavailable', "Nova's database is damaged.", { damaged: true });
}

export function isDamage(error: unknown): boolean {
  if (error instanceof NovaError) return error.detail.damaged === true;
  return error instanceof Error && 'code' in error && /^SQLITE_(CORRUPT|NOTADB)/.test(String(error.code));
}

export function parseStoredJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // The parser's error quotes the text, so it is not passed on, even as a cause.
    throw damageError();
  }
}

export function parseStoredTexts(json: string): string[] {
  const list = parseStoredJson(json);
  if (Array.isArray(list) && list.every((item) => typeof item === 'string')) return list;
  throw damageError();
}
