import { withValueAt } from '../../../shared/json-pointer.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { listAt, valueAt, type Format } from './format.ts';

/** Lets a list of entries that each have a `name` be read and edited like an object with those names as keys. */
export function withNamedList(format: Format, listKeys: string[]): Format {
  function byPosition(text: string, keys: string[]): string[] {
    const name = keys[listKeys.length];
    if (name === undefined) return keys;
    const position = listAt(format.parse(text), listKeys)?.findIndex(
      (entry) => valueAt(entry, ['name']) === name,
    );
    return [...listKeys, String(position)];
  }

  return {
    ...format,
    parse(text) {
      const document = format.parse(text);
      const pairs = listAt(document, listKeys)?.map((entry): [string, unknown] => {
        const name = valueAt(entry, ['name']);
        return [typeof name === 'string' ? name : JSON.stringify(entry), entry];
      });
      return pairs ? (withValueAt(document, listKeys, Object.fromEntries(pairs)) as JsonObject) : document;
    },
    insert: (text, _, entry) =>
      listAt(format.parse(text), listKeys)
        ? format.insertItem(text, listKeys, entry)
        : format.insert(text, listKeys, [entry]),
    remove: (text, keys) => format.remove(text, byPosition(text, keys)),
    excerpt: (text, keys) => format.excerpt(text, byPosition(text, keys)),
    respell: (text, keys, excerpt) => format.respell(text, byPosition(text, keys), excerpt),
  };
}
