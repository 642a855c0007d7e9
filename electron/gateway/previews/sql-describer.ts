import { isText, type TextValue } from '../../../shared/calls/argument-values.ts';
import { snakeCase } from '../../../shared/text.ts';
import type { Effect, Warning } from '../../../shared/contract/previews.ts';
import { KiB } from '../../../shared/limits.ts';
import type { DescribedCall } from '../call/described-call.ts';
import type { Describer } from './describer.ts';
import { readSql, withoutComments, type SqlReading } from './sql-statements.ts';

/** Longer SQL is not read, and gets no better word than its tool's hint. */
const MOST_CHARS = 256 * KiB;
const MAY_BE_SQL = /(^|_)(query|queries|q|statements?|stmt|script|command|migration|ddl)$/;
/** More than a first word, since a search for "update the docs" is a query too. */
const LOOKS_LIKE_SQL =
  /(^|[;\n]|\*\/)[\s(]{0,100}(select\s[^]{0,2000}?\bfrom\s|select\s+[\d*]|update\s[^;]{1,200}?\sset\s|delete\s+from\s|(insert|replace|merge)\s+(or\s+\w+\s+)?into\s|with\s[^;]{1,200}?\sas\s*\(|truncate\s+(table\s|[\w."]+\s*(;|$))|(create|alter|drop)\s+(\w+\s+){0,2}?(table|database|schema|view|index|trigger)\s)/i;

const SQL_VERB = /^[\s(]*(select|with|insert|update|delete|drop|truncate|alter|create)\s/i;

/** A tool that is named for something else, such as `delete_rows`, may use a SELECT only to choose them. */
function runsSql({ operation: { name } }: DescribedCall): boolean {
  return (
    /sql|query|exec|run|statement|select/i.test(name) &&
    !/delete|drop|remove|save|create|update|search/i.test(name)
  );
}

function sqlIn(call: DescribedCall): TextValue[] {
  return call.values.filter(isText).filter(({ name, value }) => {
    const key = snakeCase(name);
    if (/(^|_)sql(_|$)/.test(key)) return true;
    const start = value.slice(0, 4 * KiB);
    const mayBeShort = /quer|statement/.test(key) && runsSql(call);
    return (
      MAY_BE_SQL.test(key) &&
      (LOOKS_LIKE_SQL.test(start) || (mayBeShort && SQL_VERB.test(withoutComments(start))))
    );
  });
}

function effectOf(readings: SqlReading[]): Effect | undefined {
  if (readings.some(({ sweeping, removes }) => removes || sweeping.length > 0)) return 'destroys';
  if (readings.every(({ readsOnly }) => readsOnly)) return 'reads';
  return readings.every(({ readsOnly, onlyChanges }) => readsOnly || onlyChanges) ? 'changes' : undefined;
}

/** A comment is the assistant's word on the statement, and could push the statement itself out of sight. */
function subjectOf(statements: TextValue[]): string {
  return withoutComments(
    statements
      .map(({ value }) => value.slice(0, 64 * KiB))
      .slice(0, 20)
      .join(';\n'),
  );
}

/** Tells SQL that only reads from SQL that changes or removes, and warns of one that spares no row. */
export const sqlDescriber: Describer = {
  describe(call) {
    const statements = sqlIn(call);
    if (statements.length === 0) return {};
    const said = { subject: subjectOf(statements), code: statements.map(({ pointer }) => pointer) };
    if (statements.reduce((chars, { value }) => chars + value.length, 0) > MOST_CHARS) return said;
    const readings = statements.map(({ pointer, value }) => ({ pointer, ...readSql(value) }));
    const warnings = readings.flatMap(({ pointer, sweeping }) =>
      sweeping.map((harm): Warning => ({
        code: 'affects_all_rows',
        argument: pointer,
        text: `This ${harm}.`,
      })),
    );
    const effect = effectOf(readings);
    return { ...said, warnings, effect: runsSql(call) || effect === 'destroys' ? effect : undefined };
  },
};
