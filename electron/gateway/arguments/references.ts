import { unescape } from 'node:querystring';
import { pointerKeys, valueAt } from '../../../shared/json-pointer.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { objectsIn } from './normalise.ts';

/** Finds what a `$ref` names within its own schema. Nothing is fetched, and no other schema is seen. */
export class References {
  readonly #root: JsonObject;
  #named: Map<string, JsonObject | undefined> | undefined;

  constructor(root: JsonObject) {
    this.#root = root;
  }

  /** `resource` is the nearest enclosing schema with an `$id`, where a bare `#` starts. */
  resolve(ref: string, resource: JsonObject): { target: unknown; resource: JsonObject } | undefined {
    const [id = '', fragment = ''] = ref.split('#');
    const keys = pointerKeys(unescape(fragment));
    // The root is tried too: generators that embed one schema in another write pointers from the root.
    for (const start of id === '' ? [resource, this.#root] : [this.#find(id)]) {
      const target = keys ? valueAt(start, keys) : this.#find(`#${fragment}`);
      if (start && target !== undefined) return { target, resource: start };
    }
    return undefined;
  }

  /** The target of a `$ref`, read as if no subschema had an `$id`. */
  fromRoot(ref: unknown): unknown {
    return typeof ref === 'string' ? this.resolve(ref, this.#root)?.target : undefined;
  }

  #find(name: string): JsonObject | undefined {
    this.#named ??= namedSchemas(this.#root);
    return this.#named.get(name);
  }
}

function namedSchemas(root: JsonObject): Map<string, JsonObject | undefined> {
  const named = new Map<string, JsonObject | undefined>();
  // A name that two subschemas share is left unresolved, which is safer than picking the wrong one.
  const claim = (name: string, schema: JsonObject): unknown =>
    named.set(name, named.has(name) ? undefined : schema);
  for (const value of objectsIn(root)) {
    const id = value.$id ?? value.id;
    if (typeof id === 'string') claim(id.replace(/#$/, ''), value);
    if (typeof value.$anchor === 'string') claim(`#${value.$anchor}`, value);
  }
  return named;
}
