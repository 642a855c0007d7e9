import { isJsonObject } from '../../../shared/json.ts';
import { dump } from 'js-yaml';
import { parseYaml } from '../../../shared/yaml.ts';
import { ConfigProblem, insertAt, lineEnding, lineStart, nest, type Format } from './format.ts';
import { outline, type YamlChild, type YamlNode } from './yaml-outline.ts';

/** The root, and the children along `keys` as far as they exist. */
function along(text: string, keys: string[]): [YamlChild, ...YamlChild[]] {
  const path: [YamlChild, ...YamlChild[]] = [outline(text)];
  for (const key of keys) {
    const child = path.at(-1)?.value.children.find((each) => each.key === key);
    if (!child) break;
    path.push(child);
  }
  return path;
}

function find(text: string, keys: string[]): { parent: YamlNode; child: YamlChild } | undefined {
  const [parent, child] = along(text, keys).slice(keys.length - 1);
  return parent && child && { parent: parent.value, child };
}

const columnOf = (text: string, offset: number): number => offset - lineStart(text, offset);

function lineEnd(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}

/** Where a child ends, with the comment on its last line if that can be no other's. */
function endOf(text: string, parent: YamlNode, { value }: YamlChild): number {
  return parent.style === 'block' ? lineEnd(text, value.end) : value.end;
}

/** Each line starts with a line break, so that a file which lacks its last one still does. */
function printLines(text: string, value: unknown, column: number): string {
  const indent = /^[^\s#-].*\r?\n( {2,8})[^\s#]/m.exec(text)?.[1]?.length ?? 2;
  const lines = dump(value, { indent: Array.isArray(value) ? 2 : indent, lineWidth: -1, noRefs: true }).split(
    '\n',
  );
  return lines
    .slice(0, -1)
    .map((line) => lineEnding(text) + ' '.repeat(column) + line)
    .join('');
}

function addToRoot(text: string, { children }: YamlNode, addition: unknown): string {
  const lines = printLines(text, addition, children[0] ? columnOf(text, children[0].start) : 0);
  const newLine = lineEnding(text);
  const end = text.search(/(?<=^|\n)\.\.\.(\s|$)|$/);
  const isLineStart = lineStart(text, end) === end;
  return insertAt(text, end, isLineStart ? lines.slice(newLine.length) + newLine : lines);
}

/** `addition` is an object of one key, or a list of one item. It goes first. */
function addTo(text: string, path: [YamlChild, ...YamlChild[]], addition: unknown): string {
  const { start, value: node } = path.at(-1) ?? path[0];
  const [first] = node.children;
  // JSON is YAML too.
  const inline = JSON.stringify(addition);
  if (first && node.style === 'flow') return insertAt(text, first.start, `${inline.slice(1, -1)}, `);
  const [empty = ''] = /[ \t]*(\{\s*\}|\[\s*\]|~|null)$/i.exec(text.slice(node.from, node.end)) ?? [];
  const emptied = first ? text : text.slice(0, node.end - empty.length) + text.slice(node.end);
  if (path.length === 1) return addToRoot(emptied, node, addition);
  if (!first && path.at(-2)?.value.style === 'flow')
    return insertAt(emptied, node.end - empty.length, inline);
  const column = first ? columnOf(text, first.start) : columnOf(text, start) + 2;
  return insertAt(emptied, lineEnd(emptied, node.from), printLines(text, addition, column));
}

function removeFromFlow(text: string, { children }: YamlNode, child: YamlChild): string {
  const { start, value } = child;
  const comma = /^(\s|#.*)*,[ \t]*/.exec(text.slice(value.end))?.[0];
  if (comma) return text.slice(0, start) + text.slice(value.end + comma.length);
  const before = children.length > 1 ? text.slice(0, start).replace(/,[ \t]*$/, '') : text.slice(0, start);
  return before + text.slice(value.end);
}

function removeLines(text: string, start: number, end: number): string {
  const [before, after] = [text.slice(0, lineStart(text, start)), text.slice(end)];
  return after === '' ? before.replace(/\r?\n$/, '') : before + after.replace(/^\r?\n/, '');
}

export const yamlFormat: Format = {
  parse(text) {
    const document = parseYaml(text, (problem) => new ConfigProblem(problem)) ?? {};
    if (isJsonObject(document)) return document;
    throw new ConfigProblem('does not hold YAML settings');
  },

  insert(text, keys, value) {
    const path = along(text, keys);
    return addTo(text, path, nest(keys.slice(path.length - 1), value));
  },

  insertItem: (text, keys, item) => addTo(text, along(text, keys), [item]),

  remove(text, keys) {
    const found = find(text, keys);
    if (!found) return text;
    const { parent, child } = found;
    if (parent.style === 'flow') return removeFromFlow(text, parent, child);
    const rest = removeLines(text, child.start, endOf(text, parent, child));
    if (parent.children.length > 1 || keys.length === 1) return rest;
    // A key with nothing under it is null, which some assistants refuse.
    const anchor = /^[ \t]+&\S+/.exec(text.slice(parent.from))?.[0] ?? '';
    return insertAt(rest, parent.from + anchor.length, parent.isList ? ' []' : ' {}');
  },

  /** Without its indentation, which may be another when it is put back. */
  excerpt(text, keys) {
    const found = find(text, keys);
    if (!found) return '';
    const { parent, child } = found;
    const indentation = new RegExp(`\n {0,${columnOf(text, child.start)}}`, 'g');
    return text.slice(child.start, endOf(text, parent, child)).replaceAll(indentation, '\n');
  },

  respell(text, keys, excerpt) {
    const found = find(text, keys);
    if (!found) return text;
    const { parent, child } = found;
    const indented = excerpt.replaceAll(/\n(?![\r\n])/g, `\n${' '.repeat(columnOf(text, child.start))}`);
    return text.slice(0, child.start) + indented + text.slice(endOf(text, parent, child));
  },
};
