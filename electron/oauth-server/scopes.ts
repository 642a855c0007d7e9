import { unescape } from 'node:querystring';
import { CONNECT } from '../../shared/permissions.ts';

/** Together these cover all that an assistant can need. */
export const SUPPORTED_SCOPES = [CONNECT, '*:read', '*:write'];

/** A tool's name may hold spaces, quotes or any script, which a scope may not: those are percent-encoded. */
export function toScope(permissions: readonly string[]): string {
  const encode = (permission: string): string =>
    permission.toWellFormed().replace(/[^\x21-\x7e]+|["\\%]/g, encodeURIComponent);
  return permissions.map(encode).join(' ');
}

export function fromScope(scope: string): string[] {
  return [...new Set(scope.split(' ').filter(Boolean))].map((token) => unescape(token));
}
