import { createScanner, getNodeValue, type Node } from 'jsonc-parser';
import { parseIfJson } from '../../../shared/json-text.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { JsoncError, parseJsonc, placeOf } from '../../../shared/jsonc.ts';
import {
  ConfigProblem,
  cut,
  finishLine,
  insertAt,
  lineEnding,
  lineStart,
  nest,
  type Format,
} from './format.ts';

const endOf = (node: Node): number => node.offset + node.length;
const nameOf = (property: Node): unknown => property.children?.[0]?.value;

/** If two properties have the same name, returns the last, as JSON parsers do. */
function propertyOf(object: Node | undefined, key: string | undefined): Node | undefined {
  if (object?.type !== 'object') return undefined;
  return object.children?.findLast((property) => nameOf(property) === key);
}

/** A property, or an item of a list. */
function childOf(parent: Node | undefined, key: string | undefined): Node | undefined {
  return parent?.type === 'array' ? parent.children?.[Number(key)] : propertyOf(parent, key);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? '';
}

/** Inserts a property or an item first, so that no comma has to be added to one of the person's lines. */
function insertChild(text: string, parent: Node, label: string, value: unknown): string {
  const inside = parent.offset + 1;
  const first = parent.children?.[0];
  if (first && !text.slice(inside, first.offset).includes('\n')) {
    return insertAt(text, first.offset, `${label}${JSON.stringify(value)}, `);
  }
  const step = /^([ \t]+)"/m.exec(text)?.[1] ?? '  ';
  const outer = indentAt(text, parent.offset);
  const indent = first ? indentAt(text, first.offset) : outer + step;
  const newLine = lineEnding(text);
  const child = `\n${label}${JSON.stringify(value, null, step)}`.replaceAll('\n', newLine + indent);
  const restOfLine = /^[ \t]*(\/\/[^\r\n]*)?(?=\r?\n)/.exec(text.slice(inside))?.[0];
  const closing = restOfLine === undefined ? newLine + outer : '';
  return insertAt(text, inside + (restOfLine?.length ?? 0), child + (first ? ',' : closing));
}

function removeChild(text: string, child: Node): string {
  const comma = commaAfter(text, child);
  if (comma !== undefined)
    return cut(text.slice(0, comma) + text.slice(comma + 1), child.offset, endOf(child));
  const previous = child.parent?.children?.at(-2);
  const dangling = previous && commaAfter(text, previous);
  const rest = cut(text, child.offset, endOf(child));
  return dangling === undefined ? rest : cut(rest, dangling, dangling + 1);
}

function nodeAt(text: string, keys: string[]): Node | undefined {
  return keys.reduce((node, key) => propertyOf(node, key)?.children?.[1], parseJsonc(text));
}

function childAt(text: string, keys: string[]): Node | undefined {
  return childOf(nodeAt(text, keys.slice(0, -1)), keys.at(-1));
}

/** JSON, with or without comments and trailing commas. */
export const jsonFormat: Format = {
  parse(text) {
    // The fast path: configs that grow to megabytes are plain JSON, without comments.
    const strict = parseIfJson(text);
    if (isJsonObject(strict)) return strict;
    try {
      const root = parseJsonc(text);
      if (root && root.type !== 'object') throw new ConfigProblem('does not hold a JSON object');
      return root ? (getNodeValue(root) as JsonObject) : {};
    } catch (error) {
      if (!(error instanceof JsoncError)) throw error;
      throw new ConfigProblem(`is not valid JSON (${error.message} at ${placeOf(text, error.offset)})`);
    }
  },

  insert(text, keys, value) {
    let object = parseJsonc(text);
    if (!object) return jsonFormat.insert(`${finishLine(text)}{}${lineEnding(text)}`, keys, value);
    for (const [depth, key] of keys.entries()) {
      const inner: Node | undefined = propertyOf(object, key)?.children?.[1];
      if (!inner)
        return insertChild(text, object, `${JSON.stringify(key)}: `, nest(keys.slice(depth + 1), value));
      if (inner.type === 'null')
        return (
          text.slice(0, inner.offset) +
          JSON.stringify(nest(keys.slice(depth + 1), value)) +
          text.slice(endOf(inner))
        );
      object = inner;
    }
    return text;
  },

  remove(text, keys) {
    const child = childAt(text, keys);
    if (!child) return text;
    const rest = removeChild(text, child);
    const isRepeated =
      child.type === 'property' &&
      child.parent?.children?.some((other) => other !== child && nameOf(other) === nameOf(child));
    return isRepeated ? jsonFormat.remove(rest, keys) : rest;
  },

  excerpt(text, keys) {
    const child = childAt(text, keys);
    return child ? text.slice(child.offset, endOf(child)) : '';
  },

  respell(text, keys, excerpt) {
    const child = childAt(text, keys);
    return child ? text.slice(0, child.offset) + excerpt + text.slice(endOf(child)) : text;
  },

  insertItem(text, keys, item) {
    const list = nodeAt(text, keys);
    return list ? insertChild(text, list, '', item) : text;
  },
};
