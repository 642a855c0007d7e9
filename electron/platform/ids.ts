import { hash, randomBytes } from 'node:crypto';
import stringify from 'safe-stable-stringify';

export function newId(prefix: string): string {
  return `${prefix}_${randomBytes(10).toString('hex')}`;
}

export function newToken(prefix = 'nova'): string {
  return `${prefix}_${randomBytes(32).toString('base64url')}`;
}

export function sha256(data: string | Buffer): string {
  return hash('sha256', data);
}

/** 48 bits of a hash, which fit a number. For keys that are stored very often, and that nothing secret rests on. */
export function shortHash(text: string): number {
  return Number.parseInt(sha256(text).slice(0, 12), 16);
}

/** The same for two JSON values that differ only in the order of their keys. */
export function fingerprint(value: object): string {
  return sha256(stringify(value) ?? '');
}
