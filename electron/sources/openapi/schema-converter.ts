import { allowNull, isNullable, modernise, oneOfAsAnyOf } from '../../../shared/json-schema.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { listIn, objectIn, textsIn, type ApiDocument } from './document.ts';
import { isPattern, plainKeywords } from './schema-keywords.ts';

/** A converted schema. Its `$ref`s still point into the document. */
export interface Fragment {
  schema: JsonObject;
  /** Each `$ref` in the schema, as often as it occurs. */
  refs: string[];
  chars: number;
}

/** Rewrites the document's schemas as JSON Schema 2020-12 for requests; each shared one only once. */
export class SchemaConverter {
  readonly #document: ApiDocument;
  readonly #shared = new Map<string, Fragment>();

  constructor(document: ApiDocument) {
    this.#document = document;
  }

  convert(source: unknown): Fragment {
    const refs: string[] = [];
    const schema = this.#schema(source, refs);
    return { schema, refs, chars: JSON.stringify(schema).length };
  }

  shared(ref: string): Fragment {
    let fragment = this.#shared.get(ref);
    if (!fragment) {
      // Throws if the references form a loop with no schema in it.
      this.#document.resolve({ $ref: ref });
      fragment = this.convert(this.#document.lookUp(ref));
      this.#shared.set(ref, fragment);
    }
    return fragment;
  }

  /** `not`, `if`, dependencies and `additionalItems` are dropped, and left for the API to check. */
  #schema(written: unknown, refs: string[]): JsonObject {
    if (written === false) return { not: {} };
    if (!isJsonObject(written)) return {};
    const source = modernise({ ...written, additionalItems: undefined });
    const schema = oneOfAsAnyOf({
      ...plainKeywords(source),
      ...this.#objectKeywords(source, refs),
      ...this.#listKeywords(source, refs),
      ...this.#combinations(source, refs),
    });
    return isNullable(source) ? allowNull(schema) : schema;
  }

  #each(sources: unknown, refs: string[]): JsonObject[] {
    return listIn(sources).map((source) => this.#schema(source, refs));
  }

  #byName(entries: [string, unknown][], refs: string[]): JsonObject {
    return Object.fromEntries(entries.map(([name, source]) => [name, this.#schema(source, refs)]));
  }

  #objectKeywords(source: JsonObject, refs: string[]): JsonObject {
    const keywords: JsonObject = {};
    const properties = Object.entries(objectIn(source.properties));
    if (properties.length > 0) keywords.properties = this.#byName(properties, refs);
    const required = this.#required(source, properties);
    if (required.length > 0) keywords.required = required;
    const patterned = Object.entries(objectIn(source.patternProperties));
    if (!patterned.every(([pattern]) => isPattern(pattern))) return keywords;
    if (patterned.length > 0) keywords.patternProperties = this.#byName(patterned, refs);
    const others = source.additionalProperties;
    if (others === false) keywords.additionalProperties = false;
    else if (isJsonObject(others)) keywords.additionalProperties = this.#schema(others, refs);
    return keywords;
  }

  /** A read-only property is required of responses only. */
  #required(source: JsonObject, properties: [string, unknown][]): string[] {
    const required = new Set(textsIn(source.required));
    for (const [name, property] of properties) {
      if (objectIn(property).required === true) required.add(name);
      if (required.has(name) && this.#document.resolveIfPossible(property).readOnly === true)
        required.delete(name);
    }
    return [...required];
  }

  #listKeywords({ items, prefixItems }: JsonObject, refs: string[]): JsonObject {
    const leading = this.#each(prefixItems, refs);
    return {
      ...(leading.length > 0 && { prefixItems: leading }),
      ...(isJsonObject(items) && { items: this.#schema(items, refs) }),
    };
  }

  #combinations(source: JsonObject, refs: string[]): JsonObject {
    const allOf = this.#each(source.allOf, refs);
    if (typeof source.$ref === 'string') {
      refs.push(source.$ref);
      allOf.unshift({ $ref: source.$ref });
    }
    const lists = { allOf, anyOf: this.#each(source.anyOf, refs), oneOf: this.#each(source.oneOf, refs) };
    return Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0));
  }
}
