import { isText, type TextValue } from '../../../shared/calls/argument-values.ts';
import { snakeCase } from '../../../shared/text.ts';
import type { Effect, Warning } from '../../../shared/contract/previews.ts';
import { KiB } from '../../../shared/limits.ts';
import type { DescribedCall } from '../call/described-call.ts';
import type { Describer } from './describer.ts';
import { readSql, type SqlReading } from './sql-statements.ts';

/** Longer SQL is not read, and gets no better word than its tool's hint. */
const MOST_CHARS = 256 * KiB;
const MAY_BE_SQL = /(^|_)(query|queries|q|statements?|stmt|script|command|migration|ddl)$/;
/** More than a first word, since a search for "update the docs" is a query too. */
const LOOKS_LIKE_SQL =
  /(^|[;\n]|\*\/)[\s(]{0,100}(select\s[^]{0,2000}?\bfrom\s|select\s+[\d*]|update\s[^;]{1,200}?\sset\s|delete\s+from\s|(insert|replace|merge)\s+(or\s+\w+\s+)?into\s|with\s[^;]{1,200}?\sas\s*\(|truncate\s+(table\s|[\w."]+\s*(;|$))|(create|alter|drop)\s+(\w+\s+){0,2}?(table|database|schema|view|index|trigger)\s)/i;

function sqlIn({ values }: DescribedCall): TextValue[] {
  return values.filter(isText).filter(({ name, value }) => {
    const key = snakeCase(name);
    return (
      /(^|_)sql(_|$)/.test(key) || (MAY_BE_SQL.test(key) && LOOKS_LIKE_SQL.test(value.slice(0, 4 * KiB)))
    );
  });
}

function effectOf(readings: SqlReading[]): Effect | undefined {
  if (readings.some(({ sweeping, removes }) => removes || sweeping.length > 0)) return 'destroys';
  if (readings.every(({ readsOnly }) => readsOnly)) return 'reads';
  return readings.every(({ readsOnly, onlyChanges }) => readsOnly || onlyChanges) ? 'changes' : undefined;
}

/** Tells SQL that only reads from SQL that changes or removes, and warns of one that spares no row. */
export const sqlDescriber: Describer = {
  describe(call) {
    const statements = sqlIn(call);
    if (statements.length === 0) return {};
    const said = { subject: statements[0]?.value, code: statements.map(({ pointer }) => pointer) };
    if (statements.reduce((chars, { value }) => chars + value.length, 0) > MOST_CHARS) return said;
    const readings = statements.map(({ pointer, value }) => ({ pointer, ...readSql(value) }));
    const warnings = readings.flatMap(({ pointer, sweeping }) =>
      sweeping.map((harm): Warning => ({
        code: 'affects_all_rows',
        argument: pointer,
        text: `This ${harm}.`,
      })),
    );
    // A tool that is named for something else, such as `delete_rows`, may use a SELECT only to choose them.
    const runsIt =
      /sql|query|exec|run|statement|select/i.test(call.operation.name) &&
      !/delete|drop|remove|save|create|update/i.test(call.operation.name);
    const effect = effectOf(readings);
    return { ...said, warnings, effect: runsIt || effect === 'destroys' ? effect : undefined };
  },
};
