import { CORE_SCHEMA, load, mergeTag, YAMLException } from 'js-yaml';
import { getNodeValue, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { invalidField, type NovaError } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';

/** YAML aliases may repeat parts of a document, but not to more than this many times its length. */
const MAX_EXPANSION = 100;
const LENIENT = { allowTrailingComma: true };

export function brokenDocument(problem: string): NovaError {
  return invalidField('document', problem);
}

function syntaxError(format: string, line: number, column: number, cause: string): NovaError {
  return brokenDocument(`is not valid ${format} at line ${line + 1}, column ${column + 1}: ${cause}.`);
}

function tooDeep(): NovaError {
  return brokenDocument(`is nested more than ${limits.jsonDepth} levels deep, or contains itself.`);
}

/** The slower way, which takes comments and trailing commas, and knows where a mistake is. */
function parseEditedJson(text: string): unknown {
  let depth = 0;
  const enter = (): void => {
    if ((depth += 1) > limits.jsonDepth) throw tooDeep();
  };
  const leave = (): void => void (depth -= 1);
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onError(code, _offset, _length, line, column) {
        const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
        throw syntaxError('JSON', line, column, cause.toLowerCase());
      },
    },
    LENIENT,
  );
  const tree = parseTree(text, [], LENIENT);
  return tree && getNodeValue(tree);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return parseEditedJson(text);
  }
}

function parseYaml(text: string): unknown {
  try {
    return load(text, { schema: CORE_SCHEMA.withTags(mergeTag), maxDepth: limits.jsonDepth + 1 });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (!error.mark) throw brokenDocument(`is not valid YAML: ${error.reason}.`);
    throw syntaxError('YAML', error.mark.line, error.mark.column, error.reason);
  }
}

/** After this, the document can be walked and written out without a guard. */
function assertBounded(root: unknown, allowance: number): void {
  let left = allowance;
  const walk = (value: unknown, depth: number): void => {
    left -= typeof value === 'string' ? value.length + 1 : 1;
    if (left < 0) throw brokenDocument('grows too large once its YAML aliases are written out.');
    if (typeof value !== 'object' || value === null) return;
    if (depth === limits.jsonDepth) throw tooDeep();
    for (const child of Object.values(value)) walk(child, depth + 1);
  };
  walk(root, 0);
}

export function parseText(text: string): unknown {
  if (text.trim() === '') throw brokenDocument('is empty.');
  const root = /^\s*(\{|\/[/*])/.test(text) ? parseJson(text) : parseYaml(text);
  assertBounded(root, Math.min(text.length * MAX_EXPANSION, limits.documentBytes));
  return root;
}
