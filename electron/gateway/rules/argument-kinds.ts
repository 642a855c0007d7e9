// Which of a tool's arguments are paths, web addresses or SQL. A preview may overlook one, and a rule must not, so
// these go by the name and the schema even where the value does not look the part.
import { itemsOf, type JsonObject } from '../../../shared/json.ts';
import { isText, type ArgumentValue, type TextValue } from '../../../shared/calls/argument-values.ts';
import { snakeCase } from '../../../shared/text.ts';
import { isContentName, isPathName, pathsIn } from '../files/named-paths.ts';
import { mayHoldSql, sqlIn } from '../sql/sql-arguments.ts';
import type { SchemaField } from './schema-fields.ts';

const PATH_FORMAT = /^((file|directory|dir)[_-]?)?path$/;
/** Near its start, a description says what the value is. Further on it may mention anything. */
const DESCRIBED_AS_PATH = /^\W*(\w+\W+){0,3}?(file ?)?paths?\b/i;
const LOOKS_ABSOLUTE = /^\s*(\/|\\\\|[a-z]:[\\/]|~([\\/]|$)|file:)[^\n]*$/i;
const URL_NAME = /(^|_)(urls?|uris?|href|link|endpoint)$/;
const LOOKS_LIKE_URL = /^\s*[a-z][a-z\d+.-]{1,20}:\/\/\S*\s*$/i;
const IS_WEB_ADDRESS = /^(https?|wss?):\/\//i;

export function isPathField(tool: string, { name, schema }: SchemaField): boolean {
  const { format, description } = schema;
  if (isPathName(tool, name) || (typeof format === 'string' && PATH_FORMAT.test(format))) return true;
  return (
    !isContentName(name) &&
    typeof description === 'string' &&
    DESCRIBED_AS_PATH.test(description.slice(0, 200))
  );
}

export function isUrlField({ name, schema }: SchemaField): boolean {
  return URL_NAME.test(snakeCase(name)) || schema.format === 'uri' || schema.format === 'url';
}

/** A server that runs here may keep its files elsewhere, as in a repository on GitHub. */
export function keepsFilesElsewhere({ required }: JsonObject): boolean {
  const names = itemsOf(required).map((name) => snakeCase(String(name)));
  return (
    names.some((name) => /^bucket(_name)?$/.test(name)) || (names.includes('owner') && names.includes('repo'))
  );
}

export function looksAbsolute(text: string): boolean {
  return LOOKS_ABSOLUTE.test(text);
}

function namesOf(fields: SchemaField[], matches: (field: SchemaField) => boolean): Set<string> {
  return new Set(fields.filter(matches).map(({ name }) => name));
}

export function pathArguments(tool: string, fields: SchemaField[], values: ArgumentValue[]): TextValue[] {
  const named = namesOf(fields, (field) => isPathField(tool, field));
  const plain = new Set(pathsIn(values));
  // A statement may begin with a comment.
  const statements = new Set(sqlIn(tool, values));
  return values.filter(isText).filter((argument) => {
    const { name, value } = argument;
    if (IS_WEB_ADDRESS.test(value) && !value.includes('..')) return false;
    if (named.has(name) || isPathName(tool, name)) return true;
    return (
      !statements.has(argument) && (plain.has(argument) || (!isContentName(name) && looksAbsolute(value)))
    );
  });
}

export function urlArguments(fields: SchemaField[], values: ArgumentValue[]): TextValue[] {
  const named = namesOf(fields, isUrlField);
  return values
    .filter(isText)
    .filter(
      ({ name, value }) =>
        named.has(name) ||
        isUrlField({ name, schema: {} }) ||
        (!isContentName(name) && LOOKS_LIKE_URL.test(value)),
    );
}

export function sqlArguments(tool: string, values: ArgumentValue[]): TextValue[] {
  const plain = new Set(sqlIn(tool, values));
  return values.filter(isText).filter((argument) => plain.has(argument) || mayHoldSql(tool, argument.name));
}
