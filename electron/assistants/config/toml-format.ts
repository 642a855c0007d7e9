import type { AST } from 'toml-eslint-parser';
import { isJsonObject } from '../../../shared/json.ts';
import { definitionsIn, parseToml, tomlValue, type TomlDefinition } from '../../../shared/toml.ts';
import {
  ConfigProblem,
  cut,
  finishLine,
  insertAt,
  lineEnding,
  nest,
  valueAt,
  type Format,
} from './format.ts';

function programOf(text: string): AST.TOMLProgram {
  return parseToml(text, (problem) => new ConfigProblem(problem));
}

function definitionsOf(text: string): TomlDefinition[] {
  return definitionsIn(programOf(text).body[0].body);
}

function printValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(printValue).join(', ')}]`;
  if (isJsonObject(value)) return `{ ${printPairs(value).join(', ')} }`;
  return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}

function printKey(key: string): string {
  return /^[\w-]+$/.test(key) ? key : printValue(key);
}

function printPairs(table: unknown): string[] {
  return Object.entries(table ?? {}).map(([key, value]) => `${printKey(key)} = ${printValue(value)}`);
}

const startsWith = (keys: string[], start: string[]): boolean => start.every((key, at) => keys[at] === key);

function endWithComment(text: string, { range: [, end] }: TomlDefinition['node']): number {
  return end + (/^[ \t]*#[^\r\n]*/.exec(text.slice(end))?.[0].length ?? 0);
}

function appendTable(text: string, lines: string[]): string {
  return finishLine(text) + (text === '' ? [...lines, ''] : ['', ...lines, '']).join(lineEnding(text));
}

function printTable(keys: string[], value: unknown): string[] {
  const name = keys.map(printKey).join('.');
  if (!Array.isArray(value)) return [`[${name}]`, ...printPairs(value)];
  return value.flatMap((item) => [`[[${name}]]`, ...printPairs(item)]);
}

function removeNode(text: string, node: TomlDefinition['node']): string {
  const [start, end] = node.range;
  if (node.parent.type === 'TOMLInlineTable' || node.parent.type === 'TOMLArray') {
    const comma = /^\s*,/.exec(text.slice(end))?.[0];
    if (comma) return cut(text, start, end + comma.length);
    return text.slice(0, start).replace(/,[ \t]*$/, '') + text.slice(end);
  }
  const before = text.slice(0, start);
  const spaced = node.type === 'TOMLTable' ? before.replace(/(?<=\n)\r?\n$/, '') : before;
  return cut(spaced + text.slice(endWithComment(text, node)), spaced.length, spaced.length);
}

/** The nodes that define a key and what is below it, without those inside another of them. */
function outermostNodes(text: string, keys: string[]): TomlDefinition['node'][] {
  const nodes = definitionsOf(text)
    .filter((definition) => startsWith(definition.keys, keys))
    .map(({ node }) => node);
  return nodes.filter(
    ({ range: [start] }) => !nodes.some(({ range }) => range[0] < start && start < range[1]),
  );
}

export const tomlFormat: Format = {
  parse: (text) => tomlValue(programOf(text)),

  insert(text, keys, value) {
    // TOML does not let a later header extend an inline table, so the key goes inside its braces.
    const around = definitionsOf(text).findLast((found) => startsWith(keys, found.keys));
    if (around?.node.type === 'TOMLKeyValue' && around.node.value.type === 'TOMLInlineTable') {
      const { range, body } = around.node.value;
      const [pair] = printPairs(nest(keys.slice(around.keys.length), value));
      return insertAt(text, body[0]?.range[0] ?? range[0] + 1, body[0] ? `${pair}, ` : `${pair}`);
    }
    return appendTable(text, printTable(keys, value));
  },

  insertItem(text, keys, item) {
    const list = definitionsOf(text).find((found) => startsWith(found.keys, keys))?.node;
    if (list?.type !== 'TOMLKeyValue' || list.value.type !== 'TOMLArray')
      return appendTable(text, printTable(keys, [item]));
    const [first] = list.value.elements;
    return insertAt(text, first?.range[0] ?? list.value.range[0] + 1, printValue(item) + (first ? ', ' : ''));
  },

  // The last goes first, so that the others stay where they were found.
  remove: (text, keys) => outermostNodes(text, keys).reduceRight(removeNode, text),

  /** Always whole tables, since only those mean the same wherever they are put back. */
  excerpt(text, keys) {
    const outermost = outermostNodes(text, keys);
    if (outermost.every((node) => node.type === 'TOMLTable')) {
      const tables = outermost.map((node) => text.slice(node.range[0], endWithComment(text, node)));
      return tables.join(lineEnding(text).repeat(2));
    }
    const comments = programOf(text)
      .comments.filter(({ range: [at] }) =>
        outermost.some((node) => node.range[0] < at && at < endWithComment(text, node)),
      )
      .map(({ value }) => `#${value}`);
    return [...comments, ...printTable(keys, valueAt(tomlFormat.parse(text), keys))].join(lineEnding(text));
  },

  respell: (text, keys, excerpt) => appendTable(tomlFormat.remove(text, keys), [excerpt]),
};
