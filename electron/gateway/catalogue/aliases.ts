import { sha256 } from '../../platform/ids.ts';

const HASH_CHARS = 8;

export function isLegalName(name: string, maxLength: number): boolean {
  return name.length <= maxLength && /^[\w-]+$/.test(name);
}

export function looksLikeAlias(name: string): boolean {
  return /_[\da-f]{8}$/.test(name);
}

/**
 * A tool name that every assistant accepts. It depends only on this operation, so it stays the same when other tools
 * change. If the name is too long, the source's part is shortened before the operation's.
 */
export function legalName(kind: string, sourceName: string, name: string, maxLength: number): string {
  const id = `${kind}__${sourceName}__${name}`;
  if (isLegalName(id, maxLength)) return id;
  const readable = name.replaceAll(/[^\w-]+/g, '_');
  const room = maxLength - `${kind}_____`.length - HASH_CHARS;
  const source = sourceName.slice(0, Math.max(room - readable.length, Math.floor(room / 3)));
  return `${kind}__${source}__${readable.slice(0, room - source.length)}_${sha256(id).slice(0, HASH_CHARS)}`;
}
