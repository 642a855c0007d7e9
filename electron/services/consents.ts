import type { Consent } from '../../shared/contract/consents.ts';
import { invalidField } from '../../shared/errors.ts';
import { CONNECT, isManagement, sourceOf } from '../../shared/permissions.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { permissionsOf } from '../gateway/grants.ts';
import type { PendingConsent } from '../gateway/sign-in/consents.ts';
import { SUPPORTED_SCOPES } from '../gateway/sign-in/scopes.ts';
import { isoTime } from '../platform/clock.ts';
import { createConnection } from './connections.ts';
import { toGrants } from './permissions.ts';
import { notFound, paginate, type Actor, type Service } from './service.ts';

export function consentsService(gateway: Gateway): Service<'consents'> {
  const { store, consents } = gateway;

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
    list: (paging, actor) => paginate(visibleTo(actor), paging, (consent) => present(gateway, consent)),

    approve({ id, name, permissions: chosen }, actor) {
      const consent = find(id, actor);
      const { client, scopes: asked } = consent.request;
      if (chosen?.some(isManagement))
        throw invalidField('permissions', 'signing in never gives a nova/ permission');
      const { scopes, amends } = present(gateway, consent);
      const permissions = [CONNECT, ...(chosen ?? [...(amends?.permissions ?? []), ...scopes])];
      const connectionId = store.database.write(() => {
        consents.clients.noteDeclined(client, [...new Set(asked).difference(new Set(permissions))]);
        const existing = consents.clients.connectionOf(client.id);
        if (!existing) {
          const fields = { name: name ?? client.name, workspaceId: actor.workspaceId, permissions };
          return createConnection(gateway, { ...fields, oauthClientId: client.id }).id;
        }
        const grants = toGrants(gateway, existing.workspaceId, permissions);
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

function present(
  gateway: Gateway,
  { id, request, matchCode, createdAt, expiresAt }: PendingConsent,
): Consent {
  const { client, redirectUri, scopes } = request;
  const connection = gateway.consents.clients.connectionOf(client.id);
  const amends = connection && {
    connectionId: connection.id,
    workspaceId: connection.workspaceId,
    name: connection.name,
    permissions: permissionsOf(connection, gateway.store),
  };
  const firstScopes = scopes.length > 0 ? scopes : SUPPORTED_SCOPES;
  return {
    id,
    object: 'consent',
    clientName: client.name,
    redirectUri,
    matchCode,
    scopes: amends ? furtherScopes(gateway, request, amends) : firstScopes,
    amends: amends ?? null,
    expiresAt: isoTime(expiresAt),
    createdAt: isoTime(createdAt),
  };
}

/**
 * A client that needs one more permission asks again for all that it ever wanted. What the person declined
 * must not slip in with the new one, and a source that has gone since must not block it.
 */
function furtherScopes(
  { catalogue }: Gateway,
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
