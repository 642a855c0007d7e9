// Whether SQL is one statement that only reads. A parser has to show that. Nova does not know the database's dialect,
// so the words have to agree under every convention for quotes and comments too.
import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { runInNewContext } from 'node:vm';
import { LRUCache } from 'lru-cache';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { valueAt } from '../../../shared/json-pointer.ts';
import { KiB, SECOND } from '../../../shared/limits.ts';
import { wordSet } from '../../../shared/text.ts';
import type * as Grammars from './sql-grammars.ts';
import { isHarmlessCall, readSql } from './sql-words.ts';

const MOST_CHARS = 32 * KiB;
/** The grammars backtrack, so a short statement can keep one busy for minutes. */
const PARSING_MS = { usual: 500, afterRunningOut: 25 };
const WARY_FOR_MS = 5 * SECOND;

const READS = wordSet('select show desc explain');
const WRITES = wordSet('insert replace update delete create alter drop truncate rename grant revoke');

/** The grammars lack these forms. What follows has to be a read by itself, since ANALYZE runs it. */
const EXPLAINING = /^\s*explain\s+(query\s+plan|analyze)\s(?=\s*(select|with)\b)/i;

type Verdict = 'reads' | 'writes' | 'unknown';

function* nodesIn(tree: unknown): Generator<JsonObject> {
  if (isJsonObject(tree)) yield tree;
  if (typeof tree === 'object' && tree !== null) for (const part of Object.values(tree)) yield* nodesIn(part);
}

/** A function in a schema is not the built-in one of that name. */
function isKnownFunction({ name }: JsonObject): boolean {
  if (typeof name === 'string') return isHarmlessCall(name.toUpperCase());
  const parts = valueAt(name, ['name']);
  if (valueAt(name, ['schema']) || !Array.isArray(parts) || parts.length !== 1) return false;
  return isHarmlessCall(String(valueAt(parts, ['0', 'value'])).toUpperCase());
}

function isHarmless(node: JsonObject): boolean {
  if (node.type === 'function' || node.type === 'aggr_func' || node.type === 'window_func')
    return isKnownFunction(node);
  return node.type !== 'assign' && node.type !== 'into' && !node.locking_read;
}

function verdictOn(tree: unknown): Verdict {
  const nodes = [...nodesIn(tree)];
  if (nodes.some(({ type }) => WRITES.has(String(type)))) return 'writes';
  const [statement, ...others] = [tree].flat();
  const isOneRead = others.length === 0 && READS.has(String(valueAt(statement, ['type'])));
  return isOneRead && nodes.every(isHarmless) ? 'reads' : 'unknown';
}

/** Undefined if no grammar can read it. */
function parse(sql: string, { grammars }: typeof Grammars): unknown {
  for (const grammar of grammars) {
    try {
      return grammar(sql);
    } catch {
      continue;
    }
  }
  return undefined;
}

let ranOutAt = -Infinity;

/** Undefined if the time ran out. Only a script can be stopped from outside. */
function withinTime(work: () => Verdict): Verdict | undefined {
  const isWary = performance.now() - ranOutAt < WARY_FOR_MS;
  try {
    const timeout = isWary ? PARSING_MS.afterRunningOut : PARSING_MS.usual;
    return runInNewContext('work()', { work }, { timeout }) as Verdict;
  } catch {
    ranOutAt = performance.now();
    return undefined;
  }
}

/** The gate judges a call several times. */
const verdicts = new LRUCache<string, Verdict>({ max: 200 });

export function whatSqlDoes(sql: string): Verdict {
  const known = sql.length > MOST_CHARS ? 'unknown' : verdicts.get(sql);
  if (known) return known;
  const load = createRequire(import.meta.url);
  const grammars = load(`./sql-grammars${extname(import.meta.url)}`) as typeof Grammars;
  const parsed = withinTime(() => verdictOn(parse(sql.replace(EXPLAINING, ''), grammars)));
  const verdict = !parsed || (parsed === 'reads' && !readSql(sql).readsOnly) ? 'unknown' : parsed;
  verdicts.set(sql, verdict, { ttl: parsed ? 0 : WARY_FOR_MS });
  return verdict;
}
