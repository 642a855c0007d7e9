import { isJsonObject, itemsOf, type JsonObject } from '../../../shared/json.ts';
import { allowNull, isNullable, modernise, oneOfAsAnyOf } from '../../../shared/json-schema.ts';
import { objectIn, textsIn, type ApiDocument } from './document.ts';
import { marksOf } from './property-marks.ts';
import { isPattern, MERGE_PATCH, plainKeywords } from './schema-keywords.ts';

/** A converted schema. Its `$ref`s still point into the document. */
export interface Fragment {
  schema: JsonObject;
  /** Each `$ref` in the schema, as often as it occurs. */
  refs: string[];
  chars: number;
}

/** What the schemas that apply to the same value have said of it. */
interface Siblings {
  names: readonly string[];
  readOnly: readonly string[];
  /** The value is a merge patch, or a property inside one. */
  isPatch?: boolean;
}

const ALONE: Siblings = { names: [], readOnly: [] };
/** Of the shared schemas written out in one fragment. They may contain themselves. */
const MOST_WRITTEN_OUT = 32;

/** Rewrites the document's schemas as JSON Schema 2020-12 for requests; each shared one only once. */
export class SchemaConverter {
  readonly #document: ApiDocument;
  readonly #shared = new Map<string, Fragment>();
  readonly #beingWrittenOut = new Set<string>();
  #writtenOut = 0;

  constructor(document: ApiDocument) {
    this.#document = document;
  }

  convert(source: unknown): Fragment {
    const refs: string[] = [];
    this.#writtenOut = 0;
    this.#beingWrittenOut.clear();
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
  #schema(written: unknown, refs: string[], outer = ALONE): JsonObject {
    if (written === false) return { not: {} };
    if (!isJsonObject(written)) return {};
    const source = modernise({ ...written, additionalItems: undefined });
    const siblings = this.#joined(source, source[MERGE_PATCH] ? { ...outer, isPatch: true } : outer);
    const schema = oneOfAsAnyOf({
      ...plainKeywords(source),
      ...this.#objectKeywords(source, refs, siblings),
      ...this.#listKeywords(source, refs),
      ...this.#combinations(source, refs, siblings),
    });
    return isNullable(source) ? allowNull(schema) : schema;
  }

  #joined(source: JsonObject, outer: Siblings): Siblings {
    if (!['required', 'properties', 'allOf'].some((keyword) => keyword in source)) return outer;
    const { names, readOnly } = marksOf(this.#document, source);
    return { ...outer, names: [...outer.names, ...names], readOnly: [...outer.readOnly, ...readOnly] };
  }

  #each(sources: unknown, refs: string[], siblings = ALONE): JsonObject[] {
    return itemsOf(sources).map((source) => this.#schema(source, refs, siblings));
  }

  #byName(entries: [string, unknown][], refs: string[], siblings: Siblings): JsonObject {
    return Object.fromEntries(
      entries.map(([name, source]) => [name, this.#property(source, refs, siblings)]),
    );
  }

  #property(source: unknown, refs: string[], { isPatch }: Siblings): JsonObject {
    const schema = this.#schema(source, refs, { ...ALONE, isPatch });
    return isPatch ? allowNull(schema) : schema;
  }

  #objectKeywords(source: JsonObject, refs: string[], siblings: Siblings): JsonObject {
    const keywords: JsonObject = {};
    const properties = this.#document.entriesOf(source.properties);
    if (properties.length > 0) keywords.properties = this.#byName(properties, refs, siblings);
    const own = new Set(properties.map(([name]) => name));
    const isClosed = this.#staysClosed(source, own, siblings);
    const isPossible = (name: string): boolean => !isClosed || own.has(name) || 'patternProperties' in source;
    const marked = properties.filter(([, property]) => objectIn(property).required === true);
    // A read-only property is required of responses only.
    const required = [...new Set([...textsIn(source.required), ...marked.map(([name]) => name)])].filter(
      (name) => !siblings.isPatch && !siblings.readOnly.includes(name) && isPossible(name),
    );
    if (required.length > 0) keywords.required = required;
    const patterned = Object.entries(objectIn(source.patternProperties));
    if (!patterned.every(([pattern]) => isPattern(pattern))) return keywords;
    if (patterned.length > 0) keywords.patternProperties = this.#byName(patterned, refs, siblings);
    const others = source.additionalProperties;
    if (isClosed) keywords.additionalProperties = false;
    else if (isJsonObject(others)) keywords.additionalProperties = this.#property(others, refs, siblings);
    return keywords;
  }

  /** Generators also close a schema that others extend, and then no value would fit them all. */
  #staysClosed(source: JsonObject, own: ReadonlySet<string>, siblings: Siblings): boolean {
    if (source.additionalProperties !== false || source.discriminator) return false;
    const branches = [source.anyOf, source.oneOf].flatMap(itemsOf);
    const named = [...siblings.names, ...branches.flatMap((branch) => marksOf(this.#document, branch).names)];
    return named.every((name) => own.has(name));
  }

  #listKeywords({ items, prefixItems }: JsonObject, refs: string[]): JsonObject {
    const leading = this.#each(prefixItems, refs);
    return {
      ...(leading.length > 0 && { prefixItems: leading }),
      ...(isJsonObject(items) && { items: this.#schema(items, refs) }),
    };
  }

  #combinations(source: JsonObject, refs: string[], siblings: Siblings): JsonObject {
    const [allOf = [], anyOf = [], oneOf = []] = [source.allOf, source.anyOf, source.oneOf].map((list) =>
      this.#each(list, refs, siblings),
    );
    if (typeof source.$ref === 'string') allOf.unshift(this.#reference(source.$ref, refs, siblings));
    return Object.fromEntries(Object.entries({ allOf, anyOf, oneOf }).filter(([, list]) => list.length > 0));
  }

  /** A shared schema is written out where it has to be changed, and referred to elsewhere. */
  #reference($ref: string, refs: string[], siblings: Siblings): JsonObject {
    const mayWriteOut = !this.#beingWrittenOut.has($ref) && this.#writtenOut < MOST_WRITTEN_OUT;
    if (!mayWriteOut || !(siblings.isPatch || this.#contradicts($ref, siblings))) {
      refs.push($ref);
      return { $ref };
    }
    this.#writtenOut += 1;
    this.#beingWrittenOut.add($ref);
    const schema = this.#schema(this.#document.lookUp($ref), refs, siblings);
    this.#beingWrittenOut.delete($ref);
    return schema;
  }

  /** Whether a shared schema forbids what its siblings name, or requires what they call read-only. */
  #contradicts($ref: string, { names, readOnly }: Siblings): boolean {
    if (names.length === 0) return false;
    const own = marksOf(this.#document, { $ref });
    const forbids = own.isClosed && !new Set(names).isSubsetOf(new Set(own.names));
    return forbids || own.required.some((name) => readOnly.includes(name) && !own.readOnly.includes(name));
  }
}
