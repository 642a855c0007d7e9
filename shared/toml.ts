import { ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import type { JsonObject } from './json.ts';
import { placeOf } from './jsonc.ts';

/** A table header, an assignment or a table in a list, with its full path of keys. */
export interface TomlDefinition {
  keys: string[];
  node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLInlineTable;
}

function definitionsInValue(value: AST.TOMLContentNode, keys: string[]): TomlDefinition[] {
  if (value.type === 'TOMLInlineTable') return definitionsIn(value.body, keys);
  const items = value.type === 'TOMLArray' ? value.elements : [];
  return items.flatMap((node, at) =>
    node.type === 'TOMLInlineTable' ? { keys: [...keys, String(at)], node } : [],
  );
}

export function definitionsIn(
  nodes: (AST.TOMLTable | AST.TOMLKeyValue)[],
  above: string[] = [],
): TomlDefinition[] {
  return nodes.flatMap((node) => {
    if (node.type === 'TOMLTable') {
      const keys = node.resolvedKey.map(String);
      return [{ keys, node }, ...definitionsIn(node.body, keys)];
    }
    const keys = [...above, ...node.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value))];
    return [{ keys, node }, ...definitionsInValue(node.value, keys)];
  });
}

/** Builds objects without a prototype, so that a table named `__proto__` is an ordinary key. */
function assemble(definitions: TomlDefinition[]): JsonObject {
  const newTable = (): JsonObject => Object.create(null) as JsonObject;
  const root = newTable();
  for (const { keys, node } of definitions) {
    const holdsList = (depth: number): boolean =>
      node.type === 'TOMLTable' && typeof node.resolvedKey[depth + 1] === 'number';
    const table = keys
      .slice(0, -1)
      .reduce((outer, key, depth) => (outer[key] ??= holdsList(depth) ? [] : newTable()) as JsonObject, root);
    const isValue = node.type === 'TOMLKeyValue' && node.value.type !== 'TOMLInlineTable';
    table[keys.at(-1) ?? ''] ??= isValue ? contentOf(node.value) : newTable();
  }
  return root;
}

function contentOf(node: AST.TOMLContentNode): unknown {
  if (node.type === 'TOMLArray') return node.elements.map(contentOf);
  return node.type === 'TOMLInlineTable' ? assemble(definitionsIn(node.body)) : node.value;
}

/** `problem` completes a sentence about the text. */
export function parseToml(text: string, refuse: (problem: string) => Error): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' });
  } catch (error) {
    if (!(error instanceof ParseError)) throw refuse('is nested too deeply');
    throw refuse(`is not valid TOML at ${placeOf(text, error.index)}: ${error.message.toLowerCase()}`);
  }
}

export function tomlValue({ body: [root] }: AST.TOMLProgram): JsonObject {
  return assemble(definitionsIn(root.body));
}
