import { isText, type ArgumentValue, type TextValue } from '../../../shared/calls/argument-values.ts';
import { KiB } from '../../../shared/limits.ts';
import { snakeCase } from '../../../shared/text.ts';
import { withoutComments } from './sql-words.ts';

const NAMED_SQL = /(^|_)sql(_|$)/;
const MAY_BE_SQL = /(^|_)(query|queries|q|statements?|stmt|script|command|migration|ddl)$/;
/** More than a first word, since a search for "update the docs" is a query too. */
const LOOKS_LIKE_SQL =
  /(^|[;\n]|\*\/)[\s(]{0,100}(select\s[^]{0,2000}?\bfrom\s|select\s+[\d*]|update\s[^;]{1,200}?\sset\s|delete\s+from\s|(insert|replace|merge)\s+(or\s+\w+\s+)?into\s|with\s[^;]{1,200}?\sas\s*\(|truncate\s+(table\s|[\w."]+\s*(;|$))|(create|alter|drop)\s+(\w+\s+){0,2}?(table|database|schema|view|index|trigger)\s)/i;

const SQL_VERB = /^[\s(]*(select|with|insert|update|delete|drop|truncate|alter|create)\s/i;

/** A tool that is named for something else, such as `delete_rows`, may use a SELECT only to choose them. */
export function runsSql(name: string): boolean {
  return (
    /sql|query|exec|run|statement|select/i.test(name) &&
    !/delete|drop|remove|save|create|update|search/i.test(name)
  );
}

/** Whether an argument of this name may hold SQL, whatever its text looks like. */
export function mayHoldSql(tool: string, name: string): boolean {
  const key = snakeCase(name);
  return NAMED_SQL.test(key) || (runsSql(tool) && MAY_BE_SQL.test(key));
}

/** The arguments that are SQL, by their name or their text. */
export function sqlIn(tool: string, values: ArgumentValue[]): TextValue[] {
  return values.filter(isText).filter(({ name, value }) => {
    const key = snakeCase(name);
    if (NAMED_SQL.test(key)) return true;
    const start = value.slice(0, 4 * KiB);
    const mayBeShort = /quer|statement/.test(key) && runsSql(tool);
    return (
      MAY_BE_SQL.test(key) &&
      (LOOKS_LIKE_SQL.test(start) || (mayBeShort && SQL_VERB.test(withoutComments(start))))
    );
  });
}
