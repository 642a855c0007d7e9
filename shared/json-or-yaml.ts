import { CORE_SCHEMA } from 'js-yaml';
import { getNodeValue } from 'jsonc-parser';
import { invalidField } from './errors.ts';
import { nestsTooDeep } from './json.ts';
import { JsoncError, parseJsonc, placeOf } from './jsonc.ts';
import { limits } from './limits.ts';
import { MERGE_KEY, parseYaml } from './yaml.ts';

/** In each function, `label` is the field or the file that an error names. */

const YAML_OPTIONS = {
  schema: CORE_SCHEMA.extend({ implicit: [MERGE_KEY] }),
  maxDepth: limits.jsonDepth + 1,
};

export function decodeText(bytes: Uint8Array, label: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw invalidField(label, 'is not UTF-8 text. Save it as UTF-8 and try again.');
  }
}

/** Slower than `JSON.parse`, but accepts comments and trailing commas, and says where a mistake is. */
function parseEditedJson(text: string, label: string): unknown {
  try {
    const tree = parseJsonc(text);
    return tree && getNodeValue(tree);
  } catch (error) {
    if (!(error instanceof JsoncError)) throw error;
    throw invalidField(label, `is not valid JSON at ${placeOf(text, error.offset)}: ${error.message}.`);
  }
}

function parseJson(text: string, label: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return parseEditedJson(text, label);
  }
}

export function parseJsonOrYaml(text: string, label: string): unknown {
  if (text.trim() === '') throw invalidField(label, 'is empty.');
  if (/^\s*```/.test(text))
    throw invalidField(label, 'is inside a Markdown code fence. Remove the ``` lines.');
  if (!/^\s*([{[]|\/[/*])/.test(text))
    return parseYaml(text, (problem) => invalidField(label, `${problem}.`), YAML_OPTIONS);
  const root = parseJson(text, label);
  if (nestsTooDeep(root)) throw invalidField(label, `is nested more than ${limits.jsonDepth} levels deep.`);
  return root;
}
