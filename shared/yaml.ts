import { load, Type, YAMLException, type LoadOptions } from 'js-yaml';
import { limits } from './limits.ts';

// js-yaml stays at version 4, since 5 refuses indentation that real documents have.

export const MERGE_KEY = new Type('tag:yaml.org,2002:merge', {
  kind: 'scalar',
  resolve: (key) => key === '<<',
});

/** `problem` completes a sentence about the text. It never quotes the text, which may hold credentials. */
type Refuse = (problem: string) => Error;

interface YamlOptions extends LoadOptions {
  maxDepth?: number;
  /** Aliases may repeat parts of the text, but not to more than this many times its length. */
  mostGrowth?: number;
}

/** Limits depth and size, so that later code can recurse through the value and serialise it safely. */
function assertBounded(root: unknown, mostChars: number, refuse: Refuse): void {
  let left = mostChars;
  const walk = (value: unknown, depth: number): void => {
    left -= typeof value === 'string' ? value.length + 1 : 1;
    if (left < 0) throw refuse('grows too large once its YAML aliases are written out');
    if (typeof value !== 'object' || value === null) return;
    if (depth === limits.jsonDepth)
      throw refuse(`is nested more than ${limits.jsonDepth} levels deep, or contains itself`);
    if (!Array.isArray(value)) left -= Object.keys(value).join('').length;
    for (const child of Object.values(value)) walk(child, depth + 1);
  };
  walk(root, 0);
}

export function parseYaml(
  text: string,
  refuse: Refuse,
  { mostGrowth = 100, ...options }: YamlOptions = {},
): unknown {
  try {
    const root = load(text, options);
    assertBounded(root, Math.min((text.trim().length + 1) * mostGrowth, limits.documentBytes), refuse);
    return root;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const { mark, reason } = error;
    const place = mark ? ` at line ${mark.line + 1}, column ${mark.column + 1}` : '';
    // What follows a quote or a tag's mark is taken from the text.
    throw refuse(`is not valid YAML${place}: ${reason.replace(/ ["!].*/s, '')}`);
  }
}
