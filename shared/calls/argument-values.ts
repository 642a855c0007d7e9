import { isJsonObject, type JsonObject } from '../json.ts';
import { pointerTo } from '../json-pointer.ts';
import { snakeCase } from '../text.ts';

/** One text, number or switch in a call's arguments, at any depth. */
export interface ArgumentValue {
  pointer: string;
  /** The key that it stands under. The items of a list go by the list's key. */
  name: string;
  value: string | number | boolean;
  /** The object that has that key. */
  holder: JsonObject;
}

const MOST_VALUES = 10_000;

/** The shallowest come first, so that a long list cannot use up the limit before the fields beside it. */
export function argumentValues(args: JsonObject): ArgumentValue[] {
  const found: ArgumentValue[] = [];
  const places = [{ pointer: '', name: '', value: args as unknown, holder: args }];
  for (const { pointer, name, value, holder } of places) {
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean')
      found.push({ pointer, name, value, holder });
    else if (Array.isArray(value)) {
      for (const [index, item] of value.slice(0, (MOST_VALUES - places.length) / 2 + 1).entries())
        places.push({ pointer: `${pointer}/${index}`, name, value: item, holder });
    } else if (isJsonObject(value) && places.length < MOST_VALUES) {
      for (const key of Object.keys(value).slice(0, MOST_VALUES - places.length))
        places.push({ pointer: pointerTo(pointer, key), name: key, value: value[key], holder: value });
    }
  }
  return found;
}

export type TextValue = ArgumentValue & { value: string };

export function isText(argument: ArgumentValue): argument is TextValue {
  return typeof argument.value === 'string';
}

const CODE_NAME = /(^|_)(command|cmd|script|function|expression|source_code)$|^code$/;

/** Whether an argument of this name is a command line or a program. */
export function isCodeName(name: string): boolean {
  return CODE_NAME.test(snakeCase(name));
}

/** Whether a tool or an argument of this name is about a folder, and not a file. */
export function isAboutFolders(name: string): boolean {
  return /(^|_)(mkdir|dirs?|director(y|ies)|folders?)(_|$)/.test(snakeCase(name));
}

/** The text for one value, with how many more stand in its list or under its name. */
export function withCount(
  text: string,
  { name, holder }: Pick<ArgumentValue, 'name' | 'holder'>,
  all: ArgumentValue[],
): string {
  const list = holder[name];
  const count = Array.isArray(list) ? list.length : all.filter((other) => other.name === name).length;
  return count > 1 ? `${text}, and ${(count - 1).toLocaleString('en')} more` : text;
}
