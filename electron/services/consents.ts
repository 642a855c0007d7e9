import type { Consent } from '../../shared/contract/consents.ts';
import { invalidField } from '../../shared/errors.ts';
import { CONNECT, isManagement, sourceOf } from '../../shared/permissions.ts';
import { permissionsOf } from '../gateway/connections/grants.ts';
import type { PendingConsent, Consents } from '../oauth-server/consents.ts';
import { SUPPORTED_SCOPES } from '../oauth-server/scopes.ts';
import { isoTime } from '../platform/clock.ts';
import { createConnection, type ConnectionsNeeds } from './connections.ts';
import { toGrants } from './permissions.ts';
import { notFound, paginate, type Actor, type Service } from './service.ts';

interface Needs extends ConnectionsNeeds {
  consents: Consents;
}

export function consentsService(needs: Needs): Service<'consents'> {
  const { store, consents } = needs;

  /** A new client belongs to no workspace yet. One that has a connection is hidden from other workspaces' tokens. */
  function visibleTo(actor: Actor): PendingConsent[] {
    return consents.pending().filter(({ request }) => {
      const connection = consents.clients.connectionOf(request.client.id);
      return !connection || !actor.connection || connection.workspaceId === actor.workspaceId;
    });
  }

  function find(id: string, actor: Actor): PendingConsent {
    const consent = visibleTo(actor).find((candidate) => candidate.id === id);
    if (!consent) throw notFound('consent');
    return consent;
  }

  return {
    list: (paging, actor) => paginate(visibleTo(actor), paging, (consent) => present(needs, consent)),

    approve({ id, name, permissions: chosen }, actor) {
      const consent = find(id, actor);
      const { client, scopes: asked } = consent.request;
      if (chosen?.some(isManagement))
        throw invalidField('permissions', 'signing in never gives a nova/ permission');
      const { scopes, amends } = present(needs, consent);
      const permissions = [CONNECT, ...(chosen ?? [...(amends?.permissions ?? []), ...scopes])];
      const connectionId = store.database.write(() => {
        consents.clients.noteDeclined(client, [...new Set(asked).difference(new Set(permissions))]);
        const existing = consents.clients.connectionOf(client.id);
        if (!existing) {
          const fields = { name: name ?? client.name, workspaceId: actor.workspaceId, permissions };
          return createConnection(needs, { ...fields, oauthClientId: client.id }).id;
        }
        const grants = toGrants(needs.catalogue, existing.workspaceId, permissions);
        return store.connections.put({ ...existing, name: name ?? existing.name, grants }).id;
      });
      consents.approve(consent, connectionId);
      return { id, connectionId };
    },

    deny({ id }, actor) {
      consents.deny(find(id, actor));
      return { id };
    },
  };
}

function present(needs: Needs, { id, request, matchCode, createdAt, expiresAt }: PendingConsent): Consent {
  const { client, redirectUri, scopes } = request;
  const connection = needs.consents.clients.connectionOf(client.id);
  const amends = connection && {
    connectionId: connection.id,
    workspaceId: connection.workspaceId,
    name: connection.name,
    permissions: permissionsOf(connection, needs.store),
  };
  const firstScopes = scopes.length > 0 ? scopes : SUPPORTED_SCOPES;
  return {
    id,
    object: 'consent',
    clientName: client.name,
    redirectUri,
    matchCode,
    scopes: amends ? furtherScopes(needs, request, amends) : firstScopes,
    amends: amends ?? null,
    expiresAt: isoTime(expiresAt),
    createdAt: isoTime(createdAt),
  };
}

/**
 * The scopes to offer when a connected client signs in again. It asks for every scope that it ever wanted, so this
 * leaves out those of deleted sources, and those that the person declined unless nothing else is new.
 */
function furtherScopes(
  { catalogue }: Needs,
  { client, scopes }: PendingConsent['request'],
  { workspaceId, permissions }: NonNullable<Consent['amends']>,
): string[] {
  const held = new Set(permissions);
  const possible = scopes.filter((scope) => {
    const source = sourceOf(scope);
    return source === undefined || catalogue.sourceNamed(workspaceId, source);
  });
  const notDeclined = possible.filter((scope) => held.has(scope) || !client.declined.includes(scope));
  return notDeclined.some((scope) => !held.has(scope)) ? notDeclined : possible;
}
