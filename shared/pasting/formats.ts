/** Reads JSON, TOML and YAML as READMEs print them. */

import type { Node } from 'jsonc-parser';
import { FAILSAFE_SCHEMA, Type } from 'js-yaml';
import { JsoncError, parseJsonc, placeOf } from '../jsonc.ts';
import { parseToml, tomlValue } from '../toml.ts';
import { MERGE_KEY, parseYaml } from '../yaml.ts';
import { refusal } from './refusal.ts';

const STRING_OR_COMMENT = String.raw`"(?:[^"\\\n]|\\.)*(?:"|\\?$)|//.*|/\*[^]*?(?:\*/|(?![^]))`;
/** What READMEs add to JSON: curly quotes, unusual spaces, `#` comments, and dots that stand for "and so on". */
const DECORATION = new RegExp(
  String.raw`(${STRING_OR_COMMENT})|[“”„]([^“”„"\n]*)[“”"]|(?:\.{3}|…),?|#.*|[^\S\n]`,
  'gm',
);
/** Curly quotes around a whole key or value, where no straight ones are around them. */
const CURLY_QUOTED = /("[^"\n]*"|'[^'\n]*')|(?<=^|[\s=[{,.])(?:[“”]([^“”\n]*)[“”]|‘([^‘’\n]*)’)|[^\S\n\t]/gm;

/** Numbers stay as they are written, so that `0123` and `1.10` reach the server unchanged. */
const YAML_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    MERGE_KEY,
    new Type('tag:yaml.org,2002:null', {
      kind: 'scalar',
      resolve: (text: string) => /^(null|~)$/.test(text),
      construct: () => null,
    }),
    new Type('tag:yaml.org,2002:bool', {
      kind: 'scalar',
      resolve: (text: string) => /^(true|false)$/.test(text),
      construct: (text) => text === 'true',
    }),
  ],
});

const refuseText = (problem: string): Error => refusal(`That ${problem}.`);

function undecorate(text: string): string {
  return text.replaceAll(DECORATION, (found, kept?: string, quoted?: string) => {
    // A string may open with a straight quote and close with a curly one.
    if (kept) return kept.replace(/^("[^"”]*)”(,?)\s*$/, '$1"$2');
    return quoted === undefined ? ' '.repeat(found.length) : `"${quoted}"`;
  });
}

function straighten(text: string): string {
  return text.replaceAll(CURLY_QUOTED, (_, kept?: string, double?: string, single?: string) => {
    if (double !== undefined) return `"${double}"`;
    return kept ?? (single === undefined ? ' ' : `'${single}'`);
  });
}

/** How many more brackets a line opens than it closes. */
export function bracketsOpened(line: string): number {
  const bare = line.replaceAll(/["“”](?:[^"“”\\]|\\.)*(?:["“”]|\\?$)|'[^']*'|(?:\/\/|#).*/g, '');
  return bare.replaceAll(/[^{[]/g, '').length - bare.replaceAll(/[^}\]]/g, '').length;
}

/** A number keeps its digits, since a long id would be rounded. */
function valueOf({ type, value, offset, length, children = [] }: Node, text: string): unknown {
  if (type === 'number') return text.slice(offset, offset + length);
  const inner = children.map((child) => valueOf(child, text));
  if (type === 'object') return Object.fromEntries(inner as [string, unknown][]);
  return type === 'array' || type === 'property' ? inner : value;
}

/** Takes a whole value, or some of an object's properties. */
export function readJson(written: string): unknown {
  const text = undecorate(written).trimEnd().replace(/[,;]$/, '');
  const isFragment = /^\s*"/.test(text.replaceAll(/^[ \t]*(\/\/.*|\/\*.{0,999}\*\/)/gm, ''));
  const whole = isFragment ? `{${text}\n}` : text;
  try {
    const root = parseJsonc(whole);
    return root && valueOf(root, whole);
  } catch (error) {
    if (!(error instanceof JsoncError)) throw refusal('That JSON is nested too deeply.');
    const place = placeOf(text, error.offset - (isFragment ? 1 : 0));
    throw refusal(`That is not valid JSON: ${error.message} at ${place}.`);
  }
}

export function readToml(written: string): unknown {
  return tomlValue(parseToml(straighten(written), refuseText));
}

export function readYaml(written: string): unknown {
  // Unquoted, `{{ key }}` would be read as a mapping, and `@scope/name` would be refused.
  const text = straighten(written).replaceAll(
    /(?<=[:-] )(\{\{[^{}\n']{1,100}\}\}|@[\w@./-]+)(?= *$)/gm,
    "'$1'",
  );
  return parseYaml(text, refuseText, { schema: YAML_SCHEMA, mostGrowth: 20 });
}
