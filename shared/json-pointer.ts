import { isJsonObject } from './json.ts';

/** The keys that a JSON Pointer (RFC 6901) names, or undefined when the text is not a pointer. */
export function pointerKeys(pointer: string): string[] | undefined {
  const [beforeFirstSlash, ...keys] = pointer.split('/');
  if (beforeFirstSlash !== '') return undefined;
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function pointerTo(parent: string, key: string): string {
  return `${parent}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** Reads own JSON members only, so `constructor` and `length` are ordinary names. */
export function valueAt(root: unknown, keys: readonly string[]): unknown {
  return keys.reduce<unknown>((value, key) => {
    if (Array.isArray(value)) return /^(0|[1-9]\d*)$/.test(key) ? value[Number(key)] : undefined;
    return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }, root);
}

/** A copy with the value at `keys` replaced. */
export function withValueAt(holder: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(holder)) return holder.with(Number(key), withValueAt(holder[Number(key)], rest, value));
  return isJsonObject(holder) ? { ...holder, [key]: withValueAt(holder[key], rest, value) } : holder;
}

/** Whether `pointer` names `outer`, or something inside it. */
export function pointsInto(pointer: string, outer: string): boolean {
  return `${pointer}/`.startsWith(`${outer}/`);
}
