import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, itemsOf, type JsonObject } from '../../../shared/json.ts';
import { pointerKeys, pointerTo } from '../../../shared/json-pointer.ts';
import type { Problem } from '../../sources/openapi/request.ts';
import { entriesOf, objectsIn } from './normalise.ts';
import { Places, type SchemaPlace } from './places.ts';
import { HEAVIEST_LISTED, weightOf } from './weight.ts';

const LONGEST_NAME = 64;

interface RenamedArguments {
  /** The same object if nothing was renamed. */
  arguments: JsonObject;
  problems: Problem[];
}

const known = new WeakMap<JsonObject, ArgumentNames>();

export function argumentNamesOf(schema: JsonObject): ArgumentNames {
  const names = known.get(schema) ?? new ArgumentNames(schema);
  known.set(schema, names);
  return names;
}

/**
 * The aliases of a tool's argument names that a model's provider would refuse, such as `page[size]`. An alias differs
 * from every name anywhere in the schema, so it means the same in each branch of a choice.
 */
export class ArgumentNames {
  readonly #schema: JsonObject;
  readonly #aliases = new Map<string, string>();
  readonly #originals = new Map<string, string>();

  constructor(schema: JsonObject) {
    this.#schema = schema;
    const names = weightOf(schema) > HEAVIEST_LISTED ? new Set<string>() : namesIn(schema);
    const lastNumbers = new Map<string, number>();
    for (const name of names.values().filter((each) => !isLegal(each))) {
      const stem = spelledOut(name).slice(0, LONGEST_NAME) || 'argument';
      let alias = stem;
      while (names.has(alias) || this.#originals.has(alias)) {
        const number = (lastNumbers.get(stem) ?? 1) + 1;
        lastNumbers.set(stem, number);
        alias = `${stem.slice(0, LONGEST_NAME - `_${number}`.length)}_${number}`;
      }
      this.#aliases.set(name, alias);
      this.#originals.set(alias, name);
    }
  }

  get aliasCount(): number {
    return this.#aliases.size;
  }

  listed(name: string): string {
    return this.#aliases.get(name) ?? name;
  }

  listedPointer(pointer: string): string {
    return pointerKeys(pointer)?.reduce((at, key) => pointerTo(at, this.listed(key)), '') ?? pointer;
  }

  /** The keys that lead to an argument, given as a name or a pointer. Each alias is replaced as in a call. */
  originalKeys(argument: string): string[] {
    const keys = pointerKeys(argument) ?? [argument];
    if (!keys.some((key) => this.#originals.has(key))) return keys;
    const places = new Places(this.#schema);
    let schemas: unknown[] = [this.#schema];
    return keys.map((key) => {
      const place = places.of(schemas);
      const name = this.#originalAt(place, key);
      schemas = place.members.get(name) ?? [...place.others, ...place.items];
      return name;
    });
  }

  /** Whether the alias alone would not tell a model which argument it is. */
  isObscured(name: string): boolean {
    return this.#aliases.has(name) && (this.listed(name) !== spelledOut(name) || /[^ -~]/.test(name));
  }

  restore(args: JsonObject): RenamedArguments {
    if (this.aliasCount === 0) return { arguments: args, problems: [] };
    const places = new Places(this.#schema);
    const problems: Problem[] = [];

    const restored = (value: unknown, schemas: unknown[], path: string): unknown => {
      if (schemas.length === 0 || typeof value !== 'object' || value === null) return value;
      const place = places.of(schemas);
      if (isJsonObject(value)) return restoredMembers(value, place, path);
      const items = itemsOf(value).map((item, at) => restored(item, place.items, `${path}/${at}`));
      return items.some((item, at) => item !== itemsOf(value)[at]) ? items : value;
    };
    const restoredMembers = (object: JsonObject, place: SchemaPlace, path: string): JsonObject => {
      const members = new Map<string, unknown>();
      let hasChanged = false;
      for (const [key, given] of Object.entries(object)) {
        const name = this.#originalAt(place, key);
        const at = pointerTo(path, name);
        const value = restored(given, place.members.get(name) ?? place.others, at);
        if (members.has(name) && !isDeepStrictEqual(members.get(name), value))
          problems.push({ path: at, message: 'was given under both of its names, with different values' });
        members.set(name, value);
        hasChanged ||= name !== key || value !== given;
      }
      return hasChanged ? Object.fromEntries(members) : object;
    };

    try {
      const renamed = restored(args, [this.#schema], '') as JsonObject;
      return { arguments: problems.length > 0 ? args : renamed, problems };
    } catch {
      return { arguments: args, problems: [{ path: '', message: 'is too intricate. Send less at once' }] };
    }
  }

  /** A key is an alias only where the schema declares its original, so the keys of a free-form object stay. */
  #originalAt(place: SchemaPlace, key: string): string {
    const original = this.#originals.get(key);
    return original !== undefined && place.members.has(original) ? original : key;
  }
}

/** Clients written in JavaScript lose a key named `__proto__`. */
function isLegal(name: string): boolean {
  return name.length <= LONGEST_NAME && /^[\w.-]+$/.test(name) && name !== '__proto__';
}

/** Some APIs tell `DateSent<` from `DateSent>` by that sign alone. */
function spelledOut(name: string): string {
  return name
    .slice(0, 2 * LONGEST_NAME)
    .normalize('NFKD')
    .replaceAll(/\p{M}/gu, '')
    .replaceAll(
      /[<>]=?/g,
      (sign) => ` ${sign.startsWith('<') ? 'lt' : 'gt'}${sign.endsWith('=') ? 'e' : ''} `,
    )
    .replaceAll(/[^\w.-]+/g, '_')
    .replaceAll(/^[_.-]+|_+$/g, '');
}

/** Nearest the root first, so that the top-level arguments get the plainest aliases. */
function namesIn(schema: JsonObject): Set<string> {
  const names = new Set<string>();
  for (const { properties, required } of objectsIn(schema)) {
    for (const [name] of entriesOf(properties)) names.add(name);
    for (const name of itemsOf(required)) if (typeof name === 'string') names.add(name);
  }
  return names;
}
