import { managementPermissions } from '../../shared/contract/routes.ts';
import { invalidField } from '../../shared/errors.ts';
import { CONNECT, isManagement, parsePermission, sourceOf } from '../../shared/permissions.ts';
import { shorten } from '../../shared/text.ts';
import type { Catalogue } from '../gateway/catalogue/catalogue.ts';

/** Checks a list of permissions, and puts each source's id in place of its name. */
export function toGrants(catalogue: Catalogue, workspaceId: string, permissions: string[]): string[] {
  const grants = [...new Set(permissions)].map((permission) => {
    const known = isManagement(permission)
      ? managementPermissions.includes(permission)
      : parsePermission(permission);
    if (!known) {
      const forms = `${CONNECT}, <source>:read, <source>:write, <source>.<operation> or nova/<resource>:read`;
      throw invalidField(
        'permissions',
        `"${shorten(permission, 100)}" is not a permission. They look like ${forms}.`,
      );
    }
    const sourceName = sourceOf(permission);
    if (sourceName === undefined) return permission;
    const source = catalogue.sourceNamed(workspaceId, sourceName);
    if (!source)
      throw invalidField(
        'permissions',
        `this workspace has no source named ${sourceName}. Add the source first.`,
      );
    return source.id + permission.slice(sourceName.length);
  });
  if (grants.some(isManagement) && !grants.every(isManagement)) {
    throw invalidField(
      'permissions',
      'a connection either uses tools or manages Nova. Put the nova/ permissions in one of their own.',
    );
  }
  return grants;
}
