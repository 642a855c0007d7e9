import type { TextValue } from '../../../shared/calls/argument-values.ts';
import type { Effect, Warning } from '../../../shared/contract/previews.ts';
import { KiB } from '../../../shared/limits.ts';
import { runsSql, sqlIn } from '../sql/sql-arguments.ts';
import { readSql, withoutComments, type SqlReading } from '../sql/sql-words.ts';
import type { Describer } from './describer.ts';

/** Longer SQL is not read, and gets no better word than its tool's hint. */
const MOST_CHARS = 256 * KiB;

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
    const statements = sqlIn(call.operation.name, call.values);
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
    return {
      ...said,
      warnings,
      effect: runsSql(call.operation.name) || effect === 'destroys' ? effect : undefined,
    };
  },
};
