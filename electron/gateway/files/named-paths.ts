import { isAbsolute } from 'node:path';
import { isText, type ArgumentValue, type TextValue } from '../../../shared/calls/argument-values.ts';
import { snakeCase } from '../../../shared/text.ts';

const PATH_NAME = /(^|_)(paths?|files?|filenames?|filepath|dir|directory|folder)$/;
/** These hold a path in a call that moves or copies, and anything at all in others. */
const END_NAME = /^(source|src|from|destination|dest|dst|to|target)$/;
const CONTENT_NAME = /(^|_)(contents?|text|body|data|string|str|message|pattern|search|replace|replacement)$/;
export const LONGEST_PATH = 4096;

export function isContentName(name: string): boolean {
  return CONTENT_NAME.test(snakeCase(name));
}

export function isMove(tool: string): boolean {
  return /(^|_)(move|rename|copy)(_|$)/.test(snakeCase(tool));
}

/** Whether the tool's argument of this name is a path, whatever it holds. */
export function isPathName(tool: string, name: string): boolean {
  const key = snakeCase(name);
  return PATH_NAME.test(key) || (END_NAME.test(key) && isMove(tool));
}

/** The arguments that are paths: by their name, or as an absolute path on one line that is not a file's content. */
export function pathsIn(values: ArgumentValue[]): TextValue[] {
  return values.filter(isText).filter(({ name, value }) => {
    if (value === '' || value.length > LONGEST_PATH || /[\n\0]|:\/\//.test(value) || isContentName(name))
      return false;
    const key = snakeCase(name);
    return (
      isAbsolute(value) ||
      PATH_NAME.test(key) ||
      (END_NAME.test(key) && /[\\/]|^[^@]*\.[a-z]\w{0,4}$/i.test(value))
    );
  });
}
