export const CONNECT = 'mcp:connect';
export const EVERY_SOURCE = '*';

export type Access = 'read' | 'write';

export type Permission =
  | { kind: 'connect' }
  | { kind: 'management' }
  | { kind: 'source'; source: string; access: Access }
  | { kind: 'operation'; source: string; key: string };

/** Undefined if the text is not a valid permission. Does not check that the source or resource exists. */
export function parsePermission(text: string): Permission | undefined {
  if (text === CONNECT) return { kind: 'connect' };
  if (/^nova\/[a-z-]+:(read|write)$/.test(text)) return { kind: 'management' };
  const [, source, access, key] = /^([\w-]+|\*)(?::(read|write)|\.(.+))$/s.exec(text) ?? [];
  if (!source) return undefined;
  if (key) return source === EVERY_SOURCE ? undefined : { kind: 'operation', source, key };
  return { kind: 'source', source, access: access as Access };
}

export function isManagement(permission: string): boolean {
  return permission.startsWith('nova/');
}

/** The one source that a permission names, if it names one. */
export function sourceOf(permission: string): string | undefined {
  const parsed = parsePermission(permission);
  return parsed && 'source' in parsed && parsed.source !== EVERY_SOURCE ? parsed.source : undefined;
}

/** Whether the permissions give that access to the whole source, by its name or through every source. */
export function hasAccess(permissions: string[], source: string, access: Access): boolean {
  return permissions.includes(`${source}:${access}`) || permissions.includes(`${EVERY_SOURCE}:${access}`);
}

export function accessTo(permissions: string[], source: string): Access[] {
  return (['read', 'write'] as const).filter((access) => hasAccess(permissions, source, access));
}
